"""Audio files, read in blocks at the project's one sampling rate."""

import math
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from seld.errors import SeldError
from seld.events.forms import MAX_FRAME
from seld.events.table import FRAMES_PER_SECOND
from seld.io.files import atomic_path
from seld.io.wav import read_wav_header

SAMPLE_RATE = 24_000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_SECOND
AUDIO_SUFFIXES = (
    ".wav",
    ".flac",
    ".ogg",
    ".mp3",
    ".aif",
    ".aiff",
    ".rf64",
    ".w64",
    ".opus",
    ".amb",
)
RATES = (1000, 768_000)


def is_pipe(source: str) -> bool:
    return source.endswith("|")


def audio_sources(audio: str) -> list[str | Path]:
    """What to stamp. A command counts by its text and by the files that it names."""
    if not is_pipe(audio):
        return [Path(audio)]
    words = re.findall(r"'([^']*)'|\"([^\"]*)\"|([^\s|<]+)", audio)
    return [audio, *(Path(word) for word in map("".join, words) if os.path.isfile(word))]  # noqa: PTH113


def read_channels(path: Path, max_seconds: int) -> np.ndarray:
    return resampled(*_read_start(path, max_seconds))


def read_mono(path: Path, max_seconds: int) -> np.ndarray:
    samples, rate = _read_start(path, max_seconds)
    return resampled(samples @ np.full(samples.shape[1], 1 / samples.shape[1], np.float32), rate)


def resampled(samples: np.ndarray, rate: float) -> np.ndarray:
    """Along the first axis, to the project's rate."""
    samples = np.asarray(samples, np.float32)
    return samples if rate == SAMPLE_RATE else soxr.resample(samples, rate, SAMPLE_RATE)


def write_audio(path: Path, blocks: Iterable[np.ndarray], channels: int, subtype: str) -> None:
    with atomic_path(path) as partial:
        try:
            with soundfile.SoundFile(partial, "w", SAMPLE_RATE, channels, subtype) as sound:
                for block in blocks:
                    for start in range(0, len(block), SAMPLE_RATE):
                        second = block[start : start + SAMPLE_RATE]
                        sound.write(to_int16(second) if subtype == "PCM_16" else second)
        except soundfile.SoundFileError, AssertionError:  # a short write fails an assertion
            raise SeldError(f"{path}: could not be written; is the disk full?") from None


def to_int16(samples: np.ndarray) -> np.ndarray:
    """NumPy converts several times faster than libsndfile."""
    whole = np.rint(samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16)
    return np.column_stack(tuple(np.atleast_2d(whole.T)))


def _read_start(path: Path, max_seconds: int) -> tuple[np.ndarray, int]:
    with open_audio(str(path)) as (sound, _):
        # In one piece: soundfile seeks between reads, which garbles MP3.
        return read_samples(sound, max_seconds * sound.samplerate, str(path)), sound.samplerate


@contextmanager
def open_audio(source: str) -> Iterator[tuple[soundfile.SoundFile, bool]]:
    """The file or a command's output, and whether its header says that it is FuMa."""
    with ExitStack() as stack:
        path = Path(source)
        if is_pipe(source):
            path = Path(stack.enter_context(tempfile.NamedTemporaryFile()).name)
            _run_pipe(source, path)
        header = read_wav_header(path)
        try:
            sound = stack.enter_context(soundfile.SoundFile(os.fsencode(path.absolute())))
            if not is_pipe(source) and (header.missing_bytes or _is_cut_short(sound)):
                raise SeldError(f"{source}: truncated; copy it again")
            _check_size(sound, source)
            yield sound, header.is_fuma
        except soundfile.LibsndfileError as error:
            raise SeldError(f"{source}: not readable as audio: {error.error_string}") from None


def read_samples(
    sound: soundfile.SoundFile, frames: int, source: str, max_amplitude: float = 1e12
) -> np.ndarray:
    if sound.subtype == "PCM_16":  # NumPy converts several times faster than libsndfile
        whole = sound.read(frames, "int16", always_2d=True)
        samples = np.empty(whole.shape, np.float32, order="F")  # features go channel by channel
        for channel in range(sound.channels):
            samples[:, channel] = whole[:, channel]
        return np.multiply(samples, 2**-15, out=samples)
    samples = sound.read(frames, "float32", always_2d=True)
    if not (peak := np.abs(samples).max(initial=0)) <= max_amplitude:
        place = f"before {math.ceil(sound.tell() / sound.samplerate)} s"
        if np.isfinite(peak):
            raise SeldError(f"{source}: reaches {peak:.3g} {place}; scale it to between -1 and 1")
        raise SeldError(f"{source}: holds NaN or infinite samples, {place}; export it again")
    return samples


def _is_cut_short(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what is left of an AIFF or Wave64 file, and tells only its log."""
    sizes = re.search(r"(?:FORM|riff) : (\d+) \(should be (\d+)\)", sound.extra_info)
    return sizes is not None and int(sizes[1]) > int(sizes[2])


def _check_size(sound: soundfile.SoundFile, source: str) -> None:
    if not sound.frames:
        raise SeldError(f"{source}: holds no samples; remove it")
    if not RATES[0] <= sound.samplerate <= RATES[1]:
        limits = f"{RATES[0]} to {RATES[1]}"
        raise SeldError(f"{source}: claims {sound.samplerate} Hz; the limits are {limits}")
    if sound.frames / sound.samplerate * FRAMES_PER_SECOND > MAX_FRAME:
        raise SeldError(f"{source}: claims no length, or over a week; export it again, or cut it")


def _run_pipe(source: str, output: Path) -> None:
    with output.open("wb") as file:
        status = subprocess.run(["bash", "-o", "pipefail", "-c", source[:-1]], stdout=file)
    if status.returncode:
        raise SeldError(f"the command '{source}' failed with status {status.returncode}")
