"""Transforms of raw features, (batch, rows, channels, bands), on whichever device they are.

Each treats a bin's three intensities alike, so the direction that they point in stays true.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seld.augment.settings import AugmentSettings
from seld.features.audio import POWER_FLOOR, swap_columns
from seld.features.settings import AudioFeatureSettings
from seld.spatial import FOA_CHANNELS, SWAPS

COLOURING_KNOTS = 6
NOISE_SLOPES = (0, 30)  # dB from the lowest band to the highest
NOISE_SPREAD = 2  # dB, as a mel band of real noise fluctuates


def swap_batch(
    rows: Tensor, positions: Tensor, swaps: Tensor, settings: AudioFeatureSettings
) -> tuple[Tensor, Tensor]:
    """ACS, of (batch, rows, columns). `swaps` holds indices in SWAPS; positions end in x, y, z."""
    columns, signs, matrices = (table[swaps] for table in _swap_tables(settings, rows.device))
    rows = rows.gather(2, columns[:, None].expand_as(rows)).mul_(signs[:, None])
    turned = positions.flatten(1, -2) @ matrices.mT
    return rows.unflatten(2, (settings.channels, -1)), turned.view_as(positions)


def augment_mic(features: Tensor, blank: Tensor, settings: AugmentSettings) -> Tensor:
    """GCC-PHAT has lags where the others have bands, so it is left as it is."""
    levels = augment(features[:, :, :FOA_CHANNELS], blank[:FOA_CHANNELS], settings)
    return torch.cat([levels, features[:, :, FOA_CHANNELS:]], dim=2)


def augment(features: Tensor, blank: Tensor, settings: AugmentSettings) -> Tensor:
    """`blank` holds the mean features, (channels, bands), which masks are filled from."""
    original = features
    if settings.colouring_db:
        features = colour(features, settings.colouring_db)
    if settings.frequency_shift:
        shifted = shift_frequency(features, settings.max_shift)
        features = _for_some(settings.frequency_shift, shifted, features)
    if settings.noise:
        features = _for_some(settings.noise, add_noise(features, settings.noise_snr), features)
    if settings.cutout or settings.spec_augment:
        blank = torch.cat([blank[:FOA_CHANNELS], torch.zeros_like(blank[FOA_CHANNELS:])])
        hidden = _chosen(features, settings.cutout) & _cutouts(features, settings)
        hidden |= _chosen(features, settings.spec_augment) & _stripes(features, settings)
        features = torch.where(hidden, blank, features)
    if settings.random_mix:
        weight = _uniform(features, *settings.original_weight)
        mixed = _sum_of(original, weight, features, 1 - weight)
        features = _for_some(settings.random_mix, mixed, features)
    return features


def superpose(features: Tensor, positions: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """New scenes: each of the first examples sounds together with the one after it."""
    count = min(round(share * len(features)), len(features) - 1)
    mixed = _sum_of(features[:count], 1, features[1 : count + 1], 1)
    both = torch.cat([positions[:count], positions[1 : count + 1]], dim=3)
    distances = both.square().sum(dim=4, keepdim=True)
    nearest = distances.masked_fill(distances == 0, torch.inf).argsort(dim=3, stable=True)
    merged = both.take_along_dim(nearest[:, :, :, : positions.shape[3]], dim=3)
    return torch.cat([mixed, features[count:]]), torch.cat([merged, positions[count:]])


def colour(features: Tensor, spread_db: float) -> Tensor:
    """A smooth equalisation of all four channels, which leaves intensity as it is."""
    knots = spread_db * torch.randn(len(features), 1, COLOURING_KNOTS, device=features.device)
    gains = functional.interpolate(knots, features.shape[3], mode="linear", align_corners=True)
    levels = features[:, :, :FOA_CHANNELS] + gains[:, None]
    return torch.cat([levels, features[:, :, FOA_CHANNELS:]], dim=2)


def shift_frequency(features: Tensor, max_shift: int) -> Tensor:
    """Up or down by whole bands. The edge band fills the gap."""
    examples, bands = len(features), features.shape[3]
    shifts = torch.randint(-max_shift, max_shift + 1, (examples, 1, 1, 1), device=features.device)
    sources = (torch.arange(bands, device=features.device) - shifts).clamp(0, bands - 1)
    return features.gather(3, sources.expand_as(features))


def add_noise(features: Tensor, snr: tuple[float, float]) -> Tensor:
    """Diffuse noise: a third of W's power in each other channel, and no intensity."""
    level = _decibels(_power(features[:, :, :1]).mean(dim=(1, 3), keepdim=True))
    pitch = torch.linspace(0, 1, features.shape[3], device=features.device)
    spectrum = -_uniform(features, *NOISE_SLOPES) * pitch
    spectrum -= _decibels(_power(spectrum).mean(dim=3, keepdim=True))
    noise = torch.zeros_like(features)
    levels = noise[:, :, :FOA_CHANNELS].normal_(0, NOISE_SPREAD)
    levels -= NOISE_SPREAD**2 * np.log(10) / 20  # what that spread adds to the mean power
    levels += level + spectrum - _uniform(features, *snr)
    levels[:, :, 1:] -= 10 * np.log10(3)
    return _sum_of(features, 1, noise, 1)


