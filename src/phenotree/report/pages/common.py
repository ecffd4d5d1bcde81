"""Sentences and sections that several reports share."""

from phenotree.distances.maps import Map
from phenotree.groups.variation import Variation
from phenotree.report.figures.bars import draw_shares
from phenotree.report.figures.scatter import Plane
from phenotree.report.figures.svg import Canvas
from phenotree.report.page import Block, Figure
from phenotree.studies.result import Provenance

LIKENESS_IS_NOT_DESCENT = (
    "A tree of likeness is not by itself a tree of descent: environment, convergence and mixing also make groups alike."
)
_TRAITS_AT_EACH_END = 5


def software(provenance: Provenance) -> str:
    versions = dict(provenance.versions)
    own, others = (versions.pop("phenotree"), ", ".join(f"{name} {version}" for name, version in versions.items()))
    return f"The analysis used phenotree {own} ({others}) with seed {provenance.options['seed']}."


def variation_sentence(variation: Variation) -> str:
    return (
        f"Of the variation in the traits, {variation.within:.0%} lies within "
        f"groups and {variation.between:.0%} between them."
    )


def variation_blocks(variation: Variation | None) -> list[Block]:
    if variation is None:
        return [
            f"With so few specimens a group, the variation within groups cannot be measured. {LIKENESS_IS_NOT_DESCENT}"
        ]
    ranked = sorted(variation.by_trait.items(), key=lambda item: (-item[1], item[0]))
    caption = "The share of the variance that lies between groups, from variance components."
    if len(ranked) > 2 * _TRAITS_AT_EACH_END:
        ranked = ranked[:_TRAITS_AT_EACH_END] + ranked[-_TRAITS_AT_EACH_END:]
        caption += " Single traits are those that differ most and least."
    shares = {"All traits": variation.between} | dict(ranked)
    figure = Figure("variation", lambda: draw_shares(shares, "Variation", ("Between groups", "Within groups")), caption)
    return [f"{variation_sentence(variation)} {LIKENESS_IS_NOT_DESCENT}", figure]


def axis_titles(name: str, shares: tuple[float, ...]) -> tuple[str, str]:
    first, second = (
        f"{name} {axis + 1}" + (f" ({shares[axis]:.0%})" if axis < len(shares) else "") for axis in range(2)
    )
    return first, second


def map_quality(drawn: Map) -> str:
    verdict = "faithful" if drawn.stress < 0.1 else "a fair guide" if drawn.stress < 0.2 else "only a rough guide"
    return f"Stress is {drawn.stress:.3f} and alienation {drawn.alienation:.3f}, so two dimensions are {verdict}."


def draw_map(drawn: Map) -> Canvas:
    plane = Plane(drawn.points, axis_titles("Axis", drawn.variance_shares), "Map of the distances")
    plane.label(drawn.labels)
    plane.dots(drawn.labels)
    return plane.canvas
