import csv
import gzip
import socket

import pytest
from corpus.samples import SDLXLIFF, TMX, XLIFF_2, tmx, trans_unit, tu, xliff, xliff_file

from diglot import InputError, Pair, read_corpus
from diglot.audit.rules import rule_doubts
from diglot.corpus import corpus_file
from diglot.text.codes import Code


def unmatched_codes(pair):
    """The offsets of the codes that the audit finds only in the source, and only in the target."""
    found = [reason for _, reason in rule_doubts([pair]) if reason.kind == "tags"]
    sides = (found[0].source_spans, found[0].target_spans) if found else ((), ())
    return tuple([start for start, _ in spans] for spans in sides)


def test_tmx_pairs_keep_place_context_and_codes(file, caplog):
    caplog.set_level("INFO", "diglot")
    path = file("m.tmx", TMX)
    corpus, name = read_corpus(path), str(path)
    bold = [("open", 1, "<b>"), ("close", 1, "</b>")]
    source = Code(6, *bold[0]), Code(10, *bold[1]), Code(14, "alone", 2, "<br/>")
    target = Code(0, "alone", 2, "<br/>"), Code(6, *bold[0]), Code(13, *bold[1])
    expected = [
        Pair("Press Save now", "Jetzt Sichern drücken", name, 7, "save", "toolbar", source, target),
        Pair("Oil & <salt>", "Öl & <Salz>", name, 13, "3"),
        Pair("Close", "Schließen", name, 19, "5"),
    ]
    assert list(corpus) == list(corpus) == expected
    assert corpus.skipped == {"no source text": 1, "no translation": 1}
    assert caplog.text.count("Skipped 2") == 1


@pytest.mark.parametrize(
    ("declared", "encoding", "mark"),
    [
        ("UTF-16", "utf-16-le", "\ufeff"),
        ("UTF-16", "utf-16-be", "\ufeff"),
        ("UTF-16", "utf-16-le", ""),
        ("UTF-16", "utf-8", ""),
        ("UTF-8", "utf-8", "\ufeff"),
        ("Shift_JIS", "shift_jis", ""),
    ],
)
def test_encodings(file, sides, declared, encoding, mark):
    text = tmx(tu(en="Cat", ja="猫"), prolog=f'{mark}<?xml version="1.0" encoding="{declared}"?>')
    assert sides(file("m.tmx", text, encoding)) == [("Cat", "猫")]


def test_lines_are_exact_in_a_long_compressed_file(tmp_path):
    text = tmx("\n" * 70_000, tu(en="a", de="b"))
    (tmp_path / "m.tmx.gz").write_bytes(gzip.compress(text.encode()))
    assert [pair.line for pair in read_corpus(tmp_path / "m.tmx.gz")] == [70_002]


@pytest.mark.parametrize(
    ("units", "header", "wanted", "expected"),
    [
        ([tu(de="d", en="e"), tu(en_GB="f", de_AT="g")], "EN", {}, ["ed", "fg"]),
        ([tu(de="d"), tu(de="d", en="e")], "*all*", {}, ["de"]),
        ([tu(de="d", en="e")], "fr", {}, ["de"]),
        ([tu(en="e", de="d")], "en", {"source_lang": "de"}, ["de"]),
        ([tu(en="e", de="d")], "en", {"target_lang": "en"}, ["de"]),
        ([tu(en_GB="g", en_US="u")], "en-US", {}, ["ug"]),
        ([tu(en="e", fr="f"), tu(fr="f", en="e", de="d")], "en", {"target_lang": "de"}, ["ed"]),
        (
            [tu(en="e", pt_PT="p", pt_BR="b"), tu(en="e", pt_PT="p")],
            "en",
            {"target_lang": "PT_br"},
            ["eb", "ep"],
        ),
    ],
)
def test_tmx_languages(file, sides, units, header, wanted, expected):
    pairs = sides(file("m.tmx", tmx(*units, source=header)), **wanted)
    assert ["".join(pair) for pair in pairs] == expected


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({}, "line 3: the languages are de, en, fr, ja; choose"),
        ({"source_lang": "en"}, "the languages are de, en, fr, ja"),
        ({"target_lang": "es"}, "no pairs in the languages asked for; found de, en, fr, ja"),
    ],
)
def test_doubt_about_languages_lists_them_all(file, sides, wanted, message):
    path = file("m.tmx", tmx(tu(en="e", de="d"), tu(en="e", fr="f"), tu(en="e", ja="j")))
    with pytest.raises(InputError, match=message):
        sides(path, **wanted)


def test_segments_of_xliff_1(file):
    corpus = read_corpus(file("m.sdlxliff", SDLXLIFF))
    pairs = list(corpus)
    assert [(p.source, p.target, p.unit, p.context) for p in pairs] == [
        ("One cat.", "Eine Katze.", "p/1", None),
        ("Two dogs.", "Zwei Hunde.", "p/3", None),
        ("Hi ", "Hallo ", "q", "chat"),
    ]
    assert [unmatched_codes(pair) for pair in pairs] == [
        ([], []),
        ([8], []),
        ([], []),
    ]
    assert pairs[2].target_codes == (Code(6, "alone", 1, "{{name}}"),)
    assert corpus.skipped == {'translate="no"': 1, "no translation": 1}


def test_segments_of_xliff_2(file):
    red, bell, blue = read_corpus(file("m.xlf", XLIFF_2))
    assert (red.source, red.target, red.unit) == ("Red", "Rot", "u/s")
    assert red.source_codes == red.target_codes
    assert red.source_codes == (Code(0, "open", 1, "[i]"), Code(3, "close", 1, "[/i]"))
    assert (bell.source, bell.unit, blue.unit) == ("Bell\a", "u/2", "v")


