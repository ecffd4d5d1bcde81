"""Aligned DNA."""

from collections.abc import Iterable

import numpy as np

from phenotree.core.arrays import Bytes, read_only
from phenotree.core.errors import InputError
from phenotree.core.labels import checked_labels

_SYMBOLS = b"ACGTRYSWKMBDHVN-?"


class Alignment:
    """DNA sequences of one length. Lower case is raised and U becomes T.

    Attributes:
        labels: The name of each sequence.
        sites: ASCII codes, sequences by sites: bases, IUPAC ambiguity codes, ``-`` and ``?``.
    """

    __slots__ = ("labels", "sites")
    labels: tuple[str, ...]
    sites: Bytes

    def __init__(self, sequences: Iterable[str], labels: Iterable[object]) -> None:
        self.labels = checked_labels(labels, "The alignment")
        rows = [str(text).encode("ascii", "backslashreplace").upper().replace(b"U", b"T") for text in sequences]
        if len(rows) != len(self.labels) or not any(rows):
            raise InputError(f"Give one sequence for each label: there are {len(rows)} and {len(self.labels)}.")
        for label, row in zip(self.labels, rows, strict=True):
            if foreign := row.translate(None, _SYMBOLS):
                raise InputError(
                    f"Site {row.index(foreign[0]) + 1} of {label} is no DNA symbol. "
                    "Protein sequences are not supported."
                )
            if len(row) != len(rows[0]):
                raise InputError(
                    f"{label} has {len(row)} sites and {self.labels[0]} has {len(rows[0])}. Align the sequences first."
                )
        self.sites = read_only(np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1))

    @property
    def sequences(self) -> tuple[str, ...]:
        return tuple(row.tobytes().decode() for row in self.sites)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Alignment of {len(self)} sequences by {self.sites.shape[1]} sites>"
