"""Types, validation and threading that every layer shares."""
