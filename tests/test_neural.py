import numpy as np
import pytest
from helpers import random_tree, said, same_tree

import phenotree as pt
from phenotree.builders.build import Tips
from phenotree.builders.evolution import fit_lengths
from phenotree.builders.neuron import assign
from phenotree.distances.dna import Sequences
from phenotree.simulation.dna import evolve_dna

METHODS = ["komphy", "komphy-outgroup", "sota"]


def error(tree, truth):
    return pt.compare_trees(tree, truth, "rf_normalized")


def with_gaps(alignment, share):
    sites = np.where(
        np.random.default_rng(0).random(alignment.sites.shape) < share, np.uint8(ord("-")), alignment.sites
    )
    return pt.Alignment((row.tobytes().decode() for row in sites), alignment.labels)


@pytest.fixture(scope="module")
def made():
    return pt.simulate(tips=40, sites=2000, model="tn93", traits=150, divergence=8)


@pytest.mark.parametrize("model", ["raw", "jc69", "k80", "f84", "tn93"])
def test_a_neuron_on_a_sequence_gives_the_pairwise_distance(made, model):
    alignment = pt.Alignment(
        [made.alignment.sequences[0], *with_gaps(made.alignment, 0.1).sequences[1:]], made.tree.labels
    )
    vectors = Tips.of_sequences(Sequences(alignment, model, "pairwise", None)).make_vectors()
    farness = np.empty(40)
    assign(vectors, np.arange(40), vectors.values[:1].astype(np.float32), np.empty(40, int), farness)
    assert np.allclose(farness, pt.dna_distances(alignment, model).values[0])


@pytest.mark.parametrize("model", ["euclidean", "JC", "K2P", "F84", "TN93"])
@pytest.mark.parametrize("stop", [{"epochs": 20}, {"epochs": 200, "tolerance": 1e-3}])
def test_komphy_converges_under_every_distance(made, model, stop):
    assert error(pt.build_tree(with_gaps(made.alignment, 0.05), "komphy", model=model, **stop), made.tree) < 0.25


def test_the_accuracy_of_unrefined_trees(cli, tmp_path):
    outcomes = cli("experiment", "--tips", "32", "--json").json["outcomes"]
    wrong = {(one["shape"], one["method"]): one["rf_normalized"] for one in outcomes}
    assert wrong["birth-death", "komphy"] <= 0.13
    assert wrong["birth-death", "sota"] <= 0.30
    assert all(
        wrong[shape, "komphy-outgroup"] <= wrong[shape, "nj"] + 0.04 for shape in ("birth-death", "relaxed", "uniform")
    )
    assert all((tmp_path / f"phenotree-experiment/{name}.svg").exists() for name in ("accuracy", "time", "balance"))


@pytest.mark.parametrize("method", METHODS)
def test_neither_threads_nor_order_change_the_tree(method):
    alignment = pt.simulate(tips=900, sites=150, traits=0, height=0.1).alignment
    backwards = pt.Alignment(alignment.sequences[::-1], alignment.labels[::-1])
    assert same_tree(pt.build_tree(alignment, method, jobs=1), pt.build_tree(backwards, method, jobs=3))


@pytest.mark.parametrize("method", METHODS)
def test_traits_support_and_refinement(made, method):
    result = pt.infer(made.specimens, method=method, bootstrap=10)
    assert error(result.tree, made.tree) < 0.6  # a random tree is near 1
    assert any(branch.supported for branch in result.support.branches)
    refined = pt.infer(made.alignment, method=method, refine=True, bootstrap=5).tree
    assert np.nansum(refined.lengths) == pytest.approx(
        np.nansum(pt.build_tree(made.alignment, "bme").lengths), rel=1e-3
    )


@pytest.mark.parametrize("method", METHODS)
def test_identical_sequences_form_a_polytomy(method):
    tree = pt.build_tree(
        pt.Alignment(["ACGTACGTAC"] * 3 + ["ACGTACGTTT", "ACGAACGTTT", "CCGAACGTTT"], "abcdef"), method, model="raw"
    )
    assert np.abs(pt.patristic_distances(tree).values[:3, :3]).max() < 1e-9


def test_three_equal_clades_are_split_three_ways_only_if_allowed():
    star = pt.Tree.from_newick(
        "(" + ",".join(f"(({c}1:.01,{c}2:.01):.02,({c}3:.01,{c}4:.01):.02):.1" for c in "abc") + ");"
    )
    alignment = evolve_dna(star, 5000, np.random.default_rng(0))
    for ways in (2, 5):
        tree = pt.build_tree(alignment, "komphy", ways=ways)
        assert ((tree.parent == tree.num_nodes - 1).sum(), error(tree, star)) == (min(ways, 3), 0)


def test_lengths_fitted_and_from_neurons():
    tree = random_tree(30, np.random.default_rng(0), most_children=4)
    assert same_tree(fit_lengths(pt.Tree(tree.labels, tree.parent), pt.patristic_distances(tree)), tree)
    # The root's neuron lies halfway between two sequences that differ at 4 of 10 sites.
    pair = pt.build_tree(pt.Alignment(["AAAAAAAAAA", "AAAAAACCGG"], "ab"), "komphy", lengths="neurons")
    assert pair.lengths[:2] == pytest.approx([0.4 / 4] * 2)


def test_a_large_run_makes_no_matrix_and_says_so(monkeypatch, tmp_path):
    made = pt.simulate(tips=5001, sites=64, traits=4, specimens=1, height=0.1)
    monkeypatch.setattr(Sequences, "distances", None)
    monkeypatch.setattr("phenotree.distances.space.Space.distances", None)
    for source in (made.alignment, made.specimens):
        result = pt.infer(source, method="komphy", out=tmp_path)
        assert (result.distances, result.tree.num_tips, "makes no matrix" in said(result)) == (None, 5001, True)
        assert not (tmp_path / "distances.csv").exists()
