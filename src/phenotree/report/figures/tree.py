"""A tree with its support."""

from collections.abc import Mapping

import numpy as np

from phenotree.core.arrays import Bools, Floats
from phenotree.core.notes import whole_percent
from phenotree.core.reshape import drawn_lengths
from phenotree.core.tree import Tree
from phenotree.report.figures.layout import MOST_LABELLED_TIPS, Placed, node_rows, row_height, tip_rows
from phenotree.report.figures.svg import BLUE, GREY, INK, PALE, Canvas, round_step, shortened, text_width

_SPAN, _MARGIN, _SMALL, _THUMBNAIL = 560, 16, 9, 30


def _write_support(canvas: Canvas, placed: Placed, texts: dict[int, str], strong: Bools, column: float) -> None:
    """Write each node's numbers beside it or, where its branch is too short for them, in a column at the left.

    No two inner nodes are put at one height there, so nothing overlaps.
    """
    tree, taken = placed.tree, list[float]()
    for node in sorted(texts, key=lambda node: not strong[node]):
        x, y, colour = placed.x[node], placed.y[node], BLUE if strong[node] else GREY
        if x - placed.x[tree.parent[node]] > text_width(texts[node], _SMALL) + 5:
            canvas.text(x - 3, y - 7, texts[node], "end", _SMALL, colour, bool(strong[node]))
            continue
        row = min(
            (y + step for step in range(-400, 400) if all(abs(y + step - other) > 10.5 for other in taken)),
            key=lambda at: abs(at - y),
            default=y,
        )
        taken.append(row)
        canvas.text(column, row, texts[node], "end", _SMALL, colour, bool(strong[node]))
        canvas.path(
            f"M{column + 3:.1f} {row:.1f}L{column + 12:.1f} {y:.1f}H{placed.x[tree.parent[node]]:.1f}",
            PALE,
            0.6,
            dashed=True,
        )
        canvas.dot(x, y, 1.8, colour)


def draw_tree(
    tree: Tree,
    support: Mapping[str, Floats],
    strong: Bools | None = None,
    sizes: Mapping[str, int] | None = None,
    thumbnails: Mapping[str, bytes] | None = None,
) -> Canvas:
    """``support`` has a share for each node, by kind; ``strong`` marks the branches to draw thick."""
    tips, labelled = tree.num_tips, tree.num_tips <= MOST_LABELLED_TIPS
    strong = np.zeros(tree.num_nodes, bool) if strong is None else strong
    shares = np.array(list(support.values())).reshape(len(support), tree.num_nodes)
    numbered = np.flatnonzero(np.nan_to_num(shares).max(axis=0, initial=0) >= 0.5).tolist() if labelled else []
    texts = {int(node): "/".join(str(whole_percent(share)) for share in shares[:, node]) for node in numbered}
    at_root = np.flatnonzero(tree.parent == tree.num_nodes - 1)
    lengths = drawn_lengths(tree)
    if len(at_root) == 2:  # they are one branch
        texts.pop(int(at_root[np.argmin(lengths[at_root])]), None)
    names = [shortened(label) + (f" ({sizes[label]:,})" if sizes else "") for label in tree.labels]

    picture = _THUMBNAIL + 4 if thumbnails else 0
    depths, height = tree.depths(lengths), row_height(tips, max(picture - 2, 20))
    left, scale = _MARGIN + (52 if texts else 0), _SPAN / depths.max()
    placed = Placed(tree, left + depths * scale, _MARGIN + height * node_rows(tree, tip_rows(tree)))
    width = left + _SPAN + 12 + picture + labelled * max(map(text_width, names))
    canvas = Canvas(width, 2 * _MARGIN + height * tips + 16, "The tree")
    _write_support(canvas, placed, texts, strong, left - 14)
    canvas.path(placed.skeleton(), INK, 1.1 if labelled else 0.4)
    canvas.path(placed.branches(np.flatnonzero(strong)), BLUE, 4)
    for tip, name in enumerate(names if labelled else []):
        canvas.text(placed.x[tip] + 5 + picture, placed.y[tip], name)
        if thumbnails:
            canvas.picture(
                placed.x[tip] + 4,
                placed.y[tip] - _THUMBNAIL / 2,
                _THUMBNAIL,
                _THUMBNAIL,
                thumbnails[tree.labels[tip]],
                "jpeg",
            )
    if tree.has_lengths and np.nanmax(tree.lengths) > 0:
        step, y = round_step(depths.max() / 4), canvas.height - _MARGIN
        canvas.line(left, y, left + step * scale, y)
        canvas.text(left + step * scale + 6, y, f"{step:g}", size=10, colour=GREY)
    return canvas
