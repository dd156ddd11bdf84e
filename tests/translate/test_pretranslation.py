import json
from xml.etree import ElementTree

import pytest
from corpus import keyed_samples

from diglot import (
    InputError,
    Pair,
    TranslationModel,
    read_corpus,
    translate_corpus,
    translate_pairs,
)

HEADER = 'msgid ""\nmsgstr ""\n"Language: pl\\n"\n"Content-Type: text/plain; charset={}\\n"\n\n'
PLURAL = 'msgid "{}"\nmsgid_plural "{}"\nmsgstr[0] ""\nmsgstr[1] ""\n'


@pytest.fixture
def filled(file, tmp_path, polish):
    """Translate a file, and give its text, its pairs and the counts."""

    def run(name, text, encoding="utf-8", **options):
        output = tmp_path / "out" / name.replace(".pot", ".po")
        output.parent.mkdir(parents=True, exist_ok=True)
        done = translate_corpus(read_corpus(file(name, text, encoding)), polish, output, **options)
        pairs = list(read_corpus(output).with_options(untranslated=True))
        return output.read_bytes().decode(encoding), pairs, done

    return run


def results(pairs):
    return [(pair.target, pair.state) for pair in pairs]


@pytest.mark.parametrize(
    ("pair", "target", "state"),
    [
        ("Open", "Otwórz", "translated"),
        (Pair("Open", "", context="state"), "Otwarte", "translated"),
        ("Sign in", "Zaloguj", "translated"),
        ("Close", "Zamknij", "fuzzy"),
        ("Draft", "Szkic", "fuzzy"),
        ("Click here", "Kliknij tutaj", "fuzzy"),
        ("Save the file\n", "Zapisz plik\n", "fuzzy"),
        (Pair("Save the file", "", max_length=5), "", None),
        (Pair("Copy %s to %d", "", syntax=("c",)), "", None),
        (("Open", "Mine"), "Mine", None),
        ("Nothing alike", "", None),
    ],
)
def test_which_match_is_taken_and_how_surely(polish, pair, target, state):
    assert results(translate_pairs([pair], polish)) == [(target, state)]


def test_a_confirmed_translation_settles_a_conflict():
    model = TranslationModel.train([("Close", "Zamknij"), ("Close", "Blisko")])
    model.confirm("Close", "Blisko")
    assert results(translate_pairs(["Close"], model)) == [("Blisko", "translated")]


def test_a_catalog_changes_only_where_it_is_filled(filled, msgfmt, tmp_path):
    kept = (
        'msgid "Sign in"\nmsgstr "Moje"\n\n#, fuzzy\nmsgid "Close"\nmsgstr "Może"\n\n'
        '#, read-only\nmsgid "Mon"\nmsgstr ""\n\nmsgid "Unknown"\nmsgstr ""\n\n'
    )
    start = HEADER.format("UTF-8") + kept
    entries = 'msgid "Open"\nmsgstr ""\n\n#: a.c:1\n#, c-format\nmsgid "delete %s now"\nmsgstr ""\n'
    text, pairs, done = filled("a.po", (start + entries).replace("\n", "\r\n"))
    lines = text.removeprefix(start.replace("\n", "\r\n")).split("\r\n")
    assert lines[:3] == ['msgid "Open"', 'msgstr "Otwórz"', ""]
    assert lines[3].startswith("# 99% match from ")
    assert "memory.po, line 17" in lines[3]
    assert lines[4:7] == ["#: a.c:1", "#, fuzzy, c-format", '#| msgid "Delete %s now"']
    assert pairs[-1].target.lower() == "usuń teraz %s"
    assert (done.kept, done.translated, done.guessed, done.untranslated, done.locked) == (
        2,
        1,
        1,
        1,
        1,
    )
    assert msgfmt(tmp_path / "out" / "a.po")


