import gzip
from contextlib import suppress

import numpy as np
import pytest
from helpers import clades_of, oracle, said, same_tree
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

import phenotree as pt
from phenotree.formats.alignments import alignment_in
from phenotree.formats.text import Document

SEQUENCES = {"Homo": "ACGTACGTAC-TNA", "Pan_x": "ACGTTCGRACGT?A", "Gorilla123": "TCGTACGTACGTAA"}
FORMS = {
    "fasta": (
        "; a comment\n>Homo a description\nacgu acgu\nac-una\n\n>Pan_x 2\nACGTTCGRACGT?A\n>Gorilla123\nTCGTACGTACGTAA"
    ),
    "relaxed": " 3 14\nHomo ACGTACGTAC-TNA\nPan_x   ACGTTCGRAC GT?A\nGorilla123 TCGTACGTACGTAA\n",
    "strict": "3 14\nHomo      ACGTACGTAC-TNA\nPan_x     ACGTTCGRACGT?A\nGorilla123TCGTACGTACGTAA\n",
    "interleaved": "3 14 I\nHomo      ACGTACG\nPan_x     ....T..\nGorilla123T......\n\nTAC-TNA\nR..G.?.\n...G.A.\n",
    "sequential": "3 14\nHomo ACGTACG\nTAC-TNA\nPan_x ACGTTCG\nRACGT?A\nGorilla123 TCGTACG\nTACGTAA\n",
    "nexus": "#NEXUS\nbegin data; dimensions ntax=3 nchar=14; format datatype=dna gap=* missing=?;\nmatrix [c;]\n"
    "'Homo' ACGTACG\nTAC*T{AG}A\nPan_x\nACGTTCGRACGT?A [14]\nGorilla123 TCGTACGTACGTAA;\nend;",
    "nexus interleaved": "#nexus\nBEGIN CHARACTERS; DIMENSIONS NCHAR=14; FORMAT INTERLEAVE MATCHCHAR=.;\nMATRIX\n"
    "Homo ACGTACG\nPan_x ....T..\nGorilla123 T......\n\nHomo TAC-TNA\nPan_x R..G.?.\nGorilla123 ...G.A.\n;\nEND;",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_alignment(write, form):
    for path in (write("a.txt", FORMS[form].replace("\n", "\r\n")), write("a.gz", gzip.compress(FORMS[form].encode()))):
        alignment = pt.read_alignment(path)
        assert dict(zip(alignment.labels, alignment.sequences, strict=True)) == SEQUENCES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nACGT\n>b\nACG", "b has 3 sites.*Align"),
        (">a\nMKLE\n>b\nMKIE", "Protein"),
        ("2 4\na ACGT\nb ACG", "2 sequences of 4"),
        (">a\nAC\n>a\nAC", "repeats"),
    ],
)
def test_faults_are_named(write, text, message):
    with pytest.raises(pt.InputError, match=f"a.txt.*{message}"):
        pt.read_alignment(write("a.txt", text))


@settings(max_examples=600)
@given(
    st.sampled_from(list(FORMS.values())), st.integers(0, 160), st.integers(0, 30), st.text(">\n ;'[A.1{", max_size=3)
)
def test_damaged_files_give_an_alignment_or_a_clear_error(text, at, cut, inserted):
    with suppress(pt.InputError):
        alignment = alignment_in(Document("fuzz", f"{text[:at]}{inserted}{text[at + cut :]}\n".encode()))
        assert alignment is None or len(alignment.sites) == len(alignment.labels)


@pytest.mark.parametrize("case", oracle("dna_distances")["cases"], ids=lambda case: case["name"])
def test_distances_equal_those_of_ape(case):
    alignment = pt.Alignment(case["sequences"], case["labels"])
    for setting, models in case["expected"].items():
        for model, expected in models.items():
            if model != "paralin_ape":
                gamma = 0.5 if "gamma" in setting + model else None
                values = pt.dna_distances(
                    alignment, model.removesuffix("_gamma"), setting.partition("_")[0], gamma
                ).values
                assert np.allclose(
                    squareform(values, checks=False), np.array(expected, float), 0, 1e-9, equal_nan=True
                ), (setting, model)


