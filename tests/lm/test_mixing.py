import json
import math

import numpy as np
import pytest
from lm.oracle import (
    WORDS,
    backed_off,
    best_by_brute_force,
    parse_arpa,
    random_histories,
    random_sentences,
)

from diglot import InputError, LanguageModel

OTHER_WORDS = ["w7", "b", "ax", "the", "v", "éb", *WORDS[10:30]]
HISTORIES = random_histories(seed=4, count=12) + random_sentences(5, 12, OTHER_WORDS)


@pytest.fixture(scope="module")
def parts(sentences, tmp_path_factory):
    """Of other orders, words and kinds."""
    path = tmp_path_factory.mktemp("arpa") / "part.arpa"
    LanguageModel.train(random_sentences(2, 200, OTHER_WORDS), order=2).export_arpa(path)
    return [
        LanguageModel.train(sentences, order=4),
        LanguageModel.import_arpa(path),
        LanguageModel.train(sentences[:40], order=3, smoothing="glm", max_vocabulary=9),
    ]


@pytest.fixture(scope="module", params=["flat", "nested"])
def mixture(request, parts):
    if request.param == "flat":
        return LanguageModel.mix(parts, weights=[5, 3, 2])
    return LanguageModel.mix([parts[0], LanguageModel.mix(parts[1:], weights=[0.6, 0.4])])


def test_it_is_the_weighted_sum_and_adds_up_to_one(mixture, parts):
    assert mixture.vocabulary == sorted({word for part in parts for word in part.vocabulary})
    words = [*mixture.vocabulary, "</s>", "<unk>"]
    for history in HISTORIES[::3]:
        own = [[p.probability(w, history) * (w in p or w == "<unk>") for p in parts] for w in words]
        found = [mixture.probability(word, history) for word in words]
        assert found == pytest.approx(np.dot(own, [0.5, 0.3, 0.2]))
        assert sum(found) == pytest.approx(1, abs=1e-5)


def test_prediction_is_exact(mixture):
    for history in HISTORIES:
        for prefix, k in [("", 1), ("", 5), ("a", 2), ("w", 999), ("v", 3), ("q", 1)]:
            expected = best_by_brute_force(mixture, history, prefix, k)
            for algorithm in ("threshold", "nra", "scan"):
                assert mixture.predict(history, prefix, k, algorithm=algorithm) == expected


def test_a_word_that_no_part_ranks_high_can_win():
    texts = [[f"{side}{n}" for n in range(9) for _ in range(4)] + ["z"] * 3 for side in "ab"]
    mixture = LanguageModel.mix([LanguageModel.train(text, order=1) for text in texts])
    assert [word for word, _ in mixture.predict(k=2)] == ["z", "a0"]


def test_explain_lists_the_parts(parts):
    mixture = LanguageModel.mix(parts[:2], weights=[3, 1])
    found = mixture.explain(["a", "ax"], k=2)
    assert found.predictions == mixture.predict(["a", "ax"], k=2)
    assert [one[:2] for one in found.lists] == [(("<s>", "a", "<unk>"), 0.75), (("ax",), 0.25)]
    assert found.lists[1].best == parts[1].predict(["ax"])
    assert "0.75" in str(found)


def test_savings_of_a_model_mixed_with_itself_are_its_own(parts):
    twice = LanguageModel.mix([parts[0], parts[0]])
    for options in ({"k": 1}, {"k": 3, "last_word": True}):
        assert twice.savings(HISTORIES, **options) == parts[0].savings(HISTORIES, **options)


def test_tuned_weights_are_the_best_and_beat_each_part(parts, monkeypatch):
    def text(seed):
        return random_sentences(seed, 150) + random_sentences(seed, 50, OTHER_WORDS)

    tuned = LanguageModel.mix(parts[:2], tune=text(6))
    assert tuned.weights == pytest.approx([0.7, 0.3], abs=0.1)
    for step in (-0.005, 0.005):
        near = LanguageModel.mix(parts[:2], weights=np.add(tuned.weights, [step, -step]))
        assert tuned.score(text(6)).perplexity < near.score(text(6)).perplexity
    assert tuned.score(text(7)).perplexity < min(p.score(text(7)).perplexity for p in parts[:2])
    monkeypatch.setattr("diglot.lm.text.BLOCK_BYTES", 500)
    assert LanguageModel.mix(parts[:2], tune=text(6)).weights == pytest.approx(tuned.weights)


