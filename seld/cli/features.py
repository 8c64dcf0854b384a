import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld import config
from seld.cli.common import add_ambisonics, add_nj, for_each
from seld.errors import SeldError
from seld.features.dump import AudioDump, Dump, VisualDump
from seld.features.settings import AudioFeatureSettings, VisualFeatureSettings
from seld.io.datadir import DataDir

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA_DIR", help="needs only wav.scp")
    add("out", type=Path, metavar="OUT_DIR", help="gets feats.scp, unnormalised, and cmvn.ark")
    add("--visual", action="store_true", help="ResNet-50 features of video.scp, not the audio's")
    add("--set", default="", metavar="'KEY=VALUE ...'", help="such as mel_bands=128 or height=96")
    add_ambisonics(parser)
    add_nj(parser)


def run(arguments: Namespace) -> None:
    dump: Dump
    if arguments.visual:
        recordings = DataDir.read(arguments.data).recordings
        visual = config.load(VisualFeatureSettings, None, arguments.set)
        dump, threads = VisualDump(arguments.out, recordings, visual), 1  # torch has its own
        if not dump.arks:
            raise SeldError(f"{arguments.data / 'video.scp'}: lists no video")
    else:
        audio = config.load(AudioFeatureSettings, None, arguments.set)
        data = DataDir.read_in(audio.format, arguments.data).declared(arguments.ambisonics)
        dump, threads = AudioDump(arguments.out, data.recordings, audio), arguments.nj
    for_each(dump.write, dump.pending(), threads, "features")
    dump.finish(with_cmvn=True)
    log.info("%s: %d recordings", arguments.out / "feats.scp", len(dump.arks))
