"""Downloading the files of a Zenodo record: resumable, and verified against its checksums."""

import hashlib
import http.client
import json
import logging
import os
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from seld import __version__
from seld.errors import SeldError
from seld.progress import SECONDS_BETWEEN_LINES

log = logging.getLogger(__name__)
Result = TypeVar("Result")

ATTEMPTS = 6  # in a row, with nothing gained
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 600
TIMEOUT_SECONDS = 60
CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    md5: str


@dataclass(frozen=True)
class Record:
    licence: str
    files: list[RemoteFile]


def look_up(record: int, names: Sequence[str]) -> Record:
    """SELD_ZENODO_URL names a mirror to use in Zenodo's place."""
    site = os.environ.get("SELD_ZENODO_URL", "https://zenodo.org").rstrip("/")
    url = f"{site}/api/records/{record}"

    def read() -> bytes:
        with _request(url) as response:
            return response.read()

    try:
        description = json.loads(_persist(url, read))
        listed = {
            entry["key"]: RemoteFile(
                entry["key"],
                f"{url}/files/{quote(entry['key'])}/content",
                int(entry["size"]),
                entry["checksum"].removeprefix("md5:"),
            )
            for entry in description["files"]
        }
        licence = description.get("metadata", {}).get("license", {}).get("id", "not stated")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SeldError(f"{url}: the answer is not a Zenodo record") from None
    if missing := [name for name in names if name not in listed]:
        raise SeldError(f"{url}: the record has no {', '.join(missing)}")
    return Record(licence, [listed[name] for name in names])


def bytes_to_fetch(file: RemoteFile, folder: Path) -> int:
    return max(0, file.size - _size(folder / file.name) - _size(_partial_path(file, folder)))


def download(file: RemoteFile, folder: Path) -> Path:
    target, incomplete = folder / file.name, _partial_path(file, folder)
    folder.mkdir(parents=True, exist_ok=True)
    if target.exists():
        if _md5(target) == file.md5:
            return target
        log.info("%s does not match the record's checksum, so it is fetched again", target)
    if _size(incomplete) < file.size:
        _persist(file.url, partial(_fetch_rest, file, incomplete), partial(_size, incomplete))
    if (found := _md5(incomplete)) != file.md5:
        incomplete.unlink()
        raise SeldError(f"{target}: checksum {found} is not the record's {file.md5}; run again")
    return incomplete.replace(target)


def _partial_path(file: RemoteFile, folder: Path) -> Path:
    return folder / f"{file.name}.part"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()


def _request(url: str, start: int = 0) -> http.client.HTTPResponse:
    headers = {"User-Agent": f"seld/{__version__}"} | (
        {"Range": f"bytes={start}-"} if start else {}
    )
    request = urllib.request.Request(url, headers=headers)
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


def _persist(url: str, action: Callable[[], Result], gained: Callable[[], int] = int) -> Result:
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
        ) as error:
            fault = str(getattr(error, "reason", error))
        failures, most = (0, gained()) if gained() > most else (failures + 1, most)
        if failures == ATTEMPTS:
            raise SeldError(f"{url}: {fault}. What has arrived is kept: run again to go on.")
        log.info("%s: %s; trying again in %g s", url, fault, pause)
        time.sleep(pause)
