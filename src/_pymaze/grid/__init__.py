"""The representation of a map that searches read, and analyses of the whole map."""
