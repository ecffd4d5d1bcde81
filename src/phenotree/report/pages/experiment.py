"""The report of ``experiment``."""

from dataclasses import astuple, fields

from phenotree.report.figures.panels import draw_panels
from phenotree.report.figures.svg import Canvas
from phenotree.report.page import Block, Figure, Grid, Page, Section
from phenotree.report.pages import common
from phenotree.studies.experiment import ExperimentResult, Outcome


def _draw(result: ExperimentResult, measure: str, title: str) -> Canvas:
    panels: dict[str, dict[str, dict[int, float]]] = {}
    for one in result.outcomes:
        panels.setdefault(one.shape, {}).setdefault(one.method, {})[one.tips] = getattr(one, measure)
    for one in result.outcomes if measure == "balance" else ():
        panels[one.shape].setdefault("the true tree", {})[one.tips] = one.true_balance
    return draw_panels(panels, "Tips", title, log=measure == "seconds")


def page(result: ExperimentResult) -> Page:
    options, finding = result.provenance.options, ["These data are simulated. No tree was refined."]
    for shape in dict.fromkeys(one.shape for one in result.outcomes):
        own = [one for one in result.outcomes if one.shape == shape]
        largest = sorted((one for one in own if one.tips == own[-1].tips), key=lambda one: one.rf_normalized)
        finding.append(
            f"On {shape} trees of {own[-1].tips:,} tips, the share of wrong branches is "
            f"{', '.join(f'{one.rf_normalized:.2f} for {one.method}' for one in largest)}."
        )
    rows = [
        [
            one.shape,
            f"{one.tips:,}",
            one.method,
            f"{one.rf_normalized:.3f}",
            f"{one.standard_error:.3f}",
            f"{1000 * one.seconds:.1f}",
            f"{one.balance:.2f}",
            f"{one.true_balance:.2f}",
        ]
        for one in result.outcomes
    ]
    blocks: list[Block] = [
        Figure(
            "accuracy",
            lambda: _draw(result, "rf_normalized", "Normalised RF to the truth"),
            "The share of branches that are wrong.",
        ),
        Figure(
            "time",
            lambda: _draw(result, "seconds", "Seconds"),
            "The median time on one thread, from alignment to tree.",
        ),
        Figure(
            "balance",
            lambda: _draw(result, "balance", "Share of tips in cherries"),
            "A method above the true tree's line favours balanced trees.",
        ),
        Grid(
            ["Shape", "Tips", "Method", "RF", "Standard error", "ms", "Balance", "True balance"], rows, in_terminal=True
        ),
    ]
    methods = (
        f"For each shape and size, {options['replicates']} alignments of {options['sites']:,} "
        "sites were simulated under K80 with kappa 4. "
        "Birth-death trees had a death rate of half the birth rate and a height of 0.25; "
        "relaxed ones had each branch multiplied by a log-normal "
        "rate (sigma 0.5); uniform ones had branches of 0.005 to 0.055. The distance was "
        f"{options['distance']}. {common.software(result.provenance)}"
    )
    lines = [[one.name for one in fields(Outcome)], *map(astuple, result.outcomes)]
    table = "".join(",".join(map(str, line)) + "\n" for line in lines).encode()
    return Page(
        "Builders on simulated DNA",
        finding,
        [Section("Results", blocks)],
        result.notes,
        methods,
        {"experiment.csv": [table]},
    )
