"""Regenerate `api.md` from the docstrings, and the example images in `images/`."""

import inspect
import re
import tempfile
import textwrap
from annotationlib import Format
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import pymaze
from pymaze._generation.spec import GENERATOR_NAMES

DOCS_DIRECTORY = Path(__file__).parent
CLASSES_WITH_PUBLIC_CONSTRUCTOR = ("Maze", "OccupancyMap", "Pathfinder")
DOCUMENTED_MEMBER_TYPES = (property, cached_property, classmethod, staticmethod, FunctionType)
SECTION_PATTERN = re.compile(r"(?m)^(Args|Options|Returns|Yields|Raises|Attributes):\n((?:    .*\n?)+)")
EXAMPLE_PATTERN = re.compile(r"(?m)^>>> .*(?:\n.+)*")

GALLERY_COLUMN_COUNT, GALLERY_ROW_COUNT = 5, 3
PANEL_WIDTH_PX, PANEL_HEIGHT_PX, PANEL_MARGIN_PX, CAPTION_HEIGHT_PX = 220, 245, 7, 21


def format_signature(function: Any) -> str:
    """Return the parameter list of `function`, without `self` and annotations."""
    # Format.STRING does not evaluate annotations, which may name modules that are imported only for type checking.
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    unannotated = [item.replace(annotation=item.empty) for item in parameters if item.name != "self"]
    return str(inspect.Signature(unannotated))


def format_section(section: re.Match[str]) -> str:
    """Convert a match of `SECTION_PATTERN` to a label and a Markdown list."""
    label, body = section[1], textwrap.dedent(section[2]).strip()
    if label in ("Returns", "Yields"):
        items = [body]
    else:
        items = [re.sub(r"^([\w.*]+): ", r"`\1`: ", item) for item in re.split(r"\n(?=\S)", body)]
    return f"**{label}:**\n\n" + "".join(f"- {' '.join(item.split())}\n" for item in items)


def format_docstring(docstring: str) -> str:
    """Convert a Google-style docstring to Markdown."""
    text = SECTION_PATTERN.sub(format_section, docstring)
    return EXAMPLE_PATTERN.sub(r"```pycon\n\g<0>\n```", text).strip()


def iter_reference_blocks(name: str, definition: Any, heading_level: int = 2) -> Iterator[str]:
    """Yield the Markdown blocks that document `definition` and its public members."""
    yield f"{'#' * heading_level} {name}"
    is_function = inspect.isroutine(definition) and not isinstance(definition, cached_property)
    if is_function or name in CLASSES_WITH_PUBLIC_CONSTRUCTOR:
        yield f"`{name}{format_signature(definition)}`"
    yield format_docstring(inspect.getdoc(definition) or "")
    if not inspect.isclass(definition):
        return
    if issubclass(definition, Enum):
        yield ", ".join(f"`{member.name}` {member.value}" for member in definition)
        return
    for member_name, member in vars(definition).items():
        if not member_name.startswith("_") and isinstance(member, DOCUMENTED_MEMBER_TYPES):
            yield from iter_reference_blocks(f"{name}.{member_name}", getattr(definition, member_name), 3)


def build_api_reference() -> str:
    """Return the text of `api.md`."""
    definitions = {name: getattr(pymaze, name) for name in pymaze.__all__}  # getattr resolves lazy imports
    definitions["dask.generate_batch"] = pymaze.dask.generate_batch
    definitions["robot.EndpointError"] = pymaze.robot.EndpointError
    blocks = ["# API reference", "Generated from the docstrings by `python docs/make.py`."]
    for name in sorted(definitions, key=str.lower):
        blocks.extend(iter_reference_blocks(name, definitions[name]))
    return "\n\n".join(blocks) + "\n"


def render_gallery() -> Image.Image:
    """Return an image with one solved maze per generator, and two with other options."""
    annulus_mask = np.abs(np.hypot(*np.ogrid[-20:21, -20:21]) - 13.5) < 6.5
    options_by_caption: dict[str, dict[str, Any]] = {name: {"algorithm": name} for name in GENERATOR_NAMES}
    options_by_caption |= {"room_size=9": {"room_size": 9}, "mask=ring": {"mask": annulus_mask, "algorithm": "prim"}}
    gallery = Image.new("RGB", (GALLERY_COLUMN_COUNT * PANEL_WIDTH_PX, GALLERY_ROW_COUNT * PANEL_HEIGHT_PX), "white")
    font = ImageFont.load_default(16)
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "maze.png")
        for panel_index, (caption, options) in enumerate(options_by_caption.items()):
            maze = pymaze.generate(41, 41, seed=2, **options)
            maze.save(file, maze.solve(), scale=5)
            row, column = divmod(panel_index, GALLERY_COLUMN_COUNT)
            left, top = column * PANEL_WIDTH_PX + PANEL_MARGIN_PX, row * PANEL_HEIGHT_PX + PANEL_MARGIN_PX
            with Image.open(file) as panel:
                gallery.paste(panel, (left, top + CAPTION_HEIGHT_PX))
            ImageDraw.Draw(gallery).text((left + 2, top), caption, "black", font)
    return gallery.quantize(32)


def main() -> None:
    (DOCS_DIRECTORY / "api.md").write_text(build_api_reference(), "utf-8")
    render_gallery().save(DOCS_DIRECTORY / "images/gallery.png", optimize=True)
    animation = pymaze.animate(61, 21, algorithm="backtracker", loops=0.1, seed=11)
    animation.save(DOCS_DIRECTORY / "images/demo.gif", speed=1.5, scale=10)


if __name__ == "__main__":
    main()
