"""Helpers that inspect saved PNG, SVG and PDF files."""

import base64
import io
import re
import shutil
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

from pymaze._rendering.palette import PALETTE


def read_pixels(file):
    """Return an image as an array of shape `(height, width, 3)`."""
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


def find_color(pixels, color):
    """Return a mask of the pixels that have exactly this color."""
    return (pixels == color).all(axis=-1)


def compute_tile_colors(maze, path):
    """Return the default color of each tile."""
    return np.array([PALETTE.floor, PALETTE.wall, PALETTE.start, PALETTE.goal, PALETTE.route])[maze.tiles(path)]


def run_tool(tool, *arguments):
    """Return the output of a program, which must report no warning. Skip the test if it is not installed."""
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    result = subprocess.run([tool, *map(str, arguments)], capture_output=True, check=True)
    assert not result.stderr
    return result.stdout


def run_rasterizer(tool, *arguments):
    """Return the pixels of the image that a program writes to its standard output."""
    return read_pixels(io.BytesIO(run_tool(tool, *arguments)))


def read_pdf_pages(file):
    """Return the dictionary and the content stream of each page as text, located through the cross-reference table."""
    content = file.read_bytes().decode("latin-1")
    offsets = re.findall(r"(\d{10}) 00000 n", content[int(content.split()[-2]) :])
    objects = {
        number: content[offset : content.index("endobj", offset)] for number, offset in enumerate(map(int, offsets), 1)
    }
    assert all(body.startswith(f"{number} 0 obj") for number, body in objects.items())
    page_numbers = re.search(r"/Kids \[(.*?)]", content, re.DOTALL)[1].split()[::3]
    pages = [objects[int(number)] for number in page_numbers]
    return [(page, _decode_stream(objects[int(re.search(r"/Contents (\d+)", page)[1])])) for page in pages]


def _decode_stream(stream_object):
    encoded = stream_object.partition("stream\n")[2].partition("~>")[0]
    return zlib.decompress(base64.a85decode(encoded)).decode("latin-1")


def extract_pdf_text(content_stream):
    """Return the strings that a content stream draws, in order."""
    literals = re.findall(r"\(((?:\\.|[^\\()])*)\) Tj", content_stream)
    return [re.sub(r"\\(\d{3}|.)", _decode_escape, literal).encode("latin-1").decode("cp1252") for literal in literals]


def _decode_escape(match):
    return chr(int(match[1], 8)) if match[1].isdigit() else match[1]
