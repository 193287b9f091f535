"""The search kernels, and the function that selects among them."""
