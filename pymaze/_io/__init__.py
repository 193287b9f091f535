"""Reads and writes maze files."""
