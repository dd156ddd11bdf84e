import itertools
import shutil
import subprocess
from collections import Counter

import openpyxl
import polib
import pytest
from corpus.samples import PO, SDLXLIFF, TMX, XLIFF_2, tmx, tu
from openpyxl.styles import Font

from diglot import InputError, read_corpus
from diglot.corpus import corpus_file
from diglot.corpus.splitting import SplitCounts, Verdict, split_corpus
from diglot.text.codes import moved_offsets

FILES = {
    "m.tmx": TMX,
    "m.sdlxliff": SDLXLIFF,
    "m.xlf": XLIFF_2,
    "m.po": PO,
    "m.txt": "a ||| b\n ||| \nc|||d",
    "m.tsv": 'a\t"b\nc\td\ne\tf"\n',
    "m.csv": 'Title\n\nid;Source;Target\n1;"a\nb";c\n;;\n2;d;"e;f"\n3;g;h',
    "m.jsonl": '{"source":"a","target":"b","n":1.50}\n\n{"source":"c","target":"d"}\n',
}


def contents(path, **options):
    return [(p.source, p.target, p.context, p.target_codes) for p in read_corpus(path, **options)]


def split(path, verdicts, **options):
    parts = path.with_name(f"kept{path.suffix}"), path.with_name(f"rejected{path.suffix}")
    return split_corpus(read_corpus(path, **options), verdicts, *parts), *parts


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("line_end", "mark", "encoding"),
    [("\n", "", "utf-8"), ("\r\n", "\ufeff", "utf-16-le"), ("\r", "\ufeff", "utf-8")],
)
def test_kept_plus_rejected_is_the_input(file, monkeypatch, name, line_end, mark, encoding):
    monkeypatch.setattr(corpus_file, "_CHUNK_BYTES", 7)
    path = file(name, mark + FILES[name].replace("\n", line_end), encoding)
    pairs = contents(path, encoding=encoding)
    for verdicts in itertools.product([True, False], repeat=len(pairs)):
        counts, kept, rejected = split(path, verdicts, encoding=encoding)
        good, bad = (contents(part, encoding=encoding) for part in (kept, rejected))
        assert Counter(good + bad) == Counter(pairs)
        assert not set(good) - set(itertools.compress(pairs, verdicts))
        assert counts == SplitCounts(len(good), len(bad), sum(verdicts) - len(good))
        if all(verdicts):
            assert kept.read_bytes() == path.read_bytes()


def test_metadata_and_other_languages_stay(file):
    first, second, french = tu(en="a", de="b", fr="c"), tu(en="d", de="e"), tu(en="f", fr="g")
    _, kept, rejected = split(
        file("m.tmx", tmx(first, french, second)), [False, True], target_lang="de"
    )
    assert (kept.read_text(), rejected.read_text()) == (tmx(french, second), tmx(first))


def test_a_catalog_entry_goes_whole_with_its_comments(file):
    counts, kept, rejected = split(file("m.po", PO), [False, True, False, True])
    assert counts == SplitCounts(kept=1, rejected=3, taken_along=1)
    assert rejected.read_text().startswith(PO[: PO.index("\n#,c-format")])
    assert "#no space" in rejected.read_text()
    assert [word in kept.read_text() for word in ("Gone", "Later", "A verb")] == [True, True, False]


@pytest.mark.parametrize("name", FILES)
def test_corrections_change_only_their_target(file, name):
    path = file(name, FILES[name].replace("\n", "\r\n"))
    pairs = list(read_corpus(path))
    for changed in ({0}, {1}, {0, 1}):
        new = [f'"{n}"; <ü> & \\' if n in changed else p.target for n, p in enumerate(pairs)]
        counts, kept, _ = split(path, [Verdict(True, target) for target in new])
        result = list(read_corpus(kept))
        assert counts.corrected == len(changed)
        assert [(p.source, p.target) for p in result] == [
            (p.source, target) for p, target in zip(pairs, new, strict=True)
        ]
        for before, after in zip(pairs, result, strict=True):
            assert [c[1:] for c in after.target_codes] == [c[1:] for c in before.target_codes]
        assert kept.read_bytes().count(b"\n") == kept.read_bytes().count(b"\r\n")


def test_codes_follow_their_words_in_a_correction(file):
    _, kept, _ = split(
        file("m.tmx", TMX), [Verdict(True, "Jetzt bitte Sichern wählen"), True, True]
    )
    assert 'bitte <bpt i="1" x="1">&lt;b></bpt>Sichern<ept i="1">' in kept.read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a [b] c", "x y a [b] c"),
        ("a [b] c", "a [bbb] c"),
        ("a [b] c", "a big [b] c"),
        ("[a b]", "[c]"),
        ("これを[保存]する", "今すぐ[保存]して"),
    ],
)
def test_moved_offsets(old, new):
    def parts(text):
        return [text.index("["), text.index("]") - 1], text.replace("[", "").replace("]", "")

    (start, end), text = parts(old)
    assert moved_offsets([(start, True), (end, False)], text, parts(new)[1]) == parts(new)[0]


