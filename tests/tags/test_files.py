"""`tags` on whole messages, and on users' own files."""

import pytest
from corpus.samples import xliff, xliff_file
from tags.test_tags import memory

import diglot


@pytest.fixture(scope="module")
def aligner():
    return diglot.Aligner.train(memory(), tokenize=True)


@pytest.fixture
def tagged(aligner, cli, file, tmp_path):
    aligner.save(tmp_path / "model")

    def run(name, text):
        status, _, err = cli(
            "tags", file(name, text), "--model", tmp_path / "model", "-o", tmp_path / f"new-{name}"
        )
        assert status == 0, err
        return (tmp_path / f"new-{name}").read_bytes().decode()

    return run


@pytest.mark.parametrize(
    "mark",
    [
        "%name%",
        "%L1",
        "%,d",
        "%<PRIu64>",
        "%#@files@",
        "{0, number, integer}",
        "{ -brand }",
        "$t(a.b)",
        "{{a, b}}",
    ],
)
def test_each_mark_is_carried_whole(aligner, mark):
    assert (
        diglot.transfer_tags([(f"new {mark} file", "neu Datei")], aligner)[0].target
        == f"neu {mark} Datei"
    )


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("new %1KB file", "neu %1 Ko Datei", None),
        ("open {0}: {0} file", "{0} Datei öffnen", None),
        ("%d.%m.%Y", "%Y-%m", None),
        ("$1 file", "1 $ Datei", None),
        ("{n, plural, one {{n} file} other {{n} file}}", "{n, plural, other {{n} Datei}}", None),
        (
            "<b>open</b> {n, plural, other {# file}}",
            "{n, plural, other {# Datei <b>öffnen</b>}}",
            None,
        ),
        (
            "{n, plural, one {new file} other {# <b>new</b> file}}",
            "{n, plural, one {neu Datei} few {neu Datei} other {neu Datei}}",
            "{n, plural, one {neu Datei} few {# <b>neu</b> Datei} other {# <b>neu</b> Datei}}",
        ),
        ("open **new** [file](/a)", "neu Datei öffnen", "**neu** [Datei](/a) öffnen"),
        ("%s new %d file", "neu %2$d Datei", "%1$s neu %2$d Datei"),
        ("new file %s\n", "neu Datei\n", "neu Datei %s\n"),
    ],
)
def test_messages(aligner, source, target, expected):
    assert diglot.transfer_tags([(source, target)], aligner)[0].target == (expected or target)


def test_an_xliff_comes_back_with_its_own_ids_and_elements(tagged):
    bold, end = '<x id="B" equiv-text="&lt;b&gt;"/>', '<x id="E" equiv-text="&lt;/b&gt;"/>'
    text = xliff(
        xliff_file(
            f'<trans-unit id="a.b"><source>open {bold}new{end} <g id="17" ctype="link">file</g></source>\r\n'
            '<target state="needs-review-translation">neu Datei öffnen</target><note>n</note></trans-unit>'
            '<trans-unit id="c"><source>a <x id="1"/></source></trans-unit>'
        )
    )
    expected = text.replace("neu Datei", f'{bold}neu{end} <g id="17" ctype="link">Datei</g>')
    assert tagged("job.xlf", text) == tagged("done.xlf", expected) == expected


def test_a_form_that_serves_one_number_gets_no_count(tagged):
    text = '#, c-format\nmsgid "%d file"\nmsgid_plural "%d file"\nmsgstr[0] "eine Datei"\nmsgstr[1] "Datei"\n'
    assert tagged("de.po", text) == text.replace('"Datei"', '"%d Datei"')


def test_a_table_keeps_its_other_columns(tagged):
    text = 'Title\n\nid;en;de;n\n"7";new <b>file</b>;neu Datei;1,50\n'
    assert tagged("m.csv", text) == text.replace("neu Datei", "neu <b>Datei</b>")
