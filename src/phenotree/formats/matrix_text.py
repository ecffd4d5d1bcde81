"""Distance matrices in delimited text: square or triangular, with labels on one side or both."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Floats
from phenotree.core.errors import InputError
from phenotree.core.labels import checked_labels, find_labels
from phenotree.core.memory import require_memory
from phenotree.core.notes import listing
from phenotree.formats.delimited import find_delimiter, from_text_cell, split_lines
from phenotree.formats.numbers import read_fields, spelt_number
from phenotree.formats.text import Document

Span = tuple[int, int, int]

_CONTENT = re.compile(rb'[^\s,;|"]')
_MOST_TITLE_LINES = 10


@dataclass(frozen=True)
class Layout:
    delimiter: str
    rows: list[Span]
    """For each row of numbers: its line, and where its numbers start and stop."""
    row_labels: list[str]
    column_labels: list[str]


def _cells(document: Document, span: Span, delimiter: str) -> list[str]:
    [cells] = split_lines([document.data[span[1] : span[2]].decode(errors="replace")], delimiter)
    return [from_text_cell(cell) for cell in cells]


def _labelled_rows(document: Document, spans: list[Span], delimiter: str, indent: int) -> tuple[list[str], list[Span]]:
    mark = re.escape(delimiter.encode())
    first_cell = re.compile(rb'(?: *%b){%d} *(?:"(?:[^"]|"")*+" *?|[^%b]*)' % (mark, indent, mark))
    labels, rows = [], []
    for line, start, stop in spans:
        found = first_cell.match(document.data, start, stop)
        end = found.end() if found else start
        labels.append((_cells(document, (line, start, end), delimiter) or [""])[-1])
        rows.append((line, min(end + 1, stop), stop))
    return labels, rows


def _is_zero(cell: str) -> bool:
    return spelt_number(cell, ",")[0] == 0


def find_layout(document: Document) -> Layout | None:
    """Return the layout, or None if the text is no distance matrix."""
    delimiter = find_delimiter(document)
    filled = (span for span in document.spans() if _CONTENT.search(document.data, span[1], span[2]))
    spans = list(islice(filled, _MOST_TITLE_LINES + 3))
    head = [_cells(document, span, delimiter) for span in spans]
    indent = min((next((at for at, cell in enumerate(cells) if cell), 0) for cells in head), default=0)
    head = [cells[indent:] for cells in head]
    for top, cells in enumerate(head[:-1][:_MOST_TITLE_LINES]):
        names, below = [cell for cell in cells if cell], head[top + 1 : top + 4]
        numeric = [not np.isinf(spelt_number(cell, ",")[0]) for cell in names]
        named_rows = len(names) > 1 and 2 * (find_labels([row[0] for row in below], names) >= 0).sum() > len(below)
        bare_rows = len(below) > 1 and all(len(row) > at and _is_zero(row[at]) for at, row in enumerate(below))
        no_header = all(
            len(row) > at and all(not np.isinf(spelt_number(cell, ",")[0]) for cell in row[1:4])
            and (_is_zero(row[at + 1]) if any(row[at + 1 :]) else all(row[: at + 1]))
            for at, row in enumerate([cells, *below])
        )  # fmt: skip
        if not (named_rows or bare_rows or no_header):
            continue
        spans += filled
        body = spans[top + 1 :]
        if bare_rows and len(body) == len(names):
            return Layout(delimiter, body, names, names)
        if named_rows and (abs(len(body) - len(names)) <= 2 or not any(numeric[1:])):
            labels, rows = _labelled_rows(document, body, delimiter, indent)
            # The corner may be empty, hold a caption, or be left out altogether.
            has_corner = cells[0] and find_labels(names[:1], labels)[0] < 0 and len(names) > len(labels)
            return Layout(delimiter, rows, labels, names[1:] if has_corner else names)
        if no_header and len(body) <= len(_cells(document, spans[-1], delimiter)) - indent - 1:
            labels, rows = _labelled_rows(document, spans[top:], delimiter, indent)
            return Layout(delimiter, rows, labels, labels)
    return None


def read_row(document: Document, span: Span, delimiter: str, out: Floats) -> int:
    """Fill ``out`` from one row, with NaN past its end, and return how many fields it has."""
    line, start, stop = span
    count = read_fields(np.frombuffer(document.data, np.uint8), start, stop, ord(delimiter), True, out)
    out[count:] = np.nan
    if count > len(out) or np.isinf(out).any():
        cells = _cells(document, (line, start, stop), delimiter) if delimiter != " " else None
        cells = cells or document.data[start:stop].decode(errors="replace").split()
        if any(cells[len(out) :]):
            raise document.error(line, f"there are more than {len(out)} distances. Give one for each label.")
        for column in np.flatnonzero(np.isinf(out)):
            cell = cells[column] if column < len(cells) else '"'
            out[column] = spelt_number(cell, ".")[0]
            if np.isinf(out[column]):
                raise document.error(line, f"{cell!r} is not a distance. Give a finite number, or NA.")
    return count


def empty_square(size: int, name: str) -> Floats:
    require_memory(8 * size**2, f"The matrix of {size:,} tips in {name}")
    return np.empty((size, size))


def read_layout(document: Document, layout: Layout, jobs: int | None) -> tuple[Floats, tuple[str, ...]]:
    columns = checked_labels(layout.column_labels, f"The header of {document.name}")
    rows = checked_labels(layout.row_labels, f"The first column of {document.name}")
    places = find_labels(rows, columns)
    # A triangle printed without its diagonal has one label that heads no column, and one that heads no row.
    strangers = np.flatnonzero(places < 0)
    ends = (_cells(document, layout.rows[row], layout.delimiter) for row in (0, -1))
    triangle = len(rows) == len(columns) and any(sum(map(bool, cells)) == 1 for cells in ends)
    if len(strangers) > triangle or len(rows) < len(columns) - 1:
        odd = [rows[row] for row in strangers] + [columns[at] for at in np.flatnonzero(find_labels(columns, rows) < 0)]
        raise InputError(f"{document.name}: {listing(odd)} should head both a row and a column. Match them up.")
    labels = (*columns, *(rows[row] for row in strangers))
    places[strangers] = len(columns)
    values = empty_square(len(labels), document.name)
    values[np.setdiff1d(np.arange(len(labels)), places)] = values[:, len(columns) :] = np.nan

    def read_block(block: range) -> None:
        for row in block:
            read_row(document, layout.rows[row], layout.delimiter, values[places[row], : len(columns)])

    executor.run(read_block, executor.blocks(len(rows), 256), jobs)
    return values, labels
