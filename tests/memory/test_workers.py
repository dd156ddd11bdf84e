"""Aligners, translation models, corpora and their results go to worker processes and back."""

import io
import multiprocessing
import pickle
import sys
from operator import call, methodcaller

import pytest
from memory import phrasebook

import diglot
from diglot.align.options import METHODS

PAIRS = phrasebook.pairs()
NEW = "Rotate the canvas", "Leinwand drehen"


def copy_of(value):
    return pickle.loads(pickle.dumps(value))


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Each is done here first, which fills the models' caches."""
    folder = tmp_path_factory.mktemp("workers")
    diglot.write_corpus(PAIRS, folder / "memory.tmx", source_lang="en", target_lang="de")
    corpus = diglot.read_corpus(folder / "memory.tmx")
    trained = diglot.TranslationModel.train(corpus)
    trained.save(folder / "model")
    unsaved, loaded = (
        diglot.TranslationModel.train(PAIRS),
        diglot.TranslationModel.load(folder / "model"),
    )
    jobs = [(list, corpus), (methodcaller("__repr__"), corpus)]
    for model in (unsaved, loaded):
        model.confirm(*NEW)
        calls = [
            methodcaller("complete", "Save the old page.", "Die alte S"),
            methodcaller("matches", NEW[0]),
            methodcaller("concordance", "file"),
            repr,
        ]
        jobs += [(one, model) for one in calls]
    for aligner in (loaded.aligner, diglot.Aligner.train(PAIRS).adapt([NEW])):
        calls = methodcaller("align", PAIRS[:3]), methodcaller("translations", "file"), repr
        jobs += [(one, aligner) for one in calls]
    jobs += [
        (diglot.extract_terms, corpus),
        (diglot.project_spans, PAIRS[:1], [[(0, 4, "ACTION")]], loaded),
        (diglot.transfer_tags, [("the <b>file</b>", "die Datei")], loaded),
        (diglot.alignment_error, [[(0, 0)]], [[(0, 0), (1, 1)]]),
        (diglot.tokenize, "Save %s"),
    ]
    return jobs, [call(*job) for job in jobs]


@pytest.mark.parametrize(
    "method", sorted({*multiprocessing.get_all_start_methods()} - {"forkserver"})
)
def test_a_worker_answers_as_its_parent_does(method, jobs):
    jobs, expected = jobs
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.starmap_async(call, jobs).get(600) == expected
        with pytest.raises(diglot.InputError, match="no such file"):
            pool.apply_async(diglot.read_corpus, ["nowhere.tmx"]).get(60)


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_aligner_is_copied_whole(method):
    aligner = diglot.Aligner.train(PAIRS, method=method, direction="reverse")
    copy = copy_of(aligner)
    assert (copy.align(PAIRS[:20]), copy.rounds) == (aligner.align(PAIRS[:20]), aligner.rounds)


def test_copies_share_a_journal_and_nothing_else(tmp_path):
    model = diglot.TranslationModel.train(PAIRS)
    copy_of(model).confirm(*NEW)
    assert model.confirmed == []
    model.save(tmp_path / "model")
    copy_of(model).confirm(*NEW)
    assert [pair.target for pair in model.confirmed] == [NEW[1]]


def test_a_copy_needs_no_kernels_of_its_own():
    """Numba compiles a kernel again for an array that can be written."""
    store = copy_of(phrasebook.model())._store
    assert not store.links.keys.flags.writeable
    assert not store.sides[0].sentences.ids.flags.writeable


def test_a_corpus_takes_standard_input_along(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a ||| b\n")))
    corpus = diglot.read_corpus("-")
    copy = copy_of(corpus)
    assert [(pair.source, pair.target) for pair in (*copy, *corpus)] == [("a", "b")] * 2


def test_units_are_copied_whole(file):
    catalog = '#. note\nmsgid "a"\nmsgid_plural "as"\nmsgstr[0] "b"\nmsgstr[1] "bs"\n'
    (unit,) = diglot.read_corpus(file("de.po", catalog)).units()
    assert [(p.form, p.notes) for p in copy_of(unit).pairs] == [
        (p.form, ("note",)) for p in unit.pairs
    ]
