import gzip
from contextlib import suppress

import dendropy
import numpy as np
import pytest
from helpers import random_tree, same_tree
from hypothesis import given, settings
from hypothesis import strategies as st

import phenotree as pt
from phenotree.core.labels import label_key
from phenotree.formats.text import Document
from phenotree.formats.trees import trees_in

labels = st.lists(
    st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=8).filter(label_key),
    min_size=4,
    max_size=9,
    unique_by=label_key,
)

BEAST = """#NEXUS
[written by a sampler; it's long]
Begin taxa; Dimensions ntax=4;
  Taxlabels 'Homo sapiens'[&!color=#ff0000] Pan O'Brien 'a;b' ;
End;
Begin trees;
  Translate
    1 'Homo sapiens', 2 Pan,
    3 O'Brien, 4 'a;b'
  ;
tree STATE_0 [&lnP=-3.1,x={1,2}] = [&R] ((1[&rate=0.1]:1.0,2:[&r={1,2}]1e0)[&posterior=0.9]:2,(3:1,4:1):2);
   TREE * 'gen = 2' = [&U] ((1:1,3:1):2,2:1,4:1);
"""


@given(labels, st.data())
def test_newick_and_nexus_round_trip(tmp_path_factory, names, data):
    shape = random_tree(len(names), np.random.default_rng(data.draw(st.integers(0, 99))), most_children=4)
    lengths = data.draw(
        st.lists(
            st.floats(-1e200, 1e200).filter(lambda x: x == 0 or abs(x) > 1e-200),
            min_size=shape.num_nodes,
            max_size=shape.num_nodes,
        )
    )
    tree = pt.Tree(names, shape.parent, lengths, {shape.num_nodes - 1: "top (all)"})
    assert pt.Tree.from_newick(tree.to_newick()).to_newick() == tree.to_newick()
    for suffix in ("nwk", "nex"):
        path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
        pt.write_trees([tree, tree], path)
        assert [read.to_newick() for read in pt.read_trees(path)] == [tree.to_newick()] * 2


def test_lengths_are_read_exactly_as_python_reads_them():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 30, 20_000)).tolist()
    texts = [
        *map(repr, values),
        *(f"{value:.6f}" for value in values[:2000] if abs(value) < 1e9),
        ".5",
        "5.",
        "+1E+2",
        "0e0",
    ]
    tree = pt.Tree.from_newick("(" + ",".join(f"t{tip}:{text}" for tip, text in enumerate(texts)) + ");")
    assert tree.lengths[:-1].tolist() == [float(text) for text in texts]


@settings(max_examples=1500)
@given(
    st.text("(),:;'\"[] \nAB1.e-", max_size=24),
    st.sampled_from(["", "(", "((A,B),", "#NEXUS\nbegin trees; translate 1 A; tree a = "]),
)
def test_any_text_gives_valid_trees_or_a_clear_error(text, opening):
    with suppress(pt.InputError):
        for tree in trees_in(Document("fuzz", f"{opening}{text}\n".encode())):
            assert pt.Tree(tree.labels, tree.parent, tree.lengths).num_tips == tree.num_tips


def test_dendropy_reads_what_we_write(tmp_path):
    tree = pt.Tree.from_newick("(('x (y); z':1,'it''s':2)90:1,a_1:3,'a=b':4);")
    for name, schema in (("t.nwk", "newick"), ("t.nex", "nexus")):
        pt.write_trees(tree, tmp_path / name)
        theirs = dendropy.Tree.get(path=tmp_path / name, schema=schema, preserve_underscores=True)
        assert [(leaf.taxon.label, leaf.edge.length) for leaf in theirs.leaf_nodes()] == [
            ("x (y); z", 1),
            ("it's", 2),
            ("a_1", 3),
            ("a=b", 4),
        ]


def test_nexus_as_samplers_write_it(write):
    first, second = pt.read_trees(write("run.trees.gz", gzip.compress(BEAST.encode())))
    assert first.to_newick() == "(('Homo sapiens':1,Pan:1):2,('O''Brien':1,'a;b':1):2);"
    assert pt.compare_trees(first, second, "rf") == 2


@pytest.mark.parametrize(
    "body",
    [
        "begin trees; Translate 1 A,2 B,3 C; tree t = ((A,B),C); end;",
        "begin taxa; taxlabels A B C; end; begin trees; tree t = ((1,2),3); end;",
    ],
)
def test_nexus_tips_by_name_or_number(write, body):
    assert pt.read_trees(write("t.nex", f"#nexus\n{body}"))[0].labels == ("A", "B", "C")


def test_trees_of_one_file_may_differ_in_tips(write):
    texts = ["((A,B),C,D);", "((D,B),C,A);", "((A,B),C,E);", "(A,B);", "((A,C),B,D);"]
    trees = pt.read_trees(write("t.nwk", "\r\n".join(texts)))
    assert [set(tree.labels) for tree in trees] == [set(text) - set("(),;") for text in texts]
    assert same_tree(pt.Tree(trees[1].labels, trees[1].parent, np.zeros(6)), "((B:0,D:0):0,A:0,C:0);")
    with pytest.raises(pt.InputError, match="tree 2, repeats the label A"):
        pt.read_trees(write("t.nwk", "(A,B,C);(A,A,B);"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((A,B),C;", "line 1, column 9.*still open"),
        ("(A,B),C);", "column 6"),
        ("(A,\nB:x,C);", "line 2, column 3.*number"),
        ("(A,,C);", "no name"),
        ("(A,'B,C);", "quote"),
        ("", "empty"),
        ("#NEXUS\nbegin trees;\ntree a = ((A,B),C;\nend;", "line 3, column 18"),
    ],
)
def test_broken_trees_give_the_place(write, text, message):
    with pytest.raises(pt.InputError, match=f"broken.tre.*{message}"):
        pt.read_trees(write("broken.tre", text))


def test_a_ladder_of_fifty_thousand_tips():
    text = "(" * 49_999 + "t0" + "".join(f",t{tip})" for tip in range(1, 50_000)) + ";"
    ladder = pt.Tree.from_newick(text)
    assert ladder.to_newick() == text
    swapped = text.replace(",t7)", ",x)").replace(",t8)", ",t7)").replace(",x)", ",t8)")
    assert pt.compare_trees(ladder, swapped, "rf") == 2
    assert 0 < pt.compare_trees(ladder, swapped) < 1e-6
    assert pt.compare_trees(ladder, pt.midpoint_root(ladder), "different_phylogenetic_info") == 0
    with pytest.raises(pt.TooLargeError, match="limit"):
        pt.compare_trees(ladder, pt.Tree(np.random.default_rng(0).permutation(ladder.labels), ladder.parent))
