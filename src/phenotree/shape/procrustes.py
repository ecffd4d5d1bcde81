"""Generalised Procrustes analysis (Gower 1975), with missing points and sliding semilandmarks."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Bools, Floats, Ints, content_order

_MOST_ROUNDS = 200
_SETTLED = 1e-12
_SLIDING_ROUNDS = 5


@dataclass(frozen=True)
class Superimposition:
    aligned: Floats
    """Specimens by points by dimensions: centred, of unit size and turned to the mean. Missing points stay NaN."""
    mean: Floats
    """The full Procrustes mean."""
    centroid_size: Floats
    mirrored: Bools
    """The specimens that were flipped, because they fit the mean far better so."""

    @property
    def distances_to_mean(self) -> Floats:
        """Riemannian shape distances, in radians."""
        chords = np.sqrt(np.nansum((self.aligned - self.mean) ** 2, axis=(1, 2)))
        angles: Floats = 2 * np.arcsin(np.minimum(chords / 2, 1))
        return angles

    def tangent_coordinates(self) -> Floats:
        """Return specimens by coordinates, projected onto the plane that touches shape space at the mean."""
        offsets, pole = (self.aligned - self.mean).reshape(len(self.aligned), -1), self.mean.ravel()
        projected: Floats = offsets - np.outer(np.nan_to_num(offsets) @ pole, pole) + pole
        return projected


def _centred(shapes: Floats, present: Bools) -> Floats:
    """Centre each shape on its present points, and set the others to 0."""
    kept = np.where(present, shapes, 0)
    return np.where(present, kept - kept.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True), 0)


def _sizes(shapes: Floats) -> Floats:
    sizes: Floats = np.sqrt(np.sum(shapes**2, axis=(-2, -1), keepdims=True))
    return sizes


def _turned(shapes: Floats, target: Floats) -> Floats:
    """Rotate centred shapes onto the target, without reflection."""
    left, _, right = np.linalg.svd(shapes.transpose(0, 2, 1) @ target)
    left[:, :, -1] *= np.sign(np.linalg.det(left @ right))[:, None]
    turned: Floats = shapes @ (left @ right)
    return turned


def _fit_to(mean: Floats, shapes: Floats, present: Bools) -> tuple[Floats, Floats]:
    """Return the shapes at unit size on the mean, with missing points taken from it, and their true sizes."""
    own = _centred(shapes, present)
    target = _centred(np.broadcast_to(mean, shapes.shape), present)
    scale = _sizes(target) / _sizes(own)
    return _turned(own, target) * scale + (mean - target), 1 / scale.ravel()


def _converge(shapes: Floats, present: Bools, mean: Floats) -> tuple[Floats, Floats, Floats]:
    for _ in range(_MOST_ROUNDS):
        aligned, sizes = _fit_to(mean, shapes, present)
        updated = np.tensordot(np.tensordot(aligned, mean), aligned, axes=1)
        updated /= _sizes(updated)
        moved, mean = np.sum((updated - mean) ** 2), updated
        if moved < _SETTLED**2:
            break
    return aligned, mean, sizes


def _starting_mean(shapes: Floats, present: Bools) -> Floats:
    """Take the most complete specimen, with any point that it lacks at its centre for the time being."""
    first = [int(np.argmax(present.sum(axis=(1, 2))))]
    start = _centred(shapes[first], present[first])[0]
    return np.asarray(start / _sizes(start))


def _mirror_images(shapes: Floats, present: Bools, mean: Floats) -> Bools:
    flipped = shapes * np.array([-1, 1, 1][: shapes.shape[2]])
    straight, mirrored = (
        np.sum((_fit_to(mean, one, present)[0] - mean) ** 2, axis=(1, 2)) for one in (shapes, flipped)
    )
    better: Bools = mirrored < straight / 4
    return better if 2 * better.sum() <= len(better) else np.asarray(straight < mirrored / 4)


def _slide(aligned: Floats, mean: Floats, sliders: Ints) -> Floats:
    """Move each semilandmark along its curve's tangent, to the place nearest the mean."""
    before, middle, after = sliders.T
    tangents = aligned[:, after] - aligned[:, before]
    tangents /= np.maximum(np.linalg.norm(tangents, axis=2, keepdims=True), 1e-300)
    slid = aligned.copy()
    slid[:, middle] -= tangents * np.sum((aligned[:, middle] - mean[middle]) * tangents, axis=2, keepdims=True)
    return slid


def superimpose(coordinates: Floats, sliders: Ints | None = None) -> Superimposition:
    """Remove position, size and rotation from specimens by points by dimensions.

    ``sliders`` has a row for each semilandmark: the point before it, itself and the point after,
    counted from 0. They slide to minimise Procrustes distance. A specimen with missing points is
    fitted on those that it has.
    """
    order = content_order(coordinates)
    shapes = coordinates[order]
    present = np.asarray(~np.isnan(shapes).any(axis=2, keepdims=True))
    mean = _starting_mean(shapes, present)
    mirrored = _mirror_images(shapes, present, mean)
    shapes[mirrored, :, 0] *= -1
    aligned, mean, sizes = _converge(shapes, present, _starting_mean(shapes, present))
    if sliders is not None and len(sliders):
        unslid = aligned
        for _ in range(_SLIDING_ROUNDS):
            # Always from where the points were digitised, so that they cannot creep off the curve.
            unslid = _turned(unslid, aligned)
            aligned, mean, _ = _converge(_slide(unslid, mean, sliders), present, mean)
    back = np.argsort(order)
    return Superimposition(np.where(present, aligned, np.nan)[back], mean, sizes[back], mirrored[back])
