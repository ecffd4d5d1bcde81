"""A report as plain text."""

import re
import shutil
import textwrap

from phenotree.report.page import Grid, Page

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Keep users' labels from steering the terminal."""
    return _CONTROL.sub(" ", text)


def wrapped(text: str, bullet: str = "") -> str:
    width = min(
        shutil.get_terminal_size((10_000, 0)).columns, 100 if shutil.get_terminal_size((0, 0)).columns else 10_000
    )
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _aligned(grid: Grid) -> str:
    rows = [grid.headings, *grid.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.ljust if grid.prose else str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
    return printable("\n".join(lines))


def as_text(page: Page) -> str:
    parts = [wrapped(sentence) for sentence in page.finding]
    for section in page.sections:
        grids = [_aligned(block) for block in section.blocks if isinstance(block, Grid) and block.in_terminal]
        parts += [f"{printable(section.title)}\n{grids[0]}", *grids[1:]] if grids else []
    return "\n\n".join(parts)
