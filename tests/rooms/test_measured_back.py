"""`seld simulate --rirs`, with each kind of room: the files say what the labels say."""

import numpy as np
import pytest
import soundfile
from scipy import signal

from seld.io.datadir import DataDir
from tests.helpers import RATE, degrees_apart, heard_direction, unit
from tests.room_files import WRITERS, write_tau

ALONE = (
    "seconds=30 max_overlap=1 density=0.8 level_at_1m=[-25,-25] background_level=[-110,-110] "
    "colouring_db=0 resampling=0"
)


@pytest.fixture
def simulate(seld, tmp_path):
    """From noise with a pause in it, in the band where real arrays are true."""
    band = signal.butter(4, (300, 4000), "band", fs=RATE, output="sos")
    noise = signal.sosfilt(band, np.random.default_rng(0).normal(0, 0.1, 2 * RATE))
    (tmp_path / "sounds/noise").mkdir(parents=True)
    soundfile.write(tmp_path / "sounds/noise/a.wav", np.insert(noise, RATE, np.zeros(RATE)), RATE)

    def run(rooms, settings, scenes=2):
        options = "--events", tmp_path / "sounds", "--rirs", rooms, "--set", settings
        seld("simulate", tmp_path / "out", "--scenes", scenes, *options)
        for scene in DataDir.read(tmp_path / "out").recordings:
            yield scene.events(), soundfile.read(scene.audio)[0].reshape(-1, 2400, 4)

    return run


@pytest.mark.parametrize("moving_share", [0, 1])
@pytest.mark.parametrize("kind", WRITERS)
def test_direction_distance_and_activity(simulate, tmp_path, kind, moving_share):
    measured = WRITERS[kind](tmp_path / "rooms")
    for events, frames in simulate(tmp_path / "rooms", f"{ALONE} moving_share={moving_share}"):
        heard = np.array([heard_direction(frames[frame]) for frame in events.frame])
        assert np.percentile(degrees_apart(heard, events.direction), 80) < 4
        gains = np.linalg.norm(heard, axis=1) / np.square(frames[events.frame, :, 0]).sum(axis=1)
        assert np.median(gains) == pytest.approx(1, abs=0.1)  # SN3D

        levels = frames[..., 0].std(axis=1)
        at_1m = 20 * np.log10(levels[events.frame] * events.distance)
        assert np.percentile(abs(at_1m - np.median(at_1m)), 80) < 0.8
        assert np.median(at_1m) == pytest.approx(-25, abs=1.5)

        late = frames[:, 1200:, 0].std(axis=1)  # the first half may hold the last one's echo
        assert levels[events.frame].min() > 5e-4 > np.delete(late, events.frame).max()

        positions = events.direction * events.distance[:, None]
        assert np.linalg.norm(positions[:, None] - measured, axis=2).min(axis=1).max() < 0.06
        steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
        within_an_event = (np.diff(events.source) == 0) & (np.diff(events.frame) == 1)
        assert steps[within_an_event].any() == moving_share
        assert steps[within_an_event].max() < 1.6


def test_a_real_room(simulate, outside):
    errors = []
    for events, frames in simulate(outside / "rirs/AudioBooth", ALONE, scenes=3):
        heard = np.array([heard_direction(frames[frame]) for frame in events.frame])
        errors += list(degrees_apart(heard, events.direction))
        assert set(events.distance) == {1.68}
        levels = frames[..., 0].std(axis=1)
        silent = np.setdiff1d(np.arange(len(frames)), [events.frame, events.frame + 1])
        assert levels[silent].max() < 0.1 * np.median(levels[events.frame])
    assert np.median(errors) < 12


def test_taus_noise_is_the_background_of_its_own_room_alone(simulate, tmp_path):
    write_tau(tmp_path / "rooms")
    quiet, hums = "seconds=4 level_at_1m=[-120,-120] background_level=[-40,-40]", set()
    for events, frames in simulate(tmp_path / "rooms", f"{quiet} density=1", scenes=8):
        samples = frames.reshape(-1, 4)
        assert samples[:, 0].std() == pytest.approx(0.01, rel=0.15)
        radii = np.linalg.norm(events.direction[:, :2], axis=1) * events.distance
        on_circles = bool((abs(radii[:, None] - [1.5, 3]).min(axis=1) < 0.04).all())
        hums.add((on_circles, degrees_apart(heard_direction(samples), unit(90, 0)) < 0.1))
    assert hums == {(True, True), (False, False)}
