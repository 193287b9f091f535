"""Phase and Timeline: convert event logs to frames, for GIFs, the terminal and the window."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _pymaze.core.event_log import EventCode
from pymaze._core.validation import validate_float
from pymaze._rendering.palette import PALETTE
from pymaze.path import Path

type Frame = NDArray[np.uint8]  # one `Tile` or `Visit` code per tile

EVENTS_PER_SECOND = 150  # at speed 1, unless the phase would exceed its maximum duration

SOLVER_CAPTIONS = frozendict(
    auto="Auto",
    bidirectional="Bidirectional BFS",
    bfs="One-way BFS",
    dfs="Depth-first",
    astar="A*",
    dijkstra="Dijkstra",
    jps="Jump points",
)


class Visit(IntEnum):
    """The codes that animation frames contain in addition to those of `Tile`.

    Attributes:
        FROM_START: Explored by a unidirectional search, or by the forward half of a bidirectional one.
        FROM_GOAL: Explored by the backward half of a bidirectional search.
        TRAIL: On the stack of a depth-first search or generator.

    >>> Visit(7)
    <Visit.TRAIL: 7>
    """

    __module__ = "pymaze.animation"  # pickles store this name

    FROM_START = EventCode.EVENT_FROM_START.value
    FROM_GOAL = EventCode.EVENT_FROM_GOAL.value
    TRAIL = EventCode.EVENT_TRAIL.value


# RGB colors, indexed by `Tile` or `Visit` code.
FRAME_COLORS = (
    PALETTE.floor,
    PALETTE.wall,
    PALETTE.start,
    PALETTE.goal,
    PALETTE.route,
    (170, 232, 190),  # FROM_START
    (178, 204, 252),  # FROM_GOAL
    (240, 120, 150),  # TRAIL
)


class Phase(NamedTuple):
    """One stage of an animation: an initial frame, and the events that modify it."""

    name: str
    initial_frame: Frame
    events: NDArray[np.int32]  # rows of tile index and new code
    max_duration_s: float = 5

    @property
    def duration_s(self) -> float:
        """The duration at speed 1."""
        return min(len(self.events) / EVENTS_PER_SECOND, self.max_duration_s)

    def compute_events_per_frame(self, frame_rate: float) -> int:
        """Return the step size with which the phase lasts `duration_s` at `frame_rate` frames per second."""
        return max(math.ceil(len(self.events) / max(self.duration_s * frame_rate, 1)), 1)

    def compute_final_frame(self) -> Frame:
        return PhasePlayer(self).apply_events(len(self.events))

    def iter_frames(self, events_per_frame: int) -> Iterator[Frame]:
        """Yield the initial frame, then the frame after each `events_per_frame` events. The array is reused."""
        player = PhasePlayer(self)
        yield player.frame
        while not player.is_finished:
            yield player.apply_events(events_per_frame)


class PhasePlayer:
    """A cursor in the events of a `Phase`, with the frame at that cursor."""

    def __init__(self, phase: Phase):
        self.phase = phase
        self.frame = phase.initial_frame.copy()
        self._event_index = 0

    @property
    def is_finished(self) -> bool:
        return self._event_index == len(self.phase.events)

    def apply_events(self, event_count: int) -> Frame:
        """Apply up to `event_count` further events to `frame`, and return it."""
        tile_indices, codes = self.phase.events[self._event_index : self._event_index + event_count].T
        self.frame.put(tile_indices, codes.astype(np.uint8))
        self._event_index += len(tile_indices)
        return self.frame


class Panel(NamedTuple):
    """A frame with its caption. A timeline has one panel per search, displayed side by side."""

    frame: Frame
    caption: str


class SearchRecording(NamedTuple):
    solver: str
    path: Path | None
    search_phase: Phase
    trace_phase: Phase  # draws the path over the explored tiles

    def iter_panels(self, events_per_frame: int, frame_rate: float) -> Iterator[Panel]:
        """Yield the search at `events_per_frame`, then the trace at `frame_rate`."""
        assert self.path is not None, "every generated maze is connected"
        solver_caption = SOLVER_CAPTIONS[self.solver]
        for frame in self.search_phase.iter_frames(events_per_frame):
            explored_count = min(np.count_nonzero(frame >= Visit.FROM_START), self.path.explored)
            yield Panel(frame, f"{solver_caption}: {explored_count} explored")
        for frame in self.trace_phase.iter_frames(self.trace_phase.compute_events_per_frame(frame_rate)):
            yield Panel(frame, f"{solver_caption}: {self.path.explored} explored")


class Timeline(NamedTuple):
    """The generation of a maze, followed by one or more concurrent searches of it."""

    generation_phase: Phase
    searches: Sequence[SearchRecording]

    def iter_frames(self, frame_rate: float) -> Iterator[list[Panel]]:
        """Yield one panel per search, `frame_rate` times per second at speed 1. The arrays are reused."""
        for frame in self.generation_phase.iter_frames(self.generation_phase.compute_events_per_frame(frame_rate)):
            yield [Panel(frame, self.generation_phase.name)] * len(self.searches)
        # All searches use one step size, so the one that explores the fewest tiles finishes first.
        events_per_frame = max(search.search_phase.compute_events_per_frame(frame_rate) for search in self.searches)
        panel_iterators = [search.iter_panels(events_per_frame, frame_rate) for search in self.searches]
        panels: list[Panel] = []
        for next_panels in zip_longest(*panel_iterators):  # A finished search keeps its last panel.
            panels = [next_panel or panel for next_panel, panel in zip_longest(next_panels, panels)]
            yield panels


def validate_speed(speed: float) -> float:
    return validate_float("speed", speed, minimum=0.01, maximum=1000)
