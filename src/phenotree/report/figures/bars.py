"""Bars of shares."""

from collections.abc import Mapping

from phenotree.report.figures.svg import BLUE, GREY, PALE, Canvas, shortened, widest

_SPAN, _ROW = 440, 20


def draw_shares(shares: Mapping[str, float], title: str, parts: tuple[str, str] | None = None) -> Canvas:
    """Draw a bar from 0 to 1 for each name. ``parts`` names the filled part and the rest."""
    left, top = widest(list(shares)) + 12, 26 if parts else 6
    canvas = Canvas(left + _SPAN + 56, top + _ROW * len(shares) + 4, title)
    if parts:
        canvas.text(left, 12, parts[0], colour=BLUE, bold=True)
        canvas.text(left + _SPAN, 12, parts[1], "end", colour=GREY, bold=True)
    for row, (name, share) in enumerate(shares.items()):
        y = top + _ROW * row
        canvas.text(left - 6, y + 7, shortened(name), "end")
        canvas.box(left, y, _SPAN, 14, PALE)
        canvas.box(left, y, _SPAN * min(max(share, 0.0), 1.0), 14, BLUE)
        canvas.text(left + _SPAN + 6, y + 7, f"{share:.0%}", size=11)
    return canvas
