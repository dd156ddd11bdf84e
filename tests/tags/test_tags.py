import json
import random
import re
from collections import Counter

import numpy as np
import pytest

import diglot
from diglot import InputError, Pair
from diglot.tags.spans import _EMPTY, _best_span
from diglot.text.codes import Code, with_codes_as_text

NOUNS = {"file": "Datei", "page": "Seite", "image": "Bild", "folder": "Ordner", "list": "Liste"}
VERBS = {"open": "öffnen", "save": "sichern", "print": "drucken", "delete": "löschen"}
ADJECTIVES = {"new": "neu", "old": "alt", "red": "rot", "big": "groß"}
WORDS = NOUNS | VERBS | ADJECTIVES | {"and": "und", "now": "jetzt"}
JAPANESE = {"file": "ファイル", "image": "画像", "page": "ページ", "save": "保存", "print": "印刷"}
MARK = re.compile(r"<[^<>]+>|%[sd]|\{\w+\}")


def memory():
    """The verb comes last in the target."""
    pairs = [*WORDS.items()] * 3
    for verb in VERBS:
        for noun in NOUNS:
            pairs += [
                (f"{verb} {noun} {end}", f"{WORDS[noun]} {WORDS[verb]} {end}") for end in ".:"
            ]
            pairs.append((f'{verb} " {noun} "', f"» {WORDS[noun]} « {WORDS[verb]}"))
            for adjective in ADJECTIVES:
                target = " ".join(WORDS[word] for word in (adjective, noun, verb))
                pairs.append((f"{verb} {adjective} {noun}", target))
    return pairs


@pytest.fixture(scope="module")
def model():
    return diglot.TranslationModel.train(memory())


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("tags") / "de.model"
    model.save(path)
    return path


@pytest.mark.parametrize(
    ("source", "plain", "expected"),
    [
        ("<b>open</b> new file", "neu Datei öffnen", "neu Datei <b>öffnen</b>"),
        ("open <b>new <i>file</i></b>", "neu Datei öffnen", "<b>neu <i>Datei</i></b> öffnen"),
        ("<0>save</0> <1>page</1>.", "Seite sichern.", "<1>Seite</1> <0>sichern</0>."),
        ("<p>open file</p>", " Bitte Datei öffnen!\n", " <p>Bitte Datei öffnen!</p>\n"),
        ('save <a href="%s" x>page</a>', "Seite sichern", '<a href="%s" x>Seite</a> sichern'),
        ("new file<br/>old page", "neu Datei alt Seite", "neu Datei<br/> alt Seite"),
        ("new file <br>old page", "neu Datei alt Seite", "neu Datei <br>alt Seite"),
        ("open **file**", "**Datei ** öffnen", "**Datei** öffnen"),
        ("open **file**", "**Datei öffnen", "**Datei** öffnen"),
        ("open **file** *", "Datei öffnen *", "**Datei** öffnen *"),
        ("<hr/>open file<br/>", "Datei öffnen", "<hr/>Datei öffnen<br/>"),
        ("open file<a id='x'></a>", "Datei öffnen", "Datei öffnen<a id='x'></a>"),
        # Placeholders
        ("new {name} file", "neu Datei", "neu {name} Datei"),
        ("new {name} file", "neu  Datei", "neu {name} Datei"),
        ('open "%s"', "»« öffnen", "»%s« öffnen"),
        ("open file: %s", "Datei öffnen:", "Datei öffnen: %s"),
        ("new file %s.", "neu Datei.", "neu Datei %s."),
        ("new <b>%d</b> file", "neu Datei", "neu <b>%d</b> Datei"),
        ("%s%d", "", "%s%d"),
        ("file &amp; page 5%%", "Datei und Seite", "Datei und Seite"),
        # What the target has already
        ("open <b>%s</b>", "%s öffnen", "<b>%s</b> öffnen"),
        ("open <b>%s</b>", "<b></b> öffnen", "<b>%s</b> öffnen"),
        ("<b>open</b> <b>file</b>", "<b>Datei</b> öffnen", "<b>Datei</b> <b>öffnen</b>"),
        ("open <a><b>file</b></a>", "<b>Datei</b> öffnen", "<a><b>Datei</b></a> öffnen"),
        ("open <b>file</b>", "<p>Datei öffnen</p>", "<p><b>Datei</b> öffnen</p>"),
        ("open <b>file</b>", "<b>Datei öffnen", "<b>Datei</b> öffnen"),
        ("open <b>file</b>", "Datei öffnen</b>", "<b>Datei</b> öffnen"),
        ('<a href="en">file</a>', '<a href="de">Datei</a>', '<a href="de">Datei</a>'),
        ("%s of %d", "%2$d von %1$s", "%2$d von %1$s"),
        ("open $name", "$nameを開く", "$nameを開く"),
        ("open <file>", "<ファイル> öffnen", "<ファイル> öffnen"),
        # Broken sources
        ("<b>new <i>red</b> file</i>", "neu rot Datei", "<b>neu <i>rot</i></b> Datei"),
        ("new <b>file", "neu Datei", "neu <b>Datei"),
        ("new</b> file", "neu Datei", "neu</b> Datei"),
    ],
)
def test_marks_go_where_a_translator_would_put_them(model, source, plain, expected):
    assert diglot.transfer_tags([(source, plain)], model)[0].target == expected


