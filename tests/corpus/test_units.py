"""All that a file says about a unit reaches its pairs."""

import json
from dataclasses import asdict

import polib
import pytest
from corpus.samples import PO, SDLXLIFF, XLIFF_2, tmx, trans_unit, tu, xliff, xliff_file

from diglot import InputError, read_corpus, write_corpus

SLOVENE = "nplurals=4; plural=(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0);"
RUSSIAN = "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2;"


def plural(formula, *forms, language="xx"):
    header = f'msgid ""\nmsgstr "Language: {language}\\nPlural-Forms: {formula}\\n"\n\n'
    strings = "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms))
    return f'{header}msgid "one"\nmsgid_plural "many"\n{strings}'


@pytest.mark.parametrize(
    ("formula", "language", "forms", "sources"),
    [
        (SLOVENE, "sl", "abcd", "many one many many"),
        (RUSSIAN, "ru", "abc", "one many many"),
        ("", "ar", "abcdef", "many one many many many many"),
        ("nplurals=2; plural=n/0;", "de", "ab", "one many"),
        ("nplurals=2; plural=__import__('os');", "de", "ab", "one many"),
        ("nplurals=1; plural=0;", "ja", "a", "one many"),
    ],
)
def test_the_formula_gives_each_form_its_source(file, sides, formula, language, forms, sources):
    path = file("m.po", plural(formula, *forms, language=language))
    expected = list(zip(sources.split(), forms.ljust(2, forms[0]), strict=True))
    polib.pofile(str(path)).save_as_mofile(str(compiled := path.with_suffix(".mo")))
    assert sides(path) == sides(compiled) == expected


def test_a_unit_has_the_forms_that_give_no_pair(file):
    corpus = read_corpus(file("m.po", plural(RUSSIAN, "a", "")))
    (unit,) = corpus.units()
    assert [(p.target, p.state, p.form.numbers[:2]) for p in unit.pairs] == [
        ("a", "translated", (1, 21)),
        ("", "untranslated", (2, 3)),
        ("", "untranslated", (0, 5)),
    ]
    assert (unit.state, [pair.form.lacking for pair in corpus]) == ("untranslated", [(1, 2)])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("m.po", PO, [("New", "fuzzy"), ("Later", "untranslated")]),
        ("m.sdlxliff", SDLXLIFF, [("Three.", "untranslated")]),
        (
            "m.tmx",
            tmx(tu(en="a", de="b"), tu(en="c"), tu(en="d", de="")),
            [("c", "untranslated"), ("d", "untranslated")],
        ),
    ],
)
def test_untranslated_pairs_come_when_asked_for(file, name, text, expected):
    corpus = read_corpus(file(name, text))
    usual = list(corpus)
    more = [pair for pair in corpus.with_options(untranslated=True) if pair not in usual]
    assert [(pair.source, pair.state) for pair in more] == expected


def test_details_of_a_catalog(file):
    header = 'msgid ""\nmsgstr "Language: sr@latin\\nPO-Revision-Date: 2024-05-06 12:00+0200\\n"\n'
    entry = '# Ours\n#. A verb\n#: a.c:1\n#, no-c-format, python-format, max-length:9\nmsgid "a"\nmsgstr "b"'
    (pair,) = read_corpus(file("m.po", header + entry), source_lang="en_us")
    assert (pair.source_lang, pair.target_lang, pair.changed) == (
        "en-US",
        "sr-Latn",
        "2024-05-06T10:00:00Z",
    )
    assert (pair.notes, pair.syntax, pair.max_length) == (("Ours", "A verb"), ("no-c", "python"), 9)
    assert json.loads(json.dumps(asdict(pair)))["notes"] == ["Ours", "A verb"]


