"""Any folder of audio, labels and video that pair by name, such as SpatialScaper's output."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path, PurePath

from seld.errors import Problems, SeldError, some_of
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.files import by_name, find_files, room_in
from seld.io.recording import Recording
from seld.io.video import VIDEO_SUFFIXES
from seld.spatial import AudioFormat

_LABEL_SUFFIXES = (".csv",)
_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
    **dict.fromkeys(["dev", "development"], "dev"),
    **dict.fromkeys(["eval", "evaluation"], "eval"),
}
_SPLITS = ("train", "valid", "test")
_LOOSE_WORDS = {"dev": ("train", "valid"), "eval": ("test",)}  # the first split that is still free


def find_recordings(folder: Path, form: AudioFormat, problems: Problems) -> list[Recording]:
    """No file is opened. A CSV file that is named like no recording is taken for no label file."""
    return _paired(folder, list(chain(*_files(folder, form).values())), form, problems)


def find_splits(folder: Path, form: AudioFormat, problems: Problems) -> dict[str, list[Recording]]:
    """By the words in the names of sub-folders. Without any, everything is "train"."""
    files: dict[str, list[Path]] = defaultdict(list)
    for inside, paths in _files(folder, form).items():
        words = re.findall(r"[a-z]+", "/".join(inside).lower())
        named = [_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS]
        files[min(reversed(named), key=_LOOSE_WORDS.__contains__, default="")] += paths
    splits = {word: word for word, paths in files.items() if word and _audio_among(paths)}
    for word in _LOOSE_WORDS.keys() & splits.keys():
        del splits[word]
        if free := [split for split in _LOOSE_WORDS[word] if split not in splits]:
            splits[free[0]] = word
    # Labels and video may lie outside the splits' folders.
    shared = [
        path
        for word in files.keys() - splits.values()
        for path in files[word]
        if word not in _SPLITS
    ]
    if not splits:
        return {"train": _paired(folder, list(chain(*files.values())), form, problems)}
    if strays := _audio_among(shared):
        raise SeldError(f"{some_of(strays)}: in none of the folders for {', '.join(splits)}")
    return {
        split: _paired(folder, files[word] + shared, form, problems)
        for split, word in splits.items()
    }


def is_in_other_format(path: PurePath, form: AudioFormat) -> bool:
    """Four capsules look just like FOA, so only a folder's name tells: mic, or mic_dev."""
    other = "mic" if form == "foa" else "foa"
    return any(re.fullmatch(rf"{other}(_dev|_eval)?", part.lower()) for part in path.parts[:-1])


def with_labels(
    audio: Mapping[str, Path], labels: Mapping[str, Path], folder: Path, problems: Problems
) -> list[tuple[str, Path]]:
    if unlabelled := [path for name, path in audio.items() if name not in labels]:
        problems.append(
            f"no label file in {folder} for {some_of(unlabelled)}; "
            "a silent recording needs an empty one"
        )
    return sorted((name, path) for name, path in audio.items() if name in labels)


def _files(folder: Path, form: AudioFormat) -> dict[tuple[str, ...], list[Path]]:
    """By their sub-folders."""
    found, depth = defaultdict(list), len(folder.parts)
    for path in find_files(folder, (*AUDIO_SUFFIXES, *_LABEL_SUFFIXES, *VIDEO_SUFFIXES)):
        found[path.parts[depth:-1]].append(path)
    files = {
        inside: paths
        for inside, paths in found.items()
        if not is_in_other_format(PurePath(folder.name, *inside, "file"), form)
    }
    if not any(map(_audio_among, files.values())):
        raise SeldError(f"{folder}: holds no {form.upper()} audio")
    return files


def _audio_among(paths: Sequence[Path]) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]


def _paired(
    folder: Path, files: Sequence[Path], form: AudioFormat, problems: Problems
) -> list[Recording]:
    audio, labels, videos = (
        by_name(path for path in files if path.suffix.lower() in suffixes)
        for suffixes in (AUDIO_SUFFIXES, _LABEL_SUFFIXES, VIDEO_SUFFIXES)
    )
    return [
        Recording(n, str(path), room_in(n) or n, None, labels[n], videos.get(n), form=form)
        for n, path in with_labels(audio, labels, folder, problems)
    ]
