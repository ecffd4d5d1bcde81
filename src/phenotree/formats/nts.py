"""The rectangular matrices of NTSYSpc, one row a specimen."""

import re

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.landmarks import Landmarks
from phenotree.formats.points import read_coordinates
from phenotree.formats.text import Document

_HEADER = re.compile(r"1\s+(\d+)([lbe]?)\s+(\d+)([lbe]?)\s+(?:0|1\s+(\S+))(?:.*?dim\s*=\s*([23]))?", re.I)


def read_nts(document: Document) -> Landmarks:
    lines = [(line, text.strip()) for line, text in enumerate(document.lines(), 1)]
    lines = [(line, text) for line, text in lines if text and text[0] not in "\"'#"]
    header = _HEADER.match(lines[0][1]) if lines else None
    if not header:
        raise InputError(f"{document.name} lacks an NTS header. It should read like: 1 20L 30 0 DIM=3")
    rows, columns, row_labels = int(header[1]), int(header[3]), header[2].lower()
    words = [(line, word) for line, text in lines[1:] for word in text.split()]
    listed, embedded = rows * (row_labels == "l"), int(row_labels in ("b", "e"))
    labels = [word for _, word in words[:listed]]
    words = words[listed + columns * bool(header[4]) :]
    if not rows * columns or len(words) != rows * (columns + embedded):
        raise document.error(
            lines[0][0],
            f"{rows} rows of {columns} values are announced, and {len(words)} entries follow. Correct this line.",
        )
    if embedded:
        position = slice(0 if row_labels == "b" else columns, None, columns + 1)
        labels = [word for _, word in words[position]]
        del words[position]
    values = np.array([read_coordinates(document, line, word.replace(",", ".")) for line, word in words])
    if header[5]:
        values[values == read_coordinates(document, lines[0][0], header[5])[0]] = np.nan
    if not header[6] and columns in (2, 3):  # one specimen, a row a point
        return Landmarks(values.reshape(1, rows, columns), ("1",))
    fitting = [size for size in ((int(header[6]),) if header[6] else (2, 3)) if columns % size == 0]
    if len(fitting) != 1:
        raise document.error(
            lines[0][0], f"{columns} values do not settle the dimensions. End this line in DIM=2 or DIM=3."
        )
    return Landmarks(values.reshape(rows, -1, fitting[0]), tuple(labels or map(str, range(1, rows + 1))))
