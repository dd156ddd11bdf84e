import gzip
import logging
import math

import numpy as np
import pytest
from lm.oracle import WORDS, Recursive, random_histories, random_sentences

from diglot import InputError, LanguageModel, ModelError
from diglot.core.runtime.workplace import Workplace
from diglot.core.store import Bundle, save_bundle
from diglot.core.token_store import TokenStore
from diglot.core.tokens import intern_tokens
from diglot.lm.building import counting, partitions
from diglot.lm.building.training import Recipe, train_ngrams
from diglot.lm.ngrams import Ngrams

SETTINGS = [("mkn", order) for order in range(1, 7)] + [("glm", order) for order in range(2, 6)]


def stored(model):
    return {name: array.tobytes() for name, array in model._ngrams.to_bundle().arrays.items()}


def skips_of(model):
    if model.smoothing == "mkn":
        return None
    skips = model._ngrams.to_bundle().arrays["skips"]

    def weight(node, skipped):
        pattern = sum(1 << (distance - 1) for distance in node)
        return skips[pattern, pattern - (1 << (skipped - 1))]

    return weight


def assert_same_probabilities(model, oracle):
    for history in random_histories(seed=2, count=25):
        for word in [*WORDS[:8], "w40", "</s>", "nowhere"]:
            expected = oracle.probability(word, history)
            assert model.probability(word, history) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("smoothing", "order"), SETTINGS)
def test_weighted_sums_equal_the_recursion(sentences, smoothing, order):
    model = LanguageModel.train(sentences, order=order, smoothing=smoothing)
    assert_same_probabilities(model, Recursive(sentences, order, skips_of(model)))


def test_equal_skip_weights(sentences):
    model = LanguageModel.train(sentences, order=4, smoothing="glm", skip_weights="equal")
    assert_same_probabilities(model, Recursive(sentences, 4, lambda node, _: 1 / len(node)))


@pytest.mark.parametrize("smoothing", ["mkn", "glm"])
@pytest.mark.parametrize("prune", [(0, 0, 1), (0, 1, 1, 3), (0, 10**12)])
def test_pruned_counts_go_to_the_backoff(sentences, smoothing, prune):
    model = LanguageModel.train(sentences, order=4, smoothing=smoothing, prune=prune)
    whole = LanguageModel.train(sentences, order=4, smoothing=smoothing)
    assert model.ngram_counts[-1] < whole.ngram_counts[-1] / 2
    assert_same_probabilities(model, Recursive(sentences, 4, skips_of(model), prune))


