"""Waveforms and pixels to matrices."""
