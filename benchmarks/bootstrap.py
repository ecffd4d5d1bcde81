"""Howells' crania with 1,000 bootstrap replicates, beside a plain NumPy and scikit-bio script. Give howell.csv."""

import subprocess
import sys
import tempfile
from collections import Counter

from timing import best_time, header, row  # isort: skip

import numpy as np


def plain_script(path):
    """The usual recipe: resample within groups, refit the covariance, join, and count splits."""
    import pandas as pd
    import skbio
    from scipy.spatial.distance import pdist

    table = pd.read_csv(path)
    traits = table.loc[:, "GOL":].drop(columns="BRR LAR OSR BAR RFA RPA ROA BSA SBA SLA TBA".split())  # noqa: SIM905
    labels, index = np.unique(table.Population, return_inverse=True)
    design = np.column_stack([np.eye(len(labels))[index], table.Sex == "M"])
    values = traits.to_numpy(float)
    values = values - np.outer(design[:, -1], np.linalg.lstsq(design, values)[0][-1])
    groups, rng = [values[index == group] for group in range(len(labels))], np.random.default_rng(0)

    def splits(samples):
        residuals = np.vstack([rows - rows.mean(axis=0) for rows in samples])
        precision = np.linalg.inv(residuals.T @ residuals / (len(values) - len(labels)))
        distances = pdist([rows.mean(axis=0) for rows in samples], "mahalanobis", VI=precision)
        return skbio.tree.nj(skbio.DistanceMatrix(distances, labels.tolist())).biparts()

    counts = Counter(split for _ in range(1000) for split in splits([rng.choice(rows, len(rows)) for rows in groups]))
    return {split: counts[split] / 1000 for split in splits(groups)}


if __name__ == "__main__":
    path = sys.argv[1]
    if sys.argv[2:] == ["plain"]:
        plain_script(path)
        sys.exit()
    import phenotree as pt

    header("Howells, 1,000 replicates", "plain script, s", "phenotree", "ratio")
    theirs, ours = best_time(lambda: plain_script(path))[0], best_time(lambda: pt.infer(path, jobs=1))[0]
    row("in a running Python", theirs, ours, theirs / ours)
    with tempfile.TemporaryDirectory() as out:
        theirs, ours = (
            best_time(
                lambda command=command: subprocess.run([sys.executable, *command], check=True, capture_output=True), 5
            )[0]
            for command in ([__file__, path, "plain"], ["-m", "phenotree", "infer", path, "--jobs", "1", "--out", out])
        )
    row("as a command", theirs, ours, theirs / ours)
