"""Small rooms of known physics, saved in each of the formats that people have."""

from itertools import product

import h5py
import netCDF4
import numpy as np
import soundfile
from scipy import io, signal, special

from seld.rooms.capsules import EIGENMIKE
from tests.helpers import RATE, unit

RING = np.concatenate([r * unit(np.arange(0, 360, 10), 0 * np.arange(36)) + [0, 0, z] for r, z in
                       [(1.5, -0.5), (3.5, 0.9)]])  # fmt: skip


def foa_response(position, rate=RATE, seed=0):
    """A late, arbitrarily loud direct sound and a weak diffuse tail, as (WYZX, samples)."""
    rng, (x, y, z) = np.random.default_rng(seed), position / np.linalg.norm(position)
    time = np.arange(rate // 10) / rate
    tail = rng.normal(0, 4e-3, (4, len(time))) * np.exp(-time / 0.01) * (time > 0.003)
    tail[:, 0] = 1, y, z, x
    return np.pad(tail * rng.uniform(0.1, 0.5), ((0, 0), (2 * rng.integers(50, 300), 0)))[
        :, : rate // 10
    ]


def capsule_response(position, rate=RATE):
    """A plane wave on a rigid sphere, by the series in TAU-SRIR's description."""
    kr = 2 * np.pi * np.fft.rfftfreq(1024, 1 / rate)[1:, None] * 0.042 / 343
    n, cosines = np.arange(30), EIGENMIKE @ position / 0.042 / np.linalg.norm(position)
    hankel = special.spherical_jn(n, kr, True) - 1j * special.spherical_yn(n, kr, True)
    series = (
        1j ** (n - 1) * (2 * n + 1) / hankel / kr**2 @ special.eval_legendre(n[:, None], cosines)
    )
    return 0.1 * np.roll(np.fft.irfft(np.vstack([np.ones(32), series]).T), 200, axis=1)


def write_wav_folder(folder, positions=RING, channels=lambda foa: foa, stated=None):
    folder.mkdir(parents=True)
    rows = ["file,azimuth,elevation,distance_cm"]
    for number, position in enumerate(positions):
        response = channels(foa_response(position, 48000, number))
        soundfile.write(folder / f"{number}.wav", response.T, 48000, "FLOAT")
        x, y, z = position if stated is None else stated[number]
        angles = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        rows.append(
            f"{number}.wav,{angles[0]:.3f},{angles[1]:.3f},{100 * np.linalg.norm([x, y, z]):.2f}"
        )
    (folder / "positions.csv").write_text("\n".join(rows) + "\n")
    return positions


def as_fuma(foa):
    return foa[[0, 3, 1, 2]] * [[0.5**0.5], [1], [1], [1]]


def write_sofa(folder, respond=foa_response, listener=(2, 3, 1.2), view=(0, 1, 0), **fields):
    """By default the listener stands in the room and looks along its y axis."""
    folder.mkdir(parents=True, exist_ok=True)
    responses = np.array([respond(p) for p in RING])
    receivers = responses.shape[1]
    variables = {  # with the dimensions that the SingleRoomSRIR convention gives them
        "Data_IR": ("MRN", responses),
        "Data_SamplingRate": ("I", RATE),
        "Data_Delay": ("IR", 0),
        "ListenerPosition": ("MC", listener),
        "ListenerView": ("IC", view),
        "ListenerUp": ("IC", (0, 0, 1)),
        "SourcePosition": ("MC", RING @ [view, np.cross([0, 0, 1], view), [0, 0, 1]] + listener),
        "SourceView": ("IC", (1, 0, 0)),
        "SourceUp": ("IC", (0, 0, 1)),
        "ReceiverPosition": ("RCI", EIGENMIKE[..., None] if receivers == 32 else 0),
        "EmitterPosition": ("ECI", 0),
    }
    sizes = (*responses.shape, len(fields.get("EmitterPosition", [0])), 3, 1)
    with netCDF4.Dataset(folder / "hall.sofa", "w") as file:
        file.Conventions, file.SOFAConventions, file.DataType = "SOFA", "SingleRoomSRIR", "FIR"
        for dimension, size in zip("MRNECI", sizes, strict=True):
            file.createDimension(dimension, size)
        for name, (dimensions, values) in variables.items():
            variable = file.createVariable(name.replace("_", "."), float, (*dimensions,), zlib=True)
            variable[:] = np.broadcast_to(fields.get(name, values), variable.shape)
            if name.endswith(("Position", "View")):
                variable.Type = fields.get(f"{name}_Type", "cartesian")
    return RING


def write_metu(folder):
    """With the array upside down, as one public reader has it."""
    positions = []
    for point in product((0, 2, 4), (2, 3, 4), (0, 3)):
        positions.append((np.array([3, 3, 2]) - point) * [0.5, -0.5, -0.3])
        capsules = folder / "spargair/em32" / "".join(map(str, point))
        capsules.mkdir(parents=True)
        for number, samples in enumerate(capsule_response(positions[-1], 48000), 1):
            soundfile.write(capsules / f"IR{number:05d}.wav", samples, 48000, "PCM_24")
    return np.array(positions)


def write_tau(folder):
    """One room of circles and one of lines, each of two groups at three heights."""
    (srir := folder / "TAU-SRIR_DB").mkdir(parents=True)
    heights, turn, along = (-0.5, 0.1, 0.8), np.arange(0, 360, 15), np.linspace(2, -2, 15)
    circles = [[r * unit(turn, 0 * turn) + [0, 0, z] for z in heights] for r in (1.5, 3)]
    lines = [[np.array([[x, y, z] for y in along]) for z in heights] for x in (-2.5, 1.5)]
    line_ends = np.array([[[-2.5, 1.5], [y, y], [0, 0]] for y in (2, -2)])
    rooms = {"01_bomb_shelter": (circles, np.array([[1.5, 3]])), "06_sc203": (lines, line_ends)}

    listed = np.zeros((2, 1), [(name, "O") for name in ("name", "year", "rirs", "nRirs")])
    geometry = np.zeros((2, 1), [(f"field{number}", "O") for number in range(10)])
    for row, (name, (tracks, distances)) in enumerate(rooms.items()):
        directions = np.zeros((2, 3), [("doa_xyz", "O")])
        with h5py.File(srir / f"rirs_{name}.mat", "w", userblock_size=512) as file:
            references = file.create_dataset("rirs/foa", (3, 2), h5py.ref_dtype)
            for group, height in np.ndindex(2, 3):
                points = tracks[group][height]
                directions[group, height] = (points / np.linalg.norm(points, axis=1)[:, None],)
                responses = [foa_response(point, seed=n) for n, point in enumerate(points)]
                array = file.create_dataset(f"#refs#/{group}{height}", data=responses)
                references[height, group] = array.ref
        listed[row, 0] = name[3:], 2019, directions, 0
        geometry["field6"][row, 0] = distances
    io.savemat(srir / "rirdata.mat", {"rirdata": {"fs": RATE, "room": listed}})
    io.savemat(srir / "measinfo.mat", {"measinfo": geometry})

    (noises := folder / "TAU-SNoise_DB/01_bomb_center").mkdir(parents=True)
    hum = signal.chirp(np.arange(3 * RATE) / RATE, 440, 3, 440)[:, None] * [0.1, 0.05, 0, 0]
    soundfile.write(noises / "ambience_foa_sn3d_24k_edited.wav", hum, RATE)
    soundfile.write(noises / "ambience_tetra_24k_edited.wav", 0 * hum, RATE)
    return np.concatenate([points for tracks in (circles, lines) for g in tracks for points in g])


WRITERS = {
    "acn": write_wav_folder,
    "fuma": lambda folder: write_wav_folder(folder, channels=as_fuma),
    "n3d": lambda folder: write_wav_folder(
        folder, channels=lambda r: r * np.sqrt([[1], *[[3]] * 3])
    ),
    "sofa": write_sofa,
    "sofa capsules": lambda folder: write_sofa(folder, capsule_response),
    "metu": write_metu,
    "tau": write_tau,
}
