import logging
import shutil

import h5py
import numpy as np
import pytest
import soundfile

from seld.errors import SeldError
from seld.rooms.capsules import EIGENMIKE
from seld.rooms.conversion import convert
from seld.rooms.measured import LEAD_TAPS, MeasuredRoom
from seld.rooms.search import find_surveys
from tests.helpers import RATE, degrees_apart, unit
from tests.room_files import (
    RING,
    capsule_response,
    foa_response,
    write_metu,
    write_sofa,
    write_tau,
    write_wav_folder,
)

FEW = RING[::6]


def loaded(folder):
    convert(find_surveys(folder)[0], folder.parent / "room.ark")
    return MeasuredRoom(folder.parent / "room.ark")


def positions_in(folder):
    return loaded(folder).positions(slice(None))


@pytest.fixture
def room(tmp_path):
    return tmp_path / "a róom"


def test_the_sphere_of_these_tests_is_reached_first_and_loudest_on_the_near_side():
    response = capsule_response(EIGENMIKE[0], 48000)
    arrivals, peaks = abs(response).argmax(axis=1), abs(response).max(axis=1)
    assert arrivals[0] == pytest.approx(200 - 0.042 / 343 * 48000, abs=1)
    assert arrivals[18] > 200 and peaks[0] > 2 * peaks[18]  # capsule 19 is opposite capsule 1


def test_four_of_the_eigenmikes_capsules_are_starss23s_tetrahedron():
    tetrahedron = unit([45, -45, 135, -135], [35, -35, -35, 35])
    assert degrees_apart(EIGENMIKE[[5, 9, 25, 21]], tetrahedron).max() < 1e-6


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        (FEW * [1, -1, 1], "azimuth grows to the right"),
        (FEW * [1, 1, -1], "up and down are exchanged"),
        (FEW[:, [1, 0, 2]] * [1, -1, 1], "90 degrees are added"),
        (np.random.default_rng(0).normal(0, 2, FEW.shape), "degrees from the stated directions"),
    ],
)
def test_positions_that_contradict_the_direct_sound_are_refused(room, stated, cause):
    write_wav_folder(room, FEW, stated=stated)
    with pytest.raises(SeldError, match=f"positions.csv: .*{cause}"):
        loaded(room)
    assert not (room.parent / "room.ark").exists()


@pytest.mark.parametrize(
    ("channels", "message"),
    [
        (lambda foa: foa[:2], "2 channels are not Ambisonics"),
        (lambda foa: foa[[0, 0, 0, 0]], "degrees from the stated"),
        (lambda foa: foa * [[5], [1], [1], [1]], "level of W"),
        (lambda foa: 0 * foa, "silent"),
    ],
)
def test_responses_that_are_not_ambisonics_are_refused(room, channels, message):
    write_wav_folder(room, FEW, channels)
    with pytest.raises(SeldError, match=message):
        loaded(room)


def test_a_few_wrong_responses_are_named_and_left_out(room, caplog):
    caplog.set_level(logging.INFO, "seld")
    write_wav_folder(room, FEW)
    shutil.copy(room / "0.wav", room / "3.wav")
    np.testing.assert_allclose(positions_in(room), np.delete(FEW, 3, axis=0), atol=1e-3)
    assert "3.wav" in caplog.text


def test_higher_orders_a_louder_reflection_and_measurement_noise(room):
    def awkward(foa):
        echo = 1.5 * np.roll(foa, 300, axis=1) * [[1], [-1], [-1], [-1]]
        padded = np.pad(foa + echo, ((0, 5), (0, 96000)))
        return padded + np.random.default_rng(0).normal(0, 1e-4, padded.shape)

    write_wav_folder(room, FEW, awkward)
    responses = loaded(room).responses(np.arange(len(FEW)), 1)
    assert responses.shape[-1] < 0.2 * RATE
    assert degrees_apart(responses[:, [3, 1, 2], LEAD_TAPS], FEW).max() < 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: "Booth, May\n" + text.replace(",", ";").replace(".", ",").replace(",wav", ""),
        lambda text: text.upper().replace(",", "\t").replace("FILE", '"File name"'),
        lambda text: "".join(f"{n or ''},{row},x\n" for n, row in enumerate(text.split())),
        lambda text: text.replace("distance_cm", "Distance"),
        lambda _: (
            "z,y,x,wav\n" + "".join(f"{z},{y},{x},{n}.wav\n" for n, (x, y, z) in enumerate(FEW))
        ),
    ],
)
def test_positions_as_people_save_them(room, save):
    write_wav_folder(room, FEW)
    table = room / "positions.csv"
    table.write_text(save(table.read_text()), newline="")
    np.testing.assert_allclose(positions_in(room), FEW, atol=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.wav", "two.wav", ":4: 'two.wav' names 0 audio files"),
        ("1.wav,60.000", "1.wav,left", ":3: azimuth 'left'"),
        ("1.wav,60.000", "1.wav,60,000", ":3: 5 columns"),
        ("distance_cm", "distance_m", ":2: these distances cannot be in metres"),
        ("elevation", "height", ":1: expected a header"),
    ],
)
def test_faults_in_the_positions_name_their_line(room, old, new, message):
    write_wav_folder(room, FEW)
    table = room / "positions.csv"
    table.write_text(table.read_text().replace(old, new))
    with pytest.raises(SeldError, match=f"positions.csv{message}"):
        loaded(room)


