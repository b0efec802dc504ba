"""One download over HTTP, which waits for a busy server. Imported only when one is needed."""

from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

# Seconds to connect, which is short so that being offline shows at once, and between two reads.
_TIMEOUTS = (3.05, 60)
_LONGEST_WAIT = 60


class _CappedRetry(Retry):
    """A server may ask for a wait of hours, or word its wish wrongly."""

    def get_retry_after(self, response: Any) -> float | None:
        try:
            return min(super().get_retry_after(response) or 0, _LONGEST_WAIT)
        except InvalidHeader:
            return None


_RETRY = _CappedRetry(
    total=4,
    connect=0,
    read=0,
    other=0,
    status_forcelist=(429, 503),
    backoff_factor=1,
    raise_on_status=False,
)


def download(url: str, target: Path, label: str, token: str | None) -> bool:
    """Write the file with a progress bar, and tell whether it is as long as the server said."""
    headers = {"Accept-Encoding": "identity"}  # so that the stated length is the file's
    if token:  # requests drops this header on a redirect to another host
        headers["Authorization"] = f"Bearer {token}"
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        with session.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0))
            bar = tqdm(desc=label, total=size, unit="B", unit_scale=True, leave=False)
            with bar, target.open("wb") as file:
                for chunk in response.iter_content(1 << 16):
                    bar.update(file.write(chunk))
    return target.stat().st_size >= size  # urllib3 before version 2 does not check
