"""The report of ``sweep``."""

from collections.abc import Iterator

import numpy as np

from phenotree.comparison.table import HEADLINE_METRICS
from phenotree.core.notes import counted, listing
from phenotree.formats.delimited import format_labels, format_numbers
from phenotree.report.figures.bars import draw_shares
from phenotree.report.page import Block, Figure, Grid, Page, Section, number, p_text
from phenotree.report.pages import common
from phenotree.studies.sweep import Cell, SweepResult

_SHORT = ("TD", "RF", "MSD", "CID", "SPI", "Nye")
_KEY = (
    "TD: tree distance. RF: Robinson-Foulds. MSD: matching split distance. CID: "
    "clustering information distance. Lower is more alike for "
    "these, and higher for SPI (shared phylogenetic information) and Nye similarity. "
    "Chance and p are those of TD; p allows for every cell tried."
)


def _recipe(cell: Cell) -> list[str]:
    return [*filter(None, [cell.encoder]), cell.distance, cell.method]


def _as_csv(result: SweepResult) -> Iterator[bytes]:
    metrics = ",".join(HEADLINE_METRICS)
    yield f"reference,encoder,distance,method,shared_tips,{metrics},chance,p_value,adjusted_p_value\n".encode()
    for cell in result.cells:
        names = format_labels([cell.reference, cell.encoder or "", cell.distance, cell.method, str(cell.shared_tips)])
        yield (
            b",".join(
                [*names, format_numbers([*cell.metrics.values(), cell.chance, cell.p_value, cell.adjusted_p_value])]
            )
            + b"\n"
        )


def _blocks(cells: list[Cell], figure: str) -> list[Block]:
    headings = [*["Encoder"] * bool(cells[0].encoder), "Distance", "Method", *_SHORT, "Chance", "p"]
    rows = [
        [*_recipe(cell), *map(number, [*cell.metrics.values(), cell.chance]), p_text(cell.adjusted_p_value)]
        for cell in cells
    ]
    gains = sorted(
        ((", ".join(_recipe(cell)), 1 - cell.metrics["tree_distance"] / cell.chance) for cell in cells),
        key=lambda pair: -pair[1],
    )
    caption = "How far each recipe gets on the way from chance to the reference, by tree distance."
    return [
        Grid(headings, rows, _KEY, in_terminal=True),
        Figure(figure, lambda: draw_shares(dict(gains), caption), caption),
    ]


def page(result: SweepResult) -> Page:
    best, references = result.best, list(dict.fromkeys(cell.reference for cell in result.cells))
    rivals = [cell.metrics["tree_distance"] for cell in result.cells if cell.reference == best.reference]
    finding = [
        f"Of {counted(len(result.cells), 'cell')}, the best is {', '.join(_recipe(best))} "
        f"against {best.reference}: a tree distance of "
        f"{best.metrics['tree_distance']:.2f}, where shuffled labels give {best.chance:.2f}. "
        "Allowing for having picked the best, "
        f"p = {p_text(best.adjusted_p_value)}.",
        "The best of many flatters its recipe. Against that reference the median cell is at "
        f"{np.median(rivals):.2f} and the worst at {max(rivals):.2f}.",
    ]
    sections = [
        Section(f"Against {name}", _blocks([cell for cell in result.cells if cell.reference == name], f"sweep-{count}"))
        for count, name in enumerate(references, 1)
    ]
    if result.origins:
        sections.append(Section("Variation within and between groups", common.variation_blocks(result.variation)))
    methods = (
        f"Trees were built from {'; and from '.join(result.origins) or 'the distances'}, "
        f"cut to the tips shared with {listing(references)}, and compared "
        f"as unrooted. Each p-value is the share of {counted(result.permutations, 'permutation')} "
        "of the labels in which the best cell did as well "
        f"(Westfall and Young 1993), multiplied by the number of references. {common.software(result.provenance)}"
    )
    return Page(f"A sweep of {result.source}", finding, sections, result.notes, methods, {"sweep.csv": _as_csv(result)})
