import numpy as np
import pytest
import torch

from seld.augment import transforms
from seld.augment.settings import AugmentSettings
from seld.augment.transforms import add_noise, augment, shift_frequency, swap_batch
from seld.features.settings import AudioFeatureSettings
from seld.spatial import SWAPS
from tests.helpers import degrees_apart, feature_direction, features_of, plane_wave, unit

KINDS = ["noise", "frequency_shift", "cutout", "spec_augment"]
BLANK = torch.full((7, 64), -33.0)


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return torch.from_numpy(features_of(plane_wave(130, -25))).repeat(64, 1, 1, 1)


def test_swapping_features_equals_swapping_audio():
    audio = plane_wave(40, 20) + plane_wave(-100, -50, seed=1)
    batch = torch.from_numpy(features_of(audio)).repeat(8, 1, 1, 1)
    positions = torch.tensor(2 * unit(40, 20)).float().repeat(8, 4, 2, 3, 1)
    features, turned = swap_batch(
        batch.flatten(2), positions, torch.arange(8), AudioFeatureSettings()
    )
    for index, swap in enumerate(SWAPS):
        np.testing.assert_allclose(features[index], features_of(swap.audio(audio)), atol=1e-4)
        assert abs(turned[index].numpy() - 2 * swap.vectors(unit(40, 20))).max() < 1e-6


@pytest.mark.parametrize("kinds", [*([kind] for kind in KINDS), [*KINDS, "random_mix"]])
def test_every_bin_keeps_pointing_at_the_source(batch, kinds):
    changed = augment(batch.clone(), BLANK, AugmentSettings(**dict.fromkeys(kinds, 1)))
    assert (changed != batch).flatten(1).any(dim=1).float().mean() > 0.75
    assert len(changed.flatten(1).unique(dim=0)) > 4
    vectors = changed[:, :, [6, 4, 5]].movedim(2, -1).flatten(0, 2).numpy()
    pointing = vectors[vectors.any(axis=1)]
    assert len(pointing) > 0.7 * len(vectors)
    assert degrees_apart(pointing, unit(130, -25)).max() < 0.1


def test_shares_are_of_the_examples(batch):
    assert augment(batch, BLANK, AugmentSettings()) is batch
    changed = augment(batch, BLANK, AugmentSettings(noise=0.5))
    assert 20 < (changed != batch).flatten(1).any(dim=1).sum() < 44


def test_noise_acts_as_real_diffuse_noise_does(batch, monkeypatch):
    monkeypatch.setattr("seld.augment.transforms.NOISE_SLOPES", (0, 0))
    diffuse = np.random.default_rng(1).normal(0, 0.05, (24000, 4)) * np.sqrt(
        [1, 1 / 3, 1 / 3, 1 / 3]
    )
    real = features_of((plane_wave(130, -25) + diffuse).astype(np.float32)).mean(axis=(0, 2))
    ours = add_noise(batch, (0, 0)).mean(dim=(0, 1, 3)).numpy()
    np.testing.assert_allclose(ours[:4], real[:4], atol=0.5)
    np.testing.assert_allclose(ours[4:], real[4:], rtol=0.3)  # ours weighs bands, not bins


def test_a_frequency_shift_moves_all_channels_alike():
    bands = torch.arange(64.0).repeat(200, 2, 7, 1)
    shifts = (bands - shift_frequency(bands, 3))[..., 3:-3].flatten(1)
    assert (shifts == shifts[:, :1]).all() and shifts.unique().tolist() == list(range(-3, 4))


def test_a_random_mix_weighs_the_original_against_its_augmented_self(batch):
    weights = {"random_mix": 1, "original_weight": (0.25, 0.25)}
    mixed = augment(batch, torch.full((7, 64), -100.0), AugmentSettings(spec_augment=1, **weights))
    drops = (batch - mixed)[:, :, :4].round(decimals=1).unique().tolist()
    assert drops == pytest.approx([0, 6])


def test_superposed_examples_are_like_the_sum_of_their_audio():
    waves = [plane_wave(30, 0, seed=1), 0.5 * plane_wave(-60, 40, seed=2)]
    features = torch.from_numpy(np.stack([features_of(wave) for wave in waves]))
    positions = torch.zeros(2, 1, 2, 3, 3)
    positions[0, 0, 0, 0, 0], positions[1, 0, 0, 0, 1], positions[1, 0, 1, 0, 2] = 3, 2, 1
    mixed, labels = transforms.superpose(features, positions, 1)
    real = features_of(sum(waves))
    assert abs((mixed[0, :, :4].numpy() - real[:, :4]).mean(axis=(0, 2))).max() < 0.5
    assert degrees_apart(feature_direction(mixed[0]), feature_direction(real)) < 5
    assert labels[0, 0, 0].tolist() == [[0, 2, 0], [3, 0, 0], [0, 0, 0]]
    assert labels[0, 0, 1, 0].tolist() == [0, 0, 1] and torch.equal(mixed[1], features[1])


def test_colouring_is_one_filter_for_all_channels_and_times():
    features = torch.from_numpy(features_of(plane_wave(30, 0)))[None]
    change = transforms.colour(features, 4) - features
    assert not change[:, :, 4:].any() and change[0, 0, 0].std() > 0.3
    assert torch.allclose(change[:, :, :4], change[:, :1, :1], atol=1e-4)
