"""Joins object files into an image: resolve symbols, place sections, patch references."""
