"""Maze generators. The module of each algorithm defines `GENERATOR`, and is imported by its name."""
