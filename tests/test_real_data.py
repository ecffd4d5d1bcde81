"""Public data sets against the values that R and scikit-learn gave for them."""

import numpy as np
import pandas as pd
import pytest
from helpers import distance, oracle, said

import phenotree as pt
from phenotree.distances.geography import great_circle
from phenotree.distances.maps import classical_map
from phenotree.groups.classifiers import Problem, lda

ORACLE = oracle("morphometrics")
T57, T11 = "GOL:AVR,VRR", "GOL,XCB,BBH,BNL,ZYB,ZMB,BPL,NPH,NLH,NLB,OBH"
MALES, PLAIN = {"where": "Sex=M"}, {"distance": "mahalanobis-plain"}
SNAKE_TIPS = r"^seq_[A-Z]+_\d+_="


def values(name):
    return ORACLE[name]["values"]


@pytest.fixture(scope="module")
def howells(data):
    return lambda **options: pt.infer(
        data / "howells/howell.csv", **{"traits": T57, "bootstrap": 0, "distance": "mahalanobis"} | options
    )


@pytest.fixture(scope="module")
def genes(data):
    return lambda name: data / f"human_genetic_reference/howells_matched_{name}"


def test_howells_under_defaults(data, genes):
    references = [genes("pemberton_nj.nwk"), genes("ehgdp_nj.nwk")]
    result = pt.infer(
        data / "howells/howell.csv",
        group="Population",
        sex="Sex",
        reference=references,
        coordinates=data / "howells/populations.csv",
    )
    assert (result.tree.num_tips, result.sample.specimens, len(result.sample.traits)) == (30, 2524, 71)
    assert "GLS" in result.sample.traits
    assert np.mean([reference.metrics["tree_distance"] for reference in result.references]) <= 0.40
    for reference in result.references:
        assert reference.scores["tree_distance"].chance == pytest.approx(0.815, abs=0.015)
        assert reference.geography.metrics["tree_distance"] < reference.metrics["tree_distance"] + 0.05


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclid_male_means", MALES | {"distance": "euclidean"}),
        ("D2_male", MALES | PLAIN),
        ("D2_male_unbiased", MALES),
        ("D2_sexadj", PLAIN),
        ("D2_sexadj_unbiased", {}),
        ("D2_sexadj_shape", PLAIN | {"remove_size": True}),
    ],
)
def test_howells_distances(howells, name, options):
    result = howells(**options)
    for pair, expected in values("howells_distances")[name].items():
        assert distance(result, *pair.split("|")) == pytest.approx(expected, abs=1e-5)


def test_howells_variance_shares(howells):
    for name, rows in (("sexadj", {}), ("male", MALES)):
        for heritability in (1, 0.55):
            fst, expected = (
                howells(heritability=heritability, **rows).sample.fst,
                values("howells_variance_share")[f"all30_{name}_h2_{heritability}"],
            )
            assert (fst.plain, fst.unbiased) == pytest.approx((expected["fst"], expected["fst_unbiased"]), abs=1e-5)
    assert howells().sample.variation.eta_squared == pytest.approx(
        values("howells_variance_share")["eta_squared"]["mean"], abs=1e-5
    )


def test_howells_against_genetics(howells, genes, data):
    places = pd.read_csv(data / "howells/populations.csv")
    squares = howells(**PLAIN).distances
    matrices = {
        "D_sexadj": pt.DistanceMatrix(np.sqrt(squares.values), squares.labels),
        "D2_sexadj": squares,
        "D2_sexadj_unbiased": howells().distances,
        "D2_male": howells(**PLAIN, **MALES).distances,
        "D2_no_sex_adj": howells(**PLAIN, sex="none").distances,
        "D2_sexadj_11": howells(**PLAIN, traits=T11).distances,
        "D2_sexadj_shape": howells(**PLAIN, remove_size=True).distances,
        "D2_82_zeros_kept": howells(**PLAIN, traits="GOL:TBA", real_values="all", outliers="keep").distances,
        "euclid_raw_means": howells(distance="euclidean").distances,
        "euclid_male_means": howells(distance="euclidean", **MALES).distances,
        "euclid_82_zeros_kept": howells(
            distance="euclidean", traits="GOL:TBA", real_values="all", outliers="keep"
        ).distances,
        "euclid_z_sexadj": howells(distance="zscore").distances,
        "great_circle_km": great_circle(places.latitude, places.longitude, np.arange(30), tuple(places.population)),
    }
    for panel, expected in values("howells_vs_genetics").items():
        reference = pt.read_distances(genes(f"{panel}_distance.csv"))
        assert set(expected) == set(matrices)
        for name, matrix in matrices.items():
            cut = matrix.take(np.array([matrix.labels.index(label) for label in reference.labels]))
            assert pt.mantel(cut, reference).r == pytest.approx(expected[name]["mantel_r"], abs=1e-5), name
            for method in ("nj", "upgma", "ward"):
                score = pt.compare_trees(pt.build_tree(cut, method), pt.build_tree(reference))
                assert score == pytest.approx(expected[name][method]["tree_distance"], abs=1e-5), (name, method)


