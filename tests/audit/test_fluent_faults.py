"""Faults that read well, model-written, among a real memory's pairs."""

import random
import re
from pathlib import Path

import pytest

import diglot
from diglot.audit.learned.network import COUPLES, NEGATIONS, PAIRS
from diglot.core.columns import column_of
from diglot.text.opposites import senses_of

SOURCE = "The selected file could not be opened because it was changed."
TARGET = "Die ausgewählte Datei konnte nicht geöffnet werden, weil sie geändert wurde."
FAULTS = {
    "lost": ("negation", "The table could not be saved.", "Die Tabelle konnte gespeichert werden."),
    "added": ("negation", "The file was found.", "Die Datei wurde nicht gefunden."),
    "disable": ("opposite", "Enable the selected filter", "Den ausgewählten Filter deaktivieren"),
    "minimum": ("opposite", "The minimum width of the page", "Die maximale Breite der Seite"),
    "hours": ("opposite", "The task ends in 5 hours", "Die Aufgabe endet in 5 Minuten"),
    "short": ("negation", "File not found", "Datei gefunden"),
    "dutch": ("language", SOURCE, "Het gekozen bestand kon niet worden geopend, het is gewijzigd."),
    "french": ("language", "Le fichier choisi n'a pas pu être ouvert, car il a changé.", TARGET),
    "swapped": (
        "language",
        "Das Dokument kann jetzt gedruckt werden.",
        "The document can now be printed.",
    ),
}
REPEATED = [
    (f"Record {n} could not be deleted.", f"Datensatz {n} konnte gelöscht werden.")
    for n in range(20, 30)
]


@pytest.fixture(scope="module")
def memory(shared_data):
    pairs = [(p.source, p.target) for p in diglot.read_corpus(shared_data / "memory/en-de.tsv.xz")]
    return random.Random(1).sample(pairs, 15_000)


@pytest.fixture(scope="module")
def findings(memory):
    planted = [pair[1:] for pair in FAULTS.values()]
    return diglot.audit([*planted, *REPEATED, *memory]).findings


def first_reason(findings, name):
    return findings[list(FAULTS).index(name)].reasons[0]


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_flagged_for_its_reason(findings, name):
    assert findings[list(FAULTS).index(name)].flagged
    assert first_reason(findings, name).kind == FAULTS[name][0]


def test_reasons_name_the_words_and_the_evidence(findings):
    opposite, lost = first_reason(findings, "disable"), first_reason(findings, "lost")
    assert re.fullmatch(
        r"“Enable” is “(aktivieren|einschalten)” in \d+ pairs; “deaktivieren” translates “disable” in \d+ pairs",
        opposite.message,
    )
    assert (opposite.source_spans, opposite.target_spans) == (((0, 6),), ((24, 36),))
    assert lost.source_spans == ((16, 19),)
    assert "Dutch, not German" in first_reason(findings, "dutch").message
    assert "the source looks like French" in first_reason(findings, "french").message
    assert "swapped" in first_reason(findings, "swapped").message


def test_a_repeated_fault_does_not_vouch_for_itself(findings):
    assert all(one.flagged for one in findings[len(FAULTS) :][: len(REPEATED)])


def test_a_negator_answers_a_prefix(memory):
    pair = "The selected value is invalid", "Der ausgewählte Wert ist nicht gültig"
    opposite = "The selected value is invalid", "Der ausgewählte Wert ist gültig"
    answered, unanswered = diglot.audit([pair, opposite, *memory]).findings[:2]
    assert "opposite" not in [reason.kind for reason in answered.reasons]
    assert (answered.flagged, unanswered.flagged) == (False, True)


def test_few_real_sentences_are_flagged(findings):
    real = findings[len(FAULTS) + len(REPEATED) :]
    sentences = [one for one in real if len(one.pair.source.split()) >= 4]
    assert sum(one.flagged for one in sentences) < 0.015 * len(sentences)  # some are real faults


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("enabled", "disable", True),
        ("hours", "minute", True),
        ("stopped", "starting", True),
        ("closing", "opens", True),
        ("visible", "invisible", True),
        ("unlocked", "lock", True),
        ("close", "closed", False),
        ("open", "save", False),
        ("undo", "undo", False),
    ],
)
def test_english_opposites_allow_for_endings_and_prefixes(one, other, expected):
    assert senses_of(column_of([one])).oppose(senses_of(column_of([other]))).tolist() == [expected]


@pytest.mark.parametrize("network", [PAIRS, NEGATIONS, COUPLES], ids=lambda one: one.file.stem)
def test_the_model_card_names_every_feature(network):
    card = " ".join((Path(__file__).parents[2] / "docs/model-cards.md").read_text().split())
    names = {re.sub("^(source|target) ", "", name) for name in network.weights["features"]}
    assert [name for name in names if name not in card] == []
