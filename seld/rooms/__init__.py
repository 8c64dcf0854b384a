"""Rooms to simulate scenes in: shoeboxes, and measured responses in several formats."""
