"""DNA that evolves along a tree."""

from collections.abc import Sequence

import numpy as np

from phenotree.core.alignment import Alignment
from phenotree.core.arrays import Floats
from phenotree.core.errors import InputError
from phenotree.core.memory import require_memory
from phenotree.core.tree import Tree

_UNEVEN = (0.3, 0.2, 0.15, 0.35)
_BASES = np.frombuffer(b"ACGT", np.uint8)


def _rates(model: str, kappa: float, frequencies: Sequence[float] | None) -> tuple[Floats, Floats]:
    """Return the base frequencies and a rate matrix with one substitution per site in unit time."""
    base = np.full(4, 0.25) if model in ("jc69", "k80") else np.array(frequencies or _UNEVEN)
    if base.shape != (4,) or not (base > 0).all() or not kappa > 0:
        raise InputError("Give four positive --frequencies, for A, C, G and T, and a --kappa above 0.")
    base = base / base.sum()
    purines = base[0] + base[2]
    # How much faster than a transversion each of the two transitions is.
    faster = {
        "k80": (kappa, kappa),
        "f84": (1 + (kappa - 1) / 2 / purines, 1 + (kappa - 1) / 2 / (1 - purines)),
        "tn93": (kappa, 2 * kappa),
    }.get(model, (1, 1))
    rates = np.tile(base, (4, 1))
    rates[[0, 2, 1, 3], [2, 0, 3, 1]] *= np.repeat(faster, 2)
    rates -= np.diag(rates.sum(axis=1))
    return base, rates / -(base @ rates.diagonal())


def evolve_dna(
    tree: Tree,
    sites: int,
    rng: np.random.Generator,
    model: str = "k80",
    kappa: float = 4,
    frequencies: Sequence[float] | None = None,
    gamma: float | None = None,
) -> Alignment:
    require_memory(4 * tree.num_nodes * sites, f"Simulating {tree.num_tips:,} sequences")
    base, rates = _rates(model, kappa, frequencies)
    # Events come at the rate of the fastest base; for a slower one some of them change nothing.
    fastest = -rates.diagonal().min()
    thresholds = np.cumsum(np.eye(4) + rates / fastest, axis=1)[:, :3]
    speeds = np.cumsum(rng.gamma(gamma, 1 / gamma, sites) if gamma else np.ones(sites))
    states = np.empty((tree.num_nodes, sites), np.uint8)
    states[-1] = rng.choice(4, sites, p=base)
    for node in range(tree.num_nodes - 2, -1, -1):
        own = states[node]
        own[:] = states[tree.parent[node]]
        hit = np.searchsorted(
            speeds, rng.uniform(0, speeds[-1], rng.poisson(fastest * tree.lengths[node] * speeds[-1]))
        )
        while len(hit):  # a site that is hit twice changes twice, one after the other
            once, firsts = np.unique(hit, return_index=True)
            own[once] = (rng.random((len(once), 1)) >= thresholds[own[once]]).sum(axis=1)
            hit = np.delete(hit, firsts)
    return Alignment((_BASES[row].tobytes().decode() for row in states[: tree.num_tips]), tree.labels)
