"""Validates the options of `generate`, and passes them to a `MazeBuilder`."""
