import numpy as np
import pytest
from helpers import clades_of, random_tree, same_tree

import phenotree as pt


@pytest.mark.parametrize(
    ("labels", "parent"),
    [("AB", [2, 2, 0]), ("AB", [1, 2, -1]), ("AB", [3, 3, 3, -1]), ("AA", [2, 2, -1]), (["a_1", "a 1"], [2, 2, -1])],
)
def test_malformed_trees_are_refused(labels, parent):
    with pytest.raises(pt.InputError):
        pt.Tree(labels, parent)


def test_rounding_across_the_diagonal_is_accepted_and_the_callers_array_is_left_alone():
    given = np.array([[0, 0.3], [0.1 + 0.2, 0]])
    matrix = pt.DistanceMatrix(given, "AB")
    assert matrix.values[0, 1] == matrix.values[1, 0] == pytest.approx(0.3)
    assert given[0, 1] != given[1, 0]
    assert given.flags.writeable


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[0, 1], [2, 0]], "from A to B is 1"),
        ([[1, 0.5], [0.5, 1]], "similarities"),
        ([[0, np.inf], [np.inf, 0]], "A and B is infinite"),
        ([[0, 1, 2]], "square"),
        ([[0, "x"], ["x", 0]], "numbers"),
    ],
)
def test_malformed_matrices_name_the_fault(values, message):
    with pytest.raises(pt.InputError, match=message):
        pt.DistanceMatrix(values, "AB")


def test_an_asymmetry_is_found_wherever_it_lies():
    for row, column in zip(*np.triu_indices(19, 1), strict=True):
        values = 1 - np.eye(19)
        values[row, column] = 2
        with pytest.raises(pt.InputError):
            pt.DistanceMatrix(values, range(19))


def test_alignments_are_normalised_and_checked():
    assert pt.Alignment(["acgu", "AC-N"], "ab").sequences == ("ACGT", "AC-N")
    with pytest.raises(pt.InputError, match="Align"):
        pt.Alignment(["ACGT", "ACG"], "ab")
    with pytest.raises(pt.InputError, match=r"[Pp]rotein"):
        pt.Alignment(["MEFLIQ", "MEFLIP"], "ab")


@pytest.mark.parametrize("seed", range(10))
def test_the_midpoint_halves_the_longest_path_and_keeps_the_tree(seed):
    tree = random_tree(12, np.random.default_rng(seed), most_children=3)
    rooted = pt.midpoint_root(tree)
    assert same_tree(tree, rooted)
    assert rooted.depths(rooted.lengths).max() == pytest.approx(pt.patristic_distances(tree).values.max() / 2)


def test_rooting_on_an_outgroup():
    tree = pt.Tree.from_newick("((A:1,B:1):1,(C:1,(D:1,E:1):1):1);")
    for outgroup in (["d"], ["D", "E"], ["A", "B", "C"]):
        rooted = pt.outgroup_root(tree, outgroup)
        tops = [
            clade
            for clade, parent in zip(clades_of(rooted), rooted.parent, strict=True)
            if parent == rooted.num_nodes - 1
        ]
        assert {name.upper() for name in outgroup} in tops
        assert same_tree(tree, rooted)
    with pytest.raises(pt.InputError, match="No branch"):
        pt.outgroup_root(tree, ["A", "D"])


def test_every_public_name_loads():
    assert all(callable(getattr(pt, name)) for name in pt.__all__)
