"""The pooled covariance within groups, shrunk when the specimens are too few to estimate it."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats

_FREEDOM_PER_TRAIT = 10
_NULL = 1e-10


@dataclass(frozen=True)
class Covariance:
    """``(1 - shrinkage) * S + shrinkage * I``, where ``S`` is the covariance of traits divided by ``scale``."""

    scale: Floats
    axes: Floats
    """Traits by the principal axes of ``S`` that have any variance."""
    variances: Floats
    shrinkage: float
    freedom: int

    @property
    def shrunk_variances(self) -> Floats:
        return (1 - self.shrinkage) * self.variances + self.shrinkage

    def power(self, values: Floats, exponent: float) -> Floats:
        """Multiply rows by a power of the shrunk covariance. Unshrunk, axes without variance are dropped."""
        rest = self.shrinkage**exponent if self.shrinkage else 0.0
        gains = self.shrunk_variances**exponent - rest
        if len(values) > len(self.scale):
            return values @ ((self.axes * gains) @ self.axes.T + rest * np.eye(len(self.scale)))
        return (values @ self.axes * gains) @ self.axes.T + rest * values

    def whiten(self, values: Floats) -> Floats:
        """Decorrelate symmetrically, which keeps each new trait as near as can be to an old one."""
        return self.power(values / self.scale, -0.5)


def _oracle_shrinkage(variances: Floats, traits: int, freedom: int) -> float:
    """The oracle approximating shrinkage of Chen, Wiesel, Eldar and Hero (2010), equation 23."""
    total, squares = variances.sum(), variances @ variances
    below = (freedom + 1 - 2 / traits) * (squares - total**2 / traits)
    return float(min(((1 - 2 / traits) * squares + total**2) / below, 1)) if below > 0 else 1.0


def principal_axes(residuals: Floats, freedom: int, unseen: Floats | None = None) -> tuple[Floats, Floats]:
    """Return the variances and axes of a covariance, working on the shorter side of the data."""
    if len(residuals) >= residuals.shape[1] or unseen is not None:
        variances, axes = np.linalg.eigh((residuals.T @ residuals + (0 if unseen is None else unseen)) / freedom)
        kept = variances > _NULL * variances[-1]
        return variances[kept], axes[:, kept]
    variances, mixtures = np.linalg.eigh(residuals @ residuals.T / freedom)
    kept = variances > _NULL * variances[-1]
    return variances[kept], residuals.T @ (mixtures[:, kept] / np.sqrt(variances[kept] * freedom))


def pooled_covariance(
    residuals: Floats,
    freedom: int,
    overall: Floats,
    same_unit: bool,
    unseen: Floats | None = None,
    always_shrink: bool = False,
) -> Covariance:
    """Estimate from complete residuals.

    ``overall`` is each trait's spread over all specimens, the yardstick for one that never varies
    within a group. ``unseen`` is the scatter that filled-in values would have added.
    """
    traits = residuals.shape[1]
    spread = np.sqrt(
        (np.einsum("ij,ij->j", residuals, residuals) + (0 if unseen is None else unseen.diagonal())) / freedom
    )
    if same_unit:
        spread, overall = (np.full(traits, np.sqrt(np.mean(one**2))) for one in (spread, overall))
    steady = spread <= 1e-9 * overall
    scale = np.where(steady, np.where(overall > 0, overall, 1), spread)
    unseen = None if unseen is None else unseen / np.outer(scale, scale)
    variances, axes = principal_axes(residuals / scale, freedom, unseen)
    shrink = always_shrink or same_unit or steady.any() or freedom < _FREEDOM_PER_TRAIT * traits
    shrinkage = _oracle_shrinkage(variances, traits, freedom) if shrink else 0.0
    if steady.any():  # such a trait has only the shrinkage for a variance, which is to come out as 1
        shrinkage = max(shrinkage, 1e-6)
        scale = np.where(steady, scale / np.sqrt(shrinkage), scale)
    return Covariance(scale, axes, variances, shrinkage, freedom)
