"""Random crops, mixed into batches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seld.features.audio import ROWS_PER_FRAME
from seld.loading.examples import Example, FeatureSet
from seld.representations.sources import source_positions
from seld.spatial import SWAPS

THREADS = 2
BATCHES_AHEAD = 4


class Crop(NamedTuple):
    features: FeatureSet
    number: int  # of the example
    start: int  # its first frame


class Batch(NamedTuple):
    """Audio and positions are the originals'. Their swaps are left to the training device."""

    audio: Tensor  # (batch, rows, features), raw
    visual: Tensor  # (batch, frames, values), raw; zeros where there is no video
    positions: Tensor  # (batch, frames, classes, sources, 3)
    swaps: Tensor  # indices in SWAPS


class Sampler:
    """A step's crops depend on its number and the seed alone, so resuming needs no other state."""

    def __init__(
        self, sets: Sequence[FeatureSet], shares: Sequence[float], frames: int, seed: int
    ) -> None:
        """Within a set, and between sets without `shares`, every second is as likely as any."""
        self.sets, self.frames, self.seed = sets, frames, seed
        self.firsts = np.cumsum([0, *map(len, sets)])
        weights = [features.frames.astype(float) for features in sets]
        self.crops_an_epoch = sum(float(w.sum()) for w in weights) / frames
        if shares:
            weights = [share * w / w.sum() for share, w in zip(shares, weights, strict=True)]
        self.cumulative = np.cumsum(np.concatenate(weights))

    def crops(self, step: int, count: int) -> list[Crop]:
        rng = np.random.default_rng([self.seed, step])
        drawn = self.cumulative.searchsorted(rng.random(count) * self.cumulative[-1], "right")
        crops = []
        for index, number in zip(drawn, self.firsts.searchsorted(drawn, "right") - 1, strict=True):
            features, index = self.sets[number], int(index - self.firsts[number])
            spare = max(int(features.frames[index]) - self.frames, 0)
            crops.append(Crop(features, index, int(rng.integers(spare + 1))))
        return crops


class Reader:
    def __init__(self, frames: int, classes: int, visual_size: int, distance: bool = True) -> None:
        self.frames, self.classes, self.visual_size = frames, classes, visual_size
        self.distance = distance

    def ahead(self, wanted: Iterable[Sequence[Crop]], pinned: bool) -> Iterator[Batch]:
        """Read in threads. Worker processes would die of the SIGTERM that asks for a checkpoint."""
        # A thread pins memory through its own current GPU, which would be the first for all.
        start = partial(torch.cuda.set_device, torch.cuda.current_device()) if pinned else None
        with ThreadPoolExecutor(THREADS, initializer=start) as pool:
            coming: deque[Future[Batch]] = deque()
            for crops in wanted:
                coming.append(pool.submit(self.batch, crops, pinned))
                if len(coming) > BATCHES_AHEAD:
                    yield coming.popleft().result()
            yield from (future.result() for future in coming)

    def batch(self, crops: Sequence[Crop], pinned: bool = False) -> Batch:
        examples = [crop.features[crop.number] for crop in crops]
        parts = zip(*map(self._read, examples, (crop.start for crop in crops)), strict=True)
        audio, visual, positions = (torch.from_numpy(np.stack(part)) for part in parts)
        swaps = torch.tensor([SWAPS.index(example.swap) for example in examples])
        return Batch(*(t.pin_memory() if pinned else t for t in (audio, visual, positions, swaps)))

    def _read(self, example: Example, start: int) -> tuple[np.ndarray, ...]:
        frames = min(self.frames, example.frames)
        stop = start + frames
        audio = example.audio.read(start * ROWS_PER_FRAME, stop * ROWS_PER_FRAME)
        visual = np.zeros((frames, self.visual_size), np.float32)
        if example.visual:
            visual = example.visual.read(start, stop)
        events = example.original_events().between(start, stop).shifted(-start)
        events = events if self.distance else events.at_distance(1)
        parts = audio, visual, source_positions(events, frames, self.classes)
        if frames == self.frames:
            return parts
        # A short recording is looped: padding would teach a silence that no room has.
        return tuple(np.resize(p, (len(p) // frames * self.frames, *p.shape[1:])) for p in parts)
