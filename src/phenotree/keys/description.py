"""A key in the user's own words: traits, levels and classes by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.specimens import Specimens
from phenotree.keys.features import Features
from phenotree.keys.growing import Node
from phenotree.keys.splitting import Split, Splitter, impurity

_MOST_TIES = 25
_MOST_MEMBERS = 200


@dataclass(frozen=True, kw_only=True)
class Question:
    trait: str | None = None
    threshold: float | None = None
    """Values at or below it go left. None for a categorical trait."""
    printed: str | None = None
    """The threshold in the fewest digits that part the same rows."""
    levels: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    """The categories that go left, and right."""
    unknown_goes: str | None = None
    """``left`` or ``right``, if the trait has missing values."""
    gain: float | None = None
    margin: float | None = None

    def lead(self, side: int) -> str:
        unknown = " or unknown" * (self.unknown_goes == ("left", "right")[side])
        if self.levels:
            return f"{self.trait} is {' or '.join(self.levels[side])}{unknown}"
        sign = ("\N{LESS-THAN OR EQUAL TO}", ">")[side]
        return f"{self.trait} {sign} {self.printed}{unknown}"


@dataclass(frozen=True, kw_only=True)
class KeyNode(Question):
    size: int
    impurity: float
    """Entropy in bits, or the Gini index."""
    counts: dict[str, int]
    dominant: str
    members: tuple[str, ...]
    """The groups in a leaf of a key on means."""
    ties: list[Question]
    """Other splits that are just as good."""
    children: tuple[int, ...]
    """Positions in the list of nodes: left, then right."""


def _fewest_digits(threshold: float, values: Floats) -> str:
    room = float(np.abs(values - threshold).min())
    return next(
        text for digits in range(4, 18) if abs(float(text := f"{threshold:.{digits}g}") - threshold) <= room / 2
    )


def _question(split: Split, node: Node, units: Specimens, features: Features, splitter: Splitter) -> Question:
    trait = int(features.trait[split.column])
    name, column = units.traits[trait], splitter.columns[split.column]
    missing = np.isnan(units.values[:, trait])
    unknown = ("left" if column[missing][0] <= split.threshold else "right") if missing.any() else None
    if split.column not in features.subsets:
        printed = _fewest_digits(split.threshold, column[node.rows])
        return Question(
            trait=name,
            threshold=split.threshold,
            printed=printed,
            unknown_goes=unknown,
            gain=split.gain,
            margin=split.margin,
        )
    present = np.unique(np.nan_to_num(units.values[node.rows, trait], nan=features.stand_in[trait])).astype(int)
    left, right = (
        tuple(units.levels[name][level] for level in present if (level in features.subsets[split.column]) == side)
        for side in (True, False)
    )
    return Question(trait=name, levels=(left, right), unknown_goes=unknown, gain=split.gain, margin=split.margin)


def describe(
    root: Node, units: Specimens, features: Features, splitter: Splitter, names: Sequence[str]
) -> list[KeyNode]:
    """Return the nodes in preorder. The groups of ``units`` are the classes; ``names`` name the rows, if wanted."""
    nodes = list(root.walk())
    position, described = {node: index for index, node in enumerate(nodes)}, []
    for node in nodes:
        counts = np.bincount(splitter.classes[node.rows])
        asked = (_question(split, node, units, features, splitter) for split in node.splits[:_MOST_TIES])
        distinct: dict[object, Question] = {}
        for question in asked:
            distinct.setdefault((question.trait, question.threshold, frozenset(question.levels or ())), question)
        taken, *ties = list(distinct.values()) or [Question()]
        described.append(
            KeyNode(
                **vars(taken),
                size=len(node.rows),
                impurity=impurity(counts, splitter.criterion),
                counts={
                    units.group_labels[kind]: int(counts[kind])
                    for kind in np.argsort(-counts, kind="stable")
                    if counts[kind]
                },
                dominant=units.group_labels[counts.argmax()],
                members=tuple(sorted(names[row] for row in node.rows[:_MOST_MEMBERS]))
                if names and not node.children
                else (),
                ties=ties,
                children=tuple(position[child] for child in node.children),
            )
        )
    return described
