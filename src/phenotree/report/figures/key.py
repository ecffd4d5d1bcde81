"""A key as boxes, growing from left to right."""

import textwrap
from collections.abc import Sequence

from phenotree.keys.description import KeyNode
from phenotree.report.figures.svg import BLUE, GREY, INK, Canvas, shortened, text_width

_SIZE, _LINE, _GAP, _PAD = 10, 13, 34, 6
_MOST_BOXES_HIGH, _MOST_CLASSES = 40, 12


def _lines(node: KeyNode, criterion: str, unit: str) -> list[str]:
    counts = [f"{shortened(name)}\N{NO-BREAK SPACE}{count}" for name, count in node.counts.items()]
    listed = ", ".join(counts[:_MOST_CLASSES]) + ", \N{HORIZONTAL ELLIPSIS}" * (len(counts) > _MOST_CLASSES)
    heading = shortened(node.lead(0) if node.children else node.dominant)
    lines = [heading, f"{criterion} {node.impurity:.2f}, {node.size:,} {unit}{'s' * (node.size > 1)}"]
    if len(counts) > 1:
        lines += [
            *textwrap.wrap(listed, 34, break_on_hyphens=False),
            *[f"mostly {shortened(node.dominant)}"] * bool(node.children),
        ]
    return lines


def shown_depth(nodes: Sequence[KeyNode]) -> tuple[dict[int, int], bool]:
    """Return the depth of each node that fits in a figure, and whether those are all."""
    depths, edge = {0: 0}, [0]
    while any(nodes[index].children for index in edge):
        wider = [child for index in edge for child in nodes[index].children or (index,)]
        if len(wider) > _MOST_BOXES_HIGH or max(depths.values()) == 7:
            return depths, False
        depths |= {child: depths[index] + 1 for index in edge for child in nodes[index].children}
        edge = wider
    return depths, True


def draw_key(nodes: Sequence[KeyNode], criterion: str, unit: str) -> Canvas:
    depths, _ = shown_depth(nodes)
    lines = {index: _lines(nodes[index], criterion, unit) for index in sorted(depths)}
    heights = {index: _LINE * len(own) + 2 * _PAD for index, own in lines.items()}
    widths = [0.0] * (max(depths.values()) + 1)
    for index, own in lines.items():
        widths[depths[index]] = max(widths[depths[index]], *(1.05 * text_width(line, _SIZE) + 2 * _PAD for line in own))
    lefts = [4 + sum(widths[:depth]) + _GAP * depth for depth in range(len(widths))]

    # Each node owns a band as high as its box or its children's bands, whichever is more.
    children = {index: [child for child in nodes[index].children if child in depths] for index in lines}
    bands: dict[int, float] = {}
    for index in reversed(lines):
        bands[index] = max(heights[index] + 8, sum(bands[child] for child in children[index]))
    tops, canvas = {0: 0.0}, Canvas(lefts[-1] + widths[-1] + 4, bands[0], "The key")
    for index, own in lines.items():
        x, width, middle = lefts[depths[index]], widths[depths[index]], tops[index] + bands[index] / 2
        top = middle - sum(bands[child] for child in children[index]) / 2
        for child, answer, side in zip(children[index], ("yes", "no"), (-1, 1), strict=False):
            tops[child], top = top, top + bands[child]
            y = tops[child] + bands[child] / 2
            canvas.path(f"M{x + width:.1f} {middle:.1f}h8V{y:.1f}h{_GAP - 8}", GREY)
            canvas.text(x + width + 12, y + 8 * side, answer, size=9, colour=GREY)
        is_leaf, top = not nodes[index].children, middle - heights[index] / 2
        canvas.box(x, top, width, heights[index], "#e3f0f9" if is_leaf else "white", BLUE if is_leaf else GREY)
        for row, line in enumerate(own):
            canvas.text(
                x + _PAD, top + _PAD + _LINE * (row + 0.5), line, size=_SIZE, colour=GREY if row else INK, bold=not row
            )
    return canvas
