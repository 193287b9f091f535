"""`animate` and `Animation`: the generation and the search of a maze, frame by frame."""

import math
import os
from collections.abc import Iterator
from typing import Any
lazy import base64
lazy import io

import numpy as np
from numpy.typing import NDArray

from pymaze._core.validation import validate_integer
from pymaze._generation.seeds import choose_seed
from pymaze._generation.spec import MazeSpec
from pymaze._playback.recording import record_timeline
from pymaze._playback.timeline import Visit
from pymaze.maze import create_maze
lazy from pymaze._playback.gif import save_gif, write_gif

__all__ = ["Animation", "Visit", "animate"]


class Animation:
    """The result of `animate`: an iterable of `int32` frames of `Tile` and `Visit` codes.

    The last frame is `maze.tiles(path)`. A notebook displays the animation as a GIF.

    Attributes:
        maze: The generated maze.
        path: The path that the solver found.

    >>> animation = animate(11, 7, seed=1)
    >>> next(iter(animation)).shape
    (7, 11)
    """

    def __init__(self, spec: MazeSpec, seed: int, solver: str, max_frames: int):
        data, self._timeline = record_timeline(spec, seed, [solver])
        [search] = self._timeline.searches
        self.maze = create_maze(data)
        self.path = search.path
        self._phases = [self._timeline.generation_phase, search.search_phase, search.trace_phase]
        event_count = sum(len(phase.events) for phase in self._phases)
        # Reserve the last frame, and for each phase its initial frame and one for the remainder of its events.
        available_frame_count = max_frames - 2 * len(self._phases) - 1
        self._events_per_frame = max(math.ceil(event_count / available_frame_count), 1)

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        for phase in self._phases:
            for frame in phase.iter_frames(self._events_per_frame):
                yield frame.astype(np.int32)
        yield self.maze.tiles(self.path)

    def __len__(self) -> int:
        return sum(math.ceil(len(phase.events) / self._events_per_frame) + 1 for phase in self._phases) + 1

    def save(self, file: str | os.PathLike[str], *, speed: float = 1.0, scale: int | None = None) -> None:
        """Write the animation as a GIF. If this fails, an existing file is unchanged.

        Args:
            file: A file name that ends in `.gif`.
            speed: The playback speed, from 0.01 to 1000. At 1, the GIF lasts at most 13 seconds.
            scale: The size of a tile in pixels. The default depends on the size of the maze.

        Raises:
            ValueError: The suffix is not `.gif`, `speed` is out of range, or `scale` makes a frame too large.
            OSError: The file cannot be written.

        >>> animate(11, 7, seed=1).save("maze.gif", speed=2)
        """
        save_gif(self._timeline, file, speed, scale)

    def _repr_html_(self) -> str:
        stream = io.BytesIO()
        write_gif(self._timeline, stream)
        data_url = f"data:image/gif;base64,{base64.b64encode(stream.getvalue()).decode()}"
        return f'<img src="{data_url}" alt="A maze being built and solved">'

    def __repr__(self) -> str:
        return f"<Animation of {self.maze!r}: {len(self)} frames>"


def animate(
    width: int,
    height: int,
    *,
    solver: str = "bidirectional",
    seed: int | None = None,
    max_frames: int = 2000,
    **options: Any,
) -> Animation:
    """Record the generation and the search of a 2-D maze.

    Args:
        width: The number of tile columns, as in `generate`.
        height: The number of tile rows.
        solver: An `algorithm` of `solve`. `"jps"` searches with diagonal steps.
        seed: The seed, as in `generate`.
        max_frames: The maximum number of frames, at least 10. Each frame applies one tile change, or as many as
            this limit requires.
        **options: The other options of `generate`, except `depth`.

    Returns:
        The frames, with the maze and its path.

    Raises:
        ValueError: An option is invalid, or the maze is 3-D or has more than 2**24 tiles.
        TypeError: An option is unknown or has the wrong type.

    >>> animation = animate(11, 7, algorithm="backtracker", seed=1)
    >>> *_, last_frame = animation
    >>> bool((last_frame == animation.maze.tiles(animation.path)).all())
    True
    """
    max_frames = validate_integer("max_frames", max_frames, minimum=10)
    return Animation(MazeSpec(width, height, **options), choose_seed(seed), solver, max_frames)
