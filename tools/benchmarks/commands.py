"""Times every command and stage, start-up included: on one clip, and on corpora of any size.

A corpus is hard links to one generated recording of the length of STARSS23's mean, so only its
features take space: 323 MB an hour, in the temporary folder.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from stopwatch import timed

from seld.io.audio import write_audio
from seld.io.foa import Foa
from seld.io.recording import Recording
from seld.jobs.local import usable_cores
from seld.report.markdown import table
from seld.simulation.bank import SoundBank
from seld.simulation.scene_set import SceneRecipe
from seld.simulation.settings import SceneSettings
from seld.simulation.toy import write_sounds

SELD = Path(sys.executable).with_name("seld")
RECORDINGS, SECONDS = 168, 158  # STARSS23's development set
ROOMS = 16
# The networks are timed elsewhere. A tiny one, for a few steps, shows what surrounds them.
SYSTEM = (
    "finetune=null pretrain.data=[train_aug] pretrain.shares=[] pretrain.steps=20 "
    "model.widths=[8] model.time_pools=[5] model.frequency_pools=[8] model.blocks=1 "
    "model.layers=1 model.dim=32 decode.threshold=0.13"
)


def write_corpus(folder: Path, sounds: Path, count: int, seconds: int) -> None:
    """The three splits each have their own recording, since copies across splits are refused."""
    for number in range(count):
        split = "test" if number % 2 else "valid" if number % 14 == 2 else "train"
        stem = folder / split / f"room{split}{number % ROOMS}_{number}"
        files = [stem.with_suffix(".wav"), stem.with_suffix(".csv")]
        if stem.parent.exists():
            for path in files:
                path.hardlink_to(min(stem.parent.glob(f"*{path.suffix}")))
        else:
            recipe = SceneRecipe(SoundBank.scan(sounds), SceneSettings(seconds), 0, False)
            recipe.render(number, Recording("", str(files[0]), "", None, files[1]))


def stages(recipe: Path, corpus: Path) -> Iterator[tuple[str, str]]:
    command = [recipe / "run.sh", "--system", "mvanet_small", "--corpus", corpus, "--set", SYSTEM]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    yield "Stages 0 to 8", ", ".join(re.findall(r"took (\d+) s", said))
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    yield "The same again, with nothing to do", f"{time.perf_counter() - started:.1f}"
    shutil.rmtree(recipe / "dump")


def commands(
    work: Path, corpus: Path, model: Path, scenes: list[object]
) -> Iterator[tuple[str, str]]:
    data, out = work / "data", work / "out"
    for name, words in {
        "prepare": [corpus, data],
        "augment": [data, out],
        "features": [data, out],
        "infer": [model, corpus, "--out", work / "predictions"],
        "score": [corpus, work / "predictions"],
        "report": [corpus, work / "predictions"],
        "plot": [min(corpus.glob("*/*.wav")), "--reference", corpus, "--out", work / "plot.png"],
        "simulate": [out, "--events", work.parent / "sounds", *scenes],
    }.items():
        timing = timed([SELD, name, *words], usable_cores())
        yield f"seld {name}", f"{timing.whole:.1f} ({timing.megabytes:.0f} MB)"
        shutil.rmtree(out, ignore_errors=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10], help="STARSS23's size")
    parser.add_argument("--hours", type=int, default=2, help="of the single long recording")
    arguments, columns = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        root, model = Path(folder), Path(folder, "model.safetensors")
        write_sounds(root / "sounds", 13, seed=0)
        for times in arguments.times:
            work = root / f"times{times}"
            write_corpus(work / "corpus", root / "sounds", times * RECORDINGS, SECONDS)
            subprocess.run([SELD, "recipe", work / "recipe"], check=True, capture_output=True)
            results = dict(stages(work / "recipe", work / "corpus"))
            shutil.copy(work / "recipe/exp/mvanet_small/model.safetensors", model)
            results |= commands(work, work / "corpus", model, ["--scenes", 44 * times])
            columns[f"{times} x STARSS23"] = results
            print(results, file=sys.stderr)

        write_corpus(root / "clip/corpus", root / "sounds", 1, 5)
        short = ["--scenes", 1, "--set", "seconds=5"]
        columns["One 5 s clip"] = dict(commands(root / "clip", root / "clip/corpus", model, short))

        write_corpus(root / "long/corpus", root / "sounds", 1, 60)
        (path,) = root.glob("long/corpus/*/*.wav")
        write_audio(path, list(Foa(str(path)).blocks()) * 60 * arguments.hours, 4, "PCM_16")
        longest = ["--scenes", 1, "--set", "seconds=600"]
        results = dict(commands(root / "long", root / "long/corpus", model, longest))
        columns[f"One recording of {arguments.hours} h"] = results
    names = next(iter(columns.values()))
    print(
        table(
            ["Seconds", *columns], [[n, *(c.get(n, "") for c in columns.values())] for n in names]
        )
    )


if __name__ == "__main__":
    main()