@pytest.mark.parametrize("seed", range(30))
def test_every_distribution_sums_to_one(seed):
    smoothing, order = SETTINGS[seed % len(SETTINGS)]
    text = [["a"], *random_sentences(seed, count=(2, 30, 300)[seed // 10])]
    limits = [{}, {"prune": (0, 1)[:order]}, {"max_vocabulary": 9}, {"prune": [1]}][seed % 4]
    model = LanguageModel.train(text, order=order, smoothing=smoothing, **limits)
    for history in random_histories(seed, count=8):
        words = [*model.vocabulary, "<s>", "</s>", "<unk>"]
        assert math.fsum(model.probability(w, history) for w in words) == pytest.approx(1, abs=1e-6)


def test_fitted_skip_weights_beat_equal_ones(sentences):
    def perplexity(**options):
        model = LanguageModel.train(sentences, order=4, smoothing="glm", **options)
        return model.score(other).perplexity_without_oov

    other = random_sentences(seed=3, count=400)
    assert perplexity(held_out=other) < perplexity() < perplexity(skip_weights="equal")


def test_words_past_the_cap_count_as_unknown():
    text = ["b a c a", "d b a e"]
    capped = LanguageModel.train(text, order=2, max_vocabulary=3)
    assert capped.vocabulary == ["a", "b", "c"]
    assert stored(capped) == stored(LanguageModel.train(["b a c a", "<unk> b a <unk>"], order=2))
    assert LanguageModel.train(text, order=2, prune=[1]).vocabulary == ["a", "b"]


@pytest.mark.parametrize("smoothing", ["mkn", "glm"])
def test_partitions_and_threads_change_no_byte(monkeypatch, sentences, smoothing):
    options = {"order": 4, "smoothing": smoothing, "prune": (0, 0, 1)}
    whole = LanguageModel.train(sentences, threads=1, **options)
    monkeypatch.setattr(partitions, "PARTITION_TOKENS", 1)
    assert stored(LanguageModel.train(sentences, threads=3, **options)) == stored(whole)


def test_sort_keys_hold_the_largest_word_ids():
    size = counting.MAX_TOKENS
    lengths = np.array([1, 70_000, 0, 2, *[3] * 70_000])
    offsets = np.concatenate([[0], lengths.cumsum()])
    column = np.random.default_rng(0).choice([-1, 0, size - 2, size - 1], offsets[-1])
    groups = counting._Groups(np.arange(offsets[-1], dtype=np.int32), offsets)
    keys = np.sort(counting._sort_keys(groups, column.astype(np.int32), size))
    longer, words, followers = counting._split_groups(groups, keys, size)

    pairs = np.column_stack([np.repeat(np.arange(len(lengths)), lengths), column])
    expected, counts = np.unique(pairs[column >= 0], axis=0, return_counts=True)
    assert np.array_equal(words, expected[:, 1])
    assert np.array_equal(np.repeat(np.arange(len(lengths)), followers), expected[:, 0])
    assert np.array_equal(np.diff(longer.offsets), counts)


def test_every_form_of_text_gives_the_same_model(tmp_path, sentences):
    lines = [" ".join(sentence) for sentence in sentences]
    plain, first, second = tmp_path / "a.txt", tmp_path / "b.txt.gz", tmp_path / "c.txt"
    plain.write_text("\n".join(lines) + "\n", encoding="utf-8")
    first.write_bytes(gzip.compress("".join(f"{line}\r\n" for line in lines[:9]).encode()))
    second.write_text("".join(f" {line}\t\n" for line in lines[9:]), encoding="utf-8-sig")
    expected = stored(LanguageModel.train(sentences, order=3))
    for text in (
        plain,
        str(plain),
        [first, second],
        (f"{line}\n" for line in lines),
        [*lines[:9], *map(tuple, sentences[9:])],
        [f"<s> {line} </s>" for line in lines],
    ):
        assert stored(LanguageModel.train(text, order=3)) == expected


def test_interned_text_may_have_unused_words(sentences):
    vocabulary, (ids, offsets) = text = intern_tokens([*sentences, ["unused"]])
    text = text._replace(sentences=text.sentences._replace(ids=ids[:-1], offsets=offsets[:-1]))
    assert "unused" in vocabulary.ids
    model = LanguageModel(train_ngrams(TokenStore.of([text]), Recipe(order=3), Workplace()))
    assert stored(model) == stored(LanguageModel.train(sentences, order=3))


def test_markers_inside_a_line_are_unknown_words(caplog):
    caplog.set_level(logging.INFO, "diglot")
    model = LanguageModel.train(["a <s> b </s> a", "</s> <unk> b <s>"], order=3)
    assert "5 literal markers" in caplog.text
    same = LanguageModel.train(["a <unk> b <unk> a", "<unk> <unk> b <unk>"], order=3)
    assert stored(model) == stored(same)
    assert model.probability("b", "a </s>") == model.probability("b", "<s> a nowhere")
    assert model.score(["<s> a <s> b </s>"]) == model.score(["a nowhere b"])
    assert model.score_sentence("<s> a <s> b </s>") == model.score_sentence("a nowhere b")


@pytest.mark.parametrize("smoothing", ["mkn", "glm"])
def test_four_lines_build_with_a_notice(caplog, smoothing):
    text = ["I love you", "I love tea", "you love me", "we love you"]
    model = LanguageModel.train(text, smoothing=smoothing)
    (notice,) = caplog.messages
    assert "5-grams" in notice
    assert "0.5, 1 and 1.5" in notice
    assert model.predict("we love", k=1)[0].word == "you"


def test_a_saved_model_answers_alike_and_remembers_its_splitting(tmp_path):
    model = LanguageModel.train(["Hello, world!", "Hello, you."], order=3, tokenize=True)
    save_bundle(Bundle("whole", 1, {}, {}, (model._ngrams.to_bundle(),)), tmp_path / "whole")
    model.save(tmp_path / "alone")
    for loaded in map(LanguageModel.load, [tmp_path / "alone", tmp_path / "whole"]):
        assert (loaded.order, loaded.smoothing) == (3, "mkn")
        assert loaded.predict("Hello,") == model.predict(["Hello", ","])
        assert loaded.score(["Hello, you!"]).oov == 0
    with pytest.raises(ModelError, match="not 'whole'"):
        Ngrams.from_bundle(Bundle("whole", 1, {}, {}))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ([], {}, "has no words"),
        (["", " ", "<s> </s>"], {}, "has no words"),
        ([["a", ""]], {}, "empty string"),
        ([["a", 1]], {}, "expected a string"),
        ([b"a b"], {}, "a sentence is a string"),
        ([None], {}, "a sentence is a string"),
        (["a"], {"order": 7}, "from 1 to 6"),
        (["a"], {"order": 1, "smoothing": "glm"}, "from 2 to 5"),
        (["a"], {"smoothing": "kn"}, "mkn, glm"),
        (["a"], {"prune": [0, 2, 1]}, "never fall"),
        (["a"], {"prune": [-1]}, "0 or more"),
        (["a"], {"prune": [0, 0, 1], "order": 2}, "up to 2 counts"),
        (["a"], {"max_vocabulary": 0}, "1 word or more"),
        (["a"], {"skip_weights": "equal"}, "only glm"),
        (["a"], {"held_out": ["a"]}, "only for fitting"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(InputError, match=message):
        LanguageModel.train(text, **options)