def test_mixed_howells_files_are_caught(data):
    main, test = (pd.read_csv(data / f"howells/{name}.csv") for name in ("howell", "howelltest"))
    matched = test.assign(Population=test.Tribe.map(values("howells_test_file")["label_map"])).dropna(
        subset="Population"
    )
    for added in (matched, test.assign(Population=test.Tribe)):
        [question] = pt.check(pd.concat([main, added])[main.columns], group="Population").questions
        assert [item.split()[0] for item in question.items] == ["WNB", "SIS"]


def test_howells_key_and_map(data, howells):
    result = pt.key(
        data / "howells/howell.csv",
        group="Population",
        class_="macro_region",
        metadata=data / "howells/populations.csv",
        traits=T11,
        optimal=True,
        **MALES,
    )
    expected = values("howells_key")
    assert (result.root.trait, result.root.threshold, result.leaves, result.optimal) == (
        "BBH",
        pytest.approx(135.4375),
        13,
        True,
    )
    assert (result.root.impurity, result.root.gain) == pytest.approx(
        (expected["root_entropy_bits"], expected["best_root_splits"][0]["gain_bits"]), abs=1e-5
    )
    assert result.first_traits["BBH"] == pytest.approx(0.893, abs=0.06)
    assert result.held_out_accuracy < 0.6 < result.fit_accuracy
    maps = values("howells_mds")
    assert result.map.stress <= 0.0941
    assert result.map.alienation == pytest.approx(maps["nonmetric_classical_start"]["alienation"], abs=1e-4)
    flat = classical_map(howells(traits=T11, distance="euclidean", **MALES).distances)
    assert (flat.stress, flat.alienation, *flat.variance_shares) == pytest.approx(
        (maps["classical"]["stress1"], maps["classical"]["alienation"], *maps["classical"]["variance_shares"]), abs=1e-5
    )


def test_howells_separability(data):
    table = pd.read_csv(data / "howells/howell.csv")
    assert pt.separability(table).macro_f1 >= 0.77
    shuffled = table.drop(columns="PopNum").assign(Population=np.random.default_rng(0).permutation(table.Population))
    assert pt.separability(shuffled, traits=T57, repeats=1).macro_f1 < 0.05


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("all_proportional_priors", {}),
        ("all_equal_priors", {"priors": "equal"}),
        ("males_equal_priors", MALES | {"priors": "equal"}),
    ],
)
def test_howells_leave_one_out(data, name, options):
    result, expected = (
        pt.separability(data / "howells/howell.csv", traits=T57, sex="none", folds=9999, **options),
        values("howells_lda_leave_one_out")[name],
    )
    assert (result.confusion.trace(), result.confusion.sum()) == (expected["correct"], expected["n"])


def test_the_discriminant_on_howells_test_file(data):
    main, test = (pd.read_csv(data / f"howells/{name}.csv") for name in ("howell", "howelltest"))
    expected, traits = values("howells_test_file"), [*main.loc[:, "GOL":"AVR"], "VRR"]
    test = test[test.Tribe.isin(expected["label_map"])].astype({"WNB": float, "SIS": float})
    labels, classes, sizes = np.unique(main.Population, return_inverse=True, return_counts=True)

    def accuracy(table, used):
        scores = lda(Problem(main[used].to_numpy(float), classes, table[used].to_numpy(float), sizes / sizes.sum()))
        return round(np.mean(labels[scores.argmax(axis=1)] == table.Tribe.map(expected["label_map"])), 4)

    assert accuracy(test, traits) == expected["as_distributed"]
    assert accuracy(test, [trait for trait in traits if trait not in ("WNB", "SIS")]) == expected["wnb_sis_dropped"]
    test.loc[test.WNB > 16, ["WNB", "SIS"]] /= 10
    assert accuracy(test, traits) == expected["wnb_sis_rescaled"]


