"""A file that is written back changes in the edited targets, and nowhere else."""

import itertools
import random
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import polib
import pytest
from corpus.samples import SDLXLIFF, TMX, XLIFF_2, tmx, trans_unit, tu, xliff, xliff_file

from diglot import InputError, read_corpus, update_corpus
from diglot.text.codes import Code

HEADER = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\nLanguage: de\nPlural-Forms: nplurals=2; plural=n!=1;\n"
"""
# Each target, as its file writes it, stands between ⟦ and ⟧.
TEMPLATES = {
    "m.tmx": tmx(
        "<!-- ours --><tu  tuid='1'>\n <note>n</note><tuv xml:lang='en'><seg>a</seg></tuv>\n"
        "<tuv xml:lang='de' x='&#65;'><seg >⟦b&#65;⟧</seg ></tuv></tu>\n",
        tu(en="c", de="⟦<![CDATA[d]]>⟧"),
    ),
    "m.xlf": xliff(xliff_file(trans_unit("a", "⟦b⟧") + "<!-- ä -->" + trans_unit("c", "⟦d⟧"))),
    "n.xlf": '<xliff version="2.0" srcLang="en"><file><unit id="u"><notes><note>n</note></notes>\n'
    '<segment state="final"><source>a</source><target>⟦b⟧</target></segment>\n'
    "<segment><source>c</source><target>⟦d⟧</target></segment></unit></file></xliff>",
    "m.sdlxliff": xliff(
        xliff_file(
            '<trans-unit id="p"><source>a c</source><seg-source><mrk mtype="seg" mid="1">a</mrk> '
            '<mrk mtype="seg" mid="2">c</mrk></seg-source>\n<target><g id="9"><mrk mtype="seg" mid="1">'
            '⟦b⟧</mrk></g> <mrk mtype="seg" mid="2">⟦d⟧</mrk></target></trans-unit>'
        )
    ),
    "m.po": HEADER
    + '\n#: ä.c\nmsgid   "a"\nmsgstr ⟦""\n"b"⟧  # why\n\nmsgid "c"\nmsgid_plural "e"\n'
    'msgstr[0] ⟦"d"⟧\nmsgstr[1] ⟦"f"⟧\n#~ msgid "g"\n#~ msgstr "h"',
    "m.csv": 'Title\n\nid;Source;Target;n\n"1";"a\nz";⟦b⟧;" x"\n;;;\n2;c;⟦"d;"⟧;\n',
    "m.tsv": '"source"\t"target"\n"a"\t⟦"b"⟧\n"c"\t⟦"d"⟧',
    "raw.tsv": 'a"\t⟦b⟧\t\nc\t⟦d⟧\n',
    "m.jsonl": '{"source":"a" , "target" :⟦"\\u00e4"⟧,"n":1.50}\n\n{"translation": {"en": "c", "de": ⟦"d"⟧}}',
    "m.txt": "a  |||  ⟦b⟧ \nc|||⟦d⟧",
}
ON_ONE_LINE = ("raw.tsv", "m.txt")
PIECES = [*"aü猫😀 \t\n\",;'\\<>&#=%", "]]>", "&amp;", "long words " * 5]


def random_target(rng, name):
    text = "".join(rng.choices(PIECES, k=rng.randrange(8)))
    return "x" + (re.sub("[\t\n]", " ", text) if name in ON_ONE_LINE else text) + "y"


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize(
    ("line_end", "mark", "encoding"), [("\n", "", "utf-8"), ("\r\n", "\ufeff", "utf-16-be")]
)
def test_random_targets_read_back_and_all_else_stays(
    file, tmp_path, name, line_end, mark, encoding
):
    template = mark + TEMPLATES[name].replace("\n", line_end)
    corpus = read_corpus(path := file(name, re.sub("[⟦⟧]", "", template), encoding))
    pairs, pieces, rng = list(corpus), re.split("[⟦⟧]", template), random.Random(1)
    for chosen in [*itertools.product([False, True], repeat=len(pairs))] * 5:
        new = [
            replace(p, target=random_target(rng, name)) if c else p
            for p, c in zip(pairs, chosen, strict=True)
        ]
        copy = tmp_path / f"new-{name}"
        assert update_corpus(corpus, new, copy) == sum(chosen)
        assert [pair.target for pair in read_corpus(copy)] == [pair.target for pair in new]
        pattern = (".+" if n % 2 and chosen[n // 2] else re.escape(p) for n, p in enumerate(pieces))
        assert re.fullmatch("".join(pattern), copy.read_bytes().decode(encoding), re.DOTALL)
        assert any(chosen) or copy.read_bytes() == path.read_bytes()
        if name.endswith(("tmx", "xlf", "xliff")):
            ElementTree.parse(copy)


def test_written_catalogs_pass_msgfmt_and_compile_to_the_targets(file, tmp_path, msgfmt):
    corpus, rng = read_corpus(file("m.po", re.sub("[⟦⟧]", "", TEMPLATES["m.po"]))), random.Random(2)
    for _ in range(20):
        state = rng.choice(["fuzzy", "translated"])
        new = [replace(pair, target=random_target(rng, "m.po"), state=state) for pair in corpus]
        update_corpus(corpus, new, copy := tmp_path / "new.po")
        assert msgfmt(copy)
        copy.write_text(copy.read_text().replace("  # why", ""))  # which polib cannot read
        one, many, _ = polib.pofile(str(copy))
        assert [one.msgstr, *many.msgstr_plural.values()] == [pair.target for pair in new]
        assert one.fuzzy == many.fuzzy == (state == "fuzzy")


def test_random_targets_in_a_compiled_catalog(file, tmp_path):
    source = file("m.po", re.sub("[⟦⟧]|  # why", "", TEMPLATES["m.po"]))
    polib.pofile(str(source)).save_as_mofile(str(path := tmp_path / "m.mo"))
    corpus, rng = read_corpus(path), random.Random(3)
    new = [replace(pair, target=random_target(rng, "m.mo")) for pair in corpus]
    update_corpus(corpus, new, copy := tmp_path / "new.mo")
    assert [pair.target for pair in read_corpus(copy)] == [pair.target for pair in new]


def test_a_workbook_changes_only_in_its_cells(tmp_path):
    book, rng = openpyxl.Workbook(), random.Random(4)
    for row in (
        ["Title"],
        ["source", "target", "n"],
        ["a", "b", "=1+1"],
        ["c", None, 2],
        ["e", "f"],
    ):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active["XFD1048576"].number_format = book.active["B3"].number_format = "0.0"
    book.save(path := tmp_path / "m.xlsx")
    corpus = read_corpus(path)
    update_corpus(corpus, corpus, copy := tmp_path / "new.xlsx")
    assert copy.read_bytes() == path.read_bytes()
    new = [replace(pair, target=f"={random_target(rng, '')}\x07") for pair in corpus]
    update_corpus(corpus, new, copy)
    assert [pair.target for pair in read_corpus(copy)] == [pair.target for pair in new]
    old, edited = zipfile.ZipFile(path), zipfile.ZipFile(copy)
    assert [n for n in old.namelist() if old.read(n) != edited.read(n)] == [
        "xl/worksheets/sheet1.xml"
    ]
    sheet = openpyxl.load_workbook(copy).active
    assert (sheet["C3"].value, sheet["B3"].data_type, sheet["B3"].number_format) == (
        "=1+1",
        "s",
        "0.0",
    )
    update_corpus(corpus, [None, *new[1:]], copy)
    assert [(pair.line, pair.target) for pair in read_corpus(copy)] == [
        (3, new[1].target),
        (4, new[2].target),
    ]


SEGMENTED = '<seg-source><g id="9"><mrk mtype="seg" mid="1">a</mrk></g> <mrk mtype="seg" mid="2">b</mrk></seg-source>'
AWAITING = {
    "m.tmx": tmx(
        tu(en="a", de="b"),
        tu(en="c"),
        tu(en="d", de=""),
        tu(en="e", de="").replace("<seg></seg>", ""),
    ),
    "m.xlf": xliff(
        xliff_file(
            "".join(
                f'<trans-unit id="1" {attributes}>\n <source>a b</source>{rest}<note>n</note></trans-unit>'
                for attributes, rest in [
                    ("", ""),
                    ('approved="no"', '<target state="new"/>'),
                    ('mq:status="NotStarted"', "<target></target>"),
                    ("", SEGMENTED),
                    ("", f'{SEGMENTED}<target><mrk mtype="seg" mid="1"/></target>'),
                ]
            )
        )
    ),
    "n.xlf": XLIFF_2.replace("<x:target>Blau</x:target>", ""),
    "m.sdlxliff": SDLXLIFF.replace(
        "</sdl:seg-defs>", '<sdl:seg id="2"/><sdl:seg id="3"/></sdl:seg-defs>'
    ),
    "m.po": HEADER
    + '\n#, c-format\nmsgid "a"\nmsgstr ""\n\n#, fuzzy, c-format\n#| msgid "x"\nmsgid "b"\n'
    'msgstr "c"\n\n#, fuzzy\nmsgid "d"\nmsgid_plural "e"\nmsgstr[0] ""',
    "m.jsonl": '{"source": "a", "target": null, "state": null}\n',
    "m.csv": "source,target,state\na,\nb,c,approved\n",
}


@pytest.mark.parametrize("name", AWAITING)
@pytest.mark.parametrize("state", ["fuzzy", "translated"])
def test_units_without_a_target_get_one_and_a_state(file, tmp_path, name, state):
    corpus = read_corpus(file(name, AWAITING[name])).with_options(untranslated=True)
    new = [
        replace(pair, target=f"<{n}>", target_codes=(), state=state)
        for n, pair in enumerate(corpus)
    ]
    update_corpus(corpus, new, copy := tmp_path / f"new-{name}")
    found = list(read_corpus(copy).with_options(untranslated=True))
    assert [(p.source, p.target, p.syntax) for p in found] == [
        (p.source, p.target, p.syntax) for p in new
    ]
    assert {pair.state for pair in found} == {None if name == "m.tmx" else state}


@pytest.mark.parametrize(
    ("name", "source", "target", "expected"),
    [
        (
            "m.xlf",
            "<g id='7' ctype='bold'>a</g><x id=\"N\"/>",
            "bc",
            "<g id='7' ctype='bold'>b</g><x id=\"N\"/>c",
        ),
        (
            "m.xlf",
            '<g id="7">a</g>',
            '<mrk mtype="term">bc</mrk>',
            '<mrk mtype="term"><g id="7">b</g>c</mrk>',
        ),
        (
            "m.tmx",
            '<bpt i="1" x="1">[</bpt>a<ept i="1">]</ept>',
            "bc",
            '<bpt i="1" x="1">[</bpt>b<ept i="1">]</ept>c',
        ),
    ],
)
def test_a_target_gets_the_sources_own_elements(file, tmp_path, name, source, target, expected):
    text = (
        tmx(tu(en=source, de=target))
        if name == "m.tmx"
        else xliff(xliff_file(trans_unit(source, target)))
    )
    (pair,) = corpus = read_corpus(file(name, text))
    update_corpus(corpus, [replace(pair, target_codes=pair.source_codes)], tmp_path / f"new-{name}")
    assert (tmp_path / f"new-{name}").read_text() == text.replace(f">{target}<", f">{expected}<")


def test_random_codes_never_cross_annotations(file, tmp_path):
    source = '<g id="1">a<g id="2">b</g></g><x id="3"/>'
    text = xliff(xliff_file(trans_unit(source, 'u <mrk mtype="x">v <g id="2">w</g> x</mrk> y z')))
    (pair,) = corpus = read_corpus(file("m.xlf", text))
    rng = random.Random(5)
    for _ in range(60):
        offsets = sorted(rng.choices(range(len(pair.target) + 1), k=5))
        codes = tuple(
            code._replace(offset=at) for code, at in zip(pair.source_codes, offsets, strict=True)
        )
        update_corpus(corpus, [replace(pair, target_codes=codes)], copy := tmp_path / "new.xlf")
        assert [(p.target, p.target_codes) for p in read_corpus(copy)] == [(pair.target, codes)]
        assert len(list(ElementTree.parse(copy).iter("mrk"))) == 1


def test_codes_that_are_left_alone_follow_their_words(file, tmp_path):
    first, *rest = corpus = read_corpus(file("m.tmx", TMX))
    update_corpus(
        corpus, [replace(first, target=f"Bitte {first.target}"), *rest], tmp_path / "n.tmx"
    )
    assert "Bitte Jetzt <bpt" in (tmp_path / "n.tmx").read_text()


def test_a_line_break_is_written_back_without_its_space(file, tmp_path):
    text = xliff(xliff_file(trans_unit('a<x id="1" ctype="lb"/>b', 'c<x id="1" ctype="lb"/>d')))
    (pair,) = corpus = read_corpus(file("m.xlf", text))
    update_corpus(corpus, [replace(pair, target="c e")], tmp_path / "new.xlf")
    assert (tmp_path / "new.xlf").read_text() == text.replace("/>d<", "/>e<")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pair: [], "expected this pair"),
        (lambda pair: [pair, pair], "more new pairs"),
        (lambda pair: [replace(pair, source="z")], "its own source"),
        (lambda pair: [replace(pair, state="done")], "unknown state 'done'"),
        (lambda pair: [replace(pair, target_codes=(Code(0, "alone", 9),))], "has no code <9/>"),
        (lambda pair: [replace(pair, target_codes=pair.source_codes[:1])], "never closed"),
    ],
)
def test_a_refusal_writes_nothing(file, tmp_path, change, message):
    (pair,) = corpus = read_corpus(
        file("m.xlf", xliff(xliff_file(trans_unit('<g id="1">a</g>', "b"))))
    )
    with pytest.raises(InputError, match=message):
        update_corpus(corpus, change(pair), tmp_path / "new.xlf")
    assert [path.name for path in tmp_path.iterdir()] == ["m.xlf"]


def test_what_a_file_cannot_hold(file, tmp_path, caplog):
    def update(name, text, encoding="utf-8", **changes):
        (pair,) = corpus = read_corpus(file(name, text, encoding))
        update_corpus(corpus, [replace(pair, **changes)], copy := tmp_path / f"new-{name}")
        return copy.read_text(encoding)

    assert update("m.tsv", "a\tb\n", target="c\td", state="fuzzy") == "a\tc d\n"
    assert "became spaces" in caplog.text
    assert "new states were left out" in caplog.text
    declaration = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    assert "ü&#29483;" in update(
        "m.tmx", tmx(tu(en="a", de="b"), prolog=declaration), "latin-1", target="ü猫"
    )
    with pytest.raises(InputError, match="line 3: the file's encoding has no '猫'"):
        update("m.po", HEADER.replace("UTF-8", "latin1") + 'msgid "a"\nmsgstr "b"', target="猫")


def test_real_files_take_new_targets(shared_data, tmp_path):
    for path in sorted((shared_data / "formats").glob("*_*")):
        language = "fr" if "Import" in path.name or "fr_sr" in path.name else None
        language = "es" if "multiple" in path.name or "missing" in path.name else language
        corpus = read_corpus(path, target_lang=language).with_options(untranslated=True)
        new = [
            replace(
                p,
                target=f"x {p.source}",
                target_codes=tuple(c._replace(offset=c.offset + 2) for c in p.source_codes),
            )
            for p in corpus
        ]
        update_corpus(corpus, new, copy := tmp_path / path.name)
        found = read_corpus(copy, target_lang=language).with_options(untranslated=True)
        assert [(p.target, p.target_codes) for p in found] == [
            (p.target, p.target_codes) for p in new
        ], path
