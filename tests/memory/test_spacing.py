import pytest
from memory import phrasebook

from benchmarks.memory.spacing import replay
from diglot import LanguageModel, TranslationModel
from diglot.memory.completion.sourceless import SourcelessCompleter
from diglot.memory.completion.spacing import Spacing
from diglot.text.word_rules import CURRENT

FRENCH = [
    ("Delete the file?", "Supprimer le fichier\xa0?"),
    ("Error: the “file” is empty.", "Erreur\xa0: le «\xa0fichier\xa0» est vide."),
    ("Are you sure?", "Êtes-vous sûr\xa0?"),
]
GERMAN = [
    ("Delete the SQL file?", "Die SQL-Datei löschen?"),
    ('Error: the "file" is <b>empty</b>!', 'Fehler: Die "Datei" ist <b>leer</b>!'),
    ("Input/output (all) - or “none”", "Eingabe/Ausgabe (alle) - oder „keine“"),
]


@pytest.mark.parametrize(
    "text",
    [
        'Die "alte" Datei (oder „Tabelle“) löschen? Ja: <b>SQL-Datei</b>, und/oder »x«!',
        "Il dit 'non' à l'eau, **vite** et `ici`.",
        "¿Qué? [Sí](http://a.example) - no…",
        "ファイルを「保存」します。",
    ],
)
def test_without_a_memory_marks_do_what_is_usual(text):
    written = ""
    for token in CURRENT.split(text):
        written += Spacing(CURRENT).gap(written, token) + token
    assert written == text.replace(" - ", "-")  # only a source or a memory can tell a dash


@pytest.mark.parametrize(
    ("before", "token", "gap"),
    [
        ("Ouvrir %s", "?", "\xa0"),
        ("Ouvrir", "«", " "),
        ("Ouvrir «", "%s", "\xa0"),
        ("Ouvrir « x", "»", "\xa0"),
        ("Ouvrir « x »", ".", ""),
        ("Voulez", "-", ""),
        ("Ouvrir ", "?", ""),
    ],
)
def test_french_is_learned(before, token, gap):
    assert Spacing(CURRENT, FRENCH).gap(before, token) == gap


@pytest.mark.parametrize("pairs", [FRENCH, GERMAN])
def test_taking_each_word_with_tab_gives_the_sentence(pairs):
    model = TranslationModel.train(pairs * 3)
    for source, target in pairs:
        assert replay(model, source, target, True) == replay(model, source, target, False) == target
    gaps = model.suggest("Print it?", "Xyz", accepted=True).gaps
    typed = [gaps.get(character, gaps[""]) for character in "a -/,?"]
    assert typed == [" ", "", "", "", "", "\xa0" if pairs is FRENCH else ""]


def test_a_typed_bracket_is_spaced_as_the_tag_that_comes_next():
    model, source = phrasebook.model(), "Open the <b>old</b> file."
    for typed, character, gap in [
        ("Die", "<", " "),
        ("Die <b>", "a", ""),
        ("Die <b>alte", "<", ""),
    ]:
        gaps = model.suggest(source, typed, accepted=True).gaps
        assert gaps.get(character, gaps[""]) == gap


def test_a_finished_sentence_gets_no_confident_word():
    model, source = phrasebook.model(), "Open the old file."
    answer = model.suggest(source, "Die alte", accepted=True, continuation=True)
    assert (answer.suggestions[0].text, answer.continuation.text) == (" Datei", " Datei öffnen.")
    assert answer.confident
    assert model.suggest(source, "Die alte Fol").confident  # unlikely, but nothing else fits
    for typed in ("Die alte Datei öffnen.", "Die alte Datei öffnen. "):
        answer = model.suggest(source, typed)
        assert answer.suggestions
        assert not answer.confident


@pytest.mark.parametrize(
    ("line", "tokenize", "expected"),
    [
        ("It does not exist . Try ( again ) .", False, "It does not exist. Try (again)."),
        ("It does not exist. Try (again).", True, "It does not exist. Try (again)."),
        ("It does not exist. Try (again).", False, "It does not exist. Try (again)."),
        ("ファイルを保存します。", True, "ファイルを保存します。"),
        ("ファイル を 保存 し ます 。", False, "ファイルを保存します。"),
    ],
)
def test_a_bare_language_model_writes_plain_text(line, tokenize, expected):
    completer = SourcelessCompleter(LanguageModel.train([line] * 5, order=4, tokenize=tokenize))
    text = ""
    while (answer := completer.suggest(text, 1, accepted=True)).confident and len(text) < 50:
        text = text[: answer.suggestions[0].start] + answer.suggestions[0].text
    assert text == expected
    assert completer.spacing.spaced == (" " in expected)
