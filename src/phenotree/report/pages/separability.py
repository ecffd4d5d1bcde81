"""The report of ``separability``."""

import numpy as np

from phenotree.core.notes import counted, listing
from phenotree.groups.scores import SCORES
from phenotree.groups.table import CLASSIFIERS
from phenotree.report.figures.curves import draw_curves
from phenotree.report.figures.heat import draw_heat_map
from phenotree.report.figures.portraits import draw_portraits
from phenotree.report.figures.svg import INK, PALE, PALETTE, Canvas
from phenotree.report.page import Figure, Grid, Page, Section, number, span
from phenotree.report.pages import common
from phenotree.studies.separability import SeparabilityResult

_TITLES = dict(zip(SCORES, ("Accuracy", "Macro F1", "Micro F1", "Weighted F1"), strict=True))


def _draw_roc(result: SeparabilityResult) -> Canvas:
    ranked = sorted((group for group in result.groups if not np.isnan(group.auc)), key=lambda group: group.auc)
    curves = [("Mean of all groups", np.mean([group.true_positive_rates for group in ranked], axis=0), INK)]
    for rank, group in enumerate(ranked):
        name, colour = (f"{group.group} ({group.auc:.2f})", PALETTE[rank]) if rank < len(PALETTE) else ("", PALE)
        curves.append((name, group.true_positive_rates, colour))
    return draw_curves(result.false_positive_rates, curves, ("False positive rate", "True positive rate"))


def page(result: SeparabilityResult) -> Page:
    labels, specimens = ([group.group for group in result.groups], sum(group.specimens for group in result.groups))
    shares = result.confusion / np.maximum(result.confusion.sum(axis=1, keepdims=True), 1)
    mistakes = shares - np.diag(shares.diagonal())
    truth, guess = np.unravel_index(mistakes.argmax(), mistakes.shape)
    interval = result.intervals["macro_f1"]
    finding = [
        f"Of {counted(specimens, 'specimen')} in {counted(len(labels), 'group')}, "
        f"{result.accuracy:.0%} are put in their own group when held out; "
        f"chance gives {result.chance['accuracy']:.0%}, and always naming the "
        f"largest group {result.largest_group_share:.0%}.",
        f"Macro F1, which weighs groups equally, is {result.macro_f1:.2f} ({span(interval)}), "
        f"against {result.chance['macro_f1']:.2f} by chance."
        + " That cannot be told from chance."
        * bool(interval and interval[0] <= result.chance["macro_f1"]),
    ]
    if mistakes.any():
        finding.append(
            f"The commonest mistake is to take {labels[truth]} for {labels[guess]} ({mistakes.max():.0%} of the time)."
        )
    totals = [
        [title, number(getattr(result, name)), span(result.intervals[name]), number(result.chance[name])]
        for name, title in _TITLES.items()
    ]
    each = [
        [one.group, f"{one.specimens:,}", *(f"{value:.2f}" for value in (one.precision, one.recall, one.f1, one.auc))]
        for one in result.groups
    ]
    sections = [
        Section(
            "Scores",
            [
                Grid(
                    ["Score", "Value", "95% interval", "Chance"],
                    totals,
                    "Intervals come from resampling subjects.",
                    in_terminal=True,
                ),
                Grid(
                    ["Group", "Specimens", "Precision", "Recall", "F1", "Area under ROC"],
                    each,
                    "Scores of each group",
                    folded=len(each) > 12,
                ),
                Figure(
                    "confusion",
                    lambda: draw_heat_map(shares, labels, np.arange(len(labels)), "Confusion", dark_is_high=True),
                    "The share of each true group (rows) that is put in each group (columns).",
                ),
                Figure(
                    "roc",
                    lambda: _draw_roc(result),
                    "ROC curves of each group against the rest. The hardest groups are named, with their areas.",
                ),
            ],
        ),
        Section("Variation within and between groups", common.variation_blocks(result.variation)),
    ]
    if result.by_encoder:
        rows = [[name, *(f"{value:.3f}" for value in scores.values())] for name, scores in result.by_encoder.items()]
        grid = Grid(
            ["Encoder", *_TITLES.values()], rows, "The rest of this report is about the first.", in_terminal=True
        )
        sections.insert(0, Section("By encoder", [grid]))
    if result.portraits:
        caption = (
            "For each group, its mean picture and, beside it, the mean of all pictures optimised "
            "towards that group by the network of the first fold."
        )
        sections.insert(
            -1,
            Section("What the network learned", [Figure("learned", lambda: draw_portraits(result.portraits), caption)]),
        )
    adjusted = f" Traits were adjusted for {listing(result.adjusted_for)}." if result.adjusted_for else ""
    methods = (
        f"Groups were classified from {result.origin} by {CLASSIFIERS[result.model].title}, under {result.scheme}, "
        f"with each of {counted(result.subjects, 'subject')} on one side only.{adjusted} Adjustment, "
        "scaling, the filling of gaps and the model "
        "were fitted on the training part alone, and scores were taken over the pooled "
        f"predictions. {common.software(result.provenance)}"
    )
    return Page(f"Separability of {result.source}", finding, sections, result.notes, methods)