def test_a_stray_link_does_not_stretch_a_span(model):
    pair = "<b>new file</b> and old page and big", "neu Datei und alt Seite und groß neu"
    assert diglot.transfer_tags([pair], model)[0].target.startswith("<b>neu Datei</b> und")


def test_unnumbered_placeholders_keep_their_order(model):
    pairs = [("%s open file %d", "Datei öffnen"), ("open %s new %d file", "neu %d Datei öffnen")]
    for pair in diglot.transfer_tags(pairs, model):
        assert MARK.findall(pair.target) == ["%s", "%d"]


def test_a_language_without_spaces_gets_none_and_the_corpus_teaches():
    pairs = [*JAPANESE.items()] * 3
    for verb in ("save", "print"):
        for noun in ("file", "image", "page"):
            pairs.append((f"{verb} {noun}", f"{JAPANESE[noun]}{JAPANESE[verb]}"))
    pairs += [("<b>save</b> image", "画像保存"), ("%d page", "ページ")]
    done = diglot.transfer_tags(pairs)
    assert [pair.target for pair in done[-2:]] == ["画像<b>保存</b>", "%dページ"]
    assert [(pair.source, pair.target) for pair in done[:-2]] == pairs[:-2]


@pytest.mark.parametrize(
    "options", [{"direction": "reverse", "method": "ibm1"}, {"method": "merge"}]
)
def test_any_aligner_will_do(options):
    aligner = diglot.Aligner.train(memory(), **options)
    (pair,) = diglot.transfer_tags([("new <b>file</b>", "neu Datei")], aligner)
    assert pair.target == "neu <b>Datei</b>"


def random_source(rng, size, placeholders, depth=0):
    parts = []
    for _ in range(rng.randint(0, size)):
        name = rng.choice(["b", "i", "a", "0"])
        if depth < 3 and rng.random() < 0.3:
            parts.append(f"<{name}>{random_source(rng, 3, placeholders, depth + 1)}</{name}>")
        else:
            parts.append(rng.choice([*WORDS, ".", '"', "<br/>", "<br/>", *placeholders]))
        parts.append(rng.choice([" ", " ", ""]) if parts[-1][-1] == ">" else " ")
    return "".join(parts)


def random_plain(rng):
    words = rng.choices([*WORDS.values(), *JAPANESE.values(), ",", "»", "😀"], k=rng.randint(0, 9))
    return "".join(word + rng.choice([" ", " ", "", "  ", "\n", "\xa0"]) for word in words)