@pytest.mark.parametrize(
    "header",
    [
        "",
        '#, fuzzy\nmsgid ""\nmsgstr ""\n"Language: \\n"\n"Content-Type: text/plain; charset=CHARSET\\n"\n'
        '"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n\n',
    ],
)
def test_a_template_gets_its_header_and_all_forms(filled, msgfmt, tmp_path, header):
    plurals = [("%d file", "%d files"), ("%d file.", "%d files."), ("cat", "cats")]
    text, pairs, _ = filled("a.pot", header + "\n".join(PLURAL.format(*one) for one in plurals))
    forms = ["%d plik", "%d pliki", "%d plików"]
    assert [pair.target.rstrip(".") for pair in pairs] == [*forms, *forms, "", "", ""]
    assert [pair.state for pair in pairs[::3]] == ["translated", "fuzzy", "untranslated"]
    assert text.count("msgstr[2]") == 3
    assert '"Language: pl\\n"' in text
    assert text.count("fuzzy") == 1
    assert msgfmt(tmp_path / "out" / "a.po")


def test_a_language_with_one_form_gets_one(file, tmp_path, msgfmt):
    model = TranslationModel.train([("%d files", "%d 個")])
    header = HEADER.format('UTF-8\\n"\n"Plural-Forms: nplurals=1; plural=0;').replace(
        "pl\\", "ja\\"
    )
    corpus = read_corpus(file("a.po", header + PLURAL.format("One file", "%d files")))
    assert translate_corpus(corpus, model, tmp_path / "b.po").translated == 1
    assert (tmp_path / "b.po").read_text("utf-8").endswith('files"\nmsgstr[0] "%d 個"\n')
    assert msgfmt(tmp_path / "b.po")


def test_what_the_charset_lacks_is_not_written(filled):
    entries = 'msgid "Delete %s now"\nmsgstr ""\n\nmsgid "Open"\nmsgstr ""\n'
    _, pairs, done = filled("a.po", HEADER.format("ISO-8859-1") + entries, "latin-1")
    assert ([pair.target for pair in pairs], done.untranslated) == (["", "Otwórz"], 1)


def test_xliff_1(filled):
    units = [
        ("", 'Click <g id="9">here</g>', ""),
        ("", '<x id="2"/>Save the file', "<target/>"),
        ("", "Open", '<target state="new">Open</target>'),
        ("", "Open", '<target state="needs-review-translation">Open</target>'),
        (' translate="no"', "Open", ""),
        (' mq:locked="locked"', "Open", ""),
    ]
    body = "".join(
        f'<trans-unit id="{n}"{more}><source>{source}</source>{target}</trans-unit>'
        for n, (more, source, target) in enumerate(units)
    )
    text, pairs, done = filled(
        "a.xlf",
        f'<xliff version="1.2"><file source-language="en"><body>{body}</body></file></xliff>',
    )
    assert 'target-language="pl"' in text
    assert '<target state="translated">Kliknij <g id="9">tutaj</g></target>' in text
    assert '"fuzzy-match"><x id="2"/>Zapisz plik</target><note from="diglot">99% match' in text
    assert results(pairs[2:]) == [("Otwórz", "translated"), ("Open", "fuzzy"), ("", "untranslated")]
    assert (done.translated, done.guessed, done.kept, done.locked) == (2, 1, 1, 1)


def test_xliff_2_has_its_notes_first(filled):
    segments = "".join(f"<segment><source>{s}</source></segment>" for s in ("Open", "Close"))
    text, pairs, _ = filled(
        "a.xlf",
        f'<xliff version="2.0" srcLang="en"><file><unit id="a">{segments}</unit></file></xliff>',
    )
    root = ElementTree.fromstring(text)
    assert root.get("trgLang") == "pl"
    assert [child.tag for child in root[0][0]] == ["notes", "segment", "segment"]
    assert results(pairs) == [("Otwórz", "translated"), ("Zamknij", "fuzzy")]


def test_qt_gets_its_language_and_its_forms(filled):
    text, pairs, _ = filled(
        "a.ts",
        '<TS version="2.1"><context><name>Main</name><message numerus="yes">'
        '<source>Unknown</source><translation type="unfinished"><numerusform></numerusform>'
        "</translation></message><message><source>SAVE THE FILE</source>"
        '<translation type="unfinished"/></message><message><source>Sign in</source>'
        '<translation type="unfinished"/></message></context></TS>',
    )
    assert 'language="pl"' in text
    assert "<oldsource>Save the file</oldsource>" in text
    assert [pair.state for pair in pairs] == [*["untranslated"] * 3, "fuzzy", "translated"]
    assert pairs[3].notes[0].startswith("99% match from")