@pytest.mark.parametrize("model", ["raw", "paralin"])
def test_many_sequences_equal_their_single_pairs(model):
    alignment = pt.simulate(tips=1100, sites=130, traits=0, height=0.1).alignment
    values = pt.dna_distances(alignment, model).values
    for i, j in [(0, 1), (127, 128), (1099, 3), (908, 909), (1000, 1099)]:
        pair = pt.Alignment([alignment.sites[row].tobytes().decode() for row in (i, j)], "ab")
        assert values[i, j] == values[j, i] == pytest.approx(pt.dna_distances(pair, model).values[0, 1])
        assert model != "raw" or values[i, j] == pytest.approx(np.mean(alignment.sites[i] != alignment.sites[j]))


@pytest.mark.parametrize("model", ["F81", "F84", "TN93"])
def test_a_base_that_never_occurs(model):
    assert np.isfinite(
        pt.dna_distances(pt.Alignment(["AACCTTAACC", "AACCTTAACT", "CACCTTAACT"], "abc"), model).values
    ).all()


def test_a_saturated_pair_is_named():
    with pytest.raises(pt.InputError, match=r"between a and b.*saturated"):
        pt.infer(pt.Alignment(["AAAACCCC", "CCCCGGGG", "AAAACCCG"], "abc"))


@pytest.mark.parametrize(
    ("model", "gamma"), [("jc69", None), ("k80", 0.5), ("f81", None), ("f84", None), ("tn93", None), ("tn93", 1)]
)
def test_simulated_sequences_are_as_far_apart_as_their_tree_says(model, gamma):
    made = pt.simulate(tips=5, sites=200_000, traits=0, model=model, gamma=gamma, clock="relaxed", seed=1)
    assert np.allclose(
        pt.dna_distances(made.alignment, model, gamma=gamma).values,
        pt.patristic_distances(made.tree).values,
        0.03,
        0.001,
    )


def test_simulated_trees_have_their_shapes():
    trees = {
        shape: [pt.simulate(tips=4, sites=0, traits=0, shape=shape, seed=seed).tree for seed in range(400)]
        for shape in ("birth-death", "uniform")
    }
    for shape, balanced in (("birth-death", 1 / 3), ("uniform", 1 / 5)):
        assert np.mean([3 not in tree.clade_sizes() for tree in trees[shape]]) == pytest.approx(balanced, abs=0.06)
    assert all(np.allclose(tree.depths(tree.lengths)[:4], 0.25) for tree in trees["birth-death"])


def test_convergent_tips_come_together_and_the_files_join_the_commands(cli):
    made = cli(
        "simulate",
        "--tips",
        "20",
        "--traits",
        "60",
        "--convergent",
        "4",
        "--convergence",
        "0.95",
        "--out",
        "sim",
        "--json",
    ).json
    traits = cli("infer", "sim/traits.csv", "--reference", "sim/alignment.fasta", "--bootstrap", "0", "--json").json
    assert set(made["convergent_tips"]) in clades_of(
        pt.outgroup_root(pt.Tree.from_newick(traits["tree"]), made["convergent_tips"])
    )
    dna = cli("infer", "sim/alignment.fasta", "--reference", "sim/tree.nwk", "--distance", "K2P", "--json").json
    assert dna["references"][0]["metrics"]["tree_distance"] < 0.15 < traits["references"][0]["metrics"]["tree_distance"]
    assert (dna["support"]["kinds"], dna["dna"]["model"]) == (["sites"], "k80")


def test_the_site_bootstrap_against_a_plain_one():
    alignment, rng = pt.simulate(tips=8, sites=120, traits=0, seed=3, height=0.1).alignment, np.random.default_rng(0)
    result = pt.infer(alignment, distance="raw", bootstrap=2000)
    drawn = (alignment.sites[:, rng.integers(120, size=120)] for _ in range(2000))
    plain = [
        pt.build_tree(pt.DistanceMatrix((sites[:, None] != sites).mean(axis=2), alignment.labels)) for sites in drawn
    ]
    assert np.allclose(
        result.support.by_node["sites"], pt.branch_support(result.tree, plain), atol=0.06, equal_nan=True
    )


@pytest.mark.parametrize("name", ["woodmouse", "laurasiatherian"])
def test_real_alignments_give_apes_tree(data, name):
    result = pt.infer(data / f"sequences/{name}.fasta", distance="K80", bootstrap=20)
    assert same_tree(result.tree, pt.read_trees(data / f"sequences/{name}.nj_K80.nwk")[0], 1e-8)
    assert ("105 gaps" in said(result)) == (name == "woodmouse")
