"""The time and memory from a recipe's files to a first batch, with an index of many hours.

The corpus is one-minute recordings in all eight views. Its files are sparse, so 3,000 hours take
540,000 files but under 2 GB, in the temporary folder.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from seld.corpora.layouts import find_corpus
from seld.corpora.settings import CorpusSettings
from seld.io.ark import write_matrix
from seld.io.datadir import DataDir
from seld.recipe.corpus import preparation_notes
from seld.recipe.phases import Phase
from seld.recipe.run import Given, Run
from seld.recipe.sets import Sets
from seld.system import System
from seld.training.settings import PhaseSettings

EXPERIMENT = Path("exp/loader")
ROWS, COLUMNS = 3000, 448
BATCHES = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=3000)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure()
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", "import torch"], check=True)  # into the page cache
        script = Path(__file__).resolve()
        os.chdir(folder)
        build(60 * arguments.hours)
        subprocess.run([sys.executable, script, "--measure"], check=True)


def build(count: int) -> None:
    """What stages 1 to 4 would leave."""
    labels = "".join(f"{frame},{frame % 13},0,30,10,200\n" for frame in range(0, 600, 3))
    for split, size in ("train", count), ("valid", 1), ("test", 1):
        for number in range(size):
            stem = Path("corpus", split, f"room{number // 500}", f"room{number // 500}_{number}")
            stem.parent.mkdir(parents=True, exist_ok=True)
            stem.with_suffix(".wav").touch()
            stem.with_suffix(".csv").write_text(labels)
    phase = PhaseSettings("rc", ("train_aug",), 1e-3, steps=1)
    system = System(CorpusSettings(tuple("abcdefghijklm")), pretrain=phase)
    run = Run(EXPERIMENT, system, Given(corpus := Path("corpus").absolute()))
    run.save()
    notes = preparation_notes(run, corpus)
    for split, recordings in find_corpus(corpus, "foa").splits.items():
        timed = [replace(recording, seconds=60) for recording in recordings]
        DataDir(timed, system.corpus.classes, notes).write(run.data / split)
    DataDir(timed).augmented().write(run.data / "train_aug")  # training does not read its tables
    for _, dump in Sets(run).dumps():
        (dump.folder / "arks").mkdir(parents=True)
        for ark, (recording,) in dump.arks.items():
            with ark.open("wb") as file:
                write_matrix(file, [np.zeros((0, COLUMNS), np.float32)], recording.name)
                file.truncate(file.tell() + 4 * ROWS * COLUMNS)
                file.seek(-9, os.SEEK_CUR)  # to the header's number of rows
                file.write(ROWS.to_bytes(4, "little"))
        dump.finish(with_cmvn=False)


def measure() -> None:
    from seld.loading.batches import Reader, Sampler

    def megabytes() -> float:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * resource.getpagesize() / 1e6

    before, started = megabytes(), time.perf_counter()
    features = Sets(Run.load(EXPERIMENT)).features("train_aug", with_video=False)
    sampler, reader = Sampler([features], (), 100, seed=0), Reader(100, 13, 0)
    reader.batch(sampler.crops(0, 32))
    ready = time.perf_counter()
    print(f"{len(features):,} examples: first batch after {ready - started:.1f} s")
    print(f"Memory beyond the libraries': {megabytes() - before:.0f} MB")
    for step in range(1, BATCHES + 1):
        reader.batch(sampler.crops(step, 32))
    print(
        f"Then {BATCHES * 320 / (time.perf_counter() - ready):,.0f} s of audio a second, on a core"
    )

    before, started = megabytes(), time.perf_counter()
    Phase(Sets(Run.load(EXPERIMENT)), "pretrain").begin()
    seconds, size = time.perf_counter() - started, megabytes() - before
    print(f"Checking every source file, in one process: {seconds:.1f} s and {size:.0f} MB")


if __name__ == "__main__":
    main()
