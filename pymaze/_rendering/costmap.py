"""Draws a robot's occupancy map, its inflated obstacles and a route, with north at the top."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pymaze._core.types import BoolArray
from pymaze._rendering.palette import PALETTE

INFLATED_COLOR = (168, 198, 232)
UNKNOWN_COLOR = (176, 180, 188)
MAX_COST_COLOR = (212, 226, 244)
COST_COLOR_COUNT = 32
DEFAULT_SIDE_PIXELS = 1200
SIDE_TO_LINE_WIDTH_RATIO = 350
MIN_LINE_WIDTH_PIXELS = 2


def render_costmap(
    costs: NDArray[np.float64],
    occupied_mask: BoolArray,
    unknown_mask: BoolArray,
    waypoints: Sequence[tuple[float, float]],
    radius: float,
) -> Image.Image:
    """Return an RGB image. `waypoints` are `(row, col)` from the bottom-left corner; they and `radius` are in tiles."""
    blocked_mask = np.isinf(costs)
    penalties = np.where(blocked_mask, 0, costs - 1)
    color_indices = (penalties * ((COST_COLOR_COUNT - 1) / (penalties.max() or 1))).astype(np.uint8)
    color_indices[blocked_mask] = COST_COLOR_COUNT
    color_indices[blocked_mask & unknown_mask] = COST_COLOR_COUNT + 1
    color_indices[occupied_mask] = COST_COLOR_COUNT + 2
    cost_colors = np.linspace(PALETTE.floor, MAX_COST_COLOR, COST_COLOR_COUNT)
    colors = np.array([*cost_colors, INFLATED_COLOR, UNKNOWN_COLOR, PALETTE.wall], np.uint8)
    image = Image.fromarray(colors[color_indices[::-1]])

    scale = max(DEFAULT_SIDE_PIXELS // max(costs.shape), 1)
    image = image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST)
    draw_context = ImageDraw.Draw(image)
    line_width = max(max(image.size) // SIDE_TO_LINE_WIDTH_RATIO, MIN_LINE_WIDTH_PIXELS)
    vertices = [(float(col * scale), float(image.height - row * scale)) for row, col in waypoints]
    if len(vertices) > 1:
        draw_context.line(vertices, PALETTE.route, line_width, joint="curve")
    disc_radius = max(float(radius * scale), 2 * line_width)
    for (x, y), color in zip(vertices[:1] + vertices[-1:], (PALETTE.start, PALETTE.goal), strict=False):
        draw_context.ellipse((x - disc_radius, y - disc_radius, x + disc_radius, y + disc_radius), color)
    return image