def ancestries(text):
    """Each pair of tags with those around it. Fails unless the text is well nested."""
    stack, found = [], Counter()
    for tag in re.findall(r"</?\w>", text):
        if tag[1] == "/":
            assert stack.pop() == tag[2], text
        else:
            stack.append(tag[1])
            found[tuple(stack)] += 1
    assert not stack, text
    return found


@pytest.mark.parametrize("placeholders", [(), ("%s", "%d", "{a}", "{b}") * 2])
def test_nesting_marks_and_text_survive(model, placeholders):
    rng = random.Random(1)
    pairs = [(random_source(rng, 7, placeholders), random_plain(rng)) for _ in range(200)]
    done = diglot.transfer_tags(pairs, model)
    for (source, plain), pair in zip(pairs, done, strict=True):
        assert Counter(MARK.findall(pair.target)) == Counter(MARK.findall(source))
        assert ancestries(pair.target) == ancestries(source)
        assert re.findall("%.", pair.target) == re.findall("%.", source)
        text = MARK.sub("", pair.target)
        assert text.replace(" ", "") == plain.replace(" ", "") if placeholders else text == plain
        assert text.count(" ") >= plain.count(" ")
    assert diglot.transfer_tags(done, model) == done


def test_a_partly_tagged_target_is_completed(model):
    rng = random.Random(2)
    sources = [random_source(rng, 7, ("%s", "{a}", "{b}")) for _ in range(200)]
    first = diglot.transfer_tags([(source, random_plain(rng)) for source in sources], model)
    gone = [rng.choice(["</?b>|%s", "</?[ai]>", r"</?0>|\{a\}|<br/>"]) for _ in first]
    pairs = [(p.source, re.sub(marks, "", p.target)) for p, marks in zip(first, gone, strict=True)]
    for pair in diglot.transfer_tags(pairs, model):
        assert Counter(MARK.findall(pair.target)) == Counter(MARK.findall(pair.source))
        assert ancestries(pair.target).total() == ancestries(pair.source).total()


def test_broken_tags_on_either_side_lose_nothing(model):
    rng = random.Random(3)
    tags = ["<b>", "</b>", "<i>", "</i>"]
    pairs = []
    for _ in range(200):
        source = rng.choices([*NOUNS, *tags], k=8)
        target = rng.choices([*NOUNS.values()], k=4)
        for mark in source:
            if mark in tags and rng.random() < 0.2:
                target.insert(rng.randint(0, len(target)), mark)
        pairs.append((" ".join(source), " ".join(target)))
    for (source, plain), pair in zip(pairs, diglot.transfer_tags(pairs, model), strict=True):
        assert Counter(MARK.findall(pair.target)) == Counter(MARK.findall(source)), (source, plain)
        assert MARK.sub("", pair.target) == MARK.sub("", plain)


def test_the_best_span_is_that_of_a_full_search():
    rng = np.random.default_rng(4)
    for _ in range(200):
        starts, ends = rng.normal(0, 6, (2, 12))
        gaps = np.sort(rng.choice(12, rng.integers(1, 12), replace=False))
        spans = [(a, b) for a in gaps for b in gaps if a <= b]
        best = max(spans, key=lambda s: starts[s[0]] + ends[s[1]] - _EMPTY * (s[0] == s[1]))
        assert _best_span(gaps, starts, ends)[1:] == best


def test_many_tags_and_deep_nesting(model):
    wide = " ".join(f"<{n}>new</{n}> file %s" for n in range(300)), "neu Datei " * 300
    deep = "<b>" * 1100 + "file" + "</b>" * 1100, "Datei"
    done = diglot.transfer_tags([wide, deep], model)
    assert Counter(MARK.findall(done[0].target)) == Counter(MARK.findall(wide[0]))
    assert done[1].target == deep[0].replace("file", "Datei")


