"""DNA distances beside cogent3, the site bootstrap beside ape (needs Rscript on PATH), and KomPhy beside NJ."""

import subprocess
import tempfile

from timing import best_time, header, row  # isort: skip

import numpy as np

import phenotree as pt

APE = """x <- ape::read.FASTA(commandArgs(TRUE)[1]); x <- as.matrix(x)
f <- function(x) ape::nj(ape::dist.dna(x, "TN93"))
cat(min(replicate(2, system.time(ape::boot.phylo(f(x), x, f, B = 1000, quiet = TRUE))[["elapsed"]])))"""


def beside_cogent3():
    import cogent3

    alignment = pt.simulate(tips=1000, sites=10_000, traits=0, model="tn93").alignment
    same = cogent3.make_aligned_seqs(dict(zip(alignment.labels, alignment.sequences, strict=True)), moltype="dna")
    theirs, expected = best_time(lambda: same.distance_matrix(calc="tn93"))
    ours, matrix = best_time(lambda: pt.dna_distances(alignment, "TN93", jobs=1))
    assert np.allclose(matrix.values, expected.array, atol=1e-3)
    row("TN93, 1,000 x 10,000 sites", "cogent3", theirs, ours, theirs / ours)


def beside_ape():
    with tempfile.TemporaryDirectory() as folder:
        alignment = pt.simulate(tips=50, sites=3000, traits=0, model="tn93", out=folder).alignment
        theirs = float(subprocess.check_output(["Rscript", "-e", APE.replace("\n", ";"), f"{folder}/alignment.fasta"]))
    ours, _ = best_time(lambda: pt.infer(alignment, bootstrap=1000, jobs=1))
    row("NJ with 1,000 site bootstraps, 50 x 3,000", "ape's boot.phylo", theirs, ours, theirs / ours)


def against_joining(tips):
    made = pt.simulate(tips=tips, sites=1000, traits=0)
    cells = []
    for method, options in (("nj", {}), ("komphy", {"lengths": "neurons"})):
        seconds, tree = best_time(
            lambda method=method, options=options: pt.build_tree(made.alignment, method, jobs=1, **options), 1
        )
        cells += [seconds, f"{pt.compare_trees(tree, made.tree, 'rf_normalized'):.2f}"]
    row(tips, *cells)


if __name__ == "__main__":
    header("job", "peer", "its seconds", "phenotree", "ratio")
    beside_cogent3()
    beside_ape()
    header("sequences", "distances and NJ, s", "RF", "komphy, s", "RF")
    for tips in (1000, 4000, 6000, 8000, 12_000):
        against_joining(tips)
