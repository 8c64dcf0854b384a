"""Rendering scenes of sound sources in rooms, with video."""
