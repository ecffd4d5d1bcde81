from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from helpers import clades_of, oracle, random_tree, splits_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import phenotree as pt
from phenotree.comparison.table import METRICS

CASES = oracle("tree_metrics")["cases"]
TRUE_METRICS = [
    name for name, row in METRICS.items() if not row.is_similarity and name not in ("tree_distance", "rf_normalized")
]


@pytest.mark.filterwarnings("ignore::phenotree.PhenotreeWarning")
@pytest.mark.parametrize("metric", CASES[0]["values"])
def test_values_equal_those_of_r(metric):
    for case in CASES:
        expected = case["values"][metric]
        if metric == "quartets":
            assert pt.compare_quartets(case["a"], case["b"]) == expected, case["name"]
        else:
            expected = pytest.approx(np.nan if expected is None else expected, rel=1e-9, abs=1e-9, nan_ok=True)
            assert pt.compare_trees(case["a"], case["b"], metric) == expected, case["name"]


@given(st.integers(0, 10**6), st.integers(4, 40), st.sampled_from(TRUE_METRICS))
def test_metric_axioms(seed, tips, metric):
    rng = np.random.default_rng(seed)
    a, b, c = (random_tree(tips, rng) for _ in range(3))
    values = pt.pairwise_tree_distances([a, b, c], metric)
    assert pt.compare_trees(a, pt.midpoint_root(a), metric) == pytest.approx(
        0, abs=1e-12 * METRICS[metric].needs_lengths
    )
    assert pt.compare_trees(b, a, metric) == pytest.approx(values[0, 1])
    assert values.min() == 0
    if "phylogenetic" not in metric and "split_info" not in metric:
        assert values[0, 2] <= values[0, 1] + values[1, 2] + 1e-6


@pytest.mark.filterwarnings("ignore::phenotree.PhenotreeWarning")
@pytest.mark.parametrize("metric", METRICS)
def test_all_pairs_and_one_against_many_equal_single_pairs(metric):
    rng = np.random.default_rng(1)
    trees = [
        random_tree(tips, rng, children) for tips, children in [(20, 2), (20, 4), (17, 2), (20, 3), (33, 5), (17, 3)]
    ]
    trees += [trees[0]] * 4
    singly = [[pt.compare_trees(a, b, metric) for b in trees] for a in trees]
    assert np.allclose(pt.pairwise_tree_distances(trees, metric), singly)
    assert np.allclose(pt.tree_distances_to(trees[1], [tree.to_newick() for tree in trees], metric), singly[1])


def test_threads_change_nothing():
    rng = np.random.default_rng(2)
    trees = [random_tree(70, rng) for _ in range(150)]
    for metric in ("tree_distance", "rf", "path_distance"):
        assert np.array_equal(*(pt.pairwise_tree_distances(trees, metric, jobs=jobs) for jobs in (1, 3)))


@pytest.mark.parametrize("tips", [18, 19, 20, 63, 64, 65, 2049])
def test_sizes_at_the_edges_of_vectors_against_scipy(tips):
    rng = np.random.default_rng(tips)
    a, b = random_tree(tips, rng), random_tree(tips, rng, 3)
    ours, theirs = (
        np.array([[label in side for label in a.labels] for side in splits_of(tree)], float) for tree in (a, b)
    )
    moved = ours @ (1 - theirs.T) + (1 - ours) @ theirs.T
    costs = np.minimum(moved, tips - moved)
    assert pt.compare_trees(a, b, "matching_split_distance") == costs[linear_sum_assignment(costs)].sum()
    assert pt.compare_trees(a, b, "rf") == len(splits_of(a) ^ splits_of(b))


@pytest.mark.parametrize("seed", range(8))
def test_quartets_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    a, b = random_tree(11, rng, 2 + seed), random_tree(11, rng, 6)

    def shape(tree, four):
        return next((frozenset([side & four, four - side]) for side in splits_of(tree) if len(side & four) == 2), None)

    def kind(x, y):
        return (
            ("same" if x == y else "different")
            if x and y
            else "resolved_only_in_a"
            if x
            else "resolved_only_in_b"
            if y
            else "unresolved_in_both"
        )

    expected = Counter(kind(shape(a, four), shape(b, four)) for four in map(frozenset, combinations(a.labels, 4)))
    assert Counter(pt.compare_quartets(a, b)) == expected


