"""The `seld` command. Only the chosen command's module is imported, so each starts quickly."""

import argparse
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from seld import __version__
from seld.errors import SeldError, described
from seld.memory import reuse_freed_memory

COMMANDS = {
    "infer": "predict the events in recordings with a trained model",
    "score": "score predictions against references",
    "report": "write a web page of a system's results",
    "plot": "draw a recording's spectrogram with its reference and predicted events",
    "overlay": "draw predictions on a 360-degree video",
    "features": "dump a data directory's features as ark/scp",
    "simulate": "render labelled scenes from a folder of sounds",
    "prepare": "make a data directory of a folder of audio, labels and video",
    "augment": "list, or export, the eight swapped views of a data directory",
    "recipe": "make a new recipe folder, for your own corpus or experiments",
    "configure": "for run.sh: check a system's settings and set up its folder",
    "stage": "for run.sh: do one step of a stage",
    "follow": "for run.sh: run a job launcher and show its tasks' output",
}


def tune_process() -> None:
    # NumPy's products here are small, and its threads would only fight ours and torch's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reuse_freed_memory()


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    tune_process()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to clean up first
    logging.basicConfig(format="%(message)s")
    logging.getLogger("seld").setLevel(logging.INFO)

    parser = argparse.ArgumentParser(prog="seld")
    parser.add_argument("--version", action="version", version=f"seld {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            module = importlib.import_module(f"seld.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (SeldError, OSError) as error:
        message = described(error)
    except MemoryError:
        message = "out of memory"
    except KeyboardInterrupt:
        return 130
    print(f"seld {argv[0]}: error: {message}", file=sys.stderr)
    return 1
