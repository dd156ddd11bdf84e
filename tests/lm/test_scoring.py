import math

import pytest
from lm.oracle import random_histories

from diglot import InputError, LanguageModel


def test_bulk_scores_equal_single_probabilities(model):
    text = random_histories(seed=8, count=900)
    scores = list(model.score_sentences(text))
    known, oov = 0, 0
    for line, score in zip(text, scores, strict=True):
        words = [*line, "</s>"]
        each = [math.log10(model.probability(word, line[:n])) for n, word in enumerate(words)]
        assert score.token_log10_probabilities == pytest.approx(each)
        assert score.log10_probability == pytest.approx(sum(each))
        assert model.score_sentence(line).token_log10_probabilities == pytest.approx(each)
        unknown = set(line) - set(model.vocabulary)
        assert score.oov == sum(word in unknown for word in line)
        known += sum(log10 for word, log10 in zip(words, each, strict=True) if word not in unknown)
        oov += score.oov

    total, tokens = model.score(text), sum(len(line) + 1 for line in text)
    assert (total.tokens, total.oov, total.sentences) == (tokens, oov, len(text))
    log10 = sum(score.log10_probability for score in scores)
    assert total.perplexity == pytest.approx(10 ** (-log10 / tokens))
    assert total.perplexity_without_oov == pytest.approx(10 ** (-known / (tokens - oov)))


def test_shards_add_up(monkeypatch, model, sentences):
    whole = model.score(sentences)
    monkeypatch.setattr("diglot.lm.text.BLOCK_BYTES", 500)
    assert model.score(sentences, threads=1) == model.score(sentences, threads=3)
    assert vars(model.score(sentences)) == pytest.approx(vars(whole))


def test_an_empty_text_has_no_perplexity(model):
    assert list(model.score_sentences([])) == []
    with pytest.raises(InputError, match="no lines"):
        model.score([])


def test_perplexity_equals_kenlms(shared_data):
    model = LanguageModel.train(shared_data / "lm" / "oanc.train.txt.xz")
    assert model.ngram_counts == [163_301, 2_362_718, 6_036_569, 8_218_161, 8_871_601]
    score = model.score(shared_data / "lm" / "oanc.test.txt.xz")
    assert (score.tokens, score.oov) == (2_738_770, 16_981)
    assert score.perplexity == pytest.approx(161.4545, rel=1e-6)
    assert score.perplexity_without_oov == pytest.approx(150.3810, rel=1e-6)
