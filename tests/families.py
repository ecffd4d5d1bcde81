"""Studies of families, written as users would have them."""

import numpy as np
import pandas as pd
from PIL import Image
from scipy.io import savemat

from phenotree.formats.kinfacew import RELATIONS
from phenotree.simulation.families import family_pictures

PLANTED = np.zeros((8, 8), bool)
PLANTED[2:4, 1:7] = PLANTED[5:7, 3:5] = True


def simulated_kinfacew(folder, pairs, father=0.7, mother=0.25, shared_light=False, seed=0):
    """Write this many kin pairs for each relation, with as many non-kin, in five folds."""
    rng = np.random.default_rng(seed)
    (folder / "meta_data").mkdir(parents=True)
    for code, (subfolder, _) in RELATIONS.items():
        (folder / "images" / subfolder).mkdir(parents=True)
        for who, pictures in enumerate(
            family_pictures(pairs, PLANTED, father if code[0] == "f" else mother, shared_light, rng), 1
        ):
            for number, picture in enumerate(pictures, 1):
                Image.fromarray(picture).save(
                    folder / "images" / subfolder / f"{code}_{number:03}_{who}.jpg", quality=95
                )
        rows = [
            [fold, kin, f"{code}_{a:03}_1.jpg", f"{code}_{b:03}_2.jpg"]
            for fold, numbers in enumerate(np.array_split(np.arange(1, pairs + 1), 5), 1)
            for kin in (1, 0)
            for a, b in zip(numbers, np.roll(numbers, 1 - kin), strict=True)
        ]
        savemat(folder / "meta_data" / f"{code}_pairs.mat", {"pairs": np.array(rows, dtype=object)})
    return folder


def leaves_as_families(folder, each=4):
    """A species is a family, with some of its leaves for parents and as many others for children."""
    rows = [
        (species.name, "parent" if number < each else "child", str(leaf))
        for species in sorted(path for path in folder.iterdir() if path.is_dir())
        for number, leaf in enumerate(sorted(species.iterdir())[: 2 * each])
    ]
    return pd.DataFrame(rows, columns=["family", "role", "image"])
