from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

import phenotree as pt
from phenotree.formats.matrices import matrix_in
from phenotree.formats.text import Document

EXPECTED = [[0, 1.5, 2, 3], [1.5, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
FORMS = {
    "square": ",A,B,C,D\nA,0,1.5,2,3\nB,1.5,0,4,5\nC,2,4,0,6\nD,3,5,6,0",
    "corner and title": "Distances\n\npop;A;B;C;D\nA;0;1,5;2;3\nB;1,5;0;4;5\n;;;;\nC;2;4;0;6\nD;3;5;6;0\n",
    "header one short": '"A"\t"B"\t"C"\t"D"\r"A"\t0\t1.5\t2\t3\r"B"\t1.5\t0\t4\t5\r"C"\t2\t4\t0\t6\r"D"\t3\t5\t6\t0\r',
    "rows in another order": ",A,B,C,D\nd,3,5,6,0\nB,1.5,0,4,5\nA,0,1.5,2,3\nC,2,4,0,6",
    "lower": ",A,B,C,D\nA,,,,\nB,1.5,,,\nC,2,4,,\nD,3,5,6,",
    "upper with dashes": ",A,B,C,D\nA,-,1.5,2,3\nB,,-,4,5\nC,,,-,6\nD,,,,-",
    "zeros above": ",A,B,C,D\nA,0,0,0,0\nB,1.5,0,0,0\nC,2,4,0,0\nD,3,5,6,0",
    "as R prints a dist": "    A B C\nB 1.5\nC 2.0 4\nD 3.0 5 6",
    "no row labels": "A,B,C,D\n0,1.5,2,3\n1.5,0,4,5\n2,4,0,6\n3,5,6,0",
    "no header": "A,0,1.5,2,3\nB,1.5,0,4,5\nC,2,4,0,6\nD,3,5,6,0",
    "phylip": "    4\nA 0 1.5 2 3\nB 1.5 0 4 5\nC 2 4 0 6\nD 3 5 6 0\n",
    "phylip lower": "4\nA\nB\t1.5\nC\t2\t4\nD\t3\t5\t6\n",
    "phylip wrapped": "4\nA 0 1.5\n  2 3\nB 1.5 0\n  4 5\nC 2 4\n  0 6\nD 3 5\n  6 0\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_matrix(write, form):
    matrix = pt.read_distances(write("m.txt", FORMS[form]))
    assert (matrix.labels, matrix.values.tolist()) == (tuple("ABCD"), EXPECTED)


def test_strict_phylip_names_may_hold_spaces_and_touch_the_numbers(write):
    matrix = pt.read_distances(write("m.phy", "3\nPop 1     \nLongName100.25\nPop 3     0.5 0.75\n"))
    assert matrix.labels == ("Pop 1", "LongName10", "Pop 3")
    assert squareform(matrix.values).tolist() == [0.25, 0.5, 0.75]


@given(
    st.integers(2, 7), st.integers(0, 999), st.sampled_from(["csv", "tsv", "npy", "phy", "lower.phy"]), st.booleans()
)
def test_round_trip(tmp_path_factory, size, seed, kind, numbered):
    rng = np.random.default_rng(seed)
    names = rng.permutation(["=1+1", 'a,"b"', "北京", "-x", "'=y", "é;è", "<b>"] if not numbered else list("1234567"))[
        :size
    ]
    matrix = pt.DistanceMatrix(squareform(rng.normal(size=size * (size - 1) // 2) * 10.0 ** rng.integers(-9, 9)), names)
    path = tmp_path_factory.getbasetemp() / f"round.{kind}"
    pt.write_distances(matrix, path, lower="lower" in kind)
    read = pt.read_distances(path)
    assert read.labels == matrix.labels
    assert np.array_equal(read.values, matrix.values)


def test_labels_are_not_written_as_formulas(tmp_path):
    pt.write_distances(pt.DistanceMatrix([[0, 1], [1, 0]], ["=1+1", "@a"]), tmp_path / "m.csv")
    assert (tmp_path / "m.csv").read_text().splitlines()[0] == ",'=1+1,'@a"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMS["square"].replace(",4,5", ",x,5"), "line 3: 'x' is not a distance"),
        (FORMS["square"].replace("D,3", "D,9"), "from A to D is 3"),
        (FORMS["square"].replace(",4,5", ",4,5,7"), "line 3: there are more than 4"),
        (FORMS["phylip"].replace("0 6", "0"), "line 4: there are 3 distances"),
        ("5\nA 0 1\nB 1 0\n", "announces 5 rows"),
        ("id,x\na,1\nb,2\n", "not a distance matrix"),
    ],
)
def test_faults_are_named(write, text, message):
    with pytest.raises(pt.InputError, match=message):
        pt.read_distances(write("m.txt", text))


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "m.npy", np.array([[{}]]), allow_pickle=True)
    with pytest.raises(pt.InputError, match="cannot be read"):
        pt.read_distances(tmp_path / "m.npy")


@settings(max_examples=600)
@given(
    st.sampled_from(list(FORMS.values())), st.integers(0, 70), st.integers(0, 30), st.text(',;\t \n"0A1.-', max_size=4)
)
def test_damaged_files_give_a_valid_matrix_or_a_clear_error(text, at, cut, inserted):
    with suppress(pt.InputError):
        matrix = matrix_in(Document("fuzz", f"{text[:at]}{inserted}{text[at + cut :]}\n".replace("\r", "\n").encode()))
        assert matrix is None or np.array_equal(matrix.values, matrix.values.T, equal_nan=True)


def test_the_pemberton_matrix(data):
    matrix = pt.read_distances(data / "human_genetic_reference/pemberton_nei_distance.tsv")
    assert (len(matrix), matrix.labels[:2]) == (261, ("!XunKxoe", "Ache"))
