"""Scores that learn next to nothing: mean colour, and the plain likeness of each region."""

import numpy as np

from phenotree.core.arrays import Array, Bools, Floats, Ints
from phenotree.core.kinship import KinPairs
from phenotree.resemblance.model import Faces, in_blocks

_SRGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_D65 = _SRGB_TO_XYZ.sum(axis=1)  # so that grey has no colour at all, which would otherwise tell its lightness


def mean_colour(picture: Array) -> Floats:
    """Return the mean a and b of CIELAB, from sRGB of 0 to 255."""
    shares = picture.reshape(-1, 3) / 255
    xyz = np.where(shares > 0.04045, ((shares + 0.055) / 1.055) ** 2.4, shares / 12.92) @ _SRGB_TO_XYZ.T / _D65
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).mean(axis=0)
    return np.array([500 * (x - y), 200 * (y - z)]).round(9)


def best_threshold(scores: Floats, kin: Bools) -> float:
    """Return the cut above which calling pairs kin is right most often."""
    levels, place = np.unique(scores, return_inverse=True)
    gains = np.cumsum(np.bincount(place, np.where(kin, -1, 1), len(levels)))
    at = int(gains.argmax()) if len(levels) else 0
    return float(levels[at : at + 2].mean()) if len(levels) else 0.0


def held_out_margins(scores: Floats, pairs: KinPairs) -> Floats:
    """Take from each score the threshold that is best on the other folds of its relation."""
    margins = scores.astype(float)
    for relation in np.unique(pairs.relation):
        for fold in np.unique(pairs.fold):
            train = (pairs.relation == relation) & (pairs.fold != fold)
            margins[(pairs.relation == relation) & (pairs.fold == fold)] -= best_threshold(
                scores[train], pairs.kin[train]
            )
    return margins


def centred_patches(faces: Faces, train: KinPairs) -> Array:
    """Take off the mean training picture, and scale so that a pixel has a variance of 1."""
    seen = np.union1d(train.parent, train.child)
    centred = faces.patches - faces.patches[seen].mean(axis=0)
    centred /= max(float(centred[seen].std()), 1e-9)
    return np.asarray(centred)


class RegionLikeness:
    """For each region, how alike two pictures' departures from the mean picture are, from -1 to 1."""

    def __init__(self, faces: Faces, train: KinPairs) -> None:
        self._centred = centred_patches(faces, train)
        self._energy = np.einsum("irp,irp->ir", self._centred, self._centred) + 1e-6

    def _of(self, parents: Ints, children: Ints) -> Array:
        products = np.einsum("irp,irp->ir", self._centred[parents], self._centred[children])
        return np.asarray(2 * products / (self._energy[parents] + self._energy[children]))

    def __call__(self, parents: Ints, children: Ints) -> Floats:
        return in_blocks(self._of, parents, children)

    def weights(self, train: KinPairs, given: Floats | None) -> Floats:
        """Return the user's weights or else each region's excess likeness in kin, scaled to a mean of 1."""
        if given is None:
            likeness = self(train.parent, train.child)
            given = np.maximum(likeness[train.kin].mean(axis=0) - likeness[~train.kin].mean(axis=0), 0) + 1e-6
        return np.asarray(given / given.mean())
