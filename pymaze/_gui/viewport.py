"""Viewport: a canvas that displays a frame as one image, with zoom and pan."""

import io
import math
import tkinter as tk
from functools import partial
from typing import Literal

import numpy as np
from PIL import Image

from pymaze._core.maze_data import MazeData, Tile
from pymaze._core.types import Point
from pymaze._playback.timeline import FRAME_COLORS, Frame
from pymaze._rendering.geometry import find_opening_sides
from pymaze._rendering.palette import format_hex_color

MARGIN_X_PX, MARGIN_Y_PX = 76, 30  # reserved for the labels around a fitted maze
MIN_FITTED_SIDE_PX = 20

# A scale is the size of a tile in pixels.
MAX_SCALE = 96
MIN_INTEGER_SCALE = 3  # From this scale up, a fitted maze has tiles of equal size.
MIN_NEAREST_SCALE = 2  # Below this scale, nearest-neighbor resampling would distort or omit tiles.
ZOOM_FACTOR = 1.25

MAX_GOAL_MARKER_COUNT = 16
MIN_MARKER_RADIUS_PX = 6
MAX_MARKER_FONT_SIZE_PX = 28
LABEL_PADDING_PX = 6
MARKER_TAG = "marker"

MIDDLE_BUTTON, RIGHT_BUTTON = 2, 3
X11_SCROLL_UP_BUTTON, X11_SCROLL_DOWN_BUTTON = 4, 5

# For the side of a boundary opening: the x and y direction of its label, and the label's anchor.
LABEL_PLACEMENTS: frozendict[str, tuple[int, int, Literal["e", "w", "s", "n"]]] = frozendict(
    west=(-1, 0, "e"), east=(1, 0, "w"), north=(0, -1, "s"), south=(0, 1, "n")
)