def test_tuning_leaves_every_word_possible(parts):
    assert LanguageModel.mix(parts[:2], tune=["a and an"] * 9).probability("ax") > 1e-9


def test_a_model_of_weight_zero_is_left_out(parts, tmp_path):
    LanguageModel.mix(parts[:2], weights=[0, 2]).save(tmp_path / "lm")
    only = LanguageModel.load(tmp_path / "lm")
    assert (only.weights, parts[1].weights) == ([0, 1], [1])
    assert only.score(HISTORIES) == parts[1].score(HISTORIES)


def test_saving(mixture, parts, tmp_path):
    for name, model in (("mix", mixture), ("part", parts[0])):
        model.save(tmp_path / name)
        loaded = LanguageModel.load(tmp_path / name)
        assert (repr(loaded), loaded.score(HISTORIES)) == (repr(model), model.score(HISTORIES))
        manifest = json.loads((tmp_path / name / "manifest.json").read_text())
        assert manifest["model"]["version"] == 4
    assert mixture.ngram_counts[3] == parts[0].ngram_counts[3]
    assert repr(mixture).startswith("<LanguageModel: 0.5 mkn + 0.")


def test_an_export_has_the_mixtures_listed_probabilities_and_adds_up(parts, tmp_path, caplog):
    def exported(model):
        model.export_arpa(tmp_path / "out.arpa")
        return parse_arpa((tmp_path / "out.arpa").read_text(encoding="utf-8"))

    third = LanguageModel.train(random_sentences(8, 90, OTHER_WORDS), order=3, prune=[0, 1])
    mixture = LanguageModel.mix([parts[0], LanguageModel.mix([parts[1], third])], weights=[2, 1])
    with caplog.at_level("INFO", "diglot"):
        ngrams = exported(mixture)
    assert "can differ" in caplog.text
    assert ngrams.keys() == {ngram for part in (*parts[:2], third) for ngram in exported(part)}
    for ngram in list(ngrams)[2:]:
        assert ngrams[ngram][0] == pytest.approx(
            mixture.advance(ngram[:-1], ngram[-1])[0], abs=1e-5
        )
    words = [*mixture.vocabulary, "</s>", "<unk>"]
    for history in HISTORIES:
        total = math.fsum(10 ** backed_off(ngrams, 4, word, history) for word in words)
        assert total == pytest.approx(1, abs=1e-4)


def test_refusals(parts, tmp_path):
    two = parts[:2]
    for models, options, message in [
        (parts[:1], {}, "two models or more, and got 1"),
        ("one.lm", {}, "two models or more, and got 1"),
        ([parts[0], 7], {}, "a language model or its path"),
        (two, {"weights": [1]}, "1 weight for 2 models"),
        (two, {"weights": 0.5}, "1 weight for 2 models"),
        (two, {"weights": [1, -1]}, "0 or more"),
        (two, {"weights": [1, math.nan]}, "0 or more"),
        (two, {"weights": "11"}, "must be a number"),
        (two, {"weights": [0, 0]}, "above 0"),
        (two, {"weights": [1, 1], "tune": ["a"]}, "either"),
        (two, {"tune": []}, "no word that the models know"),
        (two, {"tune": ["", "nowhere"]}, "no word that the models know"),
        ([parts[0], LanguageModel.train(["a, b"], tokenize=True)], {}, "--tokenize"),
    ]:
        with pytest.raises(InputError, match=message):
            LanguageModel.mix(models, **options)
    with pytest.raises(InputError, match="glm"):
        LanguageModel.mix(parts).export_arpa(tmp_path / "out.arpa")
    assert not list(tmp_path.iterdir())