_TU = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv></tu>'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "source\ttarget\nOpen\t\nClose\t\n"),
        ("a.txt", "Open |||\nClose |||\n"),
        ("a.jsonl", '{"source": "Open", "target": null}\n{"source": "Close", "target": ""}\n'),
        ("a.tmx", f"<tmx><body>{_TU.format('Open')}{_TU.format('Close')}</body></tmx>"),
    ],
)
def test_a_guess_that_cannot_be_marked_is_written_only_on_request(filled, name, text, caplog):
    _, pairs, done = filled(name, text)
    assert ([pair.target for pair in pairs], done.withheld, done.guessed) == (["Otwórz", ""], 1, 0)
    _, pairs, done = filled(name, text, unmarked=True)
    assert [pair.target for pair in pairs] == ["Otwórz", "Zamknij"]
    assert [guess.pair.source for guess in done.unmarked] == ["Close"]
    assert "left out" not in caplog.text


def test_a_table_with_a_state_column_marks_guesses(filled):
    _, pairs, _ = filled("a.csv", "source,target,state,notes\nOpen,,,\nClose,,,\n")
    assert results(pairs) == [("Otwórz", "translated"), ("Zamknij", "fuzzy")]
    assert "other translations" in pairs[1].notes[0]


@pytest.mark.parametrize("start", ["empty", "absent"])
@pytest.mark.parametrize("name", sorted(keyed_samples.PROJECTS.keys() - {"QT", "XCSTRINGS"}))
def test_a_new_file_of_keys_is_filled_like_its_source(file, tmp_path, name, start):
    source, target = (file(*one) for one in keyed_samples.PROJECTS[name].items())
    given = list(read_corpus(target).with_options(untranslated=True))
    expected = [pair.source for pair in given]
    model = TranslationModel.train([(text, text) for text in expected])
    target.write_bytes(b"")
    if start == "absent":
        target.unlink()
        done = translate_corpus(read_corpus(source, target_lang="ru"), model, target, unmarked=True)
    else:
        output = tmp_path / f"new{target.suffix}"
        done = translate_corpus(read_corpus(target), model, output, unmarked=True)
        output.replace(target)
    pairs = list(read_corpus(target))
    assert pairs
    assert all(pair.target == pair.source for pair in pairs)
    assert len(list(read_corpus(target).units())) == done.translated + done.guessed
    assert done.untranslated == (name == "FLUENT")  # its English plural lacks two Russian forms
    if name == "YAML":
        assert "ru:" in target.read_text("utf-8").split("\n")


def test_a_source_of_keys_adds_to_its_translation_and_never_half_a_list(cli, file, polish_path):
    source = file("en.json", '{"a": "Open", "b": "Sign in", "days": ["Mon", "Tue"], "c": "Close"}')
    target = file("pl.json", '{"b": "Moje"}')
    status, _, err = cli("translate", source, "--model", polish_path, "-o", target)
    assert status == 0
    assert "--unmarked" in err
    assert json.loads(target.read_text("utf-8")) == {"b": "Moje", "a": "Otwórz"}
    assert "4 units: 1 translated from exact matches, 0 to review, 2 left untranslated" in err


def test_in_a_folder_only_the_model_s_language_is_filled(file, tmp_path, polish):
    texts = {
        tag: HEADER.format("UTF-8").replace("pl\\", f"{tag}\\") + 'msgid "Open"\nmsgstr ""\n'
        for tag in ("de", "pl")
    }
    for tag, text in texts.items():
        file(f"locale/{tag}.po", text)
    translate_corpus(read_corpus(tmp_path / "locale"), polish, tmp_path / "out")
    assert (tmp_path / "out/de.po").read_text() == texts["de"]
    assert "Otwórz" in (tmp_path / "out/pl.po").read_text("utf-8")
    with pytest.raises(InputError, match=r"target language is pl, and that of .*de\.po is de"):
        translate_corpus(read_corpus(tmp_path / "locale/de.po"), polish, tmp_path / "de.po")
    assert not (tmp_path / "de.po").exists()
