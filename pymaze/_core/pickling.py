"""Restores pickles of format version 1, whose private attributes have other names."""

from typing import Any

VERSION_1_ATTRIBUTE_NAMES = frozendict(
    _picture="_source_image",
    _explored="_explored_counts",
    _reached="_reached_mask",
    _marks="_node_states",
    _is_open="_open_mask",
)


def restore_state(instance: object, state: dict[str, Any]) -> None:
    """Implement `__setstate__` for `Maze`, `Paths` and `Field`."""
    vars(instance).update({VERSION_1_ATTRIBUTE_NAMES.get(name, name): value for name, value in state.items()})
