"""The compiled kernels of pymaze. This package is private, and trusts the arguments that `pymaze` has validated."""
