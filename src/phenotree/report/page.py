"""A report before it is rendered, as HTML or as terminal text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from phenotree.core.notes import Note, whole_percent
from phenotree.core.saving import Content
from phenotree.report.figures.svg import Canvas


@dataclass(frozen=True)
class Grid:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    in_terminal: bool = False
    folded: bool = False
    """Whether the reader must open it."""
    prose: bool = False
    """Whether the cells are words, to be set on the left."""


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its file."""
    draw: Callable[[], Canvas]
    caption: str


Block = str | Grid | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    finding: Sequence[str]
    sections: Sequence[Section]
    notes: Sequence[Note]
    methods: str
    files: dict[str, Content] = field(default_factory=dict)
    """What is saved beside the report, apart from figures and results.json."""


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "n/a"
    if abs(value) >= 100 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{whole_percent(share)}%"


def span(ends: tuple[float, float] | None) -> str:
    return f"{number(ends[0])} to {number(ends[1])}" if ends else "n/a"


def p_text(p_value: float) -> str:
    return "n/a" if math.isnan(p_value) else f"{p_value:.3f}" if p_value >= 0.001 else f"{p_value:.1g}"
