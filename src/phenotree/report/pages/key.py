"""The report of ``key``."""

import math

from phenotree.core.notes import counted, listing
from phenotree.distances.maps import Map
from phenotree.report.figures.bars import draw_shares
from phenotree.report.figures.key import draw_key, shown_depth
from phenotree.report.figures.scatter import Plane
from phenotree.report.figures.svg import BLUE, ORANGE, Canvas, shortened
from phenotree.report.page import Block, Figure, Grid, Page, Section
from phenotree.report.pages import common
from phenotree.studies.key import KeyResult

_MOST_LEAVES_PRINTED, _MOST_BARS = 60, 12


def couplets(result: KeyResult) -> list[list[str]]:
    """Return the leads of the dichotomous key: what to check, and where that leads."""
    forks = [index for index, node in enumerate(result.nodes) if node.children]
    numbers, rows = {index: number for number, index in enumerate(forks, 1)}, []
    for index in forks:
        for side, child in enumerate(result.nodes[index].children):
            end = result.nodes[child]
            outcome = f"go to {numbers[child]}" if end.children else end.dominant
            if not end.children and len(end.counts) > 1:
                outcome += f" ({end.counts[end.dominant]} of {end.size})"
            elif end.members and end.members != (end.dominant,):
                outcome += f" ({listing(end.members, 5)})"
            rows.append([f"{numbers[index]}{'ab'[side]}. {result.nodes[index].lead(side)}", outcome])
    return rows


def _finding(result: KeyResult) -> list[str]:
    root = result.root
    opening = f"The key sorts {counted(root.size, result.unit)} into {counted(len(result.classes), 'class', 'classes')}"
    opening += f" with {counted(result.leaves, 'leaf', 'leaves')}."
    if root.children:
        opening += f" It first asks whether {root.lead(0)}"
        stable = result.first_traits.get(root.trait or "", 0)
        opening += f"; that trait comes first in {stable:.0%} of resamples." if result.replicates else "."
    if root.ties:
        opening += f" Just as good a first question: {listing((tie.lead(0) for tie in root.ties), 3)}."
    fit = f"It fits {result.fit_accuracy:.0%} of the {result.unit}s that it was grown on"
    if math.isnan(result.held_out_accuracy):
        fit += ". Each class is one row, so it cannot be tried on rows that it has not seen; --level specimens can."
    else:
        fit += (
            f", but gets {result.held_out_accuracy:.0%} right of those held out, which is the figure to trust. "
            f"Always naming the largest class gets {result.largest_class_share:.0%}."
        )
    sentences = [opening, fit]
    if result.optimal is not None:
        proof = (
            "It is proven that no key has fewer leaves"
            if result.optimal
            else "The search stopped at its limit, so a smaller key may exist"
        )
        sentences.append(f"{proof}. The greedy key has {result.greedy_leaves:,}.")
    return sentences


def _draw_map(result: KeyResult, drawn: Map) -> Canvas:
    plane = Plane(
        drawn.points, common.axis_titles("Axis", drawn.variance_shares), "Map with the first split", legend=24
    )
    plane.label(drawn.labels)
    plane.dots(drawn.labels, [(BLUE, ORANGE)[side] for side in result.map_sides])
    for side, colour in enumerate((BLUE, ORANGE)):
        plane.canvas.dot(40 + 410 * side, plane.bottom + 10, 4, colour)
        plane.canvas.text(50 + 410 * side, plane.bottom + 10, shortened(result.root.lead(side)))
    return plane.canvas


def _bars(name: str, shares: dict[str, float], caption: str) -> list[Block]:
    return (
        [Figure(name, lambda: draw_shares(dict(list(shares.items())[:_MOST_BARS]), caption), caption)] if shares else []
    )


def page(result: KeyResult) -> Page:
    leads, short = couplets(result), result.leaves <= _MOST_LEAVES_PRINTED
    caption = (
        f"Each box gives its question, its {result.criterion}, and the number "
        f"of {result.unit}s of each class that reach it."
    )
    caption += "" if shown_depth(result.nodes)[1] else " Only the top of the key fits here."
    blocks: list[Block] = [
        Figure("key", lambda: draw_key(result.nodes, result.criterion, result.unit), caption),
        Grid(["Lead", "Then"], leads, "The dichotomous key", in_terminal=short, folded=not short, prose=True),
    ]
    forks = [node for node in result.nodes if node.children]
    if ties := [
        [f"{number}. {node.lead(0)}", listing(tie.lead(0) for tie in node.ties)]
        for number, node in enumerate(forks, 1)
        if node.ties
    ]:
        blocks.append(
            Grid(["Taken, for its wider margin", "Tied with"], ties, "Splits that tied", folded=True, prose=True)
        )
    weight = [
        *_bars(
            "first-traits",
            result.first_traits,
            f"How often each trait makes the first split, over {result.replicates:,} resamples.",
        ),
        *_bars(
            "importances",
            result.importances,
            "Importance in a random forest: each trait's share of the fall in impurity.",
        ),
    ]
    sections = [Section("The key", blocks), Section("Which traits matter", weight)]
    if drawn := result.map:
        about = f"Group means by {drawn.method} scaling, coloured by the key's first split. {common.map_quality(drawn)}"
        sections.append(Section("Map", [Figure("map", lambda: _draw_map(result, drawn), about)]))
    sections.append(Section("Variation within and between groups", common.variation_blocks(result.variation)))
    adjusted = f", adjusted for {listing(result.adjusted_for)}" if result.adjusted_for else ""
    methods = (
        f"A decision tree was grown on {'group means' if result.unit == 'group' else 'specimens'}{adjusted}, "
        f"by {result.criterion}, with "
        "thresholds midway between values and ties going to the widest margin in standard deviations"
        + ", and then reduced to the fewest leaves found by branch and bound" * (result.optimal is not None)
        + f". Held-out accuracy is that of greedy keys under cross-validation. {common.software(result.provenance)}"
    )
    width = max((len(lead) for lead, _ in leads), default=0)
    text = "".join(
        f"{lead} {'.' * (width - len(lead) + 3)} {then}\n" + "\n" * (row % 2) for row, (lead, then) in enumerate(leads)
    )
    return Page(
        f"A key to {result.source}", _finding(result), sections, result.notes, methods, {"key.txt": [text.encode()]}
    )
