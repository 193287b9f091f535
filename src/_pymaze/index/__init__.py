"""The path index that `Pathfinder.prepare` builds. `uniform_index.pyx` composes the other modules."""
