"""Downloading and preparing corpora."""
