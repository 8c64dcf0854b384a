"""The DCASE scores."""
