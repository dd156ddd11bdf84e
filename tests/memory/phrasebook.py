"""A small, made-up English-German memory, in which the source decides every word."""

import random
from functools import cache

import diglot

VERBS = {"Open": "öffnen", "Save": "speichern", "Delete": "löschen", "Print": "drucken"}
ADJECTIVES = {"new": "neue", "old": "alte", "empty": "leere", "first": "erste", "last": "letzte"}
NOUNS = {
    "file": "Datei",
    "table": "Tabelle",
    "page": "Seite",
    "line": "Zeile",
    "database": "Datenbank",
    "slide": "Folie",
}
NAMES = ["Anna", "Boris", "Chen", "Dora", "%s", "{user}", "42", "7"]


def pairs(count=400, seed=0):
    chance = random.Random(seed)
    made = []
    for _ in range(count):
        verb, adjective, noun = (chance.choice(list(t)) for t in (VERBS, ADJECTIVES, NOUNS))
        source, target = (
            f"{verb} the {adjective} {noun}",
            f"Die {ADJECTIVES[adjective]} {NOUNS[noun]}",
        )
        if chance.random() < 0.5:
            name = chance.choice(NAMES)
            source, target = f"{source} of {name}", f"{target} von {name}"
        if chance.random() < 0.3:
            made.append((f"{source}, please.", f"{target} {VERBS[verb]}, bitte."))
        else:
            made.append((f"{source}.", f"{target} {VERBS[verb]}."))
    return made + [*NOUNS.items(), *ADJECTIVES.items(), *VERBS.items()] * 3


@cache
def model():
    """Shared by all tests, so none may confirm anything in it."""
    return diglot.TranslationModel.train(pairs())


def saved(folder):
    """The path of a new copy of the model."""
    diglot.TranslationModel(*_parts(model())).save(folder / "de.model")
    return folder / "de.model"


def _parts(trained):
    return (
        trained._alignment,
        trained._store,
        trained._ngrams,
        trained._predictor,
        trained._languages,
    )


def quoted(text, spans):
    return [text[start:end] for start, end in spans]
