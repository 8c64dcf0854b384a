"""Sound event localization and detection in 3D, from Ambisonic audio and 360-degree video."""

__version__ = "0.2.0"
