"""What a Zenodo record holds."""

import json
import os
from dataclasses import dataclass
from urllib.parse import quote

from seld.corpora.archives import parts_of
from seld.corpora.transfer import RemoteFile, read_page
from seld.errors import SeldError


@dataclass(frozen=True)
class Record:
    url: str
    licence: str
    files: dict[str, RemoteFile]

    def parts(self, name: str) -> list[RemoteFile]:
        """One file, or all those that an archive is split into."""
        return [self.files[part] for part in parts_of(name, self.files, self.url)]


def look_up(record: int) -> Record:
    """SELD_ZENODO_URL names a mirror to use in Zenodo's place."""
    site = os.environ.get("SELD_ZENODO_URL", "https://zenodo.org").rstrip("/")
    url = f"{site}/api/records/{record}"
    try:
        description = json.loads(read_page(url))
        files = {
            entry["key"]: RemoteFile(
                entry["key"],
                f"{url}/files/{quote(entry['key'])}/content",
                int(entry["size"]),
                "md5",
                entry["checksum"].removeprefix("md5:"),
            )
            for entry in description["files"]
        }
        licence = description.get("metadata", {}).get("license", {}).get("id", "not stated")
    except ValueError, KeyError, TypeError, AttributeError:
        raise SeldError(f"{url}: the answer is not a Zenodo record") from None
    return Record(url, licence, files)
