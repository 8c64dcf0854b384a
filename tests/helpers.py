"""Ground truth that is worked out here, apart from the code under test."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from seld.events.table import Events
from seld.features.audio import audio_features
from seld.features.dump import AudioDump
from seld.features.settings import AudioFeatureSettings, VisualFeatureSettings
from seld.inference.spec import ModelSpec
from seld.io.datadir import DataDir
from seld.io.recording import Recording
from seld.loading.batches import Batch
from seld.loading.examples import FeatureSet
from seld.models.settings import NETWORKS_WITH_VIDEO, ModelSettings
from seld.representations.settings import DecodeSettings, OutputSettings

ROOT = Path(__file__).resolve().parents[1]
RATE = 24000
TINY = ModelSettings((8, 8), (5, 1), (2, 8), blocks=1, dim=16, layers=4, heads=2)


def needs_programs(*names):
    missing = [name for name in names if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def unit(azimuth, elevation):
    az, el = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(az) * np.cos(el), np.sin(az) * np.cos(el), np.sin(el)], axis=-1)


def degrees_apart(first, second):
    cross = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.degrees(np.arctan2(cross, (first * second).sum(axis=-1)))


def plane_wave(azimuth, elevation, seconds=1.0, seed=0):
    x, y, z = unit(azimuth, elevation)
    noise = np.random.default_rng(seed).normal(0, 0.05, round(seconds * RATE))
    return np.outer(noise, [1, y, z, x]).astype(np.float32)


def heard_direction(samples):
    """Where the mean active intensity of (samples, WYZX) points."""
    y, z, x = samples[:, 0] @ samples[:, 1:]
    return np.array([x, y, z])


def features_of(samples):
    rows = np.concatenate(list(audio_features([samples], AudioFeatureSettings())))
    return rows.reshape(len(rows), 7, -1)


def feature_direction(features):
    """The same, from features that end in (rows, 7, bands)."""
    return np.asarray(features)[..., [6, 4, 5], :].sum(axis=(-3, -1))


def events_of(*rows):
    """From rows of frame, class, source, azimuth, elevation and metres."""
    columns = np.array(rows, float).reshape(-1, 6).T
    return Events(*columns[:3].astype(int), unit(columns[3], columns[4]), columns[5])


def assert_same_events(first, second, tolerance=1e-6):
    assert len(first) == len(second)
    for ours, theirs in zip(first.columns(), second.columns(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=tolerance)


def tiny_spec(network="rc", representation="sed_sce", model=TINY, classes=2, threshold=0.5):
    visual = VisualFeatureSettings(height=32, width=64) if network in NETWORKS_WITH_VIDEO else None
    return ModelSpec(
        tuple(f"class {number}" for number in range(classes)),
        network,
        model,
        OutputSettings(representation),
        DecodeSettings(threshold),
        AudioFeatureSettings(),
        visual,
        window_frames=10,
    )


def burst_recording(folder, name, azimuth, elevation, seconds=3.0):
    """Noise from 2 m away in frames 5 to 14, as class 1, and near silence elsewhere."""
    samples = plane_wave(azimuth, elevation, seconds)
    samples[:12000] *= 1e-3
    samples[36000:] *= 1e-3
    audio, labels = folder / f"{name}.wav", folder / f"{name}.csv"
    soundfile.write(audio, samples, RATE, "FLOAT")
    frames = range(5, min(15, int(10 * seconds)))
    labels.write_text("".join(f"{frame},1,0,{azimuth},{elevation},200\n" for frame in frames))
    return Recording(name, str(audio), "room", seconds, labels)


def dumped(folder, recordings, swapped=False):
    dump = AudioDump(folder, recordings, AudioFeatureSettings())
    for ark in dump.pending():
        dump.write(ark)
    dump.finish(with_cmvn=True)
    DataDir(recordings).write(folder)
    return FeatureSet(folder, folder, dump.settings, is_swapped=swapped)


TETRAHEDRON = 0.042 * unit([45, -45, 135, -135], [35, -35, -35, 35])


def at_capsules(samples, direction):
    """A plane wave at the MIC format's capsules, in free air."""
    lead = TETRAHEDRON @ direction / 343 * RATE
    turns = np.exp(2j * np.pi * np.outer(np.fft.rfftfreq(len(samples)), lead))
    spectra = np.fft.rfft(samples)[:, None] * turns
    return np.fft.irfft(spectra, len(samples), axis=0).astype(np.float32)


def random_batch(size, visual_size=0):
    positions = torch.zeros(size, 10, 2, 3, 3)
    positions[:, :5, 0, 0] = torch.randn(size, 1, 3)
    audio, visual = torch.randn(size, 50, 448), torch.rand(size, 10, visual_size)
    return Batch(audio, visual, positions, torch.arange(size))
