"""Recordings as four channels in ACN/SN3D order, whatever their files hold."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from seld.errors import SeldError
from seld.io.audio import SAMPLE_RATE, is_pipe, open_audio, read_samples, resampled
from seld.spatial import CONVENTIONS, FOA_CHANNELS, Ambisonics, is_ambisonic

BLOCK_SECONDS = 2  # small enough for a block's spectra to stay in the processor's cache
MAX_AMPLITUDE = 1000  # 60 dB above full scale
MAX_OVERSHOOT_SECONDS = 0.5  # of a span past the end of its file, as in Kaldi
HOW_TO_DECLARE = "with --ambisonics or corpus.ambisonics"


@dataclass(frozen=True)
class Foa:
    source: str  # a path, or a wav.scp command that ends in "|"
    ambisonics: Ambisonics | None = None  # as declared
    start: float = 0
    end: float | None = None

    @classmethod
    def of_file(cls, path: Path | str, ambisonics: Ambisonics | None = None) -> Foa:
        """Never a command, whatever the file is called."""
        if is_pipe(str(path)):
            raise SeldError(
                f"{path}: a name that ends in '|' is a command, which only wav.scp takes"
            )
        return cls(str(path), ambisonics)

    def duration(self) -> float:
        with self._open() as sound:
            return len(sound.span) / sound.rate

    def checked_duration(self) -> float:
        """Reads all that could be at fault. Whole numbers cannot, except by ending early."""
        with self._open() as sound:
            if sound.file.subtype not in ("FLOAT", "DOUBLE"):
                sound.read(sound.span[-1:])
            else:
                for span in sound.block_spans():
                    sound.read(span)
            return len(sound.span) / sound.rate

    def blocks(self) -> Iterator[np.ndarray]:
        """Of shape (samples, 4), at the project's rate."""
        with self._open() as sound:
            resampler = None
            if sound.rate != SAMPLE_RATE:
                resampler = soxr.ResampleStream(sound.rate, SAMPLE_RATE, FOA_CHANNELS)
            for span in sound.block_spans():
                block, is_last = sound.read(span), span.stop == sound.span.stop
                yield resampler.resample_chunk(block, is_last) if resampler else block

    def excerpt(self, share: float, samples: int) -> np.ndarray:
        """From this share of the way to the last possible start. A short file loops."""
        with self._open() as sound:
            needed = math.ceil(samples * sound.rate / SAMPLE_RATE)
            start = int(share * max(len(sound.span) - needed, 0))
            block = resampled(sound.read(sound.span[start : start + needed]), sound.rate)
        is_long = len(block) >= samples
        return block[:samples] if is_long else np.resize(block, (samples, FOA_CHANNELS))

    def snippets(self, starts: Sequence[float], seconds: float) -> np.ndarray:
        """(starts, samples, 4), at the file's own rate, and silent past its end."""
        with self._open() as sound:
            size = round(seconds * sound.rate)
            snippets = np.zeros((len(starts), size, FOA_CHANNELS), np.float32)
            for snippet, start in zip(snippets, starts, strict=True):
                if span := sound.span[round(start * sound.rate) :][:size]:
                    snippet[: len(span)] = sound.read(span)
        return snippets

    @contextmanager
    def _open(self) -> Iterator[_OpenFoa]:
        with open_audio(self.source) as (file, is_fuma):
            ambisonics = "fuma" if is_fuma else self.ambisonics
            if self.ambisonics not in (None, ambisonics):
                raise SeldError(f"{self.source}: says that it is FuMa, not {self.ambisonics}")
            self._check_channels(file.channels, ambisonics)
            seconds = file.frames / file.samplerate
            end = seconds if self.end is None else self.end
            span = range(file.frames)[
                round(self.start * file.samplerate) : round(end * file.samplerate)
            ]
            if not span or end > seconds + MAX_OVERSHOOT_SECONDS:
                raise SeldError(
                    f"{self.source}: lasts {seconds:.1f} s, "
                    f"so it has no segment from {self.start:g} to {end:g} s"
                )
            yield _OpenFoa(self.source, file, file.samplerate, span, ambisonics)

    def _check_channels(self, channels: int, ambisonics: Ambisonics | None) -> None:
        """FuMa also has mixed orders. All begin with the first."""
        is_higher = is_ambisonic(channels) or (ambisonics == "fuma" and channels > FOA_CHANNELS)
        if channels != FOA_CHANNELS and not (is_higher and ambisonics):
            advice = f"if it is of a higher order, declare its convention {HOW_TO_DECLARE}"
            raise SeldError(
                f"{self.source}: has {channels} channels; first-order Ambisonics has 4 "
                f"(W, Y, Z, X), {advice if is_higher else 'and so has the MIC format'}"
            )


@dataclass(frozen=True)
class _OpenFoa:
    source: str
    file: soundfile.SoundFile
    rate: int
    span: range  # of samples
    ambisonics: Ambisonics | None

    def block_spans(self) -> Iterator[range]:
        size = BLOCK_SECONDS * self.rate
        return (self.span[start : start + size] for start in range(0, len(self.span), size))

    def read(self, span: range) -> np.ndarray:
        if self.file.tell() != span.start:
            self.file.seek(span.start)
        samples = read_samples(self.file, len(span), self.source, MAX_AMPLITUDE)
        if len(samples) < len(span):
            raise SeldError(f"{self.source}: holds fewer samples than it claims; copy it again")
        if self.ambisonics in (None, "acn_sn3d"):
            return samples[:, :FOA_CHANNELS]
        return CONVENTIONS[self.ambisonics].to_acn_sn3d(samples.T).T
