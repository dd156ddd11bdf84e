import random
from xml.etree import ElementTree

from diglot import Pair, merge, read_corpus

OLD = """<!DOCTYPE tmx [<!ENTITY co "Acme">]><tmx version="1.4"><header srclang="en"><note>Ours</note></header><body>
<tu changedate="20200101T000000Z" changeid="ann"><note>A verb</note>
 <tuv xml:lang="en"><seg>Open</seg></tuv><tuv xml:lang="de"><seg>Offen</seg></tuv>
 <tuv xml:lang="fr"><seg>Ouvrir</seg></tuv></tu>
<tu><prop type="x-context">state</prop>
 <tuv xml:lang="en"><seg>Open</seg></tuv><tuv xml:lang="de"><seg>Offen</seg></tuv></tu>
<tu usagecount="3"><tuv lang="en"><seg><bpt i="1">&lt;b></bpt>&co;<ept i="1">&lt;/b></ept></seg></tuv>
 <tuv lang="de"><note>Keep</note><seg><bpt i="1">&lt;b></bpt>&co;<ept i="1">&lt;/b></ept></seg></tuv></tu>
</body></tmx>"""
NEW = """<tmx version="1.4"><header srclang="de-DE"/><body>
<tu changedate="20240101T000000Z"><prop type="client">B</prop>
 <tuv xml:lang="de-DE"><seg>Öffnen</seg></tuv><tuv xml:lang="en-US"><seg>Open</seg></tuv></tu>
</body></tmx>"""


def test_tmx_keeps_all_that_did_not_lose(cli, file, tmp_path):
    output = tmp_path / "all.tmx"
    paths = file("new.tmx", NEW, "utf-16"), file("old.tmx", OLD)
    status, out, err = cli("merge", *paths, "-o", output, "--source-lang", "en")
    assert status == 0
    assert "Kept 4 pairs; left out 0 duplicates, and 1 translation in 1" in err
    assert [line.split()[:2] for line in out.splitlines()] == [
        ["Open"],
        ["kept", "Öffnen"],
        ["dropped", "Offen"],
    ]
    root = ElementTree.parse(output).getroot()
    first, _, coded = root.iter("tu")
    assert root.findtext("header/note") == "Ours"
    assert (first.findtext("note"), first.findtext("prop")) == ("A verb", "B")
    assert (coded.get("usagecount"), coded.findtext("tuv/note")) == ("3", "Keep")
    german = list(read_corpus(output, target_lang="de"))
    assert [(p.target, p.context, len(p.target_codes)) for p in german] == [
        ("Öffnen", None, 0),
        ("Offen", "state", 0),
        ("Acme", None, 2),
    ]
    (french,) = read_corpus(output, target_lang="fr")
    assert (french.changed[:4], german[0].changed[:4]) == ("2020", "2024")
    again = merge(read_corpus(output, source_lang="en"), tmp_path / "again.tmx")
    assert (again.kept, again.duplicates, again.conflicts) == (4, 0, [])
    assert (tmp_path / "again.tmx").read_bytes() == output.read_bytes()


def test_formats_mix_and_plural_forms_are_no_rivals(file, tmp_path, polish_path):
    table = file("more.tsv", "Open\tOtwórz\nSave the file\tZapisz\n%d file\t%d plik\n")
    for name in ("all.tmx", "all.jsonl"):
        done = merge(read_corpus(polish_path.parent / "memory.po", table), tmp_path / name)
        assert (done.kept, done.duplicates) == (8, 2)
        assert [(one.kept.target, one.dropped[0].target) for one in done.conflicts] == [
            ("Zapisz", "Zapisz plik")
        ]
        assert len(list(read_corpus(tmp_path / name, target_lang="pl"))) == 8


def test_the_winners_are_those_of_a_plain_sort():
    chance = random.Random(0)
    pairs = [
        Pair(
            *map(chance.choice, ("abcdef", "xyz")),
            context=chance.choice([None, "menu"]),
            changed=chance.choice([None, "2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z"]),
            state=chance.choice([None, None, "fuzzy"]),
        )
        for _ in range(80)
    ]
    ranked = sorted(pairs, key=lambda pair: (pair.state != "fuzzy", pair.changed or ""))
    done = merge(pairs)
    assert {(p.source, p.context): p.target for p in done.pairs} == {
        (p.source, p.context): p.target for p in ranked
    }
    assert done.kept + done.duplicates + sum(len(one.dropped) for one in done.conflicts) == 80
