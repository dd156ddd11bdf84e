import random

import pytest
from corpus.samples import trans_unit, xliff, xliff_file

import diglot
from diglot.audit.rules import rule_doubts

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: {}\\n"\n\n'
GERMAN = "nplurals=2; plural=n != 1;"
RUSSIAN = "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2;"
JAPANESE = "nplurals=1; plural=0;"


def flagged(path):
    pairs = list(diglot.read_corpus(path))
    return [(index, reason.kind) for index, reason in rule_doubts(pairs) if reason.risk > 0.5]


@pytest.mark.parametrize(
    ("formula", "forms", "expected"),
    [
        (GERMAN, ["Eine Datei in %(dir)s", "%(n)d Dateien in %(dir)s"], []),
        (GERMAN, ["%(n)d Datei", "%(n)d Dateien in %(dir)s"], [(0, "placeholders")]),
        (GERMAN, ["%(n)d Datei in %(dir)s", "Dateien in %(dir)s"], [(1, "placeholders")]),
        (JAPANESE, ["%(dir)s に %(n)d 件"], []),
        (JAPANESE, ["%(n)d 件", "%(dir)s に %(n)d 件"], [(1, "placeholders"), (2, "header")]),
        (
            RUSSIAN,
            ["файл %(dir)s", "%(n)d ф %(dir)s", "%(m)d ф %(dir)s"],
            [(0, "placeholders"), (2, "placeholders")],
        ),
        (RUSSIAN, ["%(n)d ф %(dir)s", "", "%(n)d ф %(dir)s"], [(0, "plural")]),
        (RUSSIAN, ["%(n)d ф %(dir)s", "%(n)d ф %(dir)s"], [(0, "plural")]),
        (
            RUSSIAN,
            ["%(n)d ф %(dir)s", "%(n)d ф %(dir)s", "%(n)d files in %(dir)s"],
            [(2, "untranslated")],
        ),
    ],
)
def test_every_form_of_a_plural(file, formula, forms, expected):
    entry = '#, python-format\nmsgid "One file in %(dir)s"\nmsgid_plural "%(n)d files in %(dir)s"\n'
    entry += "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms))
    assert flagged(file("m.po", HEADER.format(formula) + entry)) == expected


def test_a_plural_is_not_inconsistent_with_itself(file):
    entry = 'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "файл"\nmsgstr[1] "файла"\nmsgstr[2] "файлов"'
    findings = diglot.audit(
        diglot.read_corpus(file("m.po", HEADER.format(RUSSIAN) + entry))
    ).findings
    assert "inconsistent" not in [reason.kind for one in findings for reason in one.reasons]


@pytest.mark.parametrize(
    ("flag", "marks"),
    [
        ("c", ["%s", "%d", "%ld", "%u", "%.*s", "%5.2f", "%c", "%<PRIu64>"]),
        ("python", ["%(a)s", "%(b)d", "%(c).1f"]),
        ("python", ["%s", "%d", "%f"]),
        ("python-brace", ["{a}", "{b}", "{0}"]),
    ],
)
def test_what_msgfmt_rejects_is_flagged(file, msgfmt, flag, marks):
    rng, rejected = random.Random(1), 0
    for _ in range(60):
        source = rng.sample(marks, 2)
        target = " x ".join(rng.choice([source, source, source[::-1], rng.sample(marks, 2)]))
        at = rng.randrange(len(target))
        target = (
            target[:at]
            + rng.choice(["", target[at], target[at] + rng.choice("%{}1$ ")])
            + target[at + 1 :]
        )
        entry = f'#, {flag}-format\nmsgid "{" y ".join(source)}"\nmsgstr "{target}"\n'
        path = file("m.po", HEADER.format(GERMAN) + entry)
        if not msgfmt(path):
            rejected += 1
            assert flagged(path), entry
    assert rejected > 20


@pytest.mark.parametrize(
    ("source", "target", "is_faulty"),
    [
        ('<pc id="1">a</pc>', '<pc id="1">b</pc> <pc id="2" copyOf="1">c</pc>', False),
        ('a<ph id="1">{x <sub>cat</sub>}</ph>', 'b<ph id="1">{x <sub>Katze</sub>}</ph>', False),
        ('a<ph id="1">&lt;img alt="cat"></ph>', 'b<ph id="1">&lt;img alt="Katze"></ph>', False),
        (
            'a<ph id="1">&lt;mq:rxt val="{0}" /></ph>',
            'b<ph id="1">&lt;mq:rxt val="{1}" /></ph>',
            True,
        ),
        ("{1&gt;a&lt;1}{2}", "b{2}", True),
        (
            '{N, plural, other {<x id="I" equiv-text="n"/> a}}',
            '{N, plural, one {<x id="I" equiv-text="n"/> b} other {<x id="I" equiv-text="n"/> c}}',
            False,
        ),
        ('12<x id="1" ctype="lb"/>34', '12<x id="1" ctype="lb"/>b 34', False),
    ],
)
def test_codes_of_cat_tools(file, source, target, is_faulty):
    assert bool(flagged(file("m.xlf", xliff(xliff_file(trans_unit(source, target)))))) == is_faulty


def test_the_shared_catalogs_and_xml_files(shared_cases):
    for name in ("german", "arabic", "hebrew", "slovene", "latvian"):
        assert not flagged(shared_cases / "po" / f"{name}.po")
    for name in ("sub.tmx", "copy-of.xlf", "angular-plural.xlf", "line-break.xlf"):
        assert not flagged(shared_cases / "xml" / name)
    expected = {
        "po/formats.po": [1, 2, 3, 4, 5, 6],
        "po/russian.po": [2, 3, 5, 7, 12, 13],
        "xml/phrase.mxliff": [0],
        "xml/memoq.mqxliff": [0, 1],
    }
    for name, indices in expected.items():
        assert sorted({index for index, _ in flagged(shared_cases / name)}) == indices
