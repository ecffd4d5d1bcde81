"""The table of vectors that ``embed`` writes: plain CSV, marked on every row with how it was made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.notes import listing
from phenotree.core.specimens import Specimens
from phenotree.formats.delimited import format_labels, format_numbers
from phenotree.formats.table import Column, Table

_OPENING = b"file,group,encoder,faces,format,"
_FORMAT = "phenotree-embedding-1"
_AXIS = re.compile(r"e\d{4,}")


@dataclass(frozen=True)
class Marks:
    encoder: str
    faces: bool
    axes: list[Column]


def embeddings_as_csv(specimens: Specimens, encoder: str, faces: bool) -> Iterator[bytes]:
    yield _OPENING + ",".join(specimens.traits).encode() + b"\n"
    for name, group, vector in zip(specimens.ids, specimens.groups, specimens.values, strict=True):
        cells = format_labels([name, group, encoder, str(faces).lower(), _FORMAT])
        yield b",".join([*cells, format_numbers(vector.astype(np.float32))]) + b"\n"


def is_embeddings_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def marks_of(table: Table) -> Marks | None:
    """Return how the vectors were made, or None if the table is not one of vectors."""
    encoder, faces = table.find("encoder"), table.find("faces")
    axes = [column for column in table.columns if _AXIS.fullmatch(column.name)]
    if not axes or not (encoder or faces):
        return None
    encoders = sorted(set(encoder.cells())) if encoder else ["an unnamed encoder"]
    if len(encoders) > 1:
        raise InputError(
            f"{table.source} mixes vectors of {listing(encoders)}, which cannot be compared. Use one encoder."
        )
    of_faces = "face" in encoders[0].lower() or bool(
        faces and {cell.lower() for cell in faces.cells()} - {"false", "0"}
    )
    return Marks(encoders[0], of_faces, axes)