class Viewport(tk.Canvas):
    """The mouse wheel zooms, and dragging with the right or the middle button pans."""

    def __init__(self, parent: tk.Misc):
        super().__init__(parent, background="#eceff4", highlightthickness=0, width=760, height=520)
        self.tile_size_px = 1.0
        self._origin = np.zeros(2)  # the canvas position (x, y) of the top left corner of tile (0, 0)
        self._is_fitted = True  # If true, the scale and the origin follow the size of the canvas.
        self._content: tuple[Frame, MazeData] | None = None
        self._photo_image = tk.PhotoImage(master=self)
        self._image_item = self.create_image(0, 0, image=self._photo_image, anchor="nw")
        self._pan_position = 0, 0
        self.bind("<Configure>", lambda _: self._redraw_canvas())
        self.bind("<MouseWheel>", lambda event: self._handle_scroll(event, is_zoom_in=event.delta > 0))
        self.bind(f"<Button-{X11_SCROLL_UP_BUTTON}>", partial(self._handle_scroll, is_zoom_in=True))
        self.bind(f"<Button-{X11_SCROLL_DOWN_BUTTON}>", partial(self._handle_scroll, is_zoom_in=False))
        for button in (MIDDLE_BUTTON, RIGHT_BUTTON):
            self.bind(f"<Button-{button}>", self.start_pan)
            self.bind(f"<B{button}-Motion>", self.update_pan)

    @property
    def marker_radius_px(self) -> float:
        """Half the side of an endpoint marker, which stays large enough to drag at any scale."""
        return max(self.tile_size_px / 2, MIN_MARKER_RADIUS_PX)

    def display_frame(self, frame: Frame, maze: MazeData) -> None:
        self._content = frame, maze
        self._redraw_canvas()

    def fit_maze(self) -> None:
        self._is_fitted = True
        self._redraw_canvas()

    def apply_zoom(self, factor: float, fixed_position: tuple[float, float] | None = None) -> None:
        """Multiply the scale by `factor`, around `fixed_position` or the center of the canvas."""
        center = np.array(fixed_position or (self.winfo_width() / 2, self.winfo_height() / 2))
        min_scale = self._compute_fitted_scale() / 2
        factor = min(max(self.tile_size_px * factor, min_scale), MAX_SCALE) / self.tile_size_px
        self._origin = center + (self._origin - center) * factor
        self.tile_size_px *= factor
        self._is_fitted = False
        self._redraw_canvas()

    def start_pan(self, event: tk.Event[tk.Canvas]) -> None:
        self._pan_position = event.x, event.y

    def update_pan(self, event: tk.Event[tk.Canvas]) -> None:
        self._origin += np.subtract((event.x, event.y), self._pan_position)
        self._pan_position = event.x, event.y
        self._is_fitted = False
        self._redraw_canvas()

    def get_point(self, x: float, y: float) -> Point:
        """Return the point at a canvas position. It may be out of bounds."""
        col, row = (np.array([x, y]) - self._origin) / self.tile_size_px
        return math.floor(row), math.floor(col)

    def get_tile_center(self, point: Point) -> tuple[float, float]:
        """Return the canvas position `(x, y)` of the center of a tile."""
        x, y = (self._origin + (np.flip(point) + 0.5) * self.tile_size_px).tolist()
        return x, y

    def _handle_scroll(self, event: tk.Event[tk.Canvas], *, is_zoom_in: bool) -> None:
        self.apply_zoom(ZOOM_FACTOR if is_zoom_in else 1 / ZOOM_FACTOR, (event.x, event.y))

    def _compute_fitted_scale(self) -> float:
        row_count, col_count = self._content[0].shape if self._content else (1, 1)
        scale = min(
            max(self.winfo_width() - 2 * MARGIN_X_PX, MIN_FITTED_SIDE_PX) / col_count,
            max(self.winfo_height() - 2 * MARGIN_Y_PX, MIN_FITTED_SIDE_PX) / row_count,
        )
        return min(math.floor(scale), MAX_SCALE) if scale >= MIN_INTEGER_SCALE else scale

    def _redraw_canvas(self) -> None:
        if self._content is None:
            return
        frame, maze = self._content
        if self._is_fitted:
            self.tile_size_px = self._compute_fitted_scale()
            self._origin = ((self.winfo_width(), self.winfo_height()) - np.flip(frame.shape) * self.tile_size_px) // 2
        self._draw_tiles(frame)
        self.delete(MARKER_TAG)
        assert maze.start is not None
        self._draw_marker(maze, maze.start, Tile.START, "S", "Entrance")
        for goal in maze.goals[:MAX_GOAL_MARKER_COUNT]:
            self._draw_marker(maze, goal, Tile.END, "G", "Exit")

    def _draw_tiles(self, frame: Frame) -> None:
        """Resample the visible part of `frame` into the canvas image."""
        # Each of these arrays is (x, y).
        origin, tile_counts = self._origin, np.flip(frame.shape)
        canvas_size = self.winfo_width(), self.winfo_height()
        min_corner = np.maximum(np.ceil(origin), 0)
        max_corner = np.minimum(np.floor(origin + tile_counts * self.tile_size_px), canvas_size)
        width, height = map(int, max_corner - min_corner)
        is_visible = width > 0 and height > 0
        self.itemconfigure(self._image_item, state="normal" if is_visible else "hidden")
        if not is_visible:
            return
        source_corners = np.clip((np.array([min_corner, max_corner]) - origin) / self.tile_size_px, 0, tile_counts)
        source_box = tuple(source_corners.ravel().tolist())
        image = Image.fromarray(frame)
        image.putpalette(np.array(FRAME_COLORS, np.uint8).tobytes())
        if self.tile_size_px < MIN_NEAREST_SCALE:
            image = image.convert("RGB").resize((width, height), Image.Resampling.BOX, source_box)
        else:
            image = image.resize((width, height), Image.Resampling.NEAREST, source_box).convert("RGB")
        stream = io.BytesIO()
        image.save(stream, "PPM")
        self._photo_image.configure(width=width, height=height, data=stream.getvalue(), format="PPM")
        self.coords(self._image_item, min_corner.tolist())

    def _draw_marker(self, maze: MazeData, endpoint: Point, code: Tile, letter: str, label: str) -> None:
        """Draw `letter` on `endpoint`, and `label` outside its boundary opening if it has one."""
        (x, y), radius = self.get_tile_center(endpoint), self.marker_radius_px
        color = format_hex_color(FRAME_COLORS[code])
        self.create_rectangle(x - radius, y - radius, x + radius, y + radius, fill=color, width=0, tags=MARKER_TAG)
        font = ("TkDefaultFont", -int(min(radius * 1.5, MAX_MARKER_FONT_SIZE_PX)), "bold")  # negative means pixels
        self.create_text(x, y, text=letter, fill="white", font=font, tags=MARKER_TAG)
        if sides := find_opening_sides(maze.grid, endpoint):
            x_direction, y_direction, anchor = LABEL_PLACEMENTS[sides[0]]
            offset = max(1.5 * self.tile_size_px, radius) + LABEL_PADDING_PX
            label_x, label_y = x + x_direction * offset, y + y_direction * offset
            label_color = format_hex_color(FRAME_COLORS[Tile.WALL])
            self.create_text(label_x, label_y, text=label, anchor=anchor, fill=label_color, tags=MARKER_TAG)
