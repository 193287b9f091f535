"""Reads a maze from a raster image."""
