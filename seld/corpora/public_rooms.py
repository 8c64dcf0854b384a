"""Where the public measurements of rooms are."""

from pathlib import Path, PurePosixPath

from seld.corpora.downloads import Download

FOLDERS = {"tau": "TAU", "metu": "METU"}
CONVERTED_BYTES = {"tau": 4.5e9, "metu": 0.2e9}
TAU_RECORD, METU_RECORD = 6408611, 2635758


def downloads(name: str, folder: Path) -> list[Download]:
    if name == "metu":
        return [Download("METU-SPARG", METU_RECORD, "spargair.zip", folder)]
    title, terms = "TAU-SRIR and TAU-SNoise", "non-commercial, with attribution"
    return [
        Download(title, TAU_RECORD, "TAU-SRIR_DB.zip", folder, terms, growth=1.1),
        Download(title, TAU_RECORD, "TAU-SNoise_DB.zip", folder, terms, lambda: _without_mic, 0.8),
    ]


def _without_mic(name: PurePosixPath) -> PurePosixPath | None:
    return None if "tetra" in name.name else name
