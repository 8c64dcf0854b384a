"""Times seld and public tools on the same work, one after the other, and prints the ratios.

Each peer is a checkout; a row is left out if its peer is not named.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import workloads
from stopwatch import Timing, timed

from seld.events.forms import read_labels, read_predictions, to_csv
from seld.io.audio import SAMPLE_RATE, write_audio
from seld.io.files import by_name, find_files, write_text
from seld.io.tables import write_table
from seld.io.video_writing import write_video
from seld.jobs.local import usable_cores
from seld.report.markdown import table

HERE = Path(__file__).parent
HEADER = ["Work", "Unit", "Peer", "seld", "Ratio", "With start-up", "Peer's MB", "seld's MB"]
Row = list[object]


@dataclass(frozen=True)
class Contest:
    arguments: argparse.Namespace
    work: Path

    def ours(self, task: str, *words: object, cores: int = 0) -> Timing:
        command = [sys.executable, HERE / "ours.py", task, self.work, *words]
        return timed(command, cores or self.arguments.cores)

    def theirs(self, peer: str, task: str, *words: object, cores: int = 0) -> Timing:
        checkout = getattr(self.arguments, peer)
        command = [
            self.arguments.peer_python,
            HERE / f"peers/with_{peer}.py",
            task,
            self.work,
            *words,
        ]
        return timed(command, cores or self.arguments.cores, [checkout, checkout / "src"])

    def audio(self) -> Iterator[Row]:
        rng, samples = np.random.default_rng(0), workloads.AUDIO_SECONDS * SAMPLE_RATE
        paths = {f"take{n}": self.work / f"audio/take{n}.wav" for n in range(workloads.AUDIO_FILES)}
        for path in paths.values():
            write_audio(path, [rng.normal(0, 0.05, (samples, 4))], 4, "PCM_16")
        write_table(self.work / "audio/wav.scp", paths)
        ours, seconds = self.ours("audio_features", cores=1), len(paths) * workloads.AUDIO_SECONDS
        if self.arguments.pseldnets:
            theirs = self.theirs("pseldnets", "audio_features", cores=1)
            yield row("Audio features, one core", "x real time", seconds, theirs, ours)
        if self.arguments.baseline:
            self.theirs("baseline", "dump_one")
            # It keeps each of the eight views twice: as it is, and normalised.
            peer = 16 * (self.work / "baseline.npy").stat().st_size * len(paths) / seconds * 3600e-9
            size = sum(p.stat().st_size for p in self.work.glob("dump/arks/*")) / seconds * 3600e-9
            yield [
                "Eight-fold features",
                "GB an hour",
                f"{peer:.2f}",
                f"{size:.2f}",
                f"{peer / size:.1f}",
                *"---",
            ]

    def visual(self) -> Iterator[Row]:
        rng, rate = np.random.default_rng(0), Fraction(30000, 1001)
        scene = rng.integers(0, 255, (60, 120, 3), np.uint8).repeat(16, axis=0).repeat(16, axis=1)
        frames = (np.roll(scene, n, axis=1) for n in range(round(workloads.VIDEO_SECONDS * rate)))
        write_video(self.work / "video.mp4", frames, rate)
        theirs, pictures = self.theirs("baseline", "visual_features"), 10 * workloads.VIDEO_SECONDS
        for precision, suffix in precisions().items():
            for views, name in (1, "Visual features"), (8, "The same, eight views"):
                ours = self.ours("visual_features", precision, views)
                repeated = Timing(
                    views * theirs.work, theirs.whole + (views - 1) * theirs.work, theirs.megabytes
                )
                yield row(name + suffix, "pictures/s", views * pictures, repeated, ours)

    def network(self) -> Iterator[Row]:
        training = self.theirs("mvanet", "train")
        batches = (self.theirs("mvanet", "infer", size) for size in (1, workloads.BATCH))
        inference = min(batches, key=lambda timing: timing.work)
        for precision, suffix in precisions().items():
            ours, seconds = self.ours("train", precision), 10 * workloads.BATCH * workloads.STEPS
            yield row(f"Training MVANet{suffix}", "x real time", seconds, training, ours)
            ours, seconds = self.ours("infer", precision), 10 * workloads.INFERRED_CROPS
            yield row(f"Inference with it{suffix}", "x real time", seconds, inference, ours)
        for task, seconds in (
            ("train", 5 * workloads.BATCH * workloads.STEPS),
            ("infer", 5 * workloads.INFERRED_CROPS),
        ):
            ours = self.ours(task, "auto", "einv2")  # it has no public code to time
            name = (
                "Training EINV2, with its augmentations" if task == "train" else "Inference with it"
            )
            yield [
                name,
                "x real time",
                "-",
                f"{seconds / ours.work:.1f}",
                *"---",
                round(ours.megabytes),
            ]

    def scoring(self) -> Iterator[Row]:
        references, predictions = (by_name(find_files(f, [".csv"])) for f in self.arguments.scored)
        for name, path in references.items():  # in the one layout and form that the peer reads
            write_text(self.work / f"references/all/{name}.csv", to_csv(read_labels(path)))
            predicted = to_csv(read_predictions(predictions[name]), "cartesian")
            write_text(self.work / f"predictions/{name}.csv", predicted)
        for name, options in ("Scoring", []), ("With jackknife intervals", ["--jackknife"]):
            theirs, ours = self.theirs("baseline", "score", *options), self.ours("score", *options)
            yield row(name, "files/s", len(references), theirs, ours)


def precisions() -> dict[str, str]:
    """The default, and fp32 too where that is another."""
    ask = "from seld.devices import *; print(compute_dtype(best_device()))"
    default = subprocess.check_output([sys.executable, "-c", ask], text=True).strip()
    return {"auto": ""} | ({} if default == "torch.float32" else {"fp32": ", in fp32"})


def row(name: str, unit: str, amount: float, theirs: Timing, ours: Timing) -> Row:
    ratios = theirs.work / ours.work, theirs.whole / ours.whole
    figures = [f"{value:.1f}" for value in (amount / theirs.work, amount / ours.work, *ratios)]
    print(f"{name}: {figures[2]} times as fast", file=sys.stderr)
    return [name, unit, *figures, round(theirs.megabytes), round(ours.megabytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--pseldnets", type=Path, metavar="DIR", help="Jinbo-Hu/PSELDNets")
    add("--baseline", type=Path, metavar="DIR", help="partha2409/DCASE2024_seld_baseline")
    add("--mvanet", type=Path, metavar="DIR", help="Hong-Hengyi/MVANet-SELD")
    add("--scored", type=Path, nargs=2, metavar=("REFERENCES", "PREDICTIONS"), help="to score")
    add("--peer-python", default=sys.executable, help="one that has the peers' dependencies")
    add("--cores", type=int, default=usable_cores())
    add("--only", nargs="+", choices=["audio", "visual", "network", "scoring"])
    arguments = parser.parse_args()
    possible = {
        "audio": arguments.pseldnets or arguments.baseline,
        "visual": arguments.baseline,
        "network": arguments.mvanet,
        "scoring": arguments.baseline and arguments.scored,
    }
    if not (chosen := [name for name in arguments.only or possible if possible[name]]):
        parser.error("name at least one peer")
    with tempfile.TemporaryDirectory() as folder:
        contest = Contest(arguments, Path(folder))
        print(table(HEADER, [row for name in chosen for row in getattr(contest, name)()]))


if __name__ == "__main__":
    main()
