"""Fetching a file over HTTP: resumable, and verified against its checksum."""

import hashlib
import http.client
import logging
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urldefrag

from seld import __version__
from seld.errors import SeldError
from seld.progress import SECONDS_BETWEEN_LINES

log = logging.getLogger(__name__)

ATTEMPTS = 6  # in a row, with nothing gained
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 600
TIMEOUT_SECONDS = 60
CHUNK_BYTES = 2**20
CHECKSUMS = ("md5", "sha1", "sha256")
_KEPT = "What has arrived is kept: run again to go on."


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    algorithm: str
    digest: str


def read_page(url: str) -> bytes:
    def read() -> bytes:
        with _request(url) as response:
            return response.read()

    return _persist(url, read)


def describe(link: str, name: str) -> RemoteFile:
    """From a link that ends in its checksum, as in https://host/a.zip#sha1=0f0a..."""
    url, fragment = urldefrag(link)
    algorithm, _, digest = fragment.partition("=")
    if algorithm not in CHECKSUMS or not digest:
        raise SeldError(f"{link}: must end in #sha1=CHECKSUM")

    def length() -> str:
        with _request(url, method="HEAD") as response:
            return response.headers.get("Content-Length", "")

    if not (size := _persist(url, length)).isdecimal():
        raise SeldError(f"{url}: the server does not give the file's size")
    return RemoteFile(name, url, int(size), algorithm, digest.lower())


def bytes_to_fetch(file: RemoteFile, folder: Path) -> int:
    return max(0, file.size - _size(folder / file.name) - _size(_partial_path(file, folder)))


def download(file: RemoteFile, folder: Path) -> Path:
    target, incomplete = folder / file.name, _partial_path(file, folder)
    folder.mkdir(parents=True, exist_ok=True)
    if target.exists():
        if _digest(target, file.algorithm) == file.digest:
            return target
        log.info("%s has the wrong checksum, so it is fetched again", target)
    if _size(incomplete) < file.size:
        try:
            _persist(file.url, partial(_fetch_rest, file, incomplete), partial(_size, incomplete))
        except OSError as error:  # a full disk names no file
            raise SeldError(f"{incomplete}: {error.strerror or error}. {_KEPT}") from None
    if (found := _digest(incomplete, file.algorithm)) != file.digest:
        incomplete.unlink()
        raise SeldError(f"{target}: checksum {found} should be {file.digest}; run again")
    return incomplete.replace(target)


def _partial_path(file: RemoteFile, folder: Path) -> Path:
    return folder / f"{file.name}.part"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def _request(url: str, start: int = 0, method: str = "GET") -> http.client.HTTPResponse:
    headers = {"User-Agent": f"seld/{__version__}"}
    if start:
        headers["Range"] = f"bytes={start}-"
    request = urllib.request.Request(url, headers=headers, method=method)
    return urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)


def _fetch_rest(file: RemoteFile, path: Path) -> None:
    with _request(file.url, _size(path)) as response:
        resumed = response.status == http.HTTPStatus.PARTIAL_CONTENT
        with path.open("ab" if resumed else "wb") as output:
            reported = time.monotonic()
            while output.tell() < file.size:
                if not (chunk := response.read1(CHUNK_BYTES)):
                    raise ConnectionError("the connection closed early")
                output.write(chunk)
                if time.monotonic() - reported >= SECONDS_BETWEEN_LINES:
                    reported = time.monotonic()
                    log.info("%s: %.2f of %.2f GB", file.name, output.tell() / 1e9, file.size / 1e9)


def _persist[Result](
    url: str, action: Callable[[], Result], gained: Callable[[], int] = int
) -> Result:
    """Retry after network faults for as long as `gained` keeps growing, and a little longer."""
    failures, most = 0, gained()
    while True:
        pause = FIRST_PAUSE_SECONDS * 2**failures
        try:
            return action()
        except urllib.error.HTTPError as error:
            error.close()
            if error.code != http.HTTPStatus.TOO_MANY_REQUESTS and error.code < 500:
                raise SeldError(f"{url}: {error}") from None
            fault, asked = str(error), error.headers.get("Retry-After", "")
            pause = min(int(asked), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause
        except (
            urllib.error.URLError,
            http.client.HTTPException,
            ConnectionError,
            TimeoutError,
            ssl.SSLError,
        ) as error:
            fault = str(getattr(error, "reason", error))
        failures, most = (0, gained()) if gained() > most else (failures + 1, most)
        if failures == ATTEMPTS:
            raise SeldError(f"{url}: {fault}. {_KEPT}")
        log.info("%s: %s; trying again in %g s", url, fault, pause)
        time.sleep(pause)
