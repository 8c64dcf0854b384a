"""Getting public data: first say what it costs, then fetch and unpack what is not here yet."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from seld.corpora import transfer, zenodo
from seld.corpora.archives import Placement, unzip
from seld.errors import SeldError
from seld.io.files import exclusive, require_space

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    """A file, or a zip archive that may be split."""

    title: str
    origin: int | str  # a Zenodo record, or a link that ends in its checksum
    name: str
    folder: Path
    terms: str = ""  # what the record's own licence field leaves out
    # Called only when the downloads before this one are here, so it may read them.
    placement: Callable[[], Placement] = lambda: PurePosixPath
    growth: float = 1.5  # bytes unpacked for each one downloaded, roughly
    part: str = ""  # tells apart two placements of one archive

    @property
    def mark(self) -> Path:
        """It outlives the archive, which users may delete."""
        return self.folder / f".{self.name}{self.part and '.'}{self.part}.unpacked"


def fetch(downloads: Sequence[Download], root: Path, reserved: Mapping[str, float]) -> None:
    """`reserved` gives the bytes that other work will need on the same disk."""
    if not (missing := [download for download in downloads if not download.mark.exists()]):
        return
    located = _locate(missing)
    needs: Counter[str] = Counter()
    for download, files in zip(missing, located, strict=True):
        for file in files:
            to_fetch = transfer.bytes_to_fetch(file, download.folder)
            needs[download.title] += to_fetch + int(download.growth * file.size)
    require_space(root, {**needs, **reserved})
    with exclusive(root / ".lock", "downloading"):
        for download, files in zip(missing, located, strict=True):
            parts = [transfer.download(file, download.folder) for file in files]
            if download.name.endswith(".zip"):
                unzip(parts, download.folder, download.placement())
            download.mark.touch()


def require_fetched(downloads: Sequence[Download]) -> None:
    for download in downloads:
        if not download.mark.exists():
            raise SeldError(f"{download.folder}: {download.name} is not unpacked yet; run stage 0")


def _locate(downloads: Sequence[Download]) -> list[list[transfer.RemoteFile]]:
    """Each download's files. Their sizes and licences are shown before any is fetched."""
    look_up, located = cache(zenodo.look_up), []
    sizes: Counter[tuple[str, str]] = Counter()
    for download in downloads:
        if isinstance(download.origin, int):
            record = look_up(download.origin)
            files, licence = record.parts(download.name), record.licence
        else:
            files, licence = [transfer.describe(download.origin, download.name)], ""
        located.append(files)
        terms = "; ".join(filter(None, (licence, download.terms)))
        sizes[download.title, terms] += sum(file.size for file in files)
    for (title, terms), size in sizes.items():
        log.info("to download: %s, %.1f GB. Licence: %s", title, size / 1e9, terms)
    return located
