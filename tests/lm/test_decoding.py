import math
import random

import pytest
from lm.oracle import WORDS, backed_off, format_arpa, parse_arpa, random_histories

from diglot import InputError, LanguageModel

TEXT = random_histories(seed=3, count=60)


def walk(model, words, bos=True):
    state, log10s = model.start(bos=bos), []
    for word in words:
        log10, state = model.advance(state, word)
        log10s.append(log10)
    return log10s, state


@pytest.fixture(scope="module", params=["unigram", "mkn", "glm", "pruned", "mix"])
def any_model(request, sentences, tmp_path_factory):
    if request.param == "mix":
        glm = LanguageModel.train(sentences[:30], order=3, smoothing="glm")
        return LanguageModel.mix([glm, LanguageModel.train(sentences[30:], order=5)])
    if request.param == "pruned":
        path = tmp_path_factory.mktemp("arpa") / "pruned.arpa"
        path.write_text(format_arpa(pruned_ngrams(sentences, path)), encoding="utf-8")
        return LanguageModel.import_arpa(path)
    if request.param == "unigram":
        return LanguageModel.train(sentences, order=1)
    return LanguageModel.train(sentences, order=4, smoothing=request.param)


def pruned_ngrams(sentences, path):
    """Contexts keep their backoff though their followers are gone."""
    LanguageModel.train(sentences, order=4).export_arpa(path)
    rows, generator = parse_arpa(path.read_text(encoding="utf-8")), random.Random(1)
    return {row: rows[row] for row in rows if len(row) == 1 or generator.random() < 0.5}


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_every_way_to_score_agrees(any_model, bos, eos):
    scores = list(any_model.score_sentences(TEXT, bos=bos, eos=eos))
    for line, score in zip(TEXT, scores, strict=True):
        expected = pytest.approx(walk(any_model, line + ["</s>"] * eos, bos)[0])
        assert score.token_log10_probabilities == expected
        alone = any_model.score_sentence(line, bos=bos, eos=eos)
        assert alone.token_log10_probabilities == expected
        assert alone[:2] == pytest.approx(score[:2])
    total = any_model.score(TEXT, bos=bos, eos=eos)
    assert total.tokens == sum(len(line) + eos for line in TEXT)
    assert total.log10_probability == pytest.approx(sum(s.log10_probability for s in scores))


def test_without_a_start_words_back_off_as_the_arpa_format_defines(sentences, tmp_path):
    ngrams = pruned_ngrams(sentences, path := tmp_path / "a.arpa")
    path.write_text(format_arpa(ngrams), encoding="utf-8")
    model = LanguageModel.import_arpa(path)
    for line in TEXT:
        expected = [backed_off(ngrams, min(n + 1, 4), w, line[:n]) for n, w in enumerate(line)]
        assert walk(model, line, bos=False)[0] == pytest.approx(expected, abs=1e-5)


def test_a_long_line_without_a_start_is_scored_in_runs(monkeypatch, sentences):
    model = LanguageModel.train(sentences, order=6)
    line = [word for sentence in sentences[:30] for word in sentence]
    monkeypatch.setattr("diglot.lm.scoring._RUN_TOKENS", 7)
    found = model.score_sentence(line, bos=False, eos=False).token_log10_probabilities
    assert found == pytest.approx(walk(model, line, bos=False)[0])


def test_many_words_at_once(any_model):
    words = [*WORDS[:9], "nowhere", "</s>", "<s>", "<unk>", "a"]
    for line in TEXT[:12]:
        state = walk(any_model, line)[1]
        expected = [any_model.advance(state, word)[0] for word in words]
        assert any_model.score_next(state, iter(words)) == pytest.approx(expected)
        assert any_model.score_next(state, words[:1]) == pytest.approx(expected[:1])
        every = [any_model.probability(word, line) for word in any_model.vocabulary]
        assert 10 ** any_model.score_next(state) == pytest.approx(every)
    assert len(any_model.score_next(state, [])) == 0


def test_a_state_forgets_what_no_longer_counts():
    model = LanguageModel.train(["I love you", "we love tea"], order=4)
    states = {walk(model, line.split())[1] for line in ("you love", "tea love", "coffee love")}
    assert states == {("love",)}
    assert walk(model, ["I", "love"])[1] == ("<s>", "I", "love")
    assert walk(model, ["I", "love", "you", "</s>"])[1] == model.start(bos=False)
    assert model.advance(("love",), "<s>") == (-99, model.start())


def test_in(model):
    assert all(word in model for word in ("the", "<s>", "</s>"))
    assert not any(word in model for word in ("nowhere", "<unk>", "", "THE"))


def test_a_text_with_no_known_token_has_no_perplexity_without_them(model):
    assert math.isnan(model.score(["nowhere"], eos=False).perplexity_without_oov)
    with pytest.raises(InputError, match="no words to score"):
        model.score(["", ""], eos=False)


def test_refusals(model):
    with pytest.raises(InputError, match="a state comes from"):
        model.advance("the", model.start())
    with pytest.raises(InputError, match="must be a string"):
        model.advance(model.advance(model.start(), "the"), "a")
    with pytest.raises(InputError, match="must be a string, and one is 7"):
        model.score_next(model.start(), [7])
    with pytest.raises(InputError, match="a list of words"):
        model.score_next(model.start(), "the")
