import math
import random

import numpy as np
import pytest
from lm.oracle import random_histories

from diglot import InputError, LanguageModel
from diglot.core.tokens import intern_tokens
from diglot.lm.building.training import HeldOutModels, Recipe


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


@pytest.mark.parametrize("smoothing", ["mkn", "glm"])
def test_a_long_line_is_scored_in_runs(monkeypatch, sentences, smoothing):
    model = LanguageModel.train(sentences * 2, order=5 + (smoothing == "mkn"), smoothing=smoothing)
    text = [[word for sentence in sentences[:50] for word in sentence], *sentences[:50]]
    expected = list(model.score_sentences(text))
    monkeypatch.setattr("diglot.lm.scoring._RUN_TOKENS", 3)
    assert list(model.score_sentences(text)) == expected


def held_out_log10s(text, recipe, folds=5):
    return HeldOutModels(text, recipe, folds, None).log10s(text)


def test_held_out_scores_never_see_their_own_sentence(sentences):
    garbled = ["zxq", "vvk", "qqj"]
    text = [garbled, *sentences, garbled]
    log10s = held_out_log10s(intern_tokens(text), Recipe(order=3), folds=2)
    each = np.split(log10s, np.cumsum([len(line) + 2 for line in text])[:-1])
    assert all(line[0] == 0 for line in each)
    assert each[0][1:-1].max() < -2
    seen = LanguageModel.train(text, order=3).score_sentence(garbled)
    assert seen.token_log10_probabilities[2] > -1
    assert np.median(log10s[log10s < 0]) > -1.5


def test_held_out_scores_are_those_of_a_model_of_the_other_folds():
    log10s = held_out_log10s(intern_tokens([["a", "b"], ["a"], ["a"]]), Recipe(order=3), folds=99)
    expected = LanguageModel.train(["a", "a"], order=3).score_sentence("a b")
    assert log10s[1:4].tolist() == expected.token_log10_probabilities


def test_held_out_scores_of_a_lone_sentence_are_uniform():
    log10s = held_out_log10s(intern_tokens([["a"], ["a"]]), Recipe(order=3))
    assert 10**log10s == pytest.approx([1, 0.5, 0.5] * 2)


def test_a_file_is_split_and_scored_as_its_sentences_are(tmp_path):
    words = ["a", "b", "é", "\0", "a\0", "seven77", "eight888", "ab" * 9, "ab" * 4 + "_" + "ab" * 5]
    generator = random.Random(3)
    model = LanguageModel.train([generator.choices(words, k=9) for _ in range(30)], order=3)
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace() and code not in (10, 13)]
    words += ["<s>", "</s>", "<unk>", "eight889", "ab" * 10, "\x1b", "!", "`", "\u200b"]
    lines = [
        "".join(generator.choice(generator.choice([words, spaces, spaces])) for _ in range(size))
        for size in [*range(40)] * 20
    ]
    lines += ["<s>", "</s>", "<s> </s>", "<s> <s> a </s> </s>", "a\rb"]
    (tmp_path / "text").write_bytes("\n".join(lines).encode())
    found = list(model.score_sentences(tmp_path / "text"))
    assert sum(len(score.token_log10_probabilities) for score in found) > 3000  # several runs
    assert [score[1:] for score in found] == [model.score_sentence(line)[1:] for line in lines]
