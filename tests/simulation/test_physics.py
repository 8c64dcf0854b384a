"""What the labels say is measured back from the audio."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy import signal

from seld.rooms.shoebox import Shoebox
from seld.simulation.bank import SoundBank
from seld.simulation.scene import Scene
from seld.simulation.settings import SceneSettings
from seld.simulation.sound import render_audio
from tests.helpers import RATE, degrees_apart, heard_direction

ALONE = SceneSettings(
    seconds=20,
    max_overlap=1,
    level_at_1m=(-30, -30),
    background_level=(-110, -110),
    colouring_db=0,
    resampling=0,
)


@pytest.fixture
def bank(tmp_path):
    """Noise with silence before, after and in the middle."""
    (tmp_path / "noise").mkdir()
    sound, silence = np.random.default_rng(0).normal(0, 0.1, RATE), np.zeros(RATE)
    soundfile.write(
        tmp_path / "noise/a.wav", np.concatenate([silence, sound] * 2 + [silence]), RATE
    )
    return SoundBank.scan(tmp_path)


def rendered(bank, seed, anechoic=False, **changes):
    rng = np.random.default_rng(seed)
    scene = Scene.draw(rng, bank, Shoebox.draw(rng, ALONE.rt60), replace(ALONE, **changes))
    if anechoic:
        room = replace(scene.room, reflection=np.zeros(3), tail=0 * scene.room.tail)
        scene = replace(scene, room=room)
    return scene.events(), render_audio(scene, rng).reshape(-1, 2400, 4)


@pytest.mark.parametrize("moving_share", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_direction_distance_and_activity_in_a_free_field(bank, seed, moving_share):
    events, frames = rendered(bank, seed, anechoic=True, moving_share=moving_share)
    levels = frames[..., 0].std(axis=1)
    assert np.array_equal(np.flatnonzero(levels > 1e-4), events.frame)
    heard = np.array([heard_direction(frames[frame]) for frame in events.frame])
    assert np.percentile(degrees_apart(heard, events.direction), 95) < 1
    assert np.median(abs(10 ** (-30 / 20) / levels[events.frame] / events.distance - 1)) < 0.03
    steps = np.linalg.norm(np.diff(events.direction, axis=0), axis=1)
    assert (np.median(steps) > 1e-3) == moving_share


def test_direction_survives_reverberation(bank):
    errors = []
    for seed in range(6):
        events, frames = rendered(bank, seed)
        heard = np.array([heard_direction(frames[frame]) for frame in events.frame])
        errors += list(degrees_apart(heard, events.direction))
    assert np.median(errors) < 15


def test_the_background_is_diffuse(bank):
    _, frames = rendered(bank, 0, level_at_1m=(-120, -120), background_level=(-40, -40))
    covariance = np.cov(frames.reshape(-1, 4).T) / 10 ** (-40 / 10)
    np.testing.assert_allclose(covariance, np.diag([1, 1 / 3, 1 / 3, 1 / 3]), atol=0.05)


@pytest.mark.parametrize("rt60", [0.3, 0.8])
def test_the_tail_decays_at_the_rooms_rate(rt60):
    tail = Shoebox.draw(np.random.default_rng(1), (rt60, rt60)).tail[0]
    middle = signal.sosfilt(signal.butter(4, (1000, 2000), "band", fs=RATE, output="sos"), tail)
    decay = 10 * np.log10(np.cumsum(middle[::-1] ** 2)[::-1] / (middle**2).sum())  # Schroeder
    assert 3 * ((decay < -5) & (decay > -25)).sum() / RATE == pytest.approx(rt60, rel=0.15)


def test_the_floor_reflects_from_where_geometry_says():
    room = Shoebox(
        np.array([40, 40, 40.0]), np.array([20, 20, 1.5]), np.eye(3), np.full(3, 0.5), None
    )
    response = room.responses(np.array([[4.0, 0, 0]]), 1)[0]
    delay = round((5 - 4) / 343 * RATE)  # the image lies 3 m down and 4 m ahead
    assert np.flatnonzero(response[0]).tolist() == [0, delay]
    np.testing.assert_allclose(response[:, delay], 0.5 / 5 * np.array([1, 0, -0.6, 0.8]), atol=1e-6)
