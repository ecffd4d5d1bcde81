"""A KinFaceW folder, as its authors distribute it, with its official folds."""

from pathlib import Path

import numpy as np

from phenotree.core.arrays import Ints
from phenotree.core.errors import InputError
from phenotree.core.kinship import KinPairs

RELATIONS = {
    "fs": ("father-son", "father-son"),
    "fd": ("father-dau", "father-daughter"),
    "ms": ("mother-son", "mother-son"),
    "md": ("mother-dau", "mother-daughter"),
}
"""For each code, the folder of its pictures and its name."""


def is_kinfacew(folder: Path) -> bool:
    return (folder / "meta_data").is_dir()


def _rows(path: Path) -> list[tuple[int, bool, str, str]]:
    from scipy.io import loadmat

    try:
        rows = [[np.asarray(cell).item() for cell in row] for row in loadmat(path)["pairs"]]
        return [(int(fold), bool(kin), str(parent), str(child)) for fold, kin, parent, child in rows]
    except Exception as error:  # a damaged file can fail anywhere in SciPy's reader
        raise InputError(
            f"{path} cannot be read as KinFaceW's list of pairs ({error}). Unpack the data set again."
        ) from None


def read_kinfacew(folder: Path) -> tuple[list[Path], Ints, KinPairs]:
    """Return the pictures, the family of each, and the pairs."""
    pictures: dict[Path, int] = {}
    pairs = []
    for code, (subfolder, relation) in RELATIONS.items():
        listed = folder / "meta_data" / f"{code}_pairs.mat"
        for fold, kin, *names in _rows(listed) if listed.exists() else ():
            parent, child = (
                pictures.setdefault(folder / "images" / subfolder / Path(name).name, len(pictures)) for name in names
            )
            pairs.append((parent, child, kin, relation, fold))
    if not pairs:
        raise InputError(
            f"{folder / 'meta_data'} has no list of pairs such as fs_pairs.mat. Unpack the data set again."
        )
    families = np.unique([path.stem.rpartition("_")[0] for path in pictures], return_inverse=True)[1]
    parents, children, kins, relations, folds = map(np.array, zip(*pairs, strict=True))
    return list(pictures), families, KinPairs(parents, children, kins, relations, families[children], folds)