def spherical(points):
    x, y, z = points.T
    angles = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    return np.column_stack([*angles, np.linalg.norm(points, axis=1)])


@pytest.mark.parametrize(
    "fields",
    [
        {"view": (1, 0, 0), "SourcePosition": RING},  # as SpatialScaper writes them
        {
            "listener": (0, 0, 0),
            "view": (1, 0, 0),
            "SourcePosition": spherical(RING),
            "SourcePosition_Type": "spherical",
        },
        {
            "respond": lambda p: np.array(
                [np.roll(c, -9 * n) for n, c in enumerate(foa_response(p))]
            ),
            "Data_Delay": 9.0 * np.arange(4)[None],
        },
    ],
    ids=["from the listener", "spherical", "delays"],
)
def test_sofas_forms(room, fields):
    write_sofa(room, **fields)
    np.testing.assert_allclose(positions_in(room), RING, atol=1e-9)


def test_a_sofa_file_of_several_emitters(room):
    room.mkdir()
    with h5py.File(room / "studio.sofa", "w") as file:
        file["Data.IR"] = np.stack([foa_response(position) for position in FEW], axis=-1)[None]
        file["Data.SamplingRate"], file["EmitterPosition"] = [RATE], FEW[..., None] - 1
        file["SourcePosition"], file["ListenerPosition"] = np.ones((1, 3)), np.zeros((1, 3))
        file["ReceiverPosition"] = np.zeros((4, 3))
    np.testing.assert_allclose(positions_in(room), FEW, atol=1e-9)


def test_one_response_of_several_emitters_comes_from_their_middle(room):
    drivers = np.array([[0, 0, 0.1], [0, 0, 0.3]])[..., None]
    placed = {"listener": (0, 0, 0.2), "view": (1, 0, 0), "SourcePosition": RING}
    write_sofa(room, **placed, EmitterPosition=drivers)
    np.testing.assert_allclose(positions_in(room), RING, atol=1e-9)


@pytest.mark.parametrize(("kind", "kept"), [("spherical", 4), ("spherical harmonics", 1)])
def test_emitters_may_share_a_position_or_be_harmonics(room, kind, kept):
    room.mkdir()
    with h5py.File(room / "studio.sofa", "w") as file:
        file["Data.IR"] = np.stack([[foa_response(position) for position in FEW]] * 4, axis=-1)
        file["Data.SamplingRate"], file["Data.Delay"] = [RATE], np.zeros((1, 4, 4))
        file["SourcePosition"], file["ListenerPosition"] = FEW - [0, 0.2, 0], np.zeros((1, 3))
        file["EmitterPosition"], file["ReceiverPosition"] = [[90, 0, 0.2]], np.zeros((1, 3))
        file["EmitterPosition"].attrs["Type"] = kind
    np.testing.assert_allclose(positions_in(room), FEW.repeat(kept, axis=0), atol=1e-9)


def test_a_binaural_sofa_file_is_refused(room):
    write_sofa(room, lambda position: foa_response(position)[:2])
    with pytest.raises(SeldError, match="has 2 channels"):
        loaded(room)


@pytest.mark.parametrize(
    ("write", "damaged"),
    [
        (write_sofa, "hall.sofa"),
        (write_tau, "TAU-SRIR_DB/rirs_01_bomb_shelter.mat"),
        (write_tau, "TAU-SRIR_DB/rirdata.mat"),
        (write_tau, "TAU-SRIR_DB/measinfo.mat"),
        (write_metu, "spargair/em32/020/IR00007.wav"),
    ],
)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_file_is_named(room, write, damaged, kept):
    write(room)
    data = (room / damaged).read_bytes()
    (room / damaged).write_bytes(data[: int(kept * len(data))])
    with pytest.raises(SeldError, match=damaged.split("/")[-1]):
        loaded(room)


def test_a_folder_may_hold_many_rooms_of_any_format(room):
    write_tau(room / "tau")
    write_wav_folder(room / "booth", FEW)
    write_sofa(room)
    shutil.copy(room / "hall.sofa", room / "hall_mic.sofa")
    assert [s.name for s in find_surveys(room)] == ["bomb_shelter", "sc203", "hall", "booth"]
    soundfile.write(room.parent / "lonely.wav", np.ones(9), RATE)
    with pytest.raises(SeldError, match="holds no measured room"):
        find_surveys(room.parent / "lonely.wav")
