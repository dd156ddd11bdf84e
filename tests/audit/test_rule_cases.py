import json

import pytest

from diglot import Pair, audit
from diglot.audit.reasons import combined_risk
from diglot.audit.rules import rule_doubts

FILES = "{n, plural, one {# file} other {# files}}"


def reasons(source, target, language=None, **details):
    pair = Pair(source, target, source_lang="en", target_lang=language, **details)
    return [reason for _, reason in rule_doubts([pair])]


@pytest.mark.parametrize(
    ("source", "target", "language", "kind", "said"),
    [
        ("See https://x.org/a.", "Siehe https://x.org/b.", "de", "links", "https://x.org/b"),
        ("Write to help@x.org now", "Schreiben Sie uns", "de", "links", "help@x.org"),
        ("Visit acme.com today", "Besuchen Sie akme.com", "de", "links", "akme.com"),
        ("Use --dry-run", "Nimm --probelauf", "de", "options", "--dry-run"),
        ("Use --color", "Use --colour here", "en", "options", "--colour"),
        ("Done\n", "Fertig", "de", "line-breaks", "add a line break at the end"),
        ("Done", "\nFertig", "de", "line-breaks", "remove the line break at the start"),
        ("Down to −5 degrees", "Bis 5 Grad", "de", "numbers", "−5"),
        ("Set it to 5", "Auf -5 setzen", "de", "numbers", "-5"),
        ("Take 5 mg", "Примите 5 г", "ru", "numbers", "another unit"),
        ("Up to 2 GB", "Jusqu’à 2 Mo", "fr", "numbers", "another unit"),
        ("It costs 30 EUR", "Es kostet 30 $", "de", "numbers", "another currency"),
        ("4 billion rows", "4億行", None, "numbers", "4億"),
        ("4 billion rows", "4 Billionen Zeilen", "de", "numbers", "4 Billionen"),
        ("3 million rows", "3 миллиарда строк", "ru", "numbers", "3 million"),
        ("At 5 am", "Um 17 Uhr", "de", "numbers", "17"),
        (FILES, "{n, plural, one {# plik} other {# pliki}}", "pl", "plural", "“few”, “many”"),
        (FILES, "{n, plural, eins {# Datei} other {# Dateien}}", None, "plural", "“eins”"),
        (
            FILES,
            "{n, plural, one {файл} few {# файла} many {# файлов} other {# файла}}",
            "ru",
            "plural",
            "1, 21",
        ),
        (
            "{g, select, male {He} other {They}}",
            "{g, select, männlich {Er} other {Sie}}",
            "de",
            "plural",
            "“male”",
        ),
        (
            "{ $n ->\n [one] { $n } tab\n *[other] { $n } tabs\n}",
            "{ $n ->\n [one] { $n } karta\n *[other] { $n } karet\n}",
            "cs",
            "plural",
            "“few”",
        ),
    ],
)
def test_a_fault_is_named(source, target, language, kind, said):
    [reason] = reasons(source, target, language)
    assert (reason.kind, reason.risk > 0.5) == (kind, True)
    assert said in reason.message


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("See https://x.org/a.", "https://x.org/aを参照。", "ja"),
        ("See https://x.org/", "A http://X.org-on", "hu"),
        ("See https://en.wikipedia.org/wiki/Cat", "https://de.wikipedia.org/wiki/Katze", "de"),
        ("An address such as me@example.com", "Etwa ich@beispiel.de", "de"),
        ("Bugs to bugs@x.org", "Fehler an bugs@x.org, Übersetzung an de@li.org", "de"),
        ("Use --force", "Käytä --force-valitsinta", "fi"),
        ("--blank--", "--leer--", "de"),
        ("Add $t(pool_one) to {{name}}", "Dodaj pulę do {{name}}", "pl"),
        ("Add $t(pool_one)", "Dodaj $t(pool_other)", "pl"),
        ("%S must send it", "%1$0.S送信します", "ja"),
        ("Wait--then go", "Warte, dann geh", "de"),
        ("A date (e.g., 12/31/99)", "Ein Datum (z. B. 24.06.25)", "de"),
        ("A 4x6 inch card", "Eine Karte von 10x15 cm", "de"),
        ("The i18n code, by default 1.0", "Der Übersetzungscode, sonst 1", "de"),
        ("{}th", "{}<sup>e</sup>", "fr"),
        ("Press '+' or '_'", "Pulse `+' o `_'.", "es"),
        ("Mode: (%04a/%10.10A) User: (%5u/%8U)", "Modus: (%04a/%10.10A) Wer: (%5u/%8U)", "de"),
        ("-20% Contrast", "コントラストを20%下げる", "ja"),
        ("Up to 16m rows", "1600万行まで", "ja"),
        ("The freedesktop.org service", "Der Acme-Freedesktop.org-Dienst", "de"),
        ("Pages 1-5", "Seiten 1 bis 5", "de"),
        ("At -20 °C", "Bei minus 20 °C", "de"),
        ("Step 1", "- 1. Schritt", "de"),
        ("Up to 2 GB", "До 2 ГБ", "ru"),
        ("It costs $30", "Es kostet 30 Dollar", "de"),
        ("Wait 5 min", "Počkejte 5 m", "cs"),
        ("4 billion rows", "4 Milliarden Zeilen", "de"),
        ("4 billion rows", "4 Milliarden Zeilen", None),
        ("4 billion rows", "4000 millones de filas", "es"),
        ("4 billion rows", "4 mil millones de filas", "es"),
        ("120 million rows", "1億2000万行", "ja"),
        ("2.5 million rows", "2 500 000 řádků", "cs"),
        ("30,000 rows", "3만 행", "ko"),
        ("From 2 to 5:30 pm", "Von 14 bis 17.30 Uhr", "de"),
        ("At 12 a.m.", "Um 00:00", "de"),
        ("At 18:00", "下午6点", "zh"),
        (FILES, "{n, plural, =1 {Eine Datei} other {# Dateien}}", "de"),
        (FILES, "{n, plural, one {un fichier} other {# fichiers}}", "fr"),
        (FILES, "{n, plural, other {# dosya}}", "tr"),
        (FILES, "{n} {n, plural, one {plik} few {pliki} many {plików} other {pliku}}", "pl"),
    ],
)
def test_a_right_translation_passes(source, target, language):
    assert combined_risk(reasons(source, target, language)) <= 0.5


