"""Geometry kernels: line of sight, swept discs, path smoothing and the distance transform."""