def test_roots_and_spellings_play_no_part():
    assert pt.compare_trees("[&R]((A,B),(C,(D,E)));", "[&U](A,B,(C,(D,E)));") == 0
    assert pt.compare_trees("((a_1,B),C,D);", "(('a 1',b),C,D);") == 0
    assert pt.compare_trees("((A:1,B:1):1,(C:1,D:1):3);", "((A:1,B:1):2,(C:1,D:1):2);", "weighted_rf") == 0
    assert pt.compare_trees("((a,b),A,B);", "((a,B),A,b);", "rf") == 2


def test_unshared_tips_are_named_and_near_matches_shown():
    with pytest.warns(pt.PhenotreeWarning, match="E, F"):
        assert pt.compare_trees("((A,B),C,(D,E));", "((A,B),(C,F),D);") == 0
    with pytest.raises(pt.InputError, match="'a_1' and 'a1'"):
        pt.compare_trees("((a_1,b_1),(c_1,d_1));", "((a1,c1),(b1,d1));")


@pytest.fixture(scope="module")
def similar_trees():
    rng = np.random.default_rng(3)
    exact = pt.patristic_distances(random_tree(25, rng))
    noises = (rng.normal(0, 0.25, exact.values.shape) * (1 - np.eye(25)) for _ in range(20))
    return [pt.build_tree(pt.DistanceMatrix(exact.values + noise + noise.T, exact.labels)) for noise in noises]


def test_consensus_holds_the_splits_that_counting_gives(similar_trees):
    counts = Counter(split for tree in similar_trees for split in splits_of(tree))
    majority, strict = (pt.consensus_tree(similar_trees, rule) for rule in ("majority", "strict"))
    assert splits_of(majority) == {split for split, count in counts.items() if count > 10}
    assert splits_of(strict) == {split for split, count in counts.items() if count == 20} < splits_of(majority)
    assert sorted(map(int, majority.node_labels.values())) == sorted(
        5 * count for count in counts.values() if count > 10
    )
    assert (
        pt.consensus_tree(["((A:1,B:1):2,C:1,D:1);", "((A:3,B:1):4,C:1,D:1);"]).to_newick()
        == "(A:2,B:1,(C:1,D:1)100:3);"
    )


def test_both_supports_against_their_definitions(similar_trees):
    tree, *others = similar_trees
    tree = pt.midpoint_root(tree)
    exact, transfer = (pt.branch_support(tree, others, method) for method in ("felsenstein", "transfer"))
    for node, clade in enumerate(clades_of(tree)):
        smaller = min(len(clade), 25 - len(clade))
        if smaller < 2:
            assert np.isnan([exact[node], transfer[node]]).all()
            continue
        moves = np.array(
            [min(min(len(clade ^ side), 25 - len(clade ^ side)) for side in clades_of(other)) for other in others]
        )
        assert exact[node] == pytest.approx(np.mean(moves == 0))
        assert transfer[node] == pytest.approx(1 - moves.mean() / (smaller - 1))


@pytest.mark.parametrize("seed", range(5))
def test_two_moved_tips_are_found_first(seed):
    tree = random_tree(40, np.random.default_rng(seed))
    edges = pt.patristic_distances(pt.Tree(tree.labels, tree.parent, np.ones(tree.num_nodes))).values
    a, b = np.unravel_index(edges.argmax(), edges.shape)
    labels = list(tree.labels)
    labels[a], labels[b] = labels[b], labels[a]
    first, second, *_ = pt.conflicting_tips(tree, pt.Tree(labels, tree.parent))
    assert {first.tip, second.tip} == {labels[a], labels[b]}


def test_mantel_and_partial_mantel_against_plain_correlations():
    rng = np.random.default_rng(4)
    place = rng.normal(size=(23, 2))
    points = [
        place + rng.normal(0, 0.5, place.shape),
        place + rng.normal(0, 0.5, place.shape),
        place,
        rng.normal(size=place.shape),
    ]
    a, b, control, unrelated = (pt.DistanceMatrix(np.linalg.norm(x[:, None] - x, axis=2), range(23)) for x in points)
    x, y, z = (matrix.values[np.tril_indices(23, -1)] for matrix in (a, b, control))
    shuffled = b.take(rng.permutation(23))
    assert pt.mantel(a, shuffled).r == pytest.approx(np.corrcoef(x, y)[0, 1])
    assert pt.mantel(a, shuffled).p_value == 0.001 < pt.mantel(a, unrelated).p_value
    left = [one - np.polyval(np.polyfit(z, one, 1), z) for one in (x, y)]
    assert pt.mantel(a, shuffled, control).r == pytest.approx(np.corrcoef(*left)[0, 1])
