"""The Tk editor."""
