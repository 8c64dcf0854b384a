"""The MIC format: GCC-PHAT, and its swaps."""

from itertools import combinations

import numpy as np
import pytest
import soundfile
import torch

from seld.augment.transforms import swap_batch
from seld.features.audio import audio_features
from seld.features.settings import AudioFeatureSettings
from seld.io.datadir import DataDir
from seld.spatial import SWAPS
from tests.helpers import RATE, TETRAHEDRON, at_capsules, unit

# From the paper that brought in ACS: for each swap, the old channel that each new one copies.
PUBLISHED = ["3142", "4231", "1234", "2143", "2413", "1324", "4321", "3412"]
NOISE = np.random.default_rng(0).normal(0, 0.05, RATE // 2)


def features_of(samples, bands=64):
    rows = np.concatenate(list(audio_features([samples], AudioFeatureSettings(bands, "mic"))))
    return rows.reshape(len(rows), 10, bands)


def test_the_swaps_are_the_published_ones_and_move_a_wave_as_they_move_its_label():
    for swap, order in zip(SWAPS, PUBLISHED, strict=True):
        assert "".join(map(str, swap.mic_channels + 1)) == order
        moved = at_capsules(NOISE, swap.vectors(unit(25, 40)))
        np.testing.assert_allclose(
            swap.audio(at_capsules(NOISE, unit(25, 40)), "mic"), moved, atol=1e-6
        )


def test_each_pair_peaks_at_its_difference_in_arrival():
    peaks = features_of(at_capsules(NOISE, unit(100, -20)))[:, 4:].mean(axis=0).argmax(axis=1) - 32
    arrivals = -TETRAHEDRON @ unit(100, -20) / 343 * RATE
    expected = [arrivals[second] - arrivals[first] for first, second in combinations(range(4), 2)]
    assert abs(peaks - expected).max() <= 0.5 < np.ptp(expected)


def test_gcc_phat_equals_its_definition():
    samples = at_capsules(NOISE, unit(10, 10)) + at_capsules(NOISE[::-1], unit(-120, 30))
    spectra = np.fft.rfft(samples[4320:5280].T * np.hanning(961)[:-1], 1024)
    correlation = np.fft.irfft(np.exp(1j * np.angle(spectra[1].conj() * spectra[3])))
    ours = features_of(samples)[10, 4 + 4]
    np.testing.assert_allclose(ours[1:], correlation[np.arange(-31, 32)], atol=1e-4)
    assert ours[0] == pytest.approx(correlation[[-32, 32]].mean(), abs=1e-4)


@pytest.mark.parametrize("bands", [64, 33])
def test_swapping_features_equals_swapping_audio(bands):
    audio = at_capsules(NOISE, unit(40, 20)) + at_capsules(NOISE[::-1], unit(-100, -50))
    batch = torch.from_numpy(features_of(audio, bands)).flatten(1).repeat(8, 1, 1)
    settings = AudioFeatureSettings(bands, "mic")
    swapped, _ = swap_batch(batch, torch.zeros(8, 1, 3), torch.arange(8), settings)
    for features, swap in zip(swapped, SWAPS, strict=True):
        np.testing.assert_allclose(
            features, features_of(swap.audio(audio, "mic"), bands), atol=1e-4
        )


def test_a_data_directory_knows_its_format(seld, tmp_path):
    (tmp_path / "takes").mkdir()
    soundfile.write(tmp_path / "takes/a.wav", at_capsules(NOISE, unit(25, 40)), RATE, "FLOAT")
    (tmp_path / "takes/a.csv").write_text("1,0,0,25,40\n")
    seld("prepare", tmp_path / "takes", tmp_path / "data", "--format", "mic")
    assert "holds MIC audio" in seld("features", tmp_path / "data", tmp_path / "dump", fails=True)
    seld("features", tmp_path / "data", tmp_path / "dump", "--set", "format=mic")
    seld("augment", tmp_path / "data", tmp_path / "views", "--export")
    for view in DataDir.read(tmp_path / "views").recordings:
        expected = at_capsules(NOISE, view.events().direction[0])
        np.testing.assert_allclose(soundfile.read(view.audio)[0], expected, atol=1e-6)
