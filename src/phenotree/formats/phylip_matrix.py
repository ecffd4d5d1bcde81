"""PHYLIP distance matrices: square or triangular, with strict or relaxed names, wrapped or not."""

import re
from collections.abc import Callable
from itertools import product

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Floats
from phenotree.core.errors import InputError
from phenotree.formats.matrix_text import Span, empty_square, read_row
from phenotree.formats.text import Document

COUNT_LINE = re.compile(rb"\s*(\d{1,9})[ \t]*\n")
_CONTENT = re.compile(rb"\S")
_CONTINUATIONS = (re.compile(rb"[ \t]"), re.compile(rb"[ \t]*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s"))
_NAMES = (re.compile(rb"[ \t]*\S+"), re.compile(rb"[ \t]*\S+(?: \S+)*?(?=\t|  | *\n)"), re.compile(rb"[^\n]{1,10}"))
# For row i of n, the columns that each shape holds.
_SHAPES: tuple[Callable[[int, int], range], ...] = (
    lambda i, n: range(n),
    lambda i, n: range(i),
    lambda i, n: range(i + 1),
    lambda i, n: range(i + 1, n),
    lambda i, n: range(i, n),
)


def _rows(document: Document, size: int) -> list[Span]:
    lines = [span for span in document.spans() if _CONTENT.search(document.data, span[1], span[2])][1:]
    if len(lines) == size:
        return lines
    for continuation in _CONTINUATIONS:
        rows: list[Span] = []
        for line, start, stop in lines:
            if rows and continuation.match(document.data, start):
                rows[-1] = (rows[-1][0], rows[-1][1], stop)
            else:
                rows.append((line, start, stop))
        if len(rows) == size:
            return rows
    raise InputError(f"{document.name} announces {size} rows and holds {len(rows)}. Correct its first line.")


def read_phylip(document: Document, size: int, jobs: int | None) -> tuple[Floats, tuple[str, ...]]:
    rows = _rows(document, size)
    values, labels = empty_square(size, document.name), [""] * size

    def read(row: int, name: re.Pattern[bytes], shape: Callable[[int, int], range]) -> None:
        line, start, stop = rows[row]
        found, columns = name.match(document.data, start, stop + 1), shape(row, size)
        labels[row] = found[0].decode(errors="replace").strip() if found else ""
        values[row, : columns.start] = values[row, columns.stop :] = np.nan
        out = values[row, columns.start : columns.stop]
        count = read_row(document, (line, found.end() if found else start, stop), " ", out)
        if count != len(columns):
            raise document.error(line, f"there are {count} distances where {len(columns)} are due. Complete the row.")

    def misfits(style: tuple[re.Pattern[bytes], Callable[[int, int], range]]) -> int:
        wrong = 0
        for row in range(0, size, 1 + size // 100):
            try:
                read(row, *style)
                wrong += abs(values[row, row]) > 1e-9
            except InputError:
                wrong += 1
        return wrong

    # Nothing in the file declares its style, so the one that fits most of a sample of rows is taken.
    styles = list(product(_NAMES, _SHAPES))
    name, shape = next((style for style in styles if not misfits(style)), None) or min(styles, key=misfits)

    def read_block(block: range) -> None:
        for row in block:
            read(row, name, shape)

    executor.run(read_block, executor.blocks(size, 256), jobs)
    return values, tuple(labels)