def test_bad_calls_are_refused(model):
    with pytest.raises(InputError, match=r"pair 1: a side has 5,000 words and tags.*4,096"):
        diglot.transfer_tags([("<b>file</b>", "Datei " * 5000)], model)
    with pytest.raises(InputError, match="expected a TranslationModel"):
        diglot.transfer_tags([("a", "b")], "de.model")


def test_codes_are_placed_beside_the_text(model):
    codes = Code(0, "open", 1), Code(4, "close", 1), Code(9, "alone", 2, "%s")
    (pair,) = diglot.transfer_tags(
        [Pair("open new  file", "neu Datei öffnen", source_codes=codes)], model
    )
    assert pair.target == "neu  Datei öffnen"
    assert with_codes_as_text(pair.target, pair.target_codes) == "neu %s Datei <1>öffnen</1>"
    assert diglot.transfer_tags([pair], model) == [pair]


XLIFF = """<xliff version="1.2"><file source-language="en" target-language="de"><body>
<trans-unit id="menu"><source>open <g id="1">new file</g><x id="2"/></source>
<target>neu Datei öffnen</target></trans-unit></body></file></xliff>"""


@pytest.mark.parametrize("name", ["out.xlf", "out.tmx"])
def test_xml_in_gives_xml_out(cli, saved, tmp_path, name):
    assert cli("tags", "-", "--model", saved, "-o", tmp_path / name, stdin=XLIFF).status == 0
    (pair,) = diglot.read_corpus(tmp_path / name, source_lang="en", target_lang="de")
    shown = with_codes_as_text(pair.target, pair.target_codes)
    assert shown.replace("<2/>", "").split() == ["<1>neu", "Datei</1>", "öffnen"]
    assert shown.count("<2/>") == 1
    assert '"de"' in (tmp_path / name).read_text()


def test_the_command_prints_a_line_for_each_pair(cli, saved):
    lines = "<b>open</b> file ||| Datei öffnen\n\nfile ||| Datei\n"
    status, out, err = cli("tags", "-", "--model", saved, stdin=lines)
    assert (status, out) == (0, "Datei <b>öffnen</b>\n\nDatei\n")
    assert "Placed tags in 1 of 3 pairs" in err
    record = json.dumps({"source": "new <b>file</b>", "target": "neu\nDatei"})
    _, out, err = cli("tags", "-", "--model", saved, stdin=record)
    assert out == "neu <b>Datei</b>\n"
    assert "line breaks became spaces" in err
    _, out, _ = cli("tags", "-", "--model", saved, "-o", "-", stdin=XLIFF)
    assert json.loads(out)["source"] == "open <1>new file</1><2/>"


def test_the_command_learns_from_a_small_corpus_and_says_so(cli):
    lines = [" ||| ".join(pair) for pair in (*memory(), ("<b>open</b> file", "Datei öffnen"))]
    _, out, err = cli("tags", "-", stdin="\n".join(lines))
    assert out.splitlines()[-1] == "Datei <b>öffnen</b>"
    assert "cannot teach much" in err


def test_the_command_refuses_bad_input(refusal, tmp_path):
    path = tmp_path / "in.xlf"
    path.write_text(XLIFF)
    assert "never written over" in refusal("tags", path, "-o", path)
    assert "out.doc" in refusal("tags", path, "-o", tmp_path / "out.doc")
    assert "nowhere" in refusal("tags", path, "--model", tmp_path / "nowhere")
    assert "no translated pairs" in refusal("tags", "-")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("{g, select, male {He} other {They}} left", "{g, select, male {Er} other {Sie}} ging"),
        ("See https://x.org/a%2Fb", "Siehe https://x.org/de"),
    ],
)
def test_branches_and_addresses_are_text(source, target):
    (pair,) = diglot.transfer_tags([(source, target)])
    assert pair.target == target
