"""SOFA (AES69) files of impulse responses, in Ambisonics or from a spherical array."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from seld.errors import SeldError
from seld.io.audio import resampled
from seld.io.files import name_of
from seld.rooms.capsules import MIN_CAPSULES, to_foa
from seld.rooms.survey import LONGEST_SECONDS, Measurements, Survey, expecting
from seld.spatial import FOA_CHANNELS, is_ambisonic, to_unit, to_vector


def find(files: Sequence[Path]) -> Iterator[Survey]:
    """SpatialScaper keeps each room twice, and only the FOA one is of use."""
    for path in files:
        if path.suffix.lower() == ".sofa" and not path.stem.lower().endswith("_mic"):
            yield _Sofa(name_of(path), path)


class _Sofa(Survey):
    @contextmanager
    def open(self) -> Iterator[Measurements]:
        import h5py  # netCDF-4, which SOFA uses, is HDF5

        form = "a SOFA file of impulse responses"
        with expecting(self.origin, form), h5py.File(self.origin) as file:
            data = file["Data.IR"]
            count, receivers = data.shape[:2]
            emitters_first = _text(file, "DataType") == "FIRE"  # the older of two orders
            emitters = data.shape[2 if emitters_first else 3] if data.ndim == 4 else 1
            rates = np.broadcast_to(file["Data.SamplingRate"][:].ravel(), count)
            delays = _delays(file, (count, receivers, emitters))
            if "EmitterPosition" in file and _is_harmonic(file["EmitterPosition"]):
                emitters = 1  # the first radiates evenly; the rest are patterns, not places
            capsules = self._capsules(file, receivers)
            channels = FOA_CHANNELS if capsules is None else receivers

            def response(index: int) -> np.ndarray:
                number, emitter = divmod(index, emitters)
                kept = slice(int(LONGEST_SECONDS * rates[number]))
                rest = (emitter, kept) if emitters_first else (kept, emitter)[: data.ndim - 2]
                signals = _delayed(data[number, :channels, *rest], delays[number, :, emitter])
                signals = resampled(signals.T, rates[number]).T
                return signals if capsules is None else to_foa(signals, capsules)

            def where(index: int) -> str:
                return f"measurement {index // emitters + 1}"

            yield Measurements(_readings(file, count, emitters), response, where)

    def _capsules(self, file: Any, receivers: int) -> np.ndarray | None:
        """Their positions, or None if the channels are Ambisonic."""
        if not _is_harmonic(file["ReceiverPosition"]):
            capsules = _points(file, "ReceiverPosition")
            capsules = capsules[..., 0] if capsules.ndim == 3 else capsules
            radii = np.linalg.norm(capsules, axis=1)
            is_spread = len(np.unique(capsules, axis=0)) == receivers >= MIN_CAPSULES
            if is_spread and radii.min() > 0.9 * radii.max():
                return capsules
        if not is_ambisonic(receivers):
            raise SeldError(
                f"{self.origin}: has {receivers} channels, which are neither Ambisonics nor "
                f"at least {MIN_CAPSULES} capsules that ReceiverPosition puts on a sphere"
            )
        return None


def _readings(file: Any, count: int, emitters: int) -> list[np.ndarray]:
    """As the standard has it; then as SpatialScaper does, whose sources count from the listener."""
    sources = np.broadcast_to(_points(file, "SourcePosition"), (count, 3))[:, None]
    offsets = np.zeros((count, emitters, 3))
    if "EmitterPosition" in file:
        stated = np.atleast_3d(_points(file, "EmitterPosition")).transpose(2, 0, 1)
        # One response may be that of several emitters together, such as a loudspeaker's drivers.
        offsets += stated if emitters > 1 else stated.mean(axis=1, keepdims=True)
    sources = sources + offsets @ _axes(file, "Source")
    from_listener = sources - _points(file, "ListenerPosition")[:, None]
    turned = from_listener @ _axes(file, "Listener").swapaxes(1, 2)
    return [turned.reshape(-1, 3), sources.reshape(-1, 3)]


def _axes(file: Any, thing: str) -> np.ndarray:
    """Its front, left and up as rows, for each measurement or once for all."""
    view, up = np.eye(3)[None, 0], np.eye(3)[None, 2]
    if f"{thing}View" in file:
        view = to_unit(_points(file, f"{thing}View"))
        if f"{thing}Up" in file:
            up = _points(file, f"{thing}Up", typed_by=f"{thing}View")
    left = to_unit(np.cross(up, view))
    return np.stack(np.broadcast_arrays(view, left, np.cross(view, left)), axis=1)


def _points(file: Any, name: str, typed_by: str | None = None) -> np.ndarray:
    """Cartesian, along the second axis."""
    values = np.asarray(file[name], float)
    kind = _text(file[name], "Type") or _text(file[typed_by or name], "Type")
    if not kind.lower().startswith("spherical"):
        return values
    azimuth, elevation, radius = values.swapaxes(0, 1)
    return np.moveaxis(to_vector(azimuth, elevation) * radius[..., None], -1, 1)


def _delays(file: Any, shape: tuple[int, int, int]) -> np.ndarray:
    stated = np.atleast_3d(file["Data.Delay"]) if "Data.Delay" in file else 0
    return np.broadcast_to(stated, shape)


def _delayed(signals: np.ndarray, delays: np.ndarray) -> np.ndarray:
    """Only the differences between channels matter."""
    delays = delays[: len(signals)] - delays[: len(signals)].min()
    if not delays.any():
        return signals
    size = 2 * signals.shape[1]
    turns = np.exp(-2j * np.pi * np.outer(delays, np.fft.rfftfreq(size)))
    return np.fft.irfft(np.fft.rfft(signals, size) * turns, size)


def _is_harmonic(positions: Any) -> bool:
    return "harmonics" in _text(positions, "Type")


def _text(holder: Any, attribute: str) -> str:
    value = holder.attrs.get(attribute)
    return value.decode() if isinstance(value, bytes) else value if isinstance(value, str) else ""
