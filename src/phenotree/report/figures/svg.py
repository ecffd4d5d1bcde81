"""A drawing surface."""

import math
import re
import unicodedata
from base64 import b64encode
from html import escape

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION, SKY, PINK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INK, GREY, PALE = "#1b1f24", "#6b7280", "#d3d7dd"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PINK)
FONT = 12

_LONGEST_LABEL = 48
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def shortened(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}\N{HORIZONTAL ELLIPSIS}{label[1 - half :]}"


def _letter_width(letter: str) -> float:
    if letter in "MWmw@%" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter in "iljtfrI .,:;'!|/()-":
        return 0.4
    return 0.75 if letter.isupper() or letter in "<>=+&#" else 0.64


def text_width(text: str, size: float = FONT) -> float:
    """Estimate on the wide side, since the font is the reader's."""
    return size * sum(map(_letter_width, text))


def widest(labels: list[str] | tuple[str, ...], size: float = FONT) -> float:
    return max((text_width(shortened(label), size) for label in labels), default=0)


def round_step(span: float) -> float:
    """Return the largest of 1, 2 or 5 times a power of ten that fits in the span."""
    power = 10.0 ** math.floor(math.log10(span))
    return max(step * power for step in (1, 2, 5) if step * power <= span * (1 + 1e-9))


def _as_text(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))


class Canvas:
    def __init__(self, width: float, height: float, title: str) -> None:
        self.width, self.height, self._title = math.ceil(width), math.ceil(height), title
        self._parts: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: object) -> None:
        written = "".join(
            f' {name.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
            if value is not None
        )
        self._parts.append(f"<{tag}{written}>{content}</{tag}>")

    def path(self, steps: str, colour: str = INK, width: float = 1.2, dashed: bool = False) -> None:
        if steps:
            self.add(
                "path",
                d=steps,
                fill="none",
                stroke=colour,
                stroke_width=width,
                stroke_dasharray="4 3" if dashed else None,
            )

    def line(
        self, x: float, y: float, to_x: float, to_y: float, colour: str = INK, width: float = 1.2, dashed: bool = False
    ) -> None:
        self.path(f"M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}", colour, width, dashed)

    def box(self, x: float, y: float, width: float, height: float, fill: str, stroke: str | None = None) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, stroke=stroke)

    def dot(self, x: float, y: float, radius: float, fill: str, hint: str = "") -> None:
        self.add("circle", f"<title>{_as_text(hint)}</title>" if hint else "", cx=x, cy=y, r=radius, fill=fill)

    def text(
        self, x: float, y: float, text: str, anchor: str = "start", size: float = FONT, colour: str = INK,
        bold: bool = False, upright: bool = False,
    ) -> None:  # fmt: skip
        """Write a line whose middle is at ``y``; if ``upright``, it reads from the bottom up."""
        self.add(
            "text",
            _as_text(text),
            x=x,
            y=y + 0.35 * size,
            text_anchor=None if anchor == "start" else anchor,
            font_size=None if size == FONT else size,
            fill=colour,
            font_weight="bold" if bold else None,
            transform=f"rotate(-90 {x:.1f} {y:.1f})" if upright else None,
        )

    def picture(self, x: float, y: float, width: float, height: float, data: bytes, kind: str = "png") -> None:
        self.add(
            "image",
            x=x,
            y=y,
            width=width,
            height=height,
            preserveAspectRatio="none",
            style="image-rendering:pixelated" if kind == "png" else None,
            href=f"data:image/{kind};base64,{b64encode(data).decode()}",
        )

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{self.height}" '
            f'viewBox="0 0 {self.width} {self.height}" role="img" aria-label="{_as_text(self._title)}" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT}">'
            '<rect width="100%" height="100%" fill="white"/>' + "\n".join(self._parts) + "</svg>"
        )