def test_a_compiled_catalog(tmp_path, sides):
    polib.pofile(PO.replace("#no space", "# no").replace("#,c-format,", "#, ")).save_as_mofile(
        str(path := tmp_path / "m.mo")
    )
    verdicts = [
        Verdict(p.context is None, "Akten" if p.source == "%d files" else None)
        for p in read_corpus(path)
    ]
    _, kept, rejected = split(path, verdicts)
    assert contents(rejected) == [("Open", "Öffnen", "menu", ())]
    assert (len(sides(kept)), dict(sides(kept))["%d files"]) == (3, "Akten")
    assert polib.mofile(str(kept)).metadata["Language"] == "de"


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs GNU gettext")
def test_entries_that_only_c_can_read_are_counted(file, tmp_path, caplog):
    source = file("m.po", PO + '#, c-format\nmsgid "%<PRIu64> B"\nmsgstr "%<PRIu64> Byte"\n')
    source.write_text(source.read_text().replace('\\"file\\"\\n', "file"))
    subprocess.run(["msgfmt", source, "-o", tmp_path / "m.mo"], check=True)
    corpus = read_corpus(tmp_path / "m.mo")
    assert (len(list(corpus)), corpus.skipped) == (4, {"system-dependent format": 1})
    assert split(tmp_path / "m.mo", [True] * 4)[1].read_bytes() == (tmp_path / "m.mo").read_bytes()
    split(tmp_path / "m.mo", [True, True, True, False])
    assert "left out its 1 message" in caplog.text


def test_a_workbook_keeps_its_styles_and_other_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], ["source", "target", "n"], ["a", "b", 1], ["c", "d", 2], ["e", "f", 3]):
        book.active.append(row)
    book.active["A5"].font = Font(bold=True)
    book.create_sheet("About").append(["Ours"])
    book.save(path := tmp_path / "m.xlsx")
    _, kept, rejected = split(path, [False, True, Verdict(True, "=f")])
    good, bad = (openpyxl.load_workbook(part) for part in (kept, rejected))
    assert list(good.active.values)[2:] == [("c", "d", 2), ("e", "=f", 3)]
    assert list(bad.active.values) == [
        ("Title", None, None),
        ("source", "target", "n"),
        ("a", "b", 1),
    ]
    assert (good.active["A4"].font.bold, good.active["B4"].data_type) == (True, "s")
    assert good["About"]["A1"].value == "Ours"


def test_folders_and_parallel_files(file, tmp_path, sides):
    file("in/a/m.tmx", TMX)
    file("in/b.tsv", "x\ty\n")
    split_corpus(
        read_corpus(tmp_path / "in"), [True, True, False, False], tmp_path / "k", tmp_path / "r"
    )
    assert len(sides(tmp_path / "k/a/m.tmx")) == 2
    assert sides(tmp_path / "r") == [("Close", "Schließen"), ("x", "y")]

    corpus = read_corpus(source=file("en/t", "a\nb\nc\n"), target=file("de/t", "d\ne\nf\n"))
    split_corpus(corpus, [Verdict(True, "g\nh"), False, True], tmp_path / "k2", tmp_path / "r2")
    assert sides(source=tmp_path / "k2/en/t", target=tmp_path / "k2/de/t") == [
        ("a", "g h"),
        ("c", "f"),
    ]
    assert (tmp_path / "r2/de/t").read_text() == "e\n"


@pytest.mark.parametrize(
    ("corpus", "verdicts", "kept", "rejected", "message"),
    [
        ("in/m.tmx", 3, "in/m.tmx", "r.tmx", "never written over"),
        ("in/m.tmx", 3, "r.tmx", "r.tmx", "of its own"),
        ("in/m.tmx", 3, "k.tsv", "r.tmx", "the input's format"),
        ("in/m.tmx", 3, "k.tmx", "no/r.tmx", "there is no folder"),
        ("in/m.tmx", 2, "k.tmx", "r.tmx", "more pairs than verdicts"),
        ("in", 4, "k", "r", "more verdicts than pairs"),
        ("in", 3, "in/k", "r", "inside the input folder"),
        ("in", 3, "k", "full", "a new or empty folder"),
    ],
)
def test_a_refusal_writes_nothing(file, tmp_path, corpus, verdicts, kept, rejected, message):
    file("in/m.tmx", TMX)
    file("full/other", "")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=message):
        split_corpus(
            read_corpus(tmp_path / corpus), [True] * verdicts, tmp_path / kept, tmp_path / rejected
        )
    assert sorted(tmp_path.rglob("*")) == before


def test_real_files_split(shared_data, tmp_path):
    for path in sorted((shared_data / "formats").glob("*_*")):
        wanted = {"target_lang": "fr" if "Import" in path.name or "fr_sr" in path.name else None}
        if "multiple" in path.name or "missing" in path.name:
            wanted = {"target_lang": "es"}
        pairs = contents(path, **wanted)
        parts = tmp_path / f"k{path.suffix}", tmp_path / f"r{path.suffix}"
        split_corpus(read_corpus(path, **wanted), [True] * len(pairs), *parts)
        assert parts[0].read_bytes() == path.read_bytes()
        split_corpus(read_corpus(path, **wanted), [False] * len(pairs), *parts)
        assert contents(parts[1], **wanted) == pairs
