"""A corpus in any layout: STARSS's, Kaldi data directories, or a plain folder."""

from dataclasses import dataclass, replace
from pathlib import Path

from seld.corpora import plain, starss
from seld.errors import SeldError
from seld.io.datadir import DataDir, Recording
from seld.spatial import AudioFormat

SPLITS = ("train", "valid", "test")


@dataclass(frozen=True)
class Corpus:
    splits: dict[str, list[Recording]]  # "train", and the others where the layout has them
    tables: tuple[Path, ...] = ()  # the files that list them, if any do

    @property
    def recordings(self) -> list[Recording]:
        return [recording for split in self.splits.values() for recording in split]


def find_corpus(folder: Path, form: AudioFormat) -> Corpus:
    if not folder.is_dir():
        raise SeldError(f"{folder}: no such folder")
    if starss.has_layout(folder):
        return Corpus(starss.find_recordings(folder, form))
    listed = {split: folder / split for split in SPLITS if (folder / split / "wav.scp").exists()}
    if (folder / "wav.scp").exists():
        listed = {"train": folder}
    splits = {
        split: [replace(recording, form=form) for recording in DataDir.read(path).recordings]
        for split, path in listed.items()
    } or plain.find_splits(folder, form)
    if "train" not in splits:
        raise SeldError(f"{folder}: has {' and '.join(splits)}, but no train")
    tables = [path for data in listed.values() for path in sorted(data.iterdir()) if path.is_file()]
    return Corpus({split: splits[split] for split in SPLITS if split in splits}, tuple(tables))
