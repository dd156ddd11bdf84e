import random

import polib
import pytest
from corpus.samples import PO

from diglot import InputError, read_corpus


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_entries_of_every_kind(file, line_end):
    corpus = read_corpus(file("x.po", PO.replace("\n", line_end)))
    assert [(p.source, p.target, p.line, p.context) for p in corpus] == [
        ("Open", "Öffnen", 11, "menu"),
        ('%d "file"\n', "%d Datei\t\\n", 19, None),
        ("%d files", "%d Dateien", 19, None),
        ("Close", "Schließen", 32, None),
    ]
    assert corpus.skipped == {"fuzzy": 1, "obsolete": 1, "no translation": 1}


def test_what_polib_writes_is_read(tmp_path, sides):
    rng = random.Random(2)
    texts = ["x" + "".join(rng.choices('ab "\\\n\t#~é', k=rng.randrange(150))) for _ in range(200)]
    pairs = list(zip(texts[::2], texts[1::2], strict=True))
    catalog = polib.POFile()
    catalog.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    catalog.save(str(tmp_path / "x.po"))
    assert sides(tmp_path / "x.po") == pairs


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("Shift_JIS", "shift_jis"), ("EUC-JP", "euc-jp"), ("CHARSET", "utf-8")],
)
def test_the_declared_charset_and_a_single_plural_form(file, sides, charset, encoding):
    header = f'msgid ""\nmsgstr "Content-Type: text/plain; charset={charset}\\n"\n'
    path = file("x.po", header + 'msgid "table"\nmsgid_plural "tables"\nmsgstr[0] "表"', encoding)
    assert sides(path) == [("table", "表"), ("tables", "表")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a\nmsgstr "b"', "line 4: .*a quote is missing"),
        ('msgid "a"\nmsgstr "say "b""', "line 5: .*a quote is missing or not escaped"),
        ('msgid "a"\nmsgid "b"\nmsgstr "c"', "line 5: .*msgid cannot follow msgid"),
        ('msgstr "c"', "line 4: .*msgstr cannot follow msgstr"),
        ('msgid "a"\nmsgstr[0] "c"', r"line 5: .*msgstr\[0\] cannot follow msgid"),
        ('msgid "a"\n', "line 4: .*no msgstr"),
        ('msgid "a"\nmsgstr', "line 4: .*no string"),
        ('msgid "a"\nmsgstr "\\377"', "line 4: malformed PO"),
        ("<<<<<<< HEAD", "line 4: .*not a line of an entry"),
    ],
)
def test_faults_have_a_line(file, sides, text, message):
    with pytest.raises(InputError, match=rf"x\.po, {message}"):
        sides(file("x.po", f'msgid "y"\nmsgstr "z"\n\n{text}'))


def test_a_catalog_without_a_language_takes_that_of_its_place(file, sides, tmp_path):
    file("de/LC_MESSAGES/app.po", 'msgid "Yes"\nmsgstr "Ja"')
    file("fr.po", 'msgid "Yes"\nmsgstr "Oui"')
    assert sides(tmp_path, target_lang="de") == [("Yes", "Ja")]
