"""The report of ``resemblance evaluate``."""

import numpy as np

from phenotree.core.notes import counted, listing
from phenotree.report.figures.curves import draw_curves
from phenotree.report.figures.patches import draw_filters, draw_regions
from phenotree.report.figures.svg import BLUE, INK, PALETTE
from phenotree.report.page import Block, Figure, Grid, Page, Section, p_text, span
from phenotree.report.pages import common
from phenotree.resemblance.model import GRID, PATCH
from phenotree.resemblance.statistics import Verification
from phenotree.resemblance.table import KIN_METHODS
from phenotree.studies.resemblance import RANK_SHARES, ResemblanceResult

_LEVEL = 0.05
_PLURALS = {"son": "Sons", "daughter": "Daughters", "child": "Children of unknown sex"}


def _whether(result: ResemblanceResult) -> list[str]:
    in_form, colour_tells = result.grey_resemblance.p_value <= _LEVEL, result.colour.p_value <= _LEVEL
    answer = "Yes" if in_form else "Not in form, as far as this study shows"
    sentences = [
        f"Do offspring resemble their parents? {answer}. The {result.method} method "
        f"tells kin from strangers in {result.accuracy:.1%} of "
        f"held-out pairs (p = {p_text(result.resemblance.p_value)}), where chance is 50%. "
        f"Mean colour alone gets {result.colour_baseline:.1%}, "
        f"and the method on grey, contrast-normalised pictures {result.grey_accuracy:.1%} "
        f"(p = {p_text(result.grey_resemblance.p_value)})."
    ]
    if colour_tells:
        rest = (
            "Trust the score in grey."
            if KIN_METHODS[result.method].sees_colour
            else "This method does not take it as evidence."
        )
        sentences.append(
            "Colour alone beats chance. Relatives who were cropped from one photograph share its light, "
            f"so shared lighting can pass for kinship. {rest}"
        )
    return sentences


def _which_parent(result: ResemblanceResult) -> str:
    answers = [
        f"{_PLURALS[child]} "
        + (
            f"are more like their {'fathers' if test.effect > 0 else 'mothers'}"
            if test.p_value <= _LEVEL
            else "show no clear difference"
        )
        + f" (fathers' area under the curve less mothers': {test.effect:+.2f}, p = {p_text(test.p_value)})."
        for child, test in result.father_less_mother.items()
    ]
    return f"One parent more than the other? {' '.join(answers) or 'The study does not have both fathers and mothers.'}"


def _where(result: ResemblanceResult) -> str:
    clear = sorted(
        (at for at, test in enumerate(result.regions) if test.p_value <= _LEVEL),
        key=lambda at: -result.regions[at].effect,
    )
    if not clear:
        return "In which parts? No region stands out from chance."
    rows, columns = ("upper", "middle", "lower"), ("left", "centre", "right")
    parts = dict.fromkeys(
        f"{rows[(3 * (at // GRID) + 1) // GRID]} {columns[(3 * (at % GRID) + 1) // GRID]}" for at in clear[:6]
    )
    return (
        f"In which parts? {len(clear)} of {GRID * GRID} regions carry resemblance, "
        f"most of all in the {listing(parts)} of the picture."
    )


def _weights(result: ResemblanceResult) -> str:
    test = result.weights_help
    whose = (
        "Your weights"
        if result.weights_given
        else "Weights estimated on the training folds (the paper's own are not known)"
    )
    model = "the autoencoder" if result.method == "anthropological" else "the plain likeness of regions"
    return (
        f"Do weights for regions help? {'Yes' if test.p_value <= _LEVEL else 'Not clearly'}. "
        f"{whose} change the area under "
        f"the curve of {model} by {test.effect:+.3f} (p = {p_text(test.p_value)})."
    )


def _row(name: str, scores: Verification, colour: float, grey: float) -> list[str]:
    return [
        name,
        f"{scores.kin_pairs:,}",
        f"{scores.accuracy:.3f}",
        span(scores.accuracy_interval),
        f"{colour:.3f}",
        f"{grey:.3f}",
        f"{scores.auc:.3f}",
        span(scores.auc_interval),
    ]


def page(result: ResemblanceResult) -> Page:
    finding = [
        *_whether(result),
        _which_parent(result),
        _where(result),
        _weights(result),
        "These are statistics of a study. No score here is a test of anyone's parentage.",
    ]
    rows = [
        _row(name, scores, result.colour_baselines[name], result.grey_accuracies[name])
        for name, scores in result.relations.items()
    ]
    rows.append(_row("All", result.pooled, result.colour_baseline, result.grey_accuracy))
    curves = [
        (name, scores.true_positive_rates, PALETTE[at % len(PALETTE)])
        for at, (name, scores) in enumerate(result.relations.items())
    ]
    curves.append(("All", result.pooled.true_positive_rates, INK))
    verification: list[Block] = [
        Grid(
            [
                "Relation",
                "Kin pairs",
                "Accuracy",
                "95% interval",
                "Colour alone",
                "In grey",
                "Area under ROC",
                "95% interval",
            ],
            rows,
            "Intervals come from resampling families.",
            in_terminal=True,
        ),
        Figure(
            "roc",
            lambda: draw_curves(result.false_positive_rates, curves, ("False positive rate", "True positive rate")),
            "Kin against strangers.",
        ),
    ]
    ranks = result.identification
    identification: list[Block] = [
        f"Among {counted(ranks.parents, 'parent')} of the study, the true one comes first for "
        f"{ranks.first:.1%} of {counted(ranks.children, 'held-out pair')}; chance gives {ranks.first_by_chance:.1%}.",
        Figure(
            "ranks",
            lambda: draw_curves(
                RANK_SHARES,
                [("The true parent", ranks.curve, BLUE)],
                ("Rank, as a share of all parents", "Share found by that rank"),
            ),
            "The dashed line is chance.",
        ),
    ]
    areas, clear = (
        np.array([0.5 + test.effect for test in result.regions]),
        np.array([test.p_value <= _LEVEL for test in result.regions]),
    )
    caption = (
        "The area under the ROC curve from each region alone, in grey; 0.5 is chance. "
        "Bold ones beat chance, allowing for all 64."
    )
    sections = [
        Section("Verification", verification),
        Section("Identification", identification),
        Section("Regions", [Figure("regions", lambda: draw_regions(areas, clear), caption)]),
    ]
    if (filters := result.filters) is not None:
        about = "The most used filters of the first fold, in pairs: the parent's, then the child's."
        sections.append(Section("Learned filters", [Figure("filters", lambda: draw_filters(filters, PATCH), about)]))
    methods = (
        f"Pairs from {counted(result.families, 'family', 'families')}, "
        f"{'aligned on the eyes and nose' if result.aligned else 'taken as already aligned'}, "
        f"were scored by {KIN_METHODS[result.method].title}"
        + f" ({listing(result.encoders)})" * bool(result.encoders)
        + ", with the relations pooled, "
        + (
            "under the benchmark's own folds"
            if result.official_folds
            else "under cross-validation that never splits a family"
        )
        + ". Thresholds and weights came from the training folds. "
        "The colour baseline is the distance between mean CIELAB (a, b). "
        "P-values come from 999 permutations over families. "
        f"{common.software(result.provenance)}"
    )
    return Page(f"Resemblance in {result.source}", finding, sections, result.notes, methods)
