"""Square tables as colour."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from phenotree.core.arrays import Floats, Ints
from phenotree.report.figures.svg import GREY, Canvas, shortened, text_width, widest

# From dark blue to pale yellow, with lightness rising evenly, so that it reads without colour vision.
_SHADES = np.array([(8, 29, 88), (34, 94, 168), (65, 182, 196), (199, 233, 180), (255, 255, 217)])
_MOST_LABELLED, _MOST_CELLS = 150, 700


def _png(shares: Floats) -> bytes:
    stops = np.linspace(0, 1, len(_SHADES))
    image = Image.fromarray((np.clip(shares, 0, 1) * 255).astype(np.uint8))
    image.putpalette(
        np.transpose([np.interp(np.linspace(0, 1, 256), stops, shade) for shade in _SHADES.T])
        .astype(np.uint8)
        .tobytes()
    )
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def draw_heat_map(values: Floats, labels: Sequence[str], order: Ints, title: str, dark_is_high: bool = False) -> Canvas:
    """Show the rows and columns in this order; of a very large table, an even sample of them."""
    shown = order[:: -(-len(order) // _MOST_CELLS)]
    cells, labelled = values[np.ix_(shown, shown)], len(order) <= _MOST_LABELLED
    cells = np.nan_to_num(cells, nan=np.nanmax(cells))  # a saturated pair is as far as any
    names = [shortened(labels[row]) for row in shown] if labelled else []
    cell = min(max(620 / len(shown), 11), 34) if labelled else 700 / len(shown)
    size, side = min(cell * 0.8, 12), cell * len(shown)
    room = widest(names, size) + 12
    low, high = min(float(cells.min()), 0), float(cells.max())
    shares, ramp = (cells - low) / (high - low or 1), np.linspace(1, 0, 64)[:, None]
    canvas = Canvas(room + side + 50 + text_width(f"{high:.3g}-", 10) + 16, side + room + 10, title)
    # Enlarged in whole pixels, because not every viewer of SVG keeps the cells sharp.
    zoom = np.ones((max(600 // len(shown), 1),) * 2)
    canvas.picture(room, 8, side, side, _png(np.kron(1 - shares if dark_is_high else shares, zoom)))
    for row, name in enumerate(names):
        canvas.text(room - 5, 8 + cell * (row + 0.5), name, "end", size)
        canvas.text(room + cell * (row + 0.5), side + 13, name, "end", size, upright=True)
    bar = min(side, 160)
    canvas.picture(room + side + 20, 8, 14, bar, _png(1 - ramp if dark_is_high else ramp))
    for y, value in ((13, high), (3 + bar, low)):
        canvas.text(room + side + 40, y, f"{value:.3g}", size=10, colour=GREY)
    return canvas