def _sum_of(
    first: Tensor, first_weight: Tensor | float, second: Tensor, second_weight: Tensor | float
) -> Tensor:
    """The features of two unrelated sounds together: powers add, and intensities by energy."""
    powers = _power(first[:, :, :FOA_CHANNELS]) * first_weight
    total = powers + _power(second[:, :, :FOA_CHANNELS]) * second_weight
    share = _energy(powers) / _energy(total).clamp(min=POWER_FLOOR)
    intensity = second[:, :, FOA_CHANNELS:].lerp(first[:, :, FOA_CHANNELS:], share)
    return torch.cat([_decibels(total), intensity], dim=2)


def _cutouts(features: Tensor, settings: AugmentSettings) -> Tensor:
    times, bands = (
        _spans(features, axis, settings.cutouts, settings.cutout_size) for axis in (1, 3)
    )
    return (times & bands).any(dim=0)


def _stripes(features: Tensor, settings: AugmentSettings) -> Tensor:
    times = _spans(features, 1, settings.time_masks, settings.time_mask_size)
    bands = _spans(features, 3, settings.frequency_masks, settings.frequency_mask_size)
    return times.any(dim=0) | bands.any(dim=0)


def _spans(features: Tensor, axis: int, count: int, longest: float) -> Tensor:
    """For each example, `count` random spans of an axis, along a new first axis."""
    size = features.shape[axis]
    start, length = torch.rand(2, count, len(features), 1, 1, 1, device=features.device)
    length = length * longest * size
    start = start * (size - length)
    places = torch.arange(size, device=features.device).view(-1, *[1] * (3 - axis)) + 0.5
    return (places >= start) & (places < start + length)


def _uniform(features: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(len(features), 1, 1, 1, device=features.device)


def _chosen(features: Tensor, share: float) -> Tensor:
    return _uniform(features, 0, 1) < share


def _for_some(share: float, changed: Tensor, unchanged: Tensor) -> Tensor:
    return torch.where(_chosen(unchanged, share), changed, unchanged)


def _power(decibels: Tensor) -> Tensor:
    return (decibels * (np.log(10) / 10)).exp()


def _decibels(power: Tensor) -> Tensor:
    return 10 * power.clamp(min=POWER_FLOOR).log10()


def _energy(powers: Tensor) -> Tensor:
    return powers[:, :, :1] + powers[:, :, 1:].sum(dim=2, keepdim=True) / 3


@cache
def _swap_tables(settings: AudioFeatureSettings, device: torch.device) -> list[Tensor]:
    rows = [(*swap_columns(swap, settings), swap.matrix.astype(np.float32)) for swap in SWAPS]
    return [torch.from_numpy(np.stack(column)).to(device) for column in zip(*rows, strict=True)]
