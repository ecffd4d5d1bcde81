"""Numbers that stand for a missing value."""

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.core.notes import Note, Question, note_on
from phenotree.core.specimens import Specimens
from phenotree.groups.moments import LEAST_FREEDOM, freedom, means_and_counts

_CODES = (-99999, -9999, -999.9, -999, -99.9, -99, -9, -1, 99, 99.9, 999, 999.9, 9999, 99999)


def _is_code(column: Floats, code: float) -> bool:
    """Return whether the value lies far from every other."""
    rest = column[~np.isin(column, _CODES) & ~np.isnan(column)]
    if len(np.unique(rest)) < (3 if abs(code) < 10 else 2):
        return False
    low, high, spread = rest.min(), rest.max(), rest.std()
    if code < 0:
        never_negative = low >= 0 if code < -1 else low > 0 and (len(rest) > 20 or low > spread)
        return bool(never_negative or low - code > 2 * (high - low))
    return bool(code - high > max(high - low, 5 * spread))


def _zero_verdict(column: Floats, index: Ints) -> str:
    """Return ``missing`` if 0 is far outside what is measured, ``doubtful`` if it is a lone spike, else ``real``."""
    measured = np.where(column > 0, column, np.nan)[:, None]
    levels = np.unique(column[column > 0])
    if (column < 0).any() or len(levels) < 4 or levels[0] <= 1.5 * np.diff(levels).min():
        return "real"
    means, counts = (part[:, 0] for part in means_and_counts(measured, index))
    left = counts.sum() - np.count_nonzero(counts)
    if left < 3:
        return "real"
    ratios = measured[:, 0] / means[index]
    relative_spread = np.sqrt(np.nansum(np.minimum((ratios - 1) ** 2, 1)) / left)
    zeros, near_zero = np.count_nonzero(column == 0), np.count_nonzero(ratios < min(relative_spread, 0.5))
    if relative_spread < 0.28 and zeros > 4 * near_zero:
        return "missing"
    return "doubtful" if relative_spread < 0.45 and zeros > 4 * near_zero + 4 else "real"


def find_missing_codes(specimens: Specimens, real_values: frozenset[str]) -> tuple[Specimens, list[Note]]:
    values = specimens.values.copy()
    index = specimens.group_index * (freedom(specimens) >= LEAST_FREEDOM)
    coded, zeros, doubtful = [], [], []
    for trait, column, suspect in zip(
        specimens.traits, values.T, np.isin(values, (0, *_CODES)).sum(axis=0), strict=True
    ):
        if not suspect or trait in real_values:
            continue
        for code in [code for code in np.intersect1d(column, _CODES) if _is_code(column, code)]:
            coded.append(f"{code:g} in {trait} ({np.count_nonzero(column == code):,})")
            column[column == code] = np.nan
        verdict = _zero_verdict(column, index) if (column == 0).any() else "real"
        if verdict == "missing":
            zeros.append(trait)
            column[column == 0] = np.nan
        elif verdict == "doubtful":
            doubtful.append(trait)
    notes = note_on("Codes read as missing values (--real-values keeps them)", coded)
    notes += note_on("Zeros read as missing, being far from all else measured (--real-values keeps them)", zeros)
    if doubtful:
        remedy = f"Add --missing '{doubtful[0]}=0' if they mean missing, or --real-values '{doubtful[0]}' if not."
        notes.append(Question("Zeros stand apart from the other values and may mean missing", tuple(doubtful), remedy))
    return specimens.with_values(values), notes
