import numpy as np
import pytest
from helpers import distance, measurements, said
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof

import phenotree as pt
from phenotree.distances.maps import classical_map, nonmetric_map
from phenotree.distances.table import DISTANCES
from phenotree.distances.traits import fit_space
from phenotree.resampling.bootstrap import specimen_replicates
from phenotree.simulation.traits import sample_specimens, trait_mixing

TRAITS = list(measurements().columns[3:])


def matrix(table, **options):
    return pt.infer(table, bootstrap=0, **{"distance": "mahalanobis"} | options).distances.values


def one_population(groups, size, traits, rng):
    labels = tuple(f"g{group}" for group in range(groups))
    return sample_specimens(labels, np.zeros((groups, traits)), [size] * groups, trait_mixing(traits, 0.5, rng), rng)


def test_each_distance_against_its_definition():
    table = measurements(size=30).drop(columns="Sex")
    means = table.groupby("Population")[TRAITS].mean().to_numpy()
    residuals = (table[TRAITS] - table.groupby("Population")[TRAITS].transform("mean")).to_numpy()
    within = residuals.T @ residuals / (180 - 6)
    squares = pdist(means, "mahalanobis", VI=np.linalg.inv(within)) ** 2
    whitened = np.linalg.solve(np.linalg.cholesky(within), (means - means.mean(axis=0)).T).T
    expected = {
        "euclidean": pdist(means),
        "zscore": pdist(means / table[TRAITS].std().to_numpy()),
        "mahalanobis-plain": squares,
        "mahalanobis": (174 - 6 - 1) / 174 * squares - 6 * 2 / 30,
        "mahalanobis-root": np.sqrt((174 - 6 - 1) / 174 * squares - 6 * 2 / 30),
        "cosine": pdist(whitened, "cosine"),
    }
    assert set(expected) == set(DISTANCES)
    for name, values in expected.items():
        assert np.allclose(matrix(table, distance=name), squareform(values)), name


@pytest.mark.parametrize(
    ("groups", "size", "traits"), [(70, 10, 57), (30, 10, 57), (8, 6, 30), (10, 5, 300), (4, 4, 10)]
)
def test_samples_of_one_population_are_at_zero_on_average(groups, size, traits):
    rng = np.random.default_rng(0)
    corrected, plain, resampled = [], [], []
    for _ in range(2 + 2000 // groups**2):
        specimens = one_population(groups, size, traits, rng)
        space = fit_space(specimens, "mahalanobis")
        corrected.append(space.distances().values.mean())
        resampled.append(np.mean([one.matrix.values.mean() for one in specimen_replicates(space)(rng, 20)]))
        plain.append(fit_space(specimens, "mahalanobis-plain").distances().values.mean())
    assert abs(np.mean(corrected)) < 0.08 * np.mean(plain)
    assert abs(np.mean(resampled) - np.mean(corrected)) < 0.02 * np.mean(plain)
    assert space.distances().values.min() < 0


@pytest.mark.parametrize("traits", [6, 100])
def test_units_do_not_matter(traits):
    table = measurements(traits=traits)
    assert np.allclose(matrix(table.assign(lenA=table.lenA * 1000 + 7)), matrix(table))


def test_a_group_of_one_sex_is_adjusted_like_the_others():
    table = measurements(size=200, spread=0)
    table.loc[table.Sex == "M", TRAITS] *= 1.2
    males_only = table[(table.Population != "Site A") | (table.Sex == "M")]
    assert matrix(males_only).max() < 0.3 < matrix(males_only, sex="none").max()


def test_size_and_covariates_can_be_removed():
    table = measurements(size=100, spread=0).drop(columns="Sex")
    age = np.random.default_rng(0).uniform(0, 1, 600) + (table.Population == "Site A")
    grown = table.assign(**{trait: table[trait] * (1 + 0.3 * age) for trait in TRAITS})
    assert (
        max(matrix(grown, remove_size=True).max(), matrix(grown.assign(age=age), covariate="age").max())
        < matrix(grown).max() / 5
    )


def test_scattered_gaps_cost_no_specimen_and_bias_nothing():
    rng = np.random.default_rng(1)
    labels, means = tuple("abcdef"), rng.normal(size=(6, 8))
    whole = sample_specimens(labels, means, [300] * 6, trait_mixing(8, 0.8, rng), rng)
    gappy = pt.Specimens(np.where(rng.random(whole.values.shape) < 0.2, np.nan, whole.values), whole.groups)
    assert pt.infer(gappy, bootstrap=0).sample.specimens == 1800
    assert np.allclose(matrix(gappy), matrix(whole), rtol=0.08)


def test_a_trait_that_a_group_lacks_is_never_filled():
    table = measurements()
    table.loc[table.Population == "Site B", "lenC"] = np.nan
    result = pt.infer(table, bootstrap=0, distance="mahalanobis")
    assert np.allclose(result.distances.values, matrix(table.drop(columns="lenC")))
    assert "whole group lacks them: lenC" in said(result)


def test_when_most_traits_are_lacking_somewhere_pairs_use_what_they_share():
    table = measurements(size=1).drop(columns=["Sex", "ID"])
    for row, trait in enumerate(TRAITS):
        table.loc[row, trait] = np.nan
    scores = (table[TRAITS] / table[TRAITS].std()).to_numpy()
    result = pt.infer(table, bootstrap=30)
    assert distance(result, "Site A", "Site B") == pytest.approx(
        np.sqrt(np.nansum((scores[0] - scores[1]) ** 2) * 6 / 4)
    )


def test_unsound_choices_are_refused():
    with pytest.raises(pt.InputError, match="5 or more groups"):
        matrix(measurements(groups=3), distance="cosine")
    with pytest.raises(pt.InputError, match="--distance zscore"):
        matrix(measurements(size=1), distance="mahalanobis")


def test_maps_recover_a_plane():
    flat = pt.DistanceMatrix(squareform(pdist([[0, 0], [1, 0], [0, 2], [3, 3]])), "abcd")
    assert np.allclose(pdist(classical_map(flat).points), squareform(flat.values))
    assert nonmetric_map(flat).stress < 1e-6


def test_the_non_metric_map_is_no_worse_than_scikit_learns():
    bent = pt.DistanceMatrix(squareform(pdist(np.random.default_rng(2).normal(size=(25, 4))) ** 3), range(25))
    theirs = smacof(
        bent.values,
        metric=False,
        init=classical_map(bent).points,
        n_init=1,
        normalized_stress=True,
        eps=1e-9,
        max_iter=1000,
    )[1]
    assert nonmetric_map(bent).stress <= theirs + 0.005
