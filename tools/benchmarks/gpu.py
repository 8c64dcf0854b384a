"""Checks the GPU path against plain fp32 on the CPU, and times it. It stops within ten minutes."""

import argparse
import copy
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import torch
from ours import random_batch, system_at

from seld.augment.settings import AugmentSettings
from seld.devices import best_device, compute_dtype
from seld.features.settings import VisualFeatureSettings
from seld.features.visual import BATCH_PIXELS, load_encoder
from seld.inference.predictor import Predictor
from seld.loading.batches import Batch
from seld.training.learner import Learner

SECONDS_AT_MOST = 590
MAX_ERROR = 0.1  # of the norm: what 16 bits may cost
CPU, DEVICE = torch.device("cpu"), best_device()
ON_GPU = DEVICE.type == "cuda"
STEPS, BATCH, CROPS = (20, 32, 256) if ON_GPU else (1, 2, 2)


def seconds_for(work: Callable[[], object], repeats: int = STEPS) -> float:
    work()
    synchronise = torch.cuda.synchronize if ON_GPU else lambda: None
    synchronise()
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    synchronise()
    return (time.perf_counter() - started) / repeats


def compared(what: str, fast: torch.Tensor, plain: torch.Tensor) -> bool:
    error = float((fast.cpu().float() - plain).norm() / plain.norm())
    print(f"{what}: {error:.2%} from fp32 on the CPU{'' if error < MAX_ERROR else ': TOO FAR'}")
    return error < MAX_ERROR


def gradient(learner: Learner, batch: Batch) -> torch.Tensor:
    """Adam's first moment, after one step that changes no weight."""
    for _ in range(8):  # in fp16, the first steps are skipped while the loss scale settles
        learner.step([batch], 0)
        moments = list(map(learner.moments, learner.parameters.values()))
        if moments[0].get("step"):
            break
    return torch.cat([moment["exp_avg"].ravel() for moment in moments])


def without_dropout(predictor: Predictor, device: torch.device) -> Predictor:
    twin = copy.deepcopy(predictor)
    twin.device, twin.model = device, twin.model.to(device)
    for module in twin.model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    return twin


def network(name: str) -> Iterator[bool]:
    predictor, phase = system_at(name, "auto", BATCH)
    for parameter in predictor.model.parameters():
        parameter.data += 0.01 * torch.randn_like(parameter)  # so that every branch counts
    batch, audio_seconds = random_batch(predictor, BATCH), phase.crop_seconds

    small = Batch(*(part[:2] for part in batch))
    bare = replace(
        phase, batch_size=2, augment=AugmentSettings(), compile="false", optimiser="adam"
    )
    plain = gradient(
        Learner(without_dropout(predictor, CPU), replace(bare, precision="fp32")), small
    )
    for compiled in ("false", "true") if name == "mvanet" else ("false",):  # compiling is slow
        learner = Learner(without_dropout(predictor, DEVICE), replace(bare, compile=compiled))
        yield compared(f"{name}'s gradient, compile: {compiled}", gradient(learner, small), plain)

    batch = Batch(*(part.pin_memory() if ON_GPU else part for part in batch))
    for compiled in ("false", "true") if ON_GPU else ("false",):
        learner = Learner(predictor, replace(phase, compile=compiled))
        step = seconds_for(lambda learner=learner: learner.step([batch], 1e-4))
        print(f"{name}, compile: {compiled}: {BATCH * audio_seconds / step:,.0f} x real time")
        if ON_GPU:
            print(f"  {torch.cuda.max_memory_allocated() / 1e9:.1f} GB for a batch of {BATCH}")
            torch.cuda.reset_peak_memory_stats()
            torch.cuda.set_sync_debug_mode("error")  # a step that waits for the GPU now raises
            learner.step([batch], 1e-4)
            torch.cuda.set_sync_debug_mode("default")

    audio, visual = (part.flatten(0, 1).numpy() for part in random_batch(predictor, CROPS)[:2])
    taken = seconds_for(lambda: predictor.predict([audio], visual), 1)
    print(f"{name}: infers at {CROPS * audio_seconds / taken:,.0f} x real time")


@torch.inference_mode()
def pictures() -> Iterator[bool]:
    weights, count = VisualFeatureSettings().weights, BATCH_PIXELS[DEVICE.type] // 224**2
    patches = torch.randint(256, (count, 14, 14, 3), dtype=torch.uint8)
    batch = patches.repeat_interleave(16, 1).repeat_interleave(16, 2)
    fast = load_encoder(weights, DEVICE, compute_dtype(DEVICE))
    plain = load_encoder(weights, CPU, torch.float32)(batch[:4])
    yield compared("ResNet-50's features", fast(batch[:4].to(DEVICE)), plain)
    print(f"ResNet-50: {count / seconds_for(lambda: fast(batch.to(DEVICE))):,.0f} pictures/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rehearse", action="store_true", help="run without a GPU, at a small size"
    )
    if not (parser.parse_args().rehearse or ON_GPU):
        parser.error("torch sees no GPU")
    signal.alarm(SECONDS_AT_MOST)
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{torch.cuda.get_device_name() if ON_GPU else 'CPU'}, in {compute_dtype(DEVICE)}")
    sys.exit(not all([*pictures(), *network("mvanet"), *network("einv2"), *network("best")]))


if __name__ == "__main__":
    main()
