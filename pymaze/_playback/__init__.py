"""Replays the event logs of the kernels as animation frames."""
