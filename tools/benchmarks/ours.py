"""Our side of each comparison. Each task imports only what it needs, as the commands do."""

import importlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopwatch import serve, working
from workloads import BATCH, INFERRED_CROPS, STEPS, VIDEO_SECONDS

from seld.cli.main import main, tune_process

if TYPE_CHECKING:
    from seld.inference.predictor import Predictor
    from seld.loading.batches import Batch
    from seld.training.settings import PhaseSettings

SYSTEMS = Path(__file__).resolve().parents[2] / "egs/starss23/conf"


def command(*words: object, needs: tuple[str, ...] = ()) -> None:
    for module in f"seld.cli.{words[0]}", *needs:
        importlib.import_module(module)
    with working():
        assert main(list(map(str, words))) == 0


def audio_features(work: Path) -> None:
    command("features", work / "audio", work / "dump", needs=("scipy.fft",))


def score(work: Path, *options: str) -> None:
    folders = work / "references", work / "predictions"
    command("score", *folders, *options, needs=("scipy.special",) * bool(options))


def visual_features(work: Path, precision: Any, views: str) -> None:
    from seld.features import visual
    from seld.features.settings import VisualFeatureSettings
    from seld.spatial import SWAPS

    swaps, settings = SWAPS[: int(views)], VisualFeatureSettings()
    with working():
        visual.visual_features(work / "video.mp4", VIDEO_SECONDS, swaps, settings, precision)


def system_at(name: str, precision: Any, batch: int) -> tuple[Predictor, PhaseSettings]:
    from seld import config
    from seld.inference.predictor import Predictor
    from seld.system import System

    system = config.load(System, SYSTEMS / f"{name}.yaml")
    phase = replace(system.phases[system.last_phase], batch_size=batch, precision=precision)
    return Predictor(system.spec(phase), precision), phase


def random_batch(predictor: Predictor, size: int) -> Batch:
    import torch

    from seld.loading.batches import Batch

    frames, shape = predictor.spec.window_frames, predictor.shape
    sounding = torch.rand(size, frames, len(predictor.spec.classes), 3, 1) < torch.tensor(
        [[0.1], [0], [0]]
    )
    return Batch(
        torch.randn(size, 5 * frames, shape.channels * shape.bands),
        torch.rand(size, frames, shape.visual_size),
        torch.randn(*sounding.shape[:-1], 3) * sounding,
        torch.arange(size) % 8,
    )


def train(work: Path, precision: str, name: str = "mvanet") -> None:
    from seld.training.learner import Learner

    predictor, phase = system_at(name, precision, BATCH)
    learner, batch = Learner(predictor, phase), random_batch(predictor, BATCH)
    learner.step([batch], 1e-4).item()
    with working():
        [learner.step([batch], 1e-4) for _ in range(STEPS)][-1].item()


def infer(work: Path, precision: str, name: str = "mvanet") -> None:
    predictor, _ = system_at(name, precision, 1)
    audio, visual = (
        part.flatten(0, 1).numpy() for part in random_batch(predictor, INFERRED_CROPS)[:2]
    )
    predictor.predict([audio[:500]], visual)
    with working():
        predictor.predict([audio], visual)


if __name__ == "__main__":
    tune_process()
    serve(audio_features, score, visual_features, train, infer)
