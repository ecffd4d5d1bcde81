"""Builds a tree from the root down, given a rule that divides one group."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Ints
from phenotree.core.labels import label_order
from phenotree.core.reshape import from_links
from phenotree.core.tree import Tree

State = TypeVar("State")

_TIPS_PER_TASK = 400


@dataclass(frozen=True)
class Group(Generic[State]):
    members: Ints
    """Tips, in the order of their labels."""
    state: State
    length: float = np.nan

    def stream(self, seed: int) -> int:
        """Return the start of this group's own random draws, which no other group's work can disturb."""
        return hash((seed, len(self.members)))


def divide_down(
    labels: tuple[str, ...], state: State, divide: Callable[[Group[State]], list[Group[State]]], jobs: int | None
) -> Tree:
    """Groups of one depth are independent, and are shared among the threads."""
    parent, lengths = [-1] * (len(labels) + 1), [np.nan] * (len(labels) + 1)
    wave = [(len(labels), Group(label_order(labels).copy(), state))]
    while wave:
        tips = sum(len(group.members) for _, group in wave)
        tasks = [
            [group for _, group in wave[block.start : block.stop]]
            for block in executor.blocks(len(wave), _TIPS_PER_TASK * len(wave) // tips)
        ]
        divided = [
            parts for task in executor.run(lambda groups: list(map(divide, groups)), tasks, jobs) for parts in task
        ]
        nodes, wave = [node for node, _ in wave], []
        for node, parts in zip(nodes, divided, strict=True):
            for part in parts:
                if len(part.members) == 1:
                    parent[part.members[0]], lengths[part.members[0]] = node, part.length
                else:
                    wave.append((len(parent), part))
                    parent.append(node)
                    lengths.append(part.length)
    return from_links(labels, range(len(labels)), parent, lengths)
