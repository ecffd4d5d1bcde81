"""The factored gated autoencoder of Dehghan, Ortiz, Villegas and Shah (2014), in its three set-ups.

Patches do not overlap and share one set of filters, and a pair's mapping units are concatenated over them.
"""

import math

import numpy as np
import torch
from sklearn.svm import SVC
from torch import Tensor

from phenotree.core.arrays import Array, Floats, Ints
from phenotree.core.kinship import KinPairs
from phenotree.resampling.draws import generator
from phenotree.resemblance.baselines import RegionLikeness, best_threshold, centred_patches
from phenotree.resemblance.model import GRID, Faces, Fitted, Scorer, in_blocks

_FACTORS, _UNITS, _ALPHA = 160, 40, 0.4
_BATCH, _RATE, _DROPPED = 32, 2e-3, 0.3
_WHITENING_FLOOR = 1.0
_MOST_SUPPORT_PAIRS, _PAIRS_PER_EPOCH = 3000, 800


def _whitened_patches(faces: Faces, train: KinPairs) -> Array:
    """Even out the directions in which training patches vary, or overall colour would take up every factor."""
    patches = centred_patches(faces, train)
    seen = patches[np.union1d(train.parent, train.child)].reshape(-1, patches.shape[2])
    variances, axes = np.linalg.eigh(seen.T @ seen / len(seen))
    gains = (np.maximum(variances, 0) + _WHITENING_FLOOR) ** -0.5
    gains /= np.sqrt(max(float(np.mean(variances * gains**2)), 1e-9))
    return np.asarray(patches @ ((axes * gains) @ axes.T), np.float32)


class _Autoencoder:
    def __init__(self, faces: Faces, train: KinPairs) -> None:
        torch.set_num_threads(1)
        self.rng = generator(faces.seed, f"autoencoder {np.unique(train.fold)}")
        self.patches = torch.from_numpy(_whitened_patches(faces, train))
        pixels = self.patches.shape[2]
        # Filters start alike for parent and child, so that the products begin as measures of likeness.
        filters = self.rng.normal(0, pixels**-0.5, (pixels, _FACTORS))
        starts = (
            filters,
            filters,
            self.rng.uniform(0, 0.04, (_FACTORS, _UNITS)),
            np.zeros(_UNITS),
            np.zeros((2, pixels)),
            np.zeros(GRID * GRID * _UNITS),
            np.zeros(1),
        )
        self.parameters = [torch.tensor(start, dtype=torch.float32, requires_grad=True) for start in starts]
        self.u, self.v, self.w, self.bias, self.offsets, self.t, self.t_bias = self.parameters

    def mapping(self, fx: Tensor, fy: Tensor) -> Tensor:
        return torch.sigmoid((fx * fy) @ self.w + self.bias)

    def log_odds(self, z: Tensor) -> Tensor:
        """A softmax over two classes depends only on this difference."""
        return (z - 0.5).flatten(1) @ self.t + self.t_bias

    def _corrupted(self, patches: Tensor) -> Tensor:
        return patches * torch.from_numpy(self.rng.random(patches.shape[1:], np.float32) >= _DROPPED) / (1 - _DROPPED)

    def _loss(self, parents: Ints, children: Ints, strangers: Ints | None) -> Tensor:
        x, y = self.patches[parents], self.patches[children]
        fx, fy = self._corrupted(x) @ self.u, self._corrupted(y) @ self.v
        z = self.mapping(fx, fy)
        gates = z @ self.w.T
        rebuilt = ((fy * gates) @ self.u.T + self.offsets[0] - x).square().mean() + (
            (fx * gates) @ self.v.T + self.offsets[1] - y
        ).square().mean()
        if strangers is None:
            return rebuilt
        # The L1 distance from the softmax to the one-hot label is twice the chance given to the wrong class.
        wrong = (
            torch.sigmoid(-self.log_odds(z)).mean()
            + torch.sigmoid(self.log_odds(self.mapping(fx, fy[strangers]))).mean()
        )
        return wrong + _ALPHA * rebuilt

    def train(self, kin: KinPairs, epochs: int, discriminate: bool) -> None:
        """Learn from kin. Non-kin are drawn afresh in each batch, as the children of other families."""
        count = min(len(kin), _PAIRS_PER_EPOCH)
        batches = math.ceil(count / _BATCH)
        groups: list[dict[str, object]] = [
            {"params": self.parameters[:5]},
            {"params": self.parameters[5:], "weight_decay": 2.0},
        ]
        optimiser = torch.optim.AdamW(groups, _RATE)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, max(epochs * batches, 1))
        for _ in range(epochs):
            for rows in np.array_split(self.rng.permutation(len(kin))[:count], batches):
                others = self.rng.random((len(rows), len(rows))) + (kin.family[rows, None] != kin.family[rows])
                optimiser.zero_grad()
                self._loss(
                    kin.parent[rows], kin.child[rows], others.argmax(axis=1) if discriminate else None
                ).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                schedule.step()
        for parameter in self.parameters:
            parameter.requires_grad_(False)
        self._fx, self._fy = self.patches @ self.u, self.patches @ self.v

    def units(self, parents: Ints, children: Ints) -> Tensor:
        return self.mapping(self._fx[parents], self._fy[children])

    def filters(self) -> Floats:
        """Return the pairs of filters, the most used first."""
        order = (self.u.norm(dim=0) * self.v.norm(dim=0) * self.w.norm(dim=1)).argsort(descending=True)
        return torch.stack([self.u.T[order], self.v.T[order]], dim=1).numpy()


