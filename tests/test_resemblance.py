import numpy as np
import pandas as pd
import pytest
from families import PLANTED, leaves_as_families, simulated_kinfacew
from helpers import said
from pictures import pooling_network, portraits
from PIL import Image
from skimage.color import rgb2lab

import phenotree as pt
from phenotree.resemblance import statistics
from phenotree.resemblance.baselines import mean_colour
from phenotree.resemblance.table import KIN_METHODS
from phenotree.studies.inputs.families import make_pairs, read_families


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("families")


@pytest.fixture(scope="module")
def quick(folder):
    """A small encoder and few epochs, where the pretrained ones are not what is tested."""
    return {"encoder": pooling_network(folder / "pool.onnx", side=64, blocks=16), "epochs": 10}


@pytest.fixture(scope="module")
def inherited(folder):
    return simulated_kinfacew(folder / "inherited", 90)


@pytest.fixture(scope="module")
def unrelated(folder):
    return simulated_kinfacew(folder / "unrelated", 60, father=0, mother=0)


@pytest.mark.parametrize("method", KIN_METHODS)
def test_inheritance_is_found_and_its_absence_is_at_chance(inherited, unrelated, quick, method):
    found, nothing = (pt.evaluate_resemblance(study, method=method, **quick) for study in (inherited, unrelated))
    assert (found.pooled.accuracy_interval[0] > 0.53, found.resemblance.p_value) == (True, 0.001)
    assert found.accuracy == pytest.approx(np.mean([scores.accuracy for scores in found.relations.values()]))
    assert found.identification.curve[10] > 0.35
    assert nothing.accuracy == pytest.approx(0.5, abs=0.06)
    assert nothing.identification.curve[25] == pytest.approx(0.5, abs=0.1)
    assert (found.filters is not None) == KIN_METHODS[method].trains_network


def test_the_regions_the_parent_and_the_weights_are_found(cli, inherited, quick, tmp_path):
    ran = cli("resemblance", "evaluate", inherited, "--encoder", quick["encoder"], "--out", "out", "--json")
    result, report = ran.json, (tmp_path / "out/report.html").read_text()
    assert [region["p_value"] <= 0.01 for region in result["regions"]] == PLANTED.ravel().tolist()
    assert all(test["effect"] > 0 and test["p_value"] < 0.05 for test in result["father_less_mother"].values())
    assert result["weights_help"]["p_value"] < 0.01
    assert result["colour_baseline"] == pytest.approx(0.5, abs=0.06)
    assert all(
        phrase in report
        for phrase in ("Sons are more like their fathers", "estimated on the training folds", "parentage")
    )
    assert "fs_001" not in ran.out + report


def test_weights_on_the_wrong_regions_do_not_help(inherited, quick, write):
    wrong = write("weights.csv", "\n".join(",".join(map(str, row)) for row in 1 - PLANTED))
    assert pt.evaluate_resemblance(inherited, weights=wrong, **quick).weights_help.effect < -0.1


def test_shared_light_fools_colour_but_not_the_default(folder, tmp_path):
    lit = simulated_kinfacew(folder / "lit", 40, father=0, mother=0, shared_light=True)
    result = pt.evaluate_resemblance(lit, out=tmp_path)
    assert result.encoders == ["dinov2-small", "dlib-face"]
    assert result.colour_baseline > 0.9
    assert result.accuracy == pytest.approx(0.5, abs=0.07)
    assert "shared lighting can pass for kinship" in (tmp_path / "report.html").read_text()


def test_the_permutation_tests_hold_their_level():
    pairs, _ = make_pairs(read_families(family_table(40)), [True] * 200, 5, 0)
    rng, false_alarms = np.random.default_rng(0), []
    for _ in range(300):
        placed = statistics.placements(rng.normal(size=(len(pairs), 3)), pairs)
        tests = (
            statistics.sign_tests(placed - 0.5, pairs.family, 0),
            [statistics.father_against_mother(placed, pairs, "son", 0)],
        )
        false_alarms.append([min(test.p_value for test in kind) <= 0.05 for kind in tests])
    assert np.mean(false_alarms, axis=0) == pytest.approx([0.05, 0.05], abs=0.04)


def test_mean_colour_is_cielab():
    picture = np.asarray(portraits()[1].resize((64, 64)))
    assert np.allclose(mean_colour(picture), rgb2lab(picture)[..., 1:].mean(axis=(0, 1)), atol=0.01)
    assert not mean_colour(picture[..., [0, 0, 0]]).any()


def family_table(families):
    members = [("Father", ""), ("parent", "F"), ("child", "male"), ("daughter", "f"), ("son", "M")]
    return pd.DataFrame(
        [
            (f"fam {number}", role, sex, f"{number}-{at}.png")
            for number in range(families)
            for at, (role, sex) in enumerate(members)
        ],
        columns=["Family", "Role", "Sex", "Image"],
    )


def test_folds_never_split_a_family_and_strangers_are_strangers():
    families = read_families(family_table(23))
    pairs, notes = make_pairs(families, [True] * 115, 5, 0)
    assert (len(pairs), notes, len(set(pairs.relation))) == (2 * 23 * 6, [], 4)
    assert np.array_equal(families.family[pairs.parent] == families.family[pairs.child], pairs.kin)
    assert (
        len(
            {
                (family, fold)
                for side in (pairs.parent, pairs.child)
                for family, fold in zip(families.family[side], pairs.fold, strict=True)
            }
        )
        == 23
    )
    assert sorted(pairs.parent[pairs.kin]) == sorted(pairs.parent[~pairs.kin])


def test_photographs_are_aligned_and_those_without_a_face_named(tmp_path, quick):
    table, rng = family_table(10), np.random.default_rng(0)
    table.to_csv(tmp_path / "families.csv", index=False)
    for name in table.Image:
        portraits()[0].resize((256, 300)).rotate(rng.uniform(-8, 8)).save(tmp_path / name)
    Image.new("RGB", (300, 300)).save(tmp_path / "3-4.png")
    result = pt.evaluate_resemblance(tmp_path, **quick)
    assert (result.aligned, "3-4.png (no face)" in said(result)) == (True, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"Role": "uncle"}, "no role"), ({"Sex": "F"}, "has the sex"), ({"Image": "a.png"}, "twice"), ({}, "No picture")],
)
def test_faults_in_the_table_are_named(change, message):
    with pytest.raises(pt.InputError, match=message):
        pt.evaluate_resemblance(family_table(10).assign(**change), aligned=True)


def test_pairs_of_leaves(data):
    table = leaves_as_families(data / "kew-leaves", each=3)
    accuracy = {
        method: pt.evaluate_resemblance(table, method=method).accuracy
        for method in ("fused", "generative", "discriminative")
    }
    assert accuracy["fused"] >= 0.95
    assert accuracy["discriminative"] >= max(0.8, accuracy["generative"])
