"""The regions of a face, and the filters of a gated autoencoder."""

import io
import math

import numpy as np
from PIL import Image

from phenotree.core.arrays import Bools, Floats
from phenotree.report.figures.svg import BLUE, GREY, INK, Canvas

_CELL, _TILE, _COLUMNS, _PAIRS = 44, 40, 8, 32


def draw_regions(areas: Floats, clear: Bools) -> Canvas:
    """Shade a square grid by each region's area under the ROC curve."""
    side, top = math.isqrt(len(areas)), max(float(areas.max()) - 0.5, 0.1)
    canvas = Canvas(_CELL * side + 8, _CELL * side + 8, "Resemblance by region")
    for region, (area, bold) in enumerate(zip(areas.tolist(), clear.tolist(), strict=True)):
        x, y, depth = 4 + _CELL * (region % side), 4 + _CELL * (region // side), max(area - 0.5, 0) / top
        canvas.add("rect", x=x, y=y, width=_CELL, height=_CELL, fill=BLUE, fill_opacity=depth, stroke="#d3d7dd")
        canvas.text(
            x + _CELL / 2,
            y + _CELL / 2,
            f"{area:.2f}",
            "middle",
            11,
            "white" if depth > 0.6 else INK if bold else GREY,
            bold,
        )
    return canvas


def draw_filters(filters: Floats, side: int) -> Canvas:
    canvas = Canvas((2 * _TILE + 18) * _COLUMNS, (_TILE + 12) * _PAIRS // _COLUMNS, "Pairs of filters")
    for at, pair in enumerate(filters[:_PAIRS]):
        for place, pixels in enumerate(127.5 + 127 * pair / max(float(np.abs(pair).max()), 1e-12)):
            file = io.BytesIO()
            Image.fromarray(pixels.reshape(side, side, -1).squeeze().astype(np.uint8)).save(file, "png")
            x, y = (2 * _TILE + 18) * (at % _COLUMNS) + place * (_TILE + 2), (_TILE + 12) * (at // _COLUMNS)
            canvas.picture(x, y + 4, _TILE, _TILE, file.getvalue())
    return canvas
