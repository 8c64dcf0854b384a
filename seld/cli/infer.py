import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.api import OUTPUT_FORMS, Model
from seld.cli.common import add_ambisonics
from seld.errors import SeldError, some_of
from seld.inference.model_file import MODEL_NAME
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.files import by_name, find_files
from seld.io.tables import write_classes
from seld.io.video import VIDEO_SUFFIXES
from seld.progress import check_all, progress

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help=f"a model file, or a folder with {MODEL_NAME}")
    add("audio", type=Path, nargs="+", metavar="AUDIO", help="FOA files, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="gets one CSV file a recording")
    add("--video", type=Path, metavar="FILE_OR_DIR", help="in a folder, paired by name")
    add("--form", choices=OUTPUT_FORMS, default="starss23")
    add("--threshold", help="of activity, in place of the model's own")
    add("--visual-weights", metavar="FILE", help="ResNet-50's, if not where the model says")
    add_ambisonics(parser)


def run(arguments: Namespace) -> None:
    recordings = by_name(file for path in arguments.audio for file in _audio_files(path))
    videos, ambisonics = _videos(arguments.video, recordings), arguments.ambisonics
    model = Model(arguments.model, arguments.threshold, arguments.visual_weights)
    if not model.spec.distance and arguments.form in ("submission", "cartesian"):
        raise SeldError(f"--form {arguments.form} has distances, which this model does not predict")

    def check(name: str) -> None:
        model.check(recordings[name], videos.get(name), ambisonics)
        beside_audio = recordings[name].with_name(f"{name}.csv")
        if beside_audio.exists() and arguments.out.resolve() == beside_audio.parent.resolve():
            raise SeldError(f"{beside_audio}: may be this recording's labels; choose another --out")

    check_all(check, list(recordings), "recordings")
    if not model.spec.visual_features:
        if videos:
            log.info("this model uses audio only")
    elif blind := [name for name in recordings if name not in videos]:
        log.info("no video, so the model sees a blank picture: %s", some_of(blind))
    for name in progress(list(recordings), "inference"):
        prediction = model.predict(recordings[name], videos.get(name), ambisonics)
        prediction.write(arguments.out / f"{name}.csv", arguments.form)
    write_classes(arguments.out, model.classes)


def _audio_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not (found := path.is_dir() and find_files(path, AUDIO_SUFFIXES)):
        raise SeldError(f"{path}: neither an audio file nor a folder that holds one")
    return found


def _videos(path: Path | None, recordings: dict[str, Path]) -> dict[str, Path]:
    if path is None:
        return {}
    if not path.is_dir():
        if len(recordings) > 1:
            raise SeldError(f"--video {path}: several recordings need a folder of videos")
        return dict.fromkeys(recordings, path)
    videos = by_name(find_files(path, VIDEO_SUFFIXES))
    if not videos.keys() & recordings.keys():
        raise SeldError(f"--video {path}: no video there is named like any of the recordings")
    return videos
