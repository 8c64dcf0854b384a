import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from seld import config
from seld.errors import SeldError, some_of
from seld.events.forms import to_csv
from seld.inference.model_file import MODEL_NAME
from seld.io.audio import AUDIO_SUFFIXES, foa_duration
from seld.io.files import by_name, find_files, write_text
from seld.io.tables import write_classes
from seld.io.video import VIDEO_SUFFIXES, check_video
from seld.progress import progress
from seld.representations.settings import DecodeSettings

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help=f"a model file, or a folder with {MODEL_NAME}")
    add("audio", type=Path, nargs="+", metavar="AUDIO", help="FOA files, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="gets one CSV file a recording")
    add("--video", type=Path, metavar="FILE_OR_DIR", help="in a folder, paired by name")
    add("--form", choices=["starss23", "submission", "cartesian"], default="starss23")
    add("--threshold", help="of activity, in place of the model's own")
    add("--visual-weights", metavar="FILE", help="ResNet-50's, if not where the model says")


def run(arguments: Namespace) -> None:
    recordings = by_name(file for path in arguments.audio for file in _audio_files(path))
    videos = _videos(arguments.video, recordings)
    for name, path in recordings.items():
        seconds = foa_duration(str(path))
        if name in videos:
            check_video(videos[name], seconds)
        beside_audio = path.with_name(f"{name}.csv")
        if beside_audio.exists() and arguments.out.resolve() == path.parent.resolve():
            raise SeldError(f"{beside_audio}: may be this recording's labels; choose another --out")

    from seld.inference.predictor import Predictor  # after the checks: torch is slow to import

    model = arguments.model
    predictor = Predictor.load(model / MODEL_NAME if model.is_dir() else model)
    if not predictor.spec.distance and arguments.form != "starss23":
        raise SeldError(f"--form {arguments.form} has distances, which this model does not predict")
    if arguments.threshold:
        decode = config.load(DecodeSettings, None, f"threshold={arguments.threshold}")
        predictor.spec = replace(predictor.spec, decode=decode)
    if visual := predictor.spec.visual_features:
        visual = replace(visual, weights=arguments.visual_weights or visual.weights)
        predictor.spec = replace(predictor.spec, visual_features=visual)
        if blind := [name for name in recordings if name not in videos]:
            log.info("no video, so the model sees a blank picture: %s", some_of(blind))
    elif videos:
        log.info("this model uses audio only")
    for name in progress(list(recordings), "inference"):
        events = predictor.predict_file(recordings[name], videos.get(name))
        write_text(arguments.out / f"{name}.csv", to_csv(events, arguments.form))
    write_classes(arguments.out, predictor.spec.classes)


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