def test_one_xliff_with_several_languages(file, sides):
    parts = [xliff_file(trans_unit("Bus", tag), tag) for tag in ("pt-PT", "pt-BR", "de", "fr")]
    path = file("m.xlf", xliff(*parts))
    assert sides(path, target_lang="pt_br") == [("Bus", "pt-BR")]
    with pytest.raises(InputError, match=r"target languages \(de, fr, pt-br, pt-pt\)"):
        sides(path)


@pytest.mark.parametrize(
    ("source", "target", "missing", "added"),
    [
        ('<ph id="1">%s</ph><ph id="2">%d</ph>', '<ph id="1">%d</ph><ph id="2">%s</ph>', 0, 0),
        ('<ph id="1">%s</ph>', '<ph id="1">%d</ph>', 1, 1),
        (
            '<ph id="1">[a t="<sub>cat</sub>"]</ph>',
            '<ph id="1">[a t="<sub>Katze</sub>"]</ph>',
            0,
            0,
        ),
        ('<ph id="1">%s</ph>', '<x id="1"/>', 0, 0),
        ('<bpt id="1">b</bpt><ept id="2">/b</ept>', '<g id="1">y</g>', 0, 0),
        ('<x id="1"/><x id="1"/>', '<x id="1"/>', 1, 0),
        ('<g id="1">y</g>', '<g id="2">y</g>', 2, 2),
    ],
)
def test_codes_that_differ(file, source, target, missing, added):
    (pair,) = read_corpus(file("m.xlf", xliff(xliff_file(trans_unit(f"a{source}", f"b{target}")))))
    assert [len(codes) for codes in unmatched_codes(pair)] == [missing, added]


def test_a_file_is_read_as_far_as_it_is_used(file, monkeypatch):
    monkeypatch.setattr("diglot.corpus.pairs.BATCH_PAIRS", 2)
    monkeypatch.setattr(corpus_file, "_CHUNK_BYTES", 64)
    pairs = iter(read_corpus(file("m.tmx", tmx(tu(en="a", de="b") * 9, "<broken"))))
    assert next(pairs).source == "a"
    with pytest.raises(InputError, match="line 11: malformed XML"):
        list(pairs)


def laughs(depth):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(depth))
    return tmx(tu(en=f"&e{depth};", de="b"), prolog=f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{entities}]>')


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "", "line 1: malformed XML: no element found"),
        (lambda: tmx(tu(en="a & b", de="b")), "line 2: malformed XML"),
        (lambda: TMX[:-20], "line 19: malformed XML"),
        (
            lambda: "<resources/>",
            "not TMX, XLIFF or a file of strings: the root element is <resources>",
        ),
        (lambda: '<?xml version="1.0" encoding="hex"?><tmx/>', "line 1: unknown encoding 'hex'"),
        (lambda: TMX.replace("Close", "&nbsp;"), "line 19: the entity &nbsp; is not defined"),
        (lambda: tmx(tu(en="<hi>" * 300, de="b")), "line 2: .* deeper than the limit of 200"),
        (lambda: tmx(tu(en="a" * 2**20 + "a", de="b")), "line 2.*longer than the limit"),
        (lambda: tmx(tu(en="<ph/>" * 100_001, de="b")), "larger than the limit"),
        (lambda: tmx(f'<x y="{"z" * 17 * 2**20}"/>'), "larger than the limit"),
        (lambda: laughs(1).replace('"ha"', '"<hi/>"'), "&e0; holds markup"),
        (lambda: laughs(6), "limit"),
        (lambda: laughs(12), "entities expand past the limit"),
        (lambda: laughs(2000), "more entities are declared than the limit"),
    ],
)
def test_bad_xml_is_refused(file, sides, make, message):
    with pytest.raises(InputError, match=rf"m\.tmx.*{message}"):
        sides(file("m.tmx", make()))


def test_a_byte_outside_the_encoding_has_a_line(file, sides):
    with pytest.raises(InputError, match="line 4: byte 0xeb is not UTF-8"):
        sides(file("m.tmx", TMX, "latin-1"))


def test_entities_of_the_file_are_expanded(file, sides):
    assert sides(file("m.tmx", laughs(1))) == [("ha" * 10, "b")]


def test_nothing_is_fetched(file, sides):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        local = file("local.dtd", '<!ENTITY e "fetched">').as_uri()
        for address in (local, f"http://127.0.0.1:{server.getsockname()[1]}/x.dtd"):
            for prolog in (
                f'<!DOCTYPE tmx SYSTEM "{address}">',
                f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{address}">]>',
                f'<!DOCTYPE tmx [<!ENTITY % p SYSTEM "{address}"> %p;]>',
            ):
                assert sides(file("m.tmx", tmx(tu(en="a", de="b"), prolog=prolog))) == [("a", "b")]
                with pytest.raises(InputError, match=r"line 2: .* never fetched"):
                    sides(file("m.tmx", tmx(tu(en="&e;", de="b"), prolog=prolog)))
        with pytest.raises(BlockingIOError):
            server.accept()


def test_real_files_give_their_counts(shared_data, sides):
    folder = shared_data / "formats"
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        tags = row["langs"].strip("-").split()
        wanted = dict(zip(("source_lang", "target_lang"), tags, strict=False))
        assert len(sides(folder / row["file"], **wanted)) == int(row["expected_pairs"]), row["file"]
