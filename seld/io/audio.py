"""Audio files, read in blocks at the project's one sampling rate."""

import math
import os
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.io.files import atomic_path
from seld.spatial import FOA_CHANNELS

SAMPLE_RATE = 24_000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_SECOND
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff", ".rf64", ".w64", ".opus")
BLOCK_SECONDS = 2  # small enough for a block's spectra to stay in the processor's cache
_UNKNOWN_LENGTH = 0x7FFF0000  # programs that write WAV to a pipe claim at least this many bytes


def is_pipe(source: str) -> bool:
    return source.endswith("|")


def audio_sources(audio: str) -> list[str | Path]:
    """What to stamp. A command counts by its text and by the files that it names."""
    if not is_pipe(audio):
        return [Path(audio)]
    words = re.findall(r"'([^']*)'|\"([^\"]*)\"|([^\s|<]+)", audio)
    return [audio, *(Path(word) for word in map("".join, words) if os.path.isfile(word))]  # noqa: PTH113


def foa_duration(source: str) -> float:
    with _open_foa(source) as sound:
        return sound.frames / sound.samplerate


def foa_blocks(source: str) -> Iterator[np.ndarray]:
    """Blocks of shape (samples, 4), from a path or from a wav.scp command that ends in '|'."""
    with _open_foa(source) as sound:
        size, resampler = BLOCK_SECONDS * sound.samplerate, None
        if sound.samplerate != SAMPLE_RATE:
            resampler = soxr.ResampleStream(sound.samplerate, SAMPLE_RATE, FOA_CHANNELS)
        for start in range(0, sound.frames, size):
            block, is_last = _read(sound, size, source), start + size >= sound.frames
            yield resampler.resample_chunk(block, is_last) if resampler else block


def foa_excerpt(path: Path, share: float, samples: int) -> np.ndarray:
    """(samples, 4), from this share of the way to the last possible start. A short file loops."""
    with _open_foa(str(path)) as sound:
        needed = math.ceil(samples * sound.samplerate / SAMPLE_RATE)
        sound.seek(int(share * max(sound.frames - needed, 0)))
        block = resampled(_read(sound, needed, str(path)), sound.samplerate)
    return block[:samples] if len(block) >= samples else np.resize(block, (samples, FOA_CHANNELS))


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
                        sound.write(_to_int16(second) if subtype == "PCM_16" else second)
        except (soundfile.SoundFileError, AssertionError):  # a short write fails an assertion
            raise SeldError(f"{path}: could not be written; is the disk full?") from None


def _to_int16(samples: np.ndarray) -> np.ndarray:
    """NumPy converts several times faster than libsndfile."""
    whole = np.rint(samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16)
    return np.column_stack(tuple(np.atleast_2d(whole.T)))


def _read_start(path: Path, max_seconds: int) -> tuple[np.ndarray, int]:
    with _open(str(path)) as sound:
        # In one piece: soundfile seeks between reads, which garbles MP3.
        return _read(sound, max_seconds * sound.samplerate, str(path)), sound.samplerate


@contextmanager
def _open(source: str) -> Iterator[soundfile.SoundFile]:
    with ExitStack() as stack:
        if is_pipe(source):
            path = Path(stack.enter_context(tempfile.NamedTemporaryFile()).name)
            _run_pipe(source, path)
        else:
            path = Path(source)
            _refuse_truncated_wav(path)
        try:
            sound = stack.enter_context(soundfile.SoundFile(path))
            if not sound.frames:
                raise SeldError(f"{source}: holds no samples")
            yield sound
        except soundfile.LibsndfileError as error:
            raise SeldError(f"{source}: not readable as audio: {error.error_string}") from None


@contextmanager
def _open_foa(source: str) -> Iterator[soundfile.SoundFile]:
    with _open(source) as sound:
        if sound.channels != FOA_CHANNELS:
            raise SeldError(
                f"{source}: has {sound.channels} channels; "
                "first-order Ambisonics has 4 (W, Y, Z, X), and so has the MIC format"
            )
        yield sound


def _run_pipe(source: str, output: Path) -> None:
    with output.open("wb") as file:
        status = subprocess.run(["bash", "-o", "pipefail", "-c", source[:-1]], stdout=file)
    if status.returncode:
        raise SeldError(f"the command '{source}' failed with status {status.returncode}")


def _refuse_truncated_wav(path: Path) -> None:
    """libsndfile reads what is left of a WAV file without complaint."""
    with path.open("rb") as file:
        if file.read(12)[:4] not in (b"RIFF", b"RF64"):
            return
        long_size = None
        while len(header := file.read(8)) == 8:
            chunk, size = struct.unpack("<4sI", header)
            if chunk == b"ds64":  # RF64 keeps the sizes of the file and of its data here
                long_size = int.from_bytes(file.read(16)[8:], "little")
                size = max(0, size - 16)
            if chunk == b"data":
                size = long_size or (size if size < _UNKNOWN_LENGTH else 0)
                present = path.stat().st_size - file.tell()
                if present < size:
                    raise SeldError(f"{path}: truncated, {present} of {size} bytes; copy it again")
                return
            file.seek(size + size % 2, 1)


def _read(sound: soundfile.SoundFile, frames: int, source: str) -> np.ndarray:
    if sound.subtype == "PCM_16":  # NumPy converts several times faster than libsndfile
        whole = sound.read(frames, "int16", always_2d=True)
        samples = np.empty(whole.shape, np.float32, order="F")  # features go channel by channel
        for channel in range(sound.channels):
            samples[:, channel] = whole[:, channel]
        return np.multiply(samples, 2**-15, out=samples)
    samples = sound.read(frames, "float32", always_2d=True)
    if not np.isfinite(samples).all():
        seconds = sound.tell() / sound.samplerate
        raise SeldError(f"{source}: holds NaN or infinite samples, before {seconds:.0f} s")
    return samples
