"""Near matches, changed where their source differs."""

import random

import numpy as np
import pytest
from memory import phrasebook

import diglot
from diglot.memory.repair import features
from diglot.memory.repair.network import WEIGHTS, foresee, shipped

ALL = sorted(set(phrasebook.pairs(600)))


@pytest.fixture(scope="module")
def held_out():
    return random.Random(0).sample([pair for pair in ALL if " the " in pair[0]], 60)


@pytest.fixture(scope="module")
def model(held_out):
    extra = [
        ("Wait 15 seconds for the file %s.", "Warte 15 Sekunden auf die Datei %s."),
        ("Ask the server at Zürich about the page.", "Frag den Server in Zürich nach der Seite."),
    ]
    return diglot.TranslationModel.train([*(p for p in ALL if p not in held_out), *extra])


def best(model, source):
    return next(model._translations(source, 0.6), None)


def test_words_are_replaced_inserted_and_deleted(model, held_out):
    found = [(best(model, source), target) for source, target in held_out]
    assert not any(one.match.pair.target == target for one, target in found)
    assert sum(one.text == target for one, target in found) >= 0.8 * len(found)


@pytest.mark.parametrize(
    ("source", "target", "new"),
    [
        ("Wait 240 seconds for the file %s.", "Warte 240 Sekunden auf die Datei %s.", ["240"]),
        ("Wait 15 seconds for the file {x}.", "Warte 15 Sekunden auf die Datei {x}.", ["{x}"]),
        (
            "Ask the server at Oslo about the page.",
            "Frag den Server in Oslo nach der Seite.",
            ["Oslo"],
        ),
    ],
)
def test_numbers_placeholders_and_names_are_carried(model, source, target, new):
    found = best(model, source)
    assert (found.text, phrasebook.quoted(found.text, found.changed_spans)) == (target, new)


def test_a_word_that_the_memory_lacks_is_not_guessed(model):
    found = best(model, "Wait 15 seconds for the gazebo %s.")
    assert "gazebo" not in found.text.lower()


def test_the_network_was_fitted_on_these_features_and_equals_a_matrix_product():
    with np.load(WEIGHTS) as stored:
        assert stored["features"].tolist() == list(features.FEATURES)
    rows = np.random.default_rng(0).normal(size=(20, len(features.FEATURES))).astype(np.float32)
    values = rows = np.maximum(rows, 0)
    for layer in shipped():
        scores = values @ layer[:-1] + layer[-1]
        values = np.maximum(scores, 0)
    assert foresee(shipped(), rows) == pytest.approx(scores[:, 0], rel=1e-3, abs=1e-3)
