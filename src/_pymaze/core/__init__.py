"""Data structures and primitives that every kernel shares."""
