"""One trainer for every network and phase."""