def _trained(faces: Faces, train: KinPairs, discriminate: bool) -> _Autoencoder:
    model = _Autoencoder(faces, train)
    model.train(train.take(train.kin), faces.epochs, discriminate)
    return model


def _support_vector_machine(model: _Autoencoder, train: KinPairs, weights: Floats) -> Scorer:
    train = train.take(model.rng.permutation(len(train))[:_MOST_SUPPORT_PAIRS])
    scale = torch.tensor(weights, dtype=torch.float32)[:, None]

    def features(parents: Ints, children: Ints) -> Array:
        return (model.units(parents, children) * scale).flatten(1).numpy()

    known = in_blocks(features, train.parent, train.child)
    centre, spread = known.mean(axis=0), np.float32(np.sqrt(known.var(axis=0).sum() + 1e-12))
    known = (known - centre) / spread

    def kernel(others: Array) -> Array:
        return np.asarray(np.exp(2 * others @ known.T - np.sum(others**2, axis=1)[:, None] - np.sum(known**2, axis=1)))

    machine = SVC(kernel="precomputed", class_weight="balanced").fit(kernel(known), train.kin)
    known, dual = known[machine.support_], machine.dual_coef_[0]
    return lambda parents, children: in_blocks(
        lambda a, b: kernel((features(a, b) - centre) / spread) @ dual + machine.intercept_[0], parents, children
    )


def generative(faces: Faces, train: KinPairs) -> Fitted:
    model = _trained(faces, train, discriminate=False)
    return Fitted(_support_vector_machine(model, train, np.ones(GRID * GRID)), filters=model.filters())


def anthropological(faces: Faces, train: KinPairs) -> Fitted:
    model, weights = (
        _trained(faces, train, discriminate=False),
        RegionLikeness(faces, train).weights(train, faces.weights),
    )
    weighted, unweighted = (_support_vector_machine(model, train, one) for one in (weights, np.ones(GRID * GRID)))
    return Fitted(weighted, unweighted, model.filters())


def discriminative(faces: Faces, train: KinPairs) -> Fitted:
    model = _trained(faces, train, discriminate=True)

    def log_odds(parents: Ints, children: Ints) -> Floats:
        return in_blocks(lambda a, b: model.log_odds(model.units(a, b)).numpy(), parents, children)

    # The softmax learned on corrupted patches, so its own threshold does not suit whole ones.
    threshold = best_threshold(log_odds(train.parent, train.child), train.kin)
    return Fitted(lambda parents, children: log_odds(parents, children) - threshold, filters=model.filters())
