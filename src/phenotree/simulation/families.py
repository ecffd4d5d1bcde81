"""Pictures of parents and children, with inheritance planted in known regions."""

import numpy as np

from phenotree.core.arrays import Bools, Bytes, Floats

_SIDE = 64


def _texture(count: int, rng: np.random.Generator) -> Floats:
    from scipy.ndimage import gaussian_filter

    smooth = gaussian_filter(rng.normal(size=(count, _SIDE, _SIDE)), (0, 1.5, 1.5), mode="wrap")
    return np.asarray(smooth / smooth.std())


def family_pictures(
    count: int, regions: Bools, likeness: float, shared_light: bool, rng: np.random.Generator
) -> tuple[Bytes, Bytes]:
    """Return parents and their children, 64 pixels square.

    Inside ``regions``, a square grid, a child's texture correlates with its parent's by ``likeness``.
    Light has a colour, a strength and a direction; a pair shares it as if cut from one photograph.
    """
    inherited = likeness * np.kron(regions, np.ones((_SIDE // len(regions),) * 2))
    parents = _texture(count, rng)
    children = inherited * parents + np.sqrt(1 - inherited**2) * _texture(count, rng)
    y, x = np.mgrid[-1 : 1 : _SIDE * 1j, -1 : 1 : _SIDE * 1j]
    head, pictures = 1 - 0.25 * (x**2 + y**2), []
    lights = rng.uniform(-1, 1, (2, 6, count, 1, 1))
    for texture, (*tint, strength, across, down) in zip(
        (parents, children), lights[[0, 0 if shared_light else 1]], strict=True
    ):
        shade = (head + 0.13 * texture) * (1 + 0.15 * strength) + 0.1 * (across * x + down * y)
        pictures.append(
            (shade[..., None] * np.stack(tint, axis=-1) * 20 + shade[..., None] * (140, 115, 100))
            .clip(0, 255)
            .astype(np.uint8)
        )
    return pictures[0], pictures[1]
