"""Converts `MazeData` to text, bytes or an image. Nothing here opens a file."""
