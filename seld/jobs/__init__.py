"""The job launcher. It uses the standard library only."""
