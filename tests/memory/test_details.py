"""Format 2 keeps all that a pair has."""

from dataclasses import asdict, replace

import pytest
from corpus.samples import PO, SDLXLIFF, TMX

from diglot import Pair, TranslationModel, read_corpus


@pytest.mark.parametrize(("name", "text"), [("m.tmx", TMX), ("m.po", PO), ("m.sdlxliff", SDLXLIFF)])
def test_a_saved_model_gives_its_pairs_back_whole(file, tmp_path, name, text):
    corpus = read_corpus(file(name, text), source_lang="en")
    TranslationModel.train(corpus).save(tmp_path / "model")
    model = TranslationModel.load(tmp_path / "model")
    assert list(map(asdict, model.pairs())) == list(map(asdict, corpus))
    assert (model.source_lang[:2], model.target_lang[:2]) == ("en", "de")


def test_of_equal_matches_the_newest_comes_first():
    old = Pair("Sign in now", "Einloggen", changed="2020-01-01T00:00:00Z")
    new = Pair("Sign in now", "Anmelden", created="2025-01-01T00:00:00Z")
    undated = [Pair("Sign in now", "Rein")] * 5
    model = TranslationModel.train([*undated, replace(new, created=None), old, old, old, new])
    for query in ("Sign in now", "Sign in later"):
        found = [(m.pair.target, m.copies, m.pair.line) for m in model.matches(query)]
        assert found == [("Anmelden", 2, 10), ("Einloggen", 3, 7), ("Rein", 5, 1)]
