from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import measurements
from sklearn.tree import DecisionTreeClassifier

import phenotree as pt


def frame(values, classes):
    return pd.DataFrame(values, columns=list("abcdef")[: np.shape(values)[1]]).assign(
        kind=[f"k{one}" for one in classes]
    )


def key(table, **options):
    return pt.key(table, **{"class_": "kind", "bootstrap": 0} | options)


def test_a_tie_is_listed_and_always_falls_the_same_way():
    for seed in range(3):
        root = key(frame([[0, 0], [1, 1]], [0, 1]), seed=seed).root
        assert (root.trait, root.threshold, [tie.trait for tie in root.ties]) == ("a", 0.5, ["b"])


def test_the_widest_margin_wins_in_any_unit():
    assert key(frame([[0, 0], [400, 1], [500, 8], [900, 9]], [0, 0, 1, 1])).root.trait == "b"


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_the_top_splits_are_those_of_scikit_learn(criterion):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=300)
    values = rng.normal(size=(300, 4)) + classes[:, None] * [1, 0.5, 0, -1]
    theirs = DecisionTreeClassifier(criterion=criterion, max_depth=2).fit(values, classes).tree_
    ours = key(frame(values, classes), criterion=criterion, max_depth=2).nodes
    assert [node.size for node in ours] == theirs.n_node_samples.tolist()
    assert np.allclose([node.impurity for node in ours], theirs.impurity)
    assert np.allclose([node.threshold for node in ours if node.children], theirs.threshold[theirs.feature >= 0])


def test_the_optimal_key_equals_an_exhaustive_search_and_beats_the_greedy_one():
    saved = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        values, classes = rng.normal(size=(14, 3)), rng.integers(3, size=14)

        @cache
        def fewest(rows, values=values, classes=classes):
            if len({classes[row] for row in rows}) == 1:
                return 1
            lefts = {frozenset(row for row in rows if values[row, j] < values[at, j]) for j in range(3) for at in rows}
            return min(fewest(left) + fewest(rows - left) for left in lefts if left)

        result = key(frame(values, classes), optimal=True)
        assert (result.leaves, result.optimal, result.fit_accuracy) == (fewest(frozenset(range(14))), True, 1)
        saved += result.greedy_leaves - result.leaves
    assert saved > 0


def test_a_search_that_runs_out_of_time_says_so():
    rng = np.random.default_rng(1)
    result = key(frame(rng.normal(size=(120, 5)), rng.integers(4, size=120)), optimal=True, time_limit=0.2)
    assert (result.optimal, result.fit_accuracy) == (False, 1)
    assert result.held_out_accuracy < 0.45


def test_categories_and_ratios():
    colours = pd.DataFrame({"colour": ["red", "blue", "green", "grey"] * 3, "kind": ["x", "x", "y", "y"] * 3})
    assert key(colours).root.levels == (("blue", "red"), ("green", "grey"))
    size = np.random.default_rng(2).uniform(10, 30, 40)
    shapes = frame(np.column_stack([size * np.resize([1, 1.1], 40), size]), np.arange(40) % 2)
    assert (key(shapes, ratios=True).root.trait, key(shapes, traits="b/a").leaves) == ("a/b", 2)
    assert key(shapes).leaves > 2


def test_rows_that_cannot_be_parted_share_a_leaf():
    result = key(frame([[1, 2], [1, 2], [1, 2], [3, 1], [np.nan, 0]], [0, 0, 1, 1, 1]), optimal=True)
    assert (result.leaves, result.fit_accuracy, result.optimal) == (2, 0.8, True)


def test_the_command_writes_a_numbered_key(cli, write, tmp_path):
    path = write("t.csv", measurements().to_csv(index=False))
    result = cli("key", path, "--group", "Population", "--json", "--out", "key").json
    assert (result["leaves"], sum(result["first_traits"].values())) == (6, pytest.approx(1))
    lines = (tmp_path / "key/key.txt").read_text().split("\n")
    assert lines[0].startswith(f"1a. {result['root']['trait']} ≤")
    assert all(f"Site {letter}" in "".join(lines) for letter in "ABCDEF")
    assert "none from pictures" in cli("key", tmp_path).err
