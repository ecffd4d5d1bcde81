"""What tables and matrices in delimited text have in common."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from phenotree.formats.text import Document

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DELIMITERS = [",", ";", "\t", "|", " "]
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 300


def find_delimiter(document: Document) -> str:
    if document.delimiter:
        return document.delimiter
    lines = (document.data[start : min(stop, start + _SAMPLE_WIDTH)] for _, start, stop in document.spans())
    sample = [line.decode(errors="ignore").strip(" ") for line in islice(filter(None, lines), _SAMPLE_LINES)]
    text = "\n".join(re.sub(" +", " ", line + '"' * (line.count('"') % 2)) for line in sample)
    marks = [mark for mark in _DELIMITERS[:-1] if mark in text]
    if len(marks) == 1 and all(marks[0] in line for line in sample):
        return marks[0]  # the usual case, for which CleverCSV's import would be the slowest step
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(delimiter, '"', "") for delimiter in _DELIMITERS if delimiter in text]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(text, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter) if dialects else ","


def split_lines(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def as_text_cell(label: str) -> str:
    """Mark a label that a spreadsheet would run as a formula with the apostrophe that keeps it text."""
    return "'" + label if _FORMULA.match(label) else label


def from_text_cell(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_labels(labels: Sequence[str], delimiter: str = ",") -> Iterator[bytes]:
    for label in map(as_text_cell, labels):
        needs_quotes = any(mark in label for mark in (delimiter, '"', "\n", "\r", ";"))
        yield ('"' + label.replace('"', '""') + '"' if needs_quotes else label).encode()


def format_numbers(values: object, delimiter: str = ",") -> bytes:
    """Write a row of floats in the shortest form that reads back exactly."""
    import orjson

    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    if b"n" in text:
        text = text.replace(b"null", b"NA")
    return text if delimiter == "," else text.replace(b",", delimiter.encode())
