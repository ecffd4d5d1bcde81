"""Pairs of small pictures, one pair a group."""

from collections.abc import Mapping

from phenotree.report.figures.svg import Canvas, shortened, widest

_SIDE, _WIDTH = 84, 990


def draw_portraits(pairs: Mapping[str, tuple[bytes, bytes]]) -> Canvas:
    cell = max(2 * _SIDE + 4, widest(list(pairs), 10)) + 14
    columns = min(max(int(_WIDTH // cell), 1), len(pairs))
    canvas = Canvas(cell * columns, (_SIDE + 26) * -(-len(pairs) // columns), "What the network learned")
    for at, (label, pictures) in enumerate(pairs.items()):
        x, y = cell * (at % columns) + 2, (_SIDE + 26) * (at // columns)
        canvas.text(x, y + 10, shortened(label), size=10)
        for place, picture in enumerate(pictures):
            canvas.picture(x + place * (_SIDE + 4), y + 18, _SIDE, _SIDE, picture, "jpeg")
    return canvas
