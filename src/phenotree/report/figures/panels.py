"""A row of line charts that share their axes."""

import math
from collections.abc import Mapping

from phenotree.report.figures.svg import GREY, PALE, PALETTE, Canvas, round_step

Lines = Mapping[str, Mapping[int, float]]

_WIDTH, _HEIGHT, _LEFT, _TOP, _GAP = 230, 220, 64, 28, 24


def draw_panels(panels: Mapping[str, Lines], x_title: str, y_title: str, log: bool = False) -> Canvas:
    """Each panel has named lines, each from a size to a value. Sizes are evenly spaced."""
    sizes = sorted({size for lines in panels.values() for line in lines.values() for size in line})
    values = [value for lines in panels.values() for line in lines.values() for value in line.values()]
    names = list(dict.fromkeys(name for lines in panels.values() for name in lines))
    if log:
        ticks = [
            10.0**power for power in range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)
        ]
    else:
        step = round_step(max(*values, 1e-3) / 3)
        ticks = [step * count for count in range(int(max(values) / step) + 2)]
    scale = math.log10 if log else float
    canvas = Canvas(_LEFT + (_WIDTH + _GAP) * len(panels) + 160, _TOP + _HEIGHT + 44, y_title)

    def height(value: float) -> float:
        return _TOP + _HEIGHT * (scale(ticks[-1]) - scale(value)) / (scale(ticks[-1]) - scale(ticks[0]))

    canvas.text(10, _TOP + _HEIGHT / 2, y_title, "middle", 11, GREY, upright=True)
    for tick in ticks:
        canvas.text(_LEFT - 6, height(tick), f"{tick:g}", "end", 10, GREY)
    for column, (title, lines) in enumerate(panels.items()):
        left = _LEFT + (_WIDTH + _GAP) * column
        x = {size: left + _WIDTH * (at + 0.5) / len(sizes) for at, size in enumerate(sizes)}
        canvas.text(left + _WIDTH / 2, 12, title, "middle", bold=True)
        canvas.text(left + _WIDTH / 2, _TOP + _HEIGHT + 32, x_title, "middle", 11, GREY)
        canvas.path("".join(f"M{left} {height(tick):.1f}h{_WIDTH}" for tick in ticks), PALE, 0.8)
        for size in sizes:
            canvas.text(x[size], _TOP + _HEIGHT + 12, f"{size:,}", "middle", 10, GREY)
        for name, line in lines.items():
            colour = PALETTE[names.index(name) % len(PALETTE)]
            canvas.path("M" + "L".join(f"{x[size]:.1f} {height(value):.1f}" for size, value in line.items()), colour, 2)
            for size, value in line.items():
                canvas.dot(x[size], height(value), 3.2, colour, f"{name}: {value:.3g}")
    for row, name in enumerate(names):
        canvas.dot(canvas.width - 150, _TOP + 10 + 20 * row, 4, PALETTE[row % len(PALETTE)])
        canvas.text(canvas.width - 140, _TOP + 10 + 20 * row, name)
    return canvas
