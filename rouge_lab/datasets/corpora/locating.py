"""Finding a corpus's files: in `path`, else in $ROUGE_LAB_DATA, else in the cache."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from rouge_lab.datasets.download import Published, cache_folder, fetch
from rouge_lab.errors import RougeError


def local_folders(corpus: str, path: Path | None) -> list[Path]:
    """Return the user's folders to look in. With `path`, nowhere else counts."""
    if path is not None:
        return [path / corpus, path] if path.is_dir() else [path.parent]
    data = os.environ.get("ROUGE_LAB_DATA")
    return [Path(data).expanduser() / corpus] if data else []


def find(folders: Iterable[Path], names: Sequence[str]) -> Path | None:
    """Return the first of the named files that exists."""
    candidates = (folder / name for folder in folders for name in names)
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def find_local(file: Published, path: Path | None, also: Sequence[str] = ()) -> Path | None:
    """Return the user's copy, lying loose or where a clone of the publisher's project has it."""
    return find(local_folders(file.corpus, path), [*file.names, *file.paths, *also])


def is_cached(file: Published) -> bool:
    """Say whether the file was downloaded, or put in the cache by hand."""
    return find([cache_folder(file.corpus)], file.names) is not None


def obtain(file: Published, path: Path | None, needed: Sequence[Published] = ()) -> Path:
    """Return a file of which the user has no copy, or say which of `needed` to put where."""
    if path is not None:
        raise RougeError(
            f"There is no {' or '.join(file.names)} in {path}. Get it from "
            f"{file.publisher_urls[0]}, pass the file itself as path=, or leave path= out to "
            "download it."
        )
    cache = cache_folder(file.corpus)
    if file.sha256 is None and (cached := find([cache], file.names)):
        return cached
    try:
        return fetch(file)
    except RougeError as error:
        folder = [*local_folders(file.corpus, None), cache][0]
        listed = "".join(
            f"\n  {each.names[0]} from {' or '.join(each.publisher_urls)}"
            for each in needed or [file]
        )
        raise RougeError(
            f"{error}\nTo load {file.corpus!r} without a download, put in the folder {folder}:"
            f"{listed}\nAny other folder will do as path=, or as $ROUGE_LAB_DATA/{file.corpus}/. "
            'load("sample") needs no files.'
        ) from error