def test_snake_procrustes(data):
    landmarks, expected = (
        pt.read_landmarks(data / "natricine_snakes/natricine_landmarks.TPS"),
        values("snake_procrustes"),
    )
    points, row = landmarks.coordinates[:, :9], landmarks.attributes["image"].index
    assert landmarks.coordinates.shape == (240, 45, 2)
    fit = pt.superimpose(points)
    for image, size in expected["centroid_size"].items():
        assert fit.centroid_size[row(image)] == pytest.approx(size, abs=1e-5)
        assert fit.distances_to_mean[row(image)] == pytest.approx(
            expected["riemannian_to_full_procrustes_mean"][image], abs=1e-5
        )
    assert np.sqrt(np.mean(fit.distances_to_mean**2)) == pytest.approx(expected["rms_riemannian_to_mean"], abs=1e-5)
    for pair, distances in expected["pairs"].items():
        a, b = pt.superimpose(points[[row(image) for image in pair.split("|")]]).aligned
        assert np.linalg.norm(a - b) == pytest.approx(distances["partial"], abs=1e-5)


def test_other_trees(data):
    snakes, anoles = data / "natricine_snakes", data / "anoles"
    table = {
        "source": snakes / "metadata-data-natricine-LM.csv",
        "traits": "JL:EE",
        "sex": "none",
        "exclude": "NHM1940.3.7.4",
        "keep_duplicates": True,
    }
    landmarks = pt.read_landmarks(snakes / "natricine_landmarks.TPS")
    species = (
        pd.read_csv(snakes / "metadata-natricine-GMM.csv")
        .drop_duplicates("image ID", keep=False)
        .set_index("image ID")
        .Species.str.strip()
    )
    groups = species.reindex([image[:-4] for image in landmarks.attributes["image"]])
    aligned = pt.superimpose(landmarks.coordinates[:, :9]).aligned.reshape(240, -1)[groups.notna()]
    runs = {
        "anoles_euclid": {"source": anoles / "anole_traits.csv"},
        "anoles_size_residuals": {"source": anoles / "anole_traits.csv", "covariate": "SVL"},
        "snakes_D2_lsr": table | PLAIN | {"remove_size": True},
        "snakes_euclid_lsr": table | {"remove_size": True},
        "snakes_euclid_raw": table,
        "snakes_landmarks": {"source": pt.Specimens(aligned, groups.dropna(), same_unit=True)},
    }
    for name, options in runs.items():
        matrix = pt.infer(**{"distance": "euclidean", "bootstrap": 0} | options).distances
        reference = anoles / "anole_tree.nwk" if "anole" in name else snakes / "datedtree.nexus"
        result = pt.compare(matrix, reference, rename=SNAKE_TIPS, metric=["tree_distance", "rf"], permutations=19)
        expected = values("other_trees")[name]
        got = result.shared_tips, result.metrics["tree_distance"], result.metrics["rf"], result.mantel.r
        assert got == pytest.approx([expected[key] for key in ("tips", "tree_distance", "rf", "mantel_r")], abs=1e-5), (
            name
        )


def test_the_snake_landmarks_run_through_options_alone(data):
    folder = data / "natricine_snakes"
    result = pt.infer(
        folder / "natricine_landmarks.TPS",
        metadata=folder / "metadata-natricine-GMM.csv",
        points="1-9,15-28,31-44",
        sliders=folder / "sliders-natricine-landmarks.csv",
        reference=folder / "datedtree.nexus",
        rename=SNAKE_TIPS,
        bootstrap=20,
    )
    assert all(f"IMG_{number}" in said(result) for number in (2995, 4307, 4452, 9271, 2746, 4037, 9268, 4423))
    assert result.references[0].scores["tree_distance"].p_value < 0.01
    assert "usual size; check their scale, which does not affect shape: IMG_4452" in said(
        pt.check(folder / "natricine_landmarks.TPS", group="image")
    )


def test_the_leaves_under_defaults(data):
    result = pt.infer(data / "kew-leaves", reference=data / "kew-leaves/reference.nwk", bootstrap=20)
    assert (result.tree.num_tips, result.sample.specimens) == (71, 1136)
    assert result.references[0].metrics["tree_distance"] <= 0.78
    assert pt.separability(data / "kew-leaves").macro_f1 >= 0.97
