"""Text formats: tile maps, matrices, line drawings and benchmark maps."""
