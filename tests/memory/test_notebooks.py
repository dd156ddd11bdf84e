"""How models and results show themselves, at a prompt and in a notebook."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

import diglot

HOSTILE = "<script>alert(1)</script>", "$a$&amp;{{7*7}}", "\x1b[2J"
PAIRS = [("the house", "la maison"), ("the flower", "la fleur"), ("a flower", "une fleur")]


@pytest.fixture(scope="module")
def model():
    odd = f"house {' '.join(HOSTILE)}", f"{HOSTILE[0]} maison"
    pairs = [diglot.Pair(*pair, source_lang="en", target_lang="fr") for pair in PAIRS]
    return diglot.TranslationModel.train([*pairs, diglot.Pair(*odd, file="<i>.tsv", line=2)])


def test_reprs_tell_what_a_thing_holds(model, file):
    aligner = diglot.Aligner.train(PAIRS)
    expected = "<Aligner: joint, both directions, tokenised text, 4 source and 4 target words>"
    assert repr(aligner) == expected
    assert repr(model) == "<TranslationModel: en to fr, 4 pairs>"
    assert repr(model.concordance("flower")) == "<Concordance: 2 hits; 'fleur' 2>"
    assert repr(aligner.align_pair(*PAIRS[0])).startswith("<Alignment: the–la house–maison; score")
    assert repr(aligner.align_pair("", "la")) == "<Alignment: no links; score 0.00>"
    long = replace(aligner.align_pair(*PAIRS[0]), links=[(0, 0)] * 99)
    assert repr(long).count("–") == 12
    assert repr(diglot.read_corpus(path := file("a.tsv", ""))) == f"<Corpus: {path}>"


@pytest.mark.parametrize("source", [f"the house {' '.join(HOSTILE)}", ""])
def test_an_alignment_is_a_picture_of_its_words_and_links(source):
    alignment = diglot.Aligner.train(PAIRS).align_pair(source, "la maison")
    picture = ElementTree.fromstring(alignment._repr_svg_())
    words = [one.text for one in picture.findall(".//{*}text")][1:]
    assert words == [*source.replace("\x1b", r"\x1b").split(), "la", "maison"]
    assert len(picture.findall(".//{*}circle")) == len(alignment.links)


def test_a_concordance_is_a_table_whose_text_stays_text(model):
    table = ElementTree.fromstring(model.concordance("house")._repr_html_())
    cells = ["".join(cell.itertext()) for cell in table.iter("td")]
    assert f"house {HOSTILE[0]} {HOSTILE[1]} \\x1b[2J" in cells
    assert "<i>.tsv, line 2" in cells
    assert {mark.text for mark in table.iter("mark")} == {"house", "maison"}
    assert not {"script", "i"} & {one.tag for one in table.iter()}
    assert "mathjax_ignore" in table.get("class")


def test_a_concordance_tells_what_it_leaves_out(model):
    assert ">0 hits<" in model.concordance("garden")._repr_html_()
    twice = diglot.TranslationModel.train([*PAIRS, ("house", "logis")])
    assert "2 hits, of which 1 in rarer" in twice.concordance("house", k=1)._repr_html_()
