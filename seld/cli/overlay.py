import logging
from argparse import ArgumentParser, Namespace
from fractions import Fraction
from pathlib import Path

import numpy as np

from seld.cli.common import add_ambisonics, at_least
from seld.cli.labels import add_class_choice, chosen_classes, shown_events
from seld.errors import SeldError
from seld.events.table import Events
from seld.io.files import name_of
from seld.io.foa import Foa
from seld.io.video import check_video, pictures_at, sound_track
from seld.io.video_writing import COMPACT, write_video
from seld.progress import progress
from seld.report.overlay import Overlay, as_stereo

log = logging.getLogger(__name__)

MAX_RATE = Fraction(60)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("video", type=Path, metavar="VIDEO")
    add("prediction", type=Path, metavar="CSV_OR_DIR", help="in a folder, paired by name")
    add("--audio", type=Path, metavar="FILE", help="FOA (default: the video's own sound)")
    add("--reference", type=Path, metavar="CSV_OR_DIR", help="drawn too, as crosses")
    add("--out", type=Path, required=True, metavar="FILE.mp4")
    add("--height", type=at_least(32), default=720, metavar="PIXELS", help="default: 720")
    add_class_choice(parser)
    add_ambisonics(parser)


def run(arguments: Namespace) -> None:
    video, out = arguments.video, arguments.out
    if out.suffix.lower() != ".mp4" or (out.exists() and out.samefile(video)):
        raise SeldError(f"--out {out}: must end in .mp4, and not be the video itself")
    sound = arguments.audio and Foa.of_file(arguments.audio, arguments.ambisonics)
    seconds = sound.duration() if sound else None
    info = check_video(video, seconds)
    if not (seconds := seconds or info.seconds):
        raise SeldError(f"{video}: does not say how long it is; give its --audio")
    if not (stereo := as_stereo(sound.blocks()) if sound else sound_track(video)):
        log.info("%s has no sound; --audio adds the recording's", video)
    classes = chosen_classes(arguments.classes, arguments.prediction, arguments.reference)
    reference, prediction = shown_events(arguments, name_of(video), len(classes), seconds)

    height, rate = min(arguments.height, 4096) // 2 * 2, min(info.rate, MAX_RATE)
    overlay = Overlay(classes, prediction or Events.empty(), reference or Events.empty(), height)
    times = ((np.arange(max(1, round(seconds * rate))) + 0.5) / float(rate)).tolist()
    pictures = pictures_at(video, progress(times, "pictures"), height, 2 * height)
    write_video(out, map(overlay.drawn_on, pictures, times, strict=True), rate, stereo, COMPACT)
