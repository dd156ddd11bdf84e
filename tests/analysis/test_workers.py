"""Language models, codecs, their results and errors go to worker processes and back."""

import multiprocessing
import pickle
from operator import attrgetter, methodcaller

import numpy as np
import pytest

import diglot
from diglot.lm.search.joins import threshold_join

LINES = ["I love you", "I love tea, I do", "we drink tea"]
FILES = {f"{n}.py": f"def get_size{n}(maxFileSize): return {n}  # the size\n" for n in range(9)}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Each model is used here first, which fills its caches."""
    folder = tmp_path_factory.mktemp("models")
    mkn = diglot.LanguageModel.train(LINES, order=3, tokenize=True)
    mkn.export_arpa(folder / "a.arpa")
    imported = diglot.LanguageModel.import_arpa(folder / "a.arpa", tokenize=True)
    glm = diglot.LanguageModel.train(LINES, order=3, tokenize=True, smoothing="glm")
    diglot.LanguageModel.mix([mkn, imported, glm], weights=[1, 2, 3]).save(folder / "mix")
    calls = [
        methodcaller("predict", "tea,"),
        methodcaller("explain", "I"),
        methodcaller("score", LINES),
        methodcaller("score_sentence", "we love tea, I do"),
        methodcaller("savings", LINES),
        methodcaller("advance", mkn.start(), "I"),
        repr,
    ]
    models = [mkn, imported, diglot.LanguageModel.load(folder / "mix")]
    found = [(call, model) for model in models for call in calls]
    codec = diglot.Codec.train(FILES, merges=20, min_freq=2)
    calls = [methodcaller("encode", "getSize2(é)"), methodcaller("decode", ["size"]), repr]
    found += [(call, codec) for call in (*calls, attrgetter("vocabulary"), attrgetter("report"))]
    return [(call, model, call(model)) for call, model in found]


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_worker_gives_the_same_results_and_errors(jobs, method, file):
    with multiprocessing.get_context(method).Pool(1) as pool:
        for call, model, expected in jobs:
            assert pool.apply_async(call, [model]).get(600) == expected
        with pytest.raises(diglot.InputError, match=r"bad\.arpa, line 1: no"):
            pool.apply_async(diglot.LanguageModel.import_arpa, [file("bad.arpa", "x")]).get(600)
        with pytest.raises(diglot.ModelError, match="no such model"):
            pool.apply_async(diglot.Codec.load, ["nowhere"]).get(600)


def test_a_pickled_model_needs_no_other_kernels(jobs):
    compiled = len(threshold_join.entries)
    call, model, expected = jobs[0]
    assert call(pickle.loads(pickle.dumps(model, protocol=4))) == expected
    assert len(threshold_join.entries) == compiled


def test_measures_are_pickled_and_have_a_short_repr():
    entropy = diglot.code_entropy(FILES, merges=20)
    for result in (entropy, diglot.vocabulary_stats(FILES, merges=20, curves=False)):
        assert pickle.loads(pickle.dumps(result)) == result
        assert "curves" not in repr(result)
    assert np.array_equal(pickle.loads(pickle.dumps(entropy)).files[0].bits, entropy.files[0].bits)


@pytest.mark.parametrize(
    "error", [diglot.InputError.at("a", 3, "b"), diglot.ClusterError("c"), diglot.DiglotError("d")]
)
def test_errors_are_pickled_whole(error):
    again = pickle.loads(pickle.dumps(error))
    assert (type(again), again.args, vars(again)) == (type(error), error.args, vars(error))
