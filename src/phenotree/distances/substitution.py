"""Each model of DNA substitution, written once, for pairs of sequences and for neurons alike."""

from typing import NamedTuple

import numpy as np

from phenotree.core.alignment import Alignment
from phenotree.core.arrays import Floats
from phenotree.core.catalog import look_up
from phenotree.core.errors import InputError
from phenotree.core.kernel import inlined, step
from phenotree.distances.table import MODEL_SYNONYMS, MODELS

RAW, JC69, K80, F81, F84, TN93, LOGDET, PARALIN, EUCLIDEAN = range(9)


class Model(NamedTuple):
    kind: int
    a: float = 0.25
    c: float = 0.25
    g: float = 0.25
    t: float = 0.25
    gamma: float = 0.0
    """The shape of the rates across sites; 0 for equal rates."""
    floor: float = 0.0
    """Above 0, a saturated pair gets a large distance in place of NaN."""


def model_name(name: str) -> str:
    key = MODEL_SYNONYMS.get(name.lower(), name.lower())
    look_up(MODELS, key, "distance for DNA")
    return key


def make_model(alignment: Alignment, name: str, gamma: float | None) -> Model:
    """Base frequencies are counted over the whole alignment, before any deletion."""
    kind = list(MODELS).index(model_name(name))
    if gamma is not None and not (gamma > 0 and JC69 <= kind <= TN93):
        raise InputError("--gamma needs a shape above 0, and one of the models JC69, K80, F81, F84 and TN93.")
    counts = np.array([np.count_nonzero(alignment.sites == base) for base in b"ACGT"])
    a, c, g, t = (counts / max(counts.sum(), 1)).tolist()
    return Model(kind, a, c, g, t, float(gamma or 0))


@inlined
def _ratio(top: float, bottom: float) -> float:
    """A base that never occurs makes both 0."""
    return top / bottom if top else 0.0


@inlined
def _stretch(model: Model, lost: float) -> float:
    """Return the time in which this share of the signal is lost."""
    left = max(1 - lost, model.floor)
    if left <= 1e-14:
        return np.nan
    return model.gamma * (left ** (-1 / model.gamma) - 1) if model.gamma else 0.0 - np.log(left)  # type: ignore[no-any-return]


@step
def from_shares(model: Model, purines: float, pyrimidines: float, transversions: float) -> float:
    """Return the distance, given the shares of sites with an A-G change, a C-T change, and any other."""
    kind, a, c, g, t = model.kind, model.a, model.c, model.g, model.t
    transitions, q = purines + pyrimidines, transversions
    r, y = a + g, c + t
    if kind == K80:
        return _stretch(model, 2 * transitions + q) / 2 + _stretch(model, 2 * q) / 4
    if kind == JC69 or kind == F81:  # noqa: SIM109
        spread = 0.75 if kind == JC69 else 1 - a * a - c * c - g * g - t * t
        return spread * _stretch(model, _ratio(transitions + q, spread))
    if kind == F84:
        u, v, w = _ratio(c * t, y) + _ratio(a * g, r), c * t + a * g, r * y
        within = _stretch(model, _ratio(transitions, 2 * u) + _ratio((u - v) * q, 2 * u * w))
        return 2 * u * within - 2 * (u - v - w) * _stretch(model, _ratio(q, 2 * w))
    if kind == TN93:
        k1, k2 = _ratio(2 * a * g, r), _ratio(2 * c * t, y)
        return (
            (k1 * _stretch(model, purines / k1 + q / (2 * r)) if k1 else 0.0)
            + (k2 * _stretch(model, pyrimidines / k2 + q / (2 * y)) if k2 else 0.0)
            + (2 * r * y - k1 * y - k2 * r) * _stretch(model, _ratio(q, 2 * r * y))
        )
    return transitions + q


def from_tables(model: Model, counts: Floats) -> Floats:
    """Return the logdet or paralinear distance for each 4 x 4 table of counts of base pairs."""
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = counts / counts.sum(axis=(-2, -1), keepdims=True)
        volume = np.linalg.det(np.nan_to_num(shares))
        margins = np.sqrt(shares.sum(axis=-1).prod(axis=-1) * shares.sum(axis=-2).prod(axis=-1))
        scale = margins if model.kind == PARALIN else 4.0**-4
        distances: Floats = -np.log(np.where(volume > 1e-18, volume, np.nan) / scale) / 4
    return distances
