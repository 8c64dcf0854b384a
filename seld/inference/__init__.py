"""A model file and a recording to events."""
