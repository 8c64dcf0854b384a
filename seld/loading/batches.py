"""Random crops, mixed into batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seld.features.audio import ROWS_PER_FRAME
from seld.loading.examples import Example, FeatureSet
from seld.representations.base import Representation


class Batch(NamedTuple):
    audio: Tensor  # (batch, rows, features), raw
    visual: Tensor  # (batch, frames, values), raw; zeros where there is no video
    targets: Tensor  # (batch, frames, classes, values)


class Batches(torch.utils.data.Dataset[Batch]):
    """Batch n depends on n and the seed alone, so a resumed run needs no state from the loader."""

    def __init__(
        self,
        sets: Sequence[FeatureSet],
        shares: Sequence[float],
        representation: Representation,
        *,
        size: int,
        frames: int,
        visual_size: int,
        seed: int,
    ) -> None:
        """Within a set, and between sets without `shares`, every second is as likely as any."""
        self.examples = [example for features in sets for example in features.examples]
        self.representation, self.seed = representation, seed
        self.size, self.frames, self.visual_size = size, frames, visual_size
        weights = [np.array([e.frames for e in features.examples], float) for features in sets]
        self.batches_an_epoch = max(1, round(sum(map(sum, weights)) / (size * frames)))
        if shares:
            weights = [share * w / w.sum() for share, w in zip(shares, weights, strict=True)]
        self.cumulative = np.cumsum(np.concatenate(weights))

    def crops(self, number: int) -> list[tuple[Example, int]]:
        """Each example of a batch, with its first frame."""
        rng = np.random.default_rng([self.seed, number])
        drawn = self.cumulative.searchsorted(rng.random(self.size) * self.cumulative[-1], "right")
        return [
            (example, int(rng.integers(max(example.frames - self.frames, 0) + 1)))
            for example in map(self.examples.__getitem__, drawn)
        ]

    def __getitem__(self, number: int) -> Batch:
        crops = [self._crop(example, start) for example, start in self.crops(number)]
        return Batch(*(torch.from_numpy(np.stack(part)) for part in zip(*crops, strict=True)))

    def _crop(self, example: Example, start: int) -> tuple[np.ndarray, ...]:
        frames = min(self.frames, example.frames)
        stop = start + frames
        audio = example.audio_rows(start * ROWS_PER_FRAME, stop * ROWS_PER_FRAME)
        visual = np.zeros((frames, self.visual_size), np.float32)
        if example.visual:
            visual = example.visual.read(start, stop)
        targets = self.representation.encode(example.events(start, stop).shifted(-start), frames)
        if frames == self.frames:
            return audio, visual, targets
        # A short recording is looped: padding would teach a silence that no room has.
        return tuple(
            np.resize(part, (len(part) // frames * self.frames, *part.shape[1:]))
            for part in (audio, visual, targets)
        )
