"""Every method on 1,000 simulated kin pairs in KinFaceW's layout and, given the leaves' folder, on pairs of leaves."""

import os
import sys
import tempfile
import time
from pathlib import Path

import phenotree as pt
from phenotree.resemblance.table import KIN_METHODS

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from families import leaves_as_families, simulated_kinfacew

with tempfile.TemporaryDirectory() as folder:
    os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")))
    os.environ["XDG_CACHE_HOME"] = folder
    studies = {"simulated": simulated_kinfacew(Path(folder, "kin"), 250)}
    if sys.argv[1:]:
        studies["leaves"] = leaves_as_families(Path(sys.argv[1]).resolve())
    print("| study | method | accuracy | in grey | colour alone | seconds |")
    for name, study in studies.items():
        for method in KIN_METHODS:
            start = time.perf_counter()
            result = pt.evaluate_resemblance(study, method=method)
            scores = " | ".join(
                f"{value:.3f}" for value in (result.accuracy, result.grey_accuracy, result.colour_baseline)
            )
            print(f"| {name} | {method} | {scores} | {time.perf_counter() - start:.0f} |", flush=True)
