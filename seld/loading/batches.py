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
from seld.representations.sources import MAX_SOURCES, source_positions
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
        """Files are read straight into it, so that no feature is copied again."""
        examples, size = [crop.features[crop.number] for crop in crops], len(crops)
        shapes = (
            (size, self.frames * ROWS_PER_FRAME, examples[0].audio.columns),
            (size, self.frames, self.visual_size),
            (size, self.frames, self.classes, MAX_SOURCES, 3),
        )
        audio, visual, positions = (torch.empty(shape, pin_memory=pinned) for shape in shapes)
        places = zip(audio.numpy(), visual.numpy(), positions.numpy(), strict=True)
        for example, crop, parts in zip(examples, crops, places, strict=True):
            self._read(example, crop.start, *parts)
        swaps = torch.tensor([SWAPS.index(e.swap) for e in examples], pin_memory=pinned)
        return Batch(audio, visual, positions, swaps)

    def _read(
        self,
        example: Example,
        start: int,
        audio: np.ndarray,
        visual: np.ndarray,
        positions: np.ndarray,
    ) -> None:
        frames = min(self.frames, example.frames)
        example.audio.read_into(audio[: frames * ROWS_PER_FRAME], start * ROWS_PER_FRAME)
        if example.visual:
            example.visual.read_into(visual[:frames], start)
        else:
            visual[:] = 0
        events = example.original_events().between(start, start + frames).shifted(-start)
        events = events if self.distance else events.at_distance(1)
        positions[:frames] = source_positions(events, frames, self.classes)
        # A short recording is looped: padding would teach a silence that no room has.
        for part in (audio, visual, positions) if frames < self.frames else ():
            part[:] = np.resize(part[: len(part) // self.frames * frames], part.shape)
