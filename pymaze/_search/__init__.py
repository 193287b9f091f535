"""Validates queries and edits, and passes them to a `QueryEngine`."""
