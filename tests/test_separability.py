import numpy as np
import pandas as pd
import pytest
from helpers import measurements, said
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import phenotree as pt
from phenotree.groups.scores import roc
from phenotree.groups.table import CLASSIFIERS


def test_neighbours_and_scores_equal_scikit_learns():
    table = measurements(spread=0.03)[5:]
    values, groups = table.iloc[:, 3:].to_numpy(), table.Population.to_numpy()
    predicted = cross_val_predict(KNeighborsClassifier(3), values, groups, cv=LeaveOneOut())
    result = pt.separability(table, model="knn", folds=999)
    for average in ("macro", "micro", "weighted"):
        assert getattr(result, f"{average}_f1") == pytest.approx(f1_score(groups, predicted, average=average))


def test_the_area_under_the_curve_with_ties():
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.3
    scores = (positive + rng.normal(size=200)).round()
    assert roc(scores, positive)[0] == pytest.approx(roc_auc_score(positive, scores))


@pytest.mark.parametrize("model", ["lda", "knn", "logistic"])
def test_real_groups_are_found_and_noise_stays_at_chance(model):
    assert model in CLASSIFIERS
    assert pt.separability(measurements(spread=0.2), model=model).macro_f1 > 0.9
    noise = measurements(groups=4, size=20, traits=120, spread=0)
    noise.iloc[:, 3:] = noise.iloc[:, 3:].mask(np.random.default_rng(1).random((80, 120)) < 0.1)
    result = pt.separability(noise, model=model, repeats=2)
    assert result.intervals["accuracy"][0] < result.chance["accuracy"] == pytest.approx(0.25, abs=0.02)


def test_a_subject_is_never_on_both_sides():
    people = measurements(groups=4, size=10, traits=8, spread=0)
    again = pd.concat([people] * 3, ignore_index=True)
    again.iloc[:, 3:] += np.random.default_rng(2).normal(0, 0.05, (120, 8))
    assert (
        pt.separability(again, model="knn", subject="id").accuracy
        < 0.45
        < 0.7
        < pt.separability(again, model="knn").accuracy
    )


def test_repeats_do_not_narrow_the_interval():
    table = measurements(spread=0.03)
    once, often = (np.ptp(pt.separability(table, repeats=repeats).intervals["accuracy"]) for repeats in (1, 20))
    assert often > 0.7 * once


def test_the_command_reports_totals_only(cli, write):
    path = write("t.csv", measurements()[11:].to_csv(index=False))
    ran = cli("separability", path, "--json", "--test-share", "0.33", "--out", "out")
    assert 0 <= ran.json["accuracy"] <= 1
    assert "s020" not in ran.out
    assert "Site A" in said(pt.separability(path))
