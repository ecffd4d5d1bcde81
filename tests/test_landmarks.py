from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from helpers import said
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import phenotree as pt

POINTS = np.array([[[1, 2], [3, 4.5], [5, 0]], [[7, 8], [np.nan, np.nan], [9, 1]]])
FILES = {
    "a.tps": "lm=3\n1 2\n3 4.5\n5 0\nID = a\n\nLM=3\n14 16\n-1 -1\n18 2\nID=b\nSCALE=0,5\n",
    "curve.TPS": "LM=1\n1 2\nCURVES=1\nPOINTS=2\n3,0 4,5\n5 0\nID=a\nLM=1\n7 8\nCURVES=1\nPOINTS=2\nNA NA\n9 1\nID=b\n",
    "a.nts": '"comment\n1 2L 6 1 -999 DIM=2\na b\n1 2 3 4.5\n5 0\n7 8 -999 -999 9 1\n',
    "b.nts": "1 2b 6 1 9999 dim=2\na 1 2 3 4.5 5 0\nb 7 8 9999 9999 9 1\n",
    "morphologika.txt": (
        "[Individuals]\n2\n[landmarks]\n3\n[dimensions]\n2\n[names]\na\nb\n[rawpoints]\n'#1\n1 "
        "2\n3 4.5\n5 0\n'#2\n7 8\n9999 9999\n9 1\n"
    ),
    "wide.csv": "ID,X1,Y1,X2,Y2,X3,Y3\na,1,2,3,4.5,5,0\nb,7,8,,,9,1\n",
    "named.csv": "id,nose_x,nose_y,eye_x,eye_y,ear_x,ear_y\na,1,2,3,4.5,5,0\nb,7,8,NA,NA,9,1\n",
    "long.csv": "specimen,landmark,x,y\nb,3,9,1\na,1,1,2\na,2,3,4.5\na,3,5,0\nb,1,7,8\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_points(write, name):
    landmarks = pt.read_landmarks(write(name, FILES[name]))
    assert np.array_equal(landmarks.coordinates, POINTS, equal_nan=True)
    assert landmarks.ids == ("a", "b")


def test_minus_one_is_missing_and_other_negatives_are_real(write):
    missing = pt.read_landmarks(write("a.tps", "LM=3\n5 5\n-1 -1\n-1 -1\nID=a\nSCALE=0.5")).coordinates
    assert np.array_equal(missing, [[[2.5, 2.5], [np.nan] * 2, [np.nan] * 2]], equal_nan=True)
    real = pt.read_landmarks(write("b.tps", "LM3=3\n1 -2 3\n2 -1 0\n0 -4 1\nID = a")).coordinates
    assert real.tolist() == [[[1, -2, 3], [2, -1, 0], [0, -4, 1]]]


def test_a_short_specimen_is_named_by_its_line(write):
    with pytest.raises(pt.InputError, match="line 7: this specimen announces 3 points and has 2"):
        pt.read_landmarks(write("a.tps", FILES["a.tps"].replace("18 2\n", "")))


@settings(max_examples=500)
@given(st.sampled_from(list(FILES)), st.integers(0, 90), st.integers(0, 12), st.text("\n =,.0139Lx[]", max_size=3))
def test_damaged_files_give_points_or_a_clear_error(tmp_path_factory, name, at, cut, inserted):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(FILES[name][:at] + inserted + FILES[name][at + cut :])
    with suppress(pt.InputError):
        assert pt.read_landmarks(path).coordinates.shape[2] in (2, 3)


def posed(shapes, rng):
    turns = Rotation.random(len(shapes), rng=rng).as_matrix()
    return shapes @ turns * rng.uniform(1, 3, (len(shapes), 1, 1)) + rng.normal(0, 9, (len(shapes), 1, 3))


def test_pose_size_mirroring_and_gaps_leave_one_shape():
    rng = np.random.default_rng(0)
    shapes = posed(np.repeat(rng.normal(size=(1, 9, 3)), 12, axis=0), rng)
    shapes[3, :, 1] *= -1
    shapes[np.arange(12), np.arange(12) % 9] = np.nan  # so that no specimen is complete
    fit = pt.superimpose(shapes)
    assert fit.distances_to_mean.max() < 1e-6
    assert np.flatnonzero(fit.mirrored).tolist() == [3]
    assert np.array_equal(np.isnan(fit.aligned), np.isnan(shapes))


def test_the_mean_is_the_leading_eigenvector_in_two_dimensions():
    rng = np.random.default_rng(1)
    shapes = rng.normal(size=(7, 2)) + rng.normal(0, 0.2, (20, 7, 2))
    planar = shapes @ [1, 1j]
    planar -= planar.mean(axis=1, keepdims=True)
    planar /= np.linalg.norm(planar, axis=1, keepdims=True)
    mean = np.linalg.eigh(planar.T @ planar.conj())[1][:, -1]
    assert np.allclose(pt.superimpose(shapes).distances_to_mean, np.arccos(np.abs(planar @ mean.conj())))


def test_sliding_removes_the_spacing_along_a_curve():
    along = np.linspace(0, np.pi, 15) + np.random.default_rng(2).normal(0, 0.03, (20, 15)) * (np.arange(15) % 14 > 0)
    arcs = np.stack([np.cos(along), np.sin(along)], axis=2)
    slid = pt.superimpose(arcs, np.arange(13)[:, None] + np.arange(3))
    assert slid.distances_to_mean.mean() < pt.superimpose(arcs).distances_to_mean.mean() / 5


def test_landmarks_take_the_same_path_as_other_traits():
    rng = np.random.default_rng(3)
    base, pairs = rng.normal(size=(8, 3)), rng.normal(0, 0.1, (3, 8, 3))
    means = np.repeat(base + pairs, 2, axis=0) + rng.normal(0, 0.02, (6, 8, 3))
    shapes = posed(np.repeat(means, 10, axis=0) + rng.normal(0, 0.02, (60, 8, 3)), rng)
    shapes[4, 2], shapes[5, :6] = np.nan, np.nan
    table = pd.DataFrame(shapes.reshape(60, -1), columns=[f"{axis}{point}" for point in range(1, 9) for axis in "xyz"])
    result = pt.infer(
        table.assign(species=np.repeat(list("ABCDEF"), 10)), reference="((A,B),(C,D),(E,F));", bootstrap=100
    )
    assert (result.references[0].metrics["rf"], result.sample.specimens) == (0, 59)
    assert "lack over half of the landmarks: row 6" in said(result)
