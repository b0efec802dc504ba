"""Downloading a publisher's file to the cache: once, and whole or not at all."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path, PurePosixPath

from rouge_lab.errors import RougeError

# Seconds to connect, which is short so that being offline shows at once, and between two reads.
_TIMEOUTS = (3.05, 60)


@dataclass(frozen=True)
class Published:
    """A file as its publisher offers it.

    `paths` are the places under `root` where it has been seen. Without a checksum,
    `looks_right` is all that keeps a proxy's login page out of the cache.
    """

    corpus: str
    root: str
    paths: tuple[str, ...]
    sha256: str | None = None
    looks_right: Callable[[Path], bool] | None = None

    @property
    def names(self) -> list[str]:
        return [PurePosixPath(path).name for path in self.paths]

    @property
    def publisher_urls(self) -> list[str]:
        return [f"{self.root}/{path}" for path in self.paths]

    @property
    def urls(self) -> list[str]:
        if mirror := os.environ.get("ROUGE_LAB_MIRROR"):
            return [f"{mirror.rstrip('/')}/{self.corpus}/{name}" for name in self.names]
        return self.publisher_urls


class _NotOnServerError(RougeError):
    """The server answered that it has no such file, so another address may."""


def cache_folder(corpus: str) -> Path:
    """Return the folder that a corpus is downloaded to, without creating it."""
    if chosen := os.environ.get("ROUGE_LAB_CACHE"):
        return Path(chosen).expanduser() / corpus
    import pooch

    return Path(pooch.os_cache("rouge-lab")) / corpus


def fetch(file: Published) -> Path:
    """Return the cached file, downloading it first if it is absent or fails its checksum."""
    *earlier, last = file.urls
    for url in earlier:
        try:
            return _fetch_from(url, file)
        except _NotOnServerError:
            continue
    return _fetch_from(last, file)


def _fetch_from(url: str, file: Published) -> Path:
    import pooch

    def transfer(url: str, temporary: str, _: object) -> None:
        _transfer(url, Path(temporary), file)

    # pooch writes to a temporary file, checks the checksum, and only then renames it.
    name, folder = file.names[0], cache_folder(file.corpus)
    cache = pooch.Pooch(folder, base_url="", registry={name: file.sha256}, urls={name: url})
    try:
        return Path(cache.fetch(name, downloader=transfer))
    except RougeError:
        raise
    except OSError as error:
        raise RougeError(
            f"Could not write to the cache {folder} ({error.strerror or error}). "
            "Set ROUGE_LAB_CACHE to a writable folder with room."
        ) from error
    except ValueError as error:
        raise RougeError(
            f"The file at {url} does not have the publisher's checksum (SHA-256 {file.sha256}), "
            "so it was not kept."
        ) from error


def _transfer(url: str, target: Path, file: Published) -> None:
    import pooch
    import requests
    from tqdm import tqdm

    with tqdm(desc=file.names[0], total=1, unit="B", unit_scale=True, leave=False) as bar:
        download = pooch.HTTPDownloader(
            progressbar=bar,
            chunk_size=1 << 16,
            timeout=_TIMEOUTS,
            headers={"Accept-Encoding": "identity"},  # so that the stated length is the file's
        )
        try:
            download(url, target, None)
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else None
            kind = _NotOnServerError if status == HTTPStatus.NOT_FOUND else RougeError
            raise kind(f"Could not download {url}: the server answered {status}.") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise _cut_short(url) from error
        except requests.RequestException as error:
            raise RougeError(
                f"Could not download {url} ({type(error).__name__}). Are you offline?"
            ) from error
    if target.stat().st_size < bar.total:  # urllib3 before version 2 does not notice
        raise _cut_short(url)
    if file.looks_right and not file.looks_right(target):
        raise RougeError(f"What {url} sent is not the publisher's file, so it was not kept.")


def _cut_short(url: str) -> RougeError:
    return RougeError(f"The connection to {url} was cut, and nothing was kept. Try again.")