def test_states_and_limits_of_xliff(file):
    units = "".join(
        f'<trans-unit id="1" {unit}><source>a</source><target {target}>b</target></trans-unit>'
        for unit, target in [
            ("", 'state="needs-l10n"'),
            ('approved="yes" maxwidth="7" size-unit="char"', ""),
            ('mq:status="ManuallyConfirmed" maxwidth="7"', ""),
            ("", ""),
        ]
    )
    pairs = read_corpus(file("m.xlf", xliff(xliff_file(units))))
    assert [(p.state, p.max_length) for p in pairs] == [
        ("fuzzy", None),
        ("approved", 7),
        ("translated", None),
        (None, None),
    ]
    assert next(iter(read_corpus(file("m.sdlxliff", SDLXLIFF)))).state == "fuzzy"
    assert [(u.key, len(u.pairs)) for u in read_corpus(file("n.xlf", XLIFF_2)).units()] == [
        ("u", 2),
        ("v", 1),
    ]


@pytest.mark.parametrize("suffix", [".tmx", ".jsonl"])
def test_dates_and_notes_are_converted(file, tmp_path, suffix):
    unit = tu(en="a", de="b").replace(
        "<tu>", '<tu creationdate="20200102T030405Z" changedate="20210102T030405Z"><note>n</note>'
    )
    write_corpus(read_corpus(file("m.tmx", tmx(unit))), tmp_path / f"copy{suffix}")
    (pair,) = read_corpus(tmp_path / f"copy{suffix}")
    assert (pair.created, pair.changed, pair.notes) == (
        "2020-01-02T03:04:05Z",
        "2021-01-02T03:04:05Z",
        ("n",),
    )


@pytest.mark.parametrize(
    "code",
    ['<x id="1" ctype="lb"/>', '<ph id="1">&lt;br/&gt;</ph>', '<x id="1" equiv-text="&#10;"/>'],
)
def test_a_line_break_parts_words_and_is_written_without_its_space(file, tmp_path, sides, code):
    path = file("m.xlf", xliff(xliff_file(trans_unit(f"Room 12{code}34", f"a {code}b{code}"))))
    assert sides(path) == [("Room 12 34", "a b")]
    write_corpus(read_corpus(path), copy := tmp_path / "copy.tmx")
    assert sides(copy) == sides(path)
    assert " 34" not in copy.read_text()


def test_subflows_and_highlights_go_from_tmx_to_tmx(file, tmp_path):
    segment = '<hi type="b">a <hi>b</hi></hi><ph x="1">{x <sub>note</sub>}</ph> c'
    write_corpus(read_corpus(file("m.tmx", tmx(tu(en=segment, de="d")))), tmp_path / "copy.tmx")
    assert f"<seg>{segment}</seg>" in (tmp_path / "copy.tmx").read_text()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            'msgid ""\nmsgstr ""\n"Content-Type: text/plain; char"\n"set=ISO-8859-1\\n"\n\nmsgid "a"\nmsgstr "ü"',
            "latin-1",
        ),
        ('# Andr\udce9\nmsgid "a"\nmsgstr "ü"\n', "utf-8"),
        ('domain "app"\n\nmsgid "a"\nmsgstr "ü"\n', "utf-8"),
        ('msgid "a" msgstr "ü" # one line\n', "utf-8"),
        ('msgid\n"a"\nmsgstr\n""\n"ü"\n', "utf-8"),
    ],
)
def test_catalogs_that_msgfmt_reads(file, sides, text, encoding):
    assert sides(file("m.po", text, encoding)) == [("a", "ü")]


def test_a_script_is_never_taken_for_another(file, sides, tmp_path):
    path = file("m.tmx", tmx(tu(en="a", sr_Cyrl="б", sr_Latn="b"), tu(en="c", sr_Cyrl="ц")))
    assert sides(path, target_lang="sr-Latn") == [("a", "b")]
    file("po/sr@latin.po", 'msgid "a"\nmsgstr "b"')
    assert sides(tmp_path / "po", target_lang="sr") == [("a", "b")]
    file("po/sr_RS.po", 'msgid "a"\nmsgstr "б"')
    assert sides(tmp_path / "po", target_lang="sr") == [("a", "б")]
    with pytest.raises(InputError, match=r"several target languages \(sr-latn, sr-rs\)"):
        sides(tmp_path / "po")