@pytest.mark.parametrize(
    ("key", "source", "target", "is_flagged"),
    [
        ("a", "Choose Save", "Wähle { menu-save }", False),
        ("a", "Choose Save", "Wähle { $save }", True),
        ("a", "Choose Save", "Wähle { NUMBER($n) }", True),
        ("a", "Quit { -brand }", "Beenden", True),
        ("-brand", "Fox", "{ $case ->\n *[nom] Lis\n [gen] Lisa\n}", False),
    ],
)
def test_fluent_s_references(key, source, target, is_flagged):
    found = reasons(source, target, unit=key, syntax=("fluent",))
    assert (combined_risk(found) > 0.5) == is_flagged


def test_python_has_no_flag_for_grouping():
    assert reasons("The '%s' driver", "'%' sürücüsü", syntax=("python",))[0].kind == "placeholders"


@pytest.mark.parametrize("text", ["non «\xa0commité\xa0»", "640\xa0×\xa0480"])
def test_sound_text_is_not_garbled(text):
    assert not audit([(text, text)], rules_only=True).flagged


def test_braces_in_the_prose_of_another_syntax():
    assert not reasons("Type { or }", "Tippe { oder }", syntax=("qt",))


def test_a_declared_length():
    [reason] = reasons("Save", "Speichern", max_length=6)
    assert (reason.kind, reason.target_spans) == ("length", ((6, 9),))
    assert not reasons("Save", "Sichern", max_length=7)


def test_the_shared_cases(shared_cases):
    for case in map(json.loads, (shared_cases / "rules.jsonl").read_text().splitlines()):
        assert (combined_risk(reasons(case["source"], case["target"])) > 0.5) == case["faulty"], (
            case
        )
