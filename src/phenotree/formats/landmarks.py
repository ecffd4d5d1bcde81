"""Landmark files, in any of their formats."""

import re

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.landmarks import Landmarks
from phenotree.formats import morphologika, nts, tps
from phenotree.formats.csv_table import read_table
from phenotree.formats.landmark_table import landmarks_in_table
from phenotree.formats.text import AnyPath, Document, file_kind, read_document

_CODES = (-9999, -999, -99, 999, 9999)


def mark_missing(landmarks: Landmarks) -> Landmarks:
    """Blank the points whose coordinates all hold one code, and those that lack any coordinate."""
    points = landmarks.coordinates
    codes = np.isin(points[..., 0], _CODES) & (points == points[..., :1]).all(axis=2)
    points[codes | np.isnan(points).any(axis=2)] = np.nan
    return landmarks


def landmarks_in(document: Document) -> Landmarks | None:
    """Return the landmarks of a TPS, Morphologika or NTS file; None for other text."""
    head = document.data[:5000]
    if re.search(rb"(?im)^\s*LM3?\s*=", head) or file_kind(document.name) == ".tps":
        return tps.read_tps(document)
    if re.search(rb"(?im)^\s*\[(individuals|landmarks)\]", head):
        return mark_missing(morphologika.read_morphologika(document))
    if file_kind(document.name) in (".nts", ".dta"):
        return mark_missing(nts.read_nts(document))
    return None


def read_landmarks(path: AnyPath) -> Landmarks:
    """Read TPS, NTS, Morphologika, or a table with columns x1, y1, x2... or with a row for each point."""
    document = read_document(path)
    if landmarks := landmarks_in(document):
        return landmarks
    if landmarks := landmarks_in_table(read_table(document)[0]):
        return mark_missing(landmarks)
    raise InputError(f"{path} holds no landmarks. Give TPS, NTS, Morphologika, or columns x1, y1, x2, y2...")
