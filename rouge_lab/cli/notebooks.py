"""``rouge-lab notebooks``."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rouge_lab.analysis.results import listing
from rouge_lab.atomic import atomic_path
from rouge_lab.cli.console import emit
from rouge_lab.errors import RougeError, plural
from rouge_lab.resources import bundled


def notebooks(
    folder: Annotated[str, Argument(metavar="DIR", help="Where to put them. Made if need be.")],
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files of the same name that differ.")
    ] = False,
) -> None:
    """Copy the example notebooks into a folder.

    If a file of the same name is there and differs, nothing is copied.

    Example:
      rouge-lab notebooks rouge-notebooks
    """
    target = Path(folder).expanduser()
    if target.exists() and not target.is_dir():
        raise RougeError(f"{folder} is a file. Name a folder.")
    originals = sorted(bundled("notebooks").glob("[!.]*.ipynb"))
    wanted = {target / original.name: original.read_bytes() for original in originals}
    due = [path for path in wanted if not (path.is_file() and path.read_bytes() == wanted[path])]
    if not overwrite and (taken := [p.name for p in due if p.exists() or p.is_symlink()]):
        raise RougeError(
            f"{folder} already has other versions of {listing(taken)}, so nothing was copied. "
            "Name another folder, or pass --overwrite to replace them."
        )
    target.mkdir(parents=True, exist_ok=True)
    for path in due:
        with atomic_path(path) as temporary:
            temporary.write_bytes(wanted[path])
    same = f" ({len(wanted) - len(due)} there already)" if len(due) < len(wanted) else ""
    emit(
        f"Copied {plural(len(due), 'notebook')} to {folder}{same}.\n"
        f"To open them: jupyter lab {shlex.quote(folder)}"
    )
