"""Segments, waves and brands: each one's figures, and how they differ."""
