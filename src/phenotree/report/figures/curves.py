"""Curves in the unit square."""

from collections.abc import Sequence

from phenotree.core.arrays import Floats
from phenotree.report.figures.svg import GREY, PALE, Canvas, shortened, widest

_SIDE, _LEFT, _TOP = 380, 52, 10


def draw_curves(x: Floats, curves: Sequence[tuple[str, Floats, str]], titles: tuple[str, str]) -> Canvas:
    """Each curve has a name, values and a colour; those with a name are drawn thick and listed."""
    named = [curve for curve in curves if curve[0]]
    canvas = Canvas(_LEFT + _SIDE + 60 + widest([name for name, _, _ in named]), _TOP + _SIDE + 44, titles[1])
    canvas.box(_LEFT, _TOP, _SIDE, _SIDE, "none", PALE)
    canvas.line(_LEFT, _TOP + _SIDE, _LEFT + _SIDE, _TOP, GREY, 1, dashed=True)
    for tick in (0, 0.25, 0.5, 0.75, 1):
        canvas.text(_LEFT + _SIDE * tick, _TOP + _SIDE + 12, f"{tick:g}", "middle", 10, GREY)
        canvas.text(_LEFT - 6, _TOP + _SIDE * (1 - tick), f"{tick:g}", "end", 10, GREY)
    canvas.text(_LEFT + _SIDE / 2, _TOP + _SIDE + 32, titles[0], "middle", 11, GREY)
    canvas.text(10, _TOP + _SIDE / 2, titles[1], "middle", 11, GREY, upright=True)
    for name, y, colour in sorted(curves, key=lambda curve: bool(curve[0])):
        points = "L".join(f"{_LEFT + _SIDE * a:.1f} {_TOP + _SIDE * (1 - b):.1f}" for a, b in zip(x, y, strict=True))
        canvas.path(f"M{points}", colour, 2.2 if name else 0.8)
    for row, (name, _, colour) in enumerate(named):
        canvas.line(_LEFT + _SIDE + 16, _TOP + 10 + 20 * row, _LEFT + _SIDE + 40, _TOP + 10 + 20 * row, colour, 2.2)
        canvas.text(_LEFT + _SIDE + 46, _TOP + 10 + 20 * row, shortened(name))
    return canvas
