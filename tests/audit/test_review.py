"""A review from Python, with no server."""

import pytest
from corpus.samples import tmx, tu

import diglot

PAIRS = [("Save 30 files", "40 Dateien"), ("Open %s", "Öffnen"), ("Close", "Schließen")]


@pytest.fixture
def model(tmp_path):
    diglot.TranslationModel.train(PAIRS).save(tmp_path / "model")
    return diglot.TranslationModel.load(tmp_path / "model")


def decide(review, source, *decision):
    review.decide(next(c.id for c in review.cases() if c.finding.pair.source == source), *decision)


def test_two_reviews_share_their_decisions(model, file, tmp_path):
    text = "".join(f"{source},{target}\n" for source, target in PAIRS)
    one, other = (diglot.Review(model, diglot.read_corpus(file("m.csv", text))) for _ in "ab")
    other.cases()
    decide(one, "Open %s", "fix", "%s öffnen")
    decide(other, "Save 30 files", "reject")
    for review in (one, other):
        counts = review.split(tmp_path / "kept.csv", tmp_path / "rejected.csv")
        assert (counts.kept, counts.corrected, counts.rejected) == (2, 1, 1)
        assert (tmp_path / "kept.csv").read_text() == "Open %s,%s öffnen\nClose,Schließen\n"
    decide(other, "Open %s", None)
    assert {case.decision and case.decision.action for case in one.cases()} == {None, "reject"}


def test_a_decision_on_bare_text_holds_for_the_pair_with_its_codes(model, file, tmp_path):
    decide(diglot.Review(model), "Open %s", "fix", "%s öffnen")
    path = file("m.tmx", tmx(tu(en='Open %s<ph x="1"/>', de='Öffnen<ph x="1"/>')))
    diglot.Review(model, diglot.read_corpus(path)).export(tmp_path / "kept.tmx")
    assert '%s öffnen<ph x="1"/>' in (tmp_path / "kept.tmx").read_text()


def test_a_decision_in_one_context_says_nothing_of_another(model, file):
    def review(*contexts):
        rows = "".join(f"Open %s,Öffnen,{context}\n" for context in contexts)
        return diglot.Review(
            model, diglot.read_corpus(file("m.csv", f"source,target,context\n{rows}"))
        )

    decide(review("menu"), "Open %s", "reject")
    assert [case.decision for case in review("door").cases()] == [None]


def test_refusals(model):
    with pytest.raises(diglot.InputError, match="save it first"):
        diglot.Review(diglot.TranslationModel.train(PAIRS))
    with pytest.raises(diglot.InputError, match="needs a target"):
        decide(diglot.Review(model), "Open %s", "fix")
    with pytest.raises(diglot.InputError, match="no case 'x'"):
        diglot.Review(model).decide("x", "keep")
