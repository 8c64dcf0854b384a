"""A corpus in any layout: STARSS's, Kaldi data directories, or a plain folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seld.corpora import plain, starss
from seld.errors import Problems, SeldError
from seld.io.datadir import DataDir
from seld.io.recording import Recording
from seld.io.tables import CLASS_LIST, read_classes
from seld.spatial import AudioFormat

SPLITS = ("train", "valid", "test")


@dataclass(frozen=True)
class Corpus:
    splits: dict[str, list[Recording]]  # "train", and the others where the layout has them
    tables: tuple[Path, ...] = ()  # the files that list them, if any do
    problems: Problems = field(default_factory=Problems)  # of files that have no partner

    @property
    def recordings(self) -> list[Recording]:
        return [recording for split in self.splits.values() for recording in split]

    def require_classes(self, classes: Sequence[str]) -> None:
        """A class list that came with the labels must not number one of our classes otherwise."""
        ours = [name.casefold() for name in classes]
        for path in (table for table in self.tables if table.name == CLASS_LIST):
            for number, name in enumerate(read_classes(path)):
                if name.casefold() in ours and ours.index(name.casefold()) != number:
                    raise SeldError(
                        f"{path}:{number + 1}: '{name}' is class {number} here, "
                        f"but {ours.index(name.casefold())} in corpus.classes"
                    )


def find_corpus(folder: Path, form: AudioFormat) -> Corpus:
    if not folder.is_dir():
        raise SeldError(f"{folder}: no such folder")
    problems = Problems()
    if starss.has_layout(folder):
        return Corpus(starss.find_recordings(folder, form, problems), (), problems)
    listed = {split: folder / split for split in SPLITS if (folder / split / "wav.scp").exists()}
    if (folder / "wav.scp").exists():
        listed = {"train": folder}
    splits = {split: list(DataDir.read_in(form, path).recordings) for split, path in listed.items()}
    splits = splits or plain.find_splits(folder, form, problems)
    if "train" not in splits:
        raise SeldError(f"{folder}: has {' and '.join(splits)}, but no train")
    tables = [path for data in listed.values() for path in sorted(data.iterdir()) if path.is_file()]
    in_order = {split: splits[split] for split in SPLITS if split in splits}
    return Corpus(in_order, tuple(tables), problems)


def find_plain(folder: Path, form: AudioFormat) -> Corpus:
    """A plain folder, all of it as one split."""
    problems = Problems()
    recordings = plain.find_recordings(folder, form, problems)
    return Corpus({"train": recordings}, tuple(folder.glob(CLASS_LIST)), problems)
