"""Random transforms of a training batch."""
