"""Benchmarks of the public API of pymaze against its peers. Run `python -m benchmarks --help`."""
