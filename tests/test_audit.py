import numpy as np
import pandas as pd
import pytest
from helpers import measurements, said

import phenotree as pt


def distances(table, **options):
    return pt.infer(table, bootstrap=0, **options).distances.values


def changed(row, column, value, table=None):
    table = measurements() if table is None else table
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["measurements", "skewed", "counts", "scores", "centred", "means"])
def test_clean_data_raise_no_alarm(kind, seed):
    rng, size = np.random.default_rng(seed), (1 if kind == "means" else [3, 10, 60][seed % 3])
    table = measurements(groups=12, size=size, traits=[2, 5, 14, 30][seed % 4], seed=seed, spread=0.3).drop(
        columns=["ID", "Sex"]
    )
    shape = table.iloc[:, 1:].shape
    others = {
        "skewed": rng.lognormal(2, 0.8, shape),
        "counts": rng.poisson(2, shape),
        "scores": rng.integers(0, 4, shape),
        "centred": rng.normal(0, 3, shape).round(),
    }
    if kind in others:
        table.iloc[:, 1:] = others[kind].astype(float)
    result = pt.check(table)
    assert (result.questions, result.notes) == ([], [])


@pytest.mark.parametrize("code", [0, -1, -9, -99, -999, 999, 9999, "?", "n/a", "-"])
def test_missing_codes_are_missing(code):
    coded = changed([3, 40], "lenB", code, measurements().astype({"lenB": object}))
    assert np.allclose(distances(coded), distances(changed([3, 40], "lenB", np.nan)))


def test_the_user_has_the_last_word_on_codes():
    assert np.allclose(
        distances(changed(3, "lenB", 77.77), missing="lenB=77.77"), distances(changed(3, "lenB", np.nan))
    )
    assert "missing" not in said(pt.check(changed(3, "lenB", 0), real_values="lenb"))


@pytest.mark.parametrize("factor", [10, 0.1, 100])
@pytest.mark.parametrize("columns", [["lenC"], ["lenA", "lenB", "lenC", "lenD", "lenE", "lenF"]])
def test_a_lone_slip_is_mended_and_named(factor, columns):
    table = measurements()
    table.loc[17, columns] *= factor
    assert np.allclose(distances(table), distances(measurements()))
    assert "lenC of s017" in said(pt.check(table))


@pytest.mark.parametrize("rows", [slice(0, 11), slice(0, 71, 3)])
def test_another_unit_in_many_rows_stops_the_run_until_settled(rows):
    table = measurements(groups=10)
    table.loc[rows, "lenC"] *= 10
    with pytest.raises(pt.InputError, match=r"tenfold.*lenC.*--slips mend"):
        distances(table)
    assert np.allclose(distances(table, slips="mend"), distances(measurements(groups=10)))
    assert not np.allclose(distances(table, slips="keep", outliers="keep"), distances(measurements(groups=10)))


def test_an_outlier_that_would_shift_its_group_stops_the_run():
    table = measurements()
    table.loc[5, "lenD"] *= 2.5
    with pytest.raises(pt.InputError, match=r"lenD of s005.*--outliers drop"):
        distances(table)
    assert np.allclose(distances(table, outliers="drop"), distances(changed(5, "lenD", np.nan)))
    assert "lenD of s005" in said(pt.check(table, outliers="keep"))


def test_duplicates_count_once_or_leave_both_groups():
    table = measurements(traits=10)
    twice = pd.concat([table, table[7:8]], ignore_index=True)
    assert np.allclose(distances(twice), distances(table))
    assert pt.check(twice, keep_duplicates=True).specimens == 73
    assert np.allclose(distances(changed(72, "Population", "Site F", twice)), distances(table.drop(7)))


def test_spellings_of_one_label_are_merged_and_named():
    table = changed(1, "Population", "site_a", changed(2, "Population", "SITE  A. "))
    assert np.allclose(distances(table), distances(measurements()))
    assert "'site_a'" in said(pt.check(table))


def test_a_collinear_trait_is_named_and_counted_once():
    table = measurements(size=30)
    summed = table.assign(sum=table.lenA + table.lenB)
    assert "follow from other traits, which Mahalanobis distances count only once: sum" in said(pt.check(summed))
    assert np.allclose(distances(summed), distances(table))


def test_check_lists_questions_and_exits_with_two(cli, write):
    table = measurements()
    assert cli("check", write("t.csv", table.to_csv(index=False))).status == 0
    table.loc[::3, "lenC"] *= 10
    ran = cli("check", write("t.csv", table.to_csv(index=False)))
    assert (ran.status, "--slips mend" in ran.out) == (2, True)
