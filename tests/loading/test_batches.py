import numpy as np
import pytest

from seld.augment.transforms import swap_batch
from seld.loading.batches import Reader, Sampler
from tests.helpers import burst_recording, degrees_apart, dumped, feature_direction


@pytest.mark.parametrize("seconds", [3.0, 0.8])
def test_crops_keep_sound_and_labels_together_in_time_and_direction(tmp_path, seconds):
    features = dumped(tmp_path, [burst_recording(tmp_path, "a", 25, 40, seconds)], swapped=True)
    batch = Reader(12, 2, 0).batch(Sampler([features], (), 12, seed=0).crops(0, 100))
    assert set(batch.swaps.tolist()) == set(range(8))
    audio, positions = swap_batch(batch.audio, batch.positions, batch.swaps, features.settings)

    frames, labels = audio.view(100, 12, 5, 7, 64).numpy(), positions[:, :, 1, 0].numpy()
    loud = frames[:, :, 2, 0].mean(axis=2) > -45
    assert np.array_equal(loud, labels.any(axis=2)) and 0.1 < loud.mean() < 0.9
    assert degrees_apart(feature_direction(frames[loud]), labels[loud]).max() < 0.1
    np.testing.assert_allclose(np.linalg.norm(labels[loud], axis=1), 2, rtol=1e-6)


@pytest.mark.parametrize(("shares", "expected"), [((), 0.25), ((3, 1), 0.75)])
def test_sets_mix_by_duration_or_by_share(tmp_path, shares, expected):
    sets = [
        dumped(tmp_path / name, [burst_recording(tmp_path, name, 0, 0, seconds)])
        for name, seconds in (("short", 2), ("long", 6))
    ]
    sampler = Sampler(sets, shares, 10, seed=0)
    names = [features[n].name for features, n, _ in sampler.crops(0, 4000)]
    assert names.count("short") / 4000 == pytest.approx(expected, abs=0.03)
    assert sampler.crops_an_epoch == 8
    assert sampler.crops(5, 8) == sampler.crops(5, 8) != sampler.crops(6, 8)


def test_every_swap_is_drawn_about_as_often(tmp_path):
    views = dumped(tmp_path / "dump", [burst_recording(tmp_path, "a", 25, 30)], swapped=True)
    batch = Reader(2, 2, 0).batch(Sampler([views], (), 2, seed=0).crops(0, 800))
    assert batch.swaps.bincount(minlength=8).min() > 70
