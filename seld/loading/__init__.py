"""Crops from feature dumps, mixed into batches."""
