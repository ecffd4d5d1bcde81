"""Two trees face to face."""

from collections.abc import Mapping

import numpy as np

from phenotree.core.arrays import Bools, Floats
from phenotree.core.tree import Tree
from phenotree.report.figures.layout import MOST_LABELLED_TIPS, Placed, node_rows, row_height, tip_rows
from phenotree.report.figures.svg import BLUE, GREY, INK, PALE, VERMILION, Canvas, shortened, widest

_SPAN, _GAP, _TOP, _MARGIN = 200, 130, 40, 10


def _untangled(a: Tree, b: Tree) -> tuple[Floats, Floats]:
    """Turn the branches of each tree towards the other in turn, from two starts, and keep the straightest."""
    tried = []
    for left in (tip_rows(a), tip_rows(a, tip_rows(b))):
        for _ in range(4 if a.num_tips <= MOST_LABELLED_TIPS else 1):
            right = tip_rows(b, left)
            tried.append((left, right))
            left = tip_rows(a, right)
    return min(tried, key=lambda rows: float(np.abs(rows[0] - rows[1]).sum()))


def _reach(tree: Tree) -> Floats:
    """Return each node's place from the root (0) to the tips (1), by the levels below it."""
    levels = [0] * tree.num_nodes
    for node, above in enumerate(tree.parent[:-1].tolist()):
        levels[above] = max(levels[above], levels[node] + 1)
    return np.asarray(1 - np.array(levels) / levels[-1])


def draw_tanglegram(
    trees: tuple[Tree, Tree], names: tuple[str, str], matches: tuple[Bools, Bools], blamed: Mapping[str, float]
) -> Canvas:
    """Both trees number their tips alike. ``blamed`` gives the share of the disagreement for the tips to mark."""
    labels, tips = trees[0].labels, trees[0].num_tips
    labelled, height = tips <= MOST_LABELLED_TIPS, row_height(tips, 17)
    room = labelled * (widest(labels, 11) * 1.08 + 8)
    canvas = Canvas(
        2 * (_MARGIN + _SPAN + room) + _GAP + 40 * bool(blamed), _TOP + height * tips + _MARGIN, "Tanglegram"
    )
    rows = _untangled(*trees)
    ends = []
    for tree, name, same, own_rows, inward in zip(trees, names, matches, rows, (1, -1), strict=True):
        edge, anchor = (_MARGIN, "start") if inward > 0 else (canvas.width - _MARGIN, "end")
        placed = Placed(tree, edge + inward * _SPAN * _reach(tree), _TOP + height * node_rows(tree, own_rows))
        canvas.text(edge, 14, shortened(name), anchor, bold=True)
        canvas.path(placed.skeleton(), GREY, 1 if labelled else 0.4)
        canvas.path(placed.branches(np.flatnonzero(same)), BLUE, 4 if labelled else 0.8)
        for tip, label in enumerate(labels if labelled else ()):
            text = shortened(label) + (f" {blamed[label]:.0%}" if label in blamed and inward > 0 else "")
            colour = VERMILION if label in blamed else INK
            canvas.text(placed.x[tip] + 4 * inward, placed.y[tip], text, anchor, 11, colour, label in blamed)
        ends.append((edge + inward * (_SPAN + room + 40 * (bool(blamed) and inward > 0)), placed.y))
    (start, left), (stop, right) = ends
    middle = (start + stop) / 2
    for marked, colour in ((False, "#a9b0ba" if labelled else PALE), (True, VERMILION)):
        curves = (
            f"M{start:.0f} {left[tip]:.1f}C{middle:.0f} {left[tip]:.1f} {middle:.0f} "
            f"{right[tip]:.1f} {stop:.0f} {right[tip]:.1f}"
            for tip, label in enumerate(labels)
            if (label in blamed) == marked
        )
        canvas.path("".join(curves), colour, 1.8 if marked else 1 if labelled else 0.3, dashed=marked)
    return canvas
