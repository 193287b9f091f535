"""Encodes a Timeline as a GIF."""

import os
import pathlib
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pymaze._core.errors import Parameter, create_error
from pymaze._core.maze_data import Tile
from pymaze._core.validation import validate_choice, validate_integer
from pymaze._io.atomic import open_atomic
from pymaze._playback.timeline import FRAME_COLORS, Panel, Timeline, validate_speed

FRAME_DURATION_MS = 40
LAST_FRAME_DURATION_MS = 2000
MIN_RESAMPLED_SPEED = 0.5  # Below this speed, the frame duration increases instead of the frame count.

DEFAULT_SIDE_PX = 720
MAX_DEFAULT_SCALE = 16
MAX_SIDE_PX = 2**16 - 1  # the limit of the GIF format
MAX_PIXELS_PER_FRAME = 2**21  # Pillow keeps all frames in memory until it has written the last.

PANEL_SPACING_PX = 16
CAPTION_HEIGHT_PX = 26
MIN_FONT_SIZE_PX, MAX_FONT_SIZE_PX = 8, 16
PANEL_WIDTH_EM = 16  # the panel width divided by the font size
ANTIALIAS_LEVEL_COUNT = 8  # palette entries after FRAME_COLORS, from the floor color to the wall color


def save_gif(timeline: Timeline, file: str | os.PathLike[str], speed: float, scale: int | None) -> None:
    validate_choice("the suffix of an animation file", pathlib.Path(file).suffix.lower(), [".gif"])
    with open_atomic(file) as stream:
        write_gif(timeline, stream, speed, scale)


def write_gif(timeline: Timeline, stream: BinaryIO, speed: float = 1, scale: int | None = None) -> None:
    speed = validate_speed(speed)
    panel_size = _compute_panel_size(timeline.generation_phase.initial_frame.shape, len(timeline.searches), scale)
    frame_rate = 1000 / FRAME_DURATION_MS / max(speed, MIN_RESAMPLED_SPEED)
    images = [_render_panels(panels, panel_size) for panels in timeline.iter_frames(frame_rate)]
    frame_duration_ms = round(FRAME_DURATION_MS * max(MIN_RESAMPLED_SPEED / speed, 1))
    durations_ms = [frame_duration_ms] * (len(images) - 1) + [LAST_FRAME_DURATION_MS]
    images[0].save(
        stream, "GIF", save_all=True, append_images=images[1:], duration=durations_ms, loop=0, optimize=False
    )


def _compute_panel_size(shape: tuple[int, ...], panel_count: int, scale: int | None) -> tuple[int, int]:
    """Return the `(width, height)` of one panel in pixels. The default `scale` is fractional only for a large maze."""
    row_count, col_count = shape
    if scale is None:
        tile_size_px = min(DEFAULT_SIDE_PX / max(row_count, col_count * panel_count), MAX_DEFAULT_SCALE)
        if tile_size_px >= 1 or row_count * col_count * panel_count <= MAX_PIXELS_PER_FRAME // 2:
            tile_size_px = max(int(tile_size_px), 1)
    else:
        tile_size_px = validate_integer("scale", scale, minimum=1)
    width, height = max(int(col_count * tile_size_px), 1), max(int(row_count * tile_size_px), 1)
    max_side_px = (max(width, height) + PANEL_SPACING_PX) * panel_count
    if width * height * panel_count <= MAX_PIXELS_PER_FRAME and max_side_px <= MAX_SIDE_PX:
        return width, height
    if scale is None:
        return min(width, DEFAULT_SIDE_PX), min(height, DEFAULT_SIDE_PX)
    raise create_error(
        ValueError,
        t"at {Parameter('scale', scale)} a frame would have over {MAX_PIXELS_PER_FRAME:,} pixels, "
        t"or {MAX_SIDE_PX:,} per side; use a smaller scale",
    )


def _render_panels(panels: list[Panel], panel_size: tuple[int, int]) -> Image.Image:
    """Return a palette image of `panels` side by side, with captions if there are several."""
    width, height = panel_size
    caption_height = CAPTION_HEIGHT_PX if len(panels) > 1 else 0
    panel_stride = width + PANEL_SPACING_PX
    image = Image.new("L", (len(panels) * panel_stride - PANEL_SPACING_PX, height + caption_height), int(Tile.OPEN))
    for panel_index, (frame, caption) in enumerate(panels):
        left = panel_index * panel_stride
        image.paste(Image.fromarray(frame).resize(panel_size, Image.Resampling.NEAREST), (left, caption_height))
        if caption_height:
            image.paste(_render_caption(caption, width), (left, 0))
    antialias_colors = np.linspace(FRAME_COLORS[Tile.OPEN], FRAME_COLORS[Tile.WALL], ANTIALIAS_LEVEL_COUNT)
    image.putpalette(np.vstack([FRAME_COLORS, antialias_colors]).astype(np.uint8).tobytes())
    return image


def _render_caption(caption: str, width: int) -> Image.Image:
    """Return an image of `caption` whose pixels are palette indices."""
    image = Image.new("L", (width, CAPTION_HEIGHT_PX))
    font = ImageFont.load_default(min(max(width // PANEL_WIDTH_EM, MIN_FONT_SIZE_PX), MAX_FONT_SIZE_PX))
    ImageDraw.Draw(image).text((0, CAPTION_HEIGHT_PX // 2), caption, ANTIALIAS_LEVEL_COUNT - 1, font, "lm")
    return image.point(lambda level: level and len(FRAME_COLORS) + level)
