from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from lm.oracle import best_by_brute_force, random_histories, random_sentences

from diglot import InputError, LanguageModel
from diglot.core.runtime.kernels import kernel
from diglot.lm.index import lay_out_tables
from diglot.lm.ngrams import freeze
from diglot.lm.packed import Floats, float_at, word_at
from diglot.lm.search.lists import TERM, narrow, weighted_lists
from diglot.lm.search.trie import build_peaks, open_cursors, read_next
from diglot.lm.words import prefix_range

ALGORITHMS = ["threshold", "nra", "scan"]
PREFIXES = [
    "",
    "a",
    "an",
    "w",
    "w1",
    "é",
    "日",
    "😀",
    "\U0010ffff",
    "a\U0010ffff",
    "<",
    "q",
    "\ud800",
]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_joins_equal_brute_force(model, algorithm):
    for history in random_histories(seed=4, count=20):
        for prefix in PREFIXES:
            expected = best_by_brute_force(model, history, prefix, None)
            for k in (1, 3, 20, 10**30):
                assert model.predict(history, prefix, k, algorithm=algorithm) == expected[:k]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("order", [1, 3])
def test_ties_go_to_the_word_that_sorts_first(algorithm, order):
    words = [f"w{number:03}" for number in range(600)]
    model = LanguageModel.train([["go", word] for word in reversed(words)], order=order)
    for history in (["go"], ["nowhere"]):
        found = model.predict(history, "w", k=5, algorithm=algorithm)
        assert [word for word, _ in found] == words[:5]


def test_a_model_of_unknown_words_suggests_nothing():
    model = LanguageModel.train(["a b"], prune=[1])
    assert model.predict() == model.explain().predictions == []


def test_cursors_read_any_range_best_first(model):
    generator = np.random.default_rng(5)
    alphas = generator.integers(0, 3000, 9000).astype(np.float32)
    own = {"alphas": Floats.plain(alphas), "peaks": build_peaks(alphas)}
    index = freeze(model._ngrams.index._replace(tables=lay_out_tables([0], [9000]), **own))
    ranges = [(0, 9000), (15, 17), (256, 512), *np.sort(generator.integers(0, 9000, (40, 2)))]
    terms = np.array([(0, start, stop, 1) for start, stop in ranges], TERM)
    cursors = open_cursors(index, terms)
    for number, (start, stop) in enumerate(ranges):
        expected = (start + np.argsort(-alphas[start:stop], kind="stable"))[
            : 400 if number else None
        ]
        assert [read_next(index, cursors, number) for _ in expected] == expected.tolist()
    assert cursors.states[0]["size"] == 0


@pytest.mark.parametrize("algorithm", ["threshold", "nra"])
def test_an_explanation_adds_up(model, algorithm):
    history = ["a", "the", "a"]
    found = model.explain(history, k=2, algorithm=algorithm)
    assert found.predictions == model.predict(history, k=2)
    assert found.lists[0].context == tuple(history)
    assert found.lists[-1].context == ()
    assert (("a", None, "a") in [row.context for row in found.lists]) == (model.smoothing == "glm")
    assert len(found.reads) == found.sorted_accesses < sum(row.size for row in found.lists) / 2

    thresholds = [read.threshold for read in found.reads]
    assert thresholds == sorted(thresholds, reverse=True)
    assert thresholds[-1] < found.predictions[-1].probability
    assert f"{found.sorted_accesses} sorted" in str(found)

    whole = model.explain(history, k=1000, algorithm=algorithm)
    word, probability = found.predictions[0]
    shares = [whole.lists[r.list_number].weight * r.alpha for r in whole.reads if r.word == word]
    assert whole.constant + sum(shares) == pytest.approx(probability)


def test_queries_from_many_threads(model, tmp_path):
    histories = random_histories(seed=6, count=300)
    expected = [model.predict(history) for history in histories]
    model.save(tmp_path / "lm")
    fresh = LanguageModel.load(tmp_path / "lm")

    def ask(algorithm):
        return [fresh.predict(history, algorithm=algorithm) for history in histories]

    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(ask, ALGORITHMS * 3)) == [expected] * 9


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("last_word", [False, True])
def test_savings_equal_typing_by_hand(model, k, last_word):
    def saved(word, history):
        for typed in range(len(word)):
            if word in dict(model.predict(history, word[:typed], k)):
                return (len(word) - typed) / len(word)
        return 0

    text = [*random_sentences(seed=7, count=80), ["a", "nowhere"]]
    each = [
        saved(word, line[:place])
        for line in text
        for place, word in enumerate(line)
        if not last_word or place == len(line) - 1
    ]
    found = model.savings(text, k=k, last_word=last_word)
    assert (found.mean, found.words) == (pytest.approx(np.mean(each)), len(each))
    assert found.oov >= 1


@kernel
def _read_all_lists(index, history, first, stop):
    lists = narrow(index, weighted_lists(index, history), first, stop)
    cursors, scores = open_cursors(index, lists.terms), np.full(stop - first, lists.constant)
    for number, term in enumerate(lists.terms):
        while cursors.states[number].size:
            entry = read_next(index, cursors, number)
            scores[word_at(index.words, entry) - first] += term.weight * float_at(
                index.alphas, entry
            )
    return scores


def test_other_kernels_can_read_the_lists(model):
    ngrams, words = model._ngrams, model._ngrams.vocabulary.words
    first, stop = prefix_range(words, "a")
    scores = _read_all_lists(ngrams.index, ngrams.history_ids(["the", "a"]), first, stop)
    assert scores.tolist() == [model.probability(word, "the a") for word in words[first:stop]]


def test_refusals(model):
    with pytest.raises(InputError, match="k must be 1 or more"):
        model.predict(k=0)
    with pytest.raises(InputError, match="threshold, nra, scan"):
        model.predict(algorithm="fast")
    with pytest.raises(InputError, match="no words"):
        model.savings([""])
