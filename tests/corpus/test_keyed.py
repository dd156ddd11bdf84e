import json
import plistlib
import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import yaml
from corpus.keyed_samples import ANDROID, JSON, PROJECTS, make

import diglot
from diglot import InputError, read_corpus, split_corpus, update_corpus

each_project = pytest.mark.parametrize("name", PROJECTS)
OTHER_READERS = {
    ".json": json.loads,
    ".arb": json.loads,
    ".xcstrings": json.loads,
    ".yml": yaml.safe_load,
    ".stringsdict": lambda data: plistlib.loads(data),
    ".xml": ElementTree.fromstring,
    ".resx": ElementTree.fromstring,
    ".ts": ElementTree.fromstring,
}
PIECES = [*"aЯ😀'\"\\<>&#=:;,[]@?%-", "  ", " ", "\n", "\t", "<b>x</b>", "\\n", "other"]


def everything(path):
    return read_corpus(path).with_options(untranslated=True)


def rewritten(path, pairs):
    update_corpus(everything(path), pairs, new := path.with_stem("new"))
    new.replace(path)
    OTHER_READERS.get(path.suffix, bytes)(path.read_bytes())
    return list(everything(path))


@each_project
def test_a_folder_is_paired_by_its_names(tmp_path, name):
    make(tmp_path, PROJECTS[name])
    corpus = read_corpus(tmp_path)
    first = next(iter(list(corpus)))
    assert (first.source, first.target, first.target_lang[:2]) == ("Open", "Открыть", "ru")
    assert corpus.skipped.pop("obsolete" if name == "QT" else "stale key") == 1
    assert list(corpus.skipped) == ["no translation"]


@each_project
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_random_targets_read_back(tmp_path, name, line_end):
    choose = random.Random(name)
    files = {file: text.replace("\n", line_end) for file, text in PROJECTS[name].items()}
    # Fluent's quoting is part of its messages' syntax.
    pieces = [*"aЯ😀'\"\\<#=", "a b", "a\nb"] if name == "FLUENT" else PIECES
    for _ in range(25):
        path = make(tmp_path, files)
        pairs = list(everything(path))
        assert rewritten(path, pairs) == pairs
        assert path.read_bytes() == [*files.values()][-1].encode()
        for _ in range(2):
            texts = ("".join(choose.choices(pieces, k=6)) + "z" for _ in pairs)
            new = [replace(pair, target=text) for pair, text in zip(pairs, texts, strict=True)]
            pairs = rewritten(path, new)
            assert [pair.target for pair in pairs] == [pair.target for pair in new]
            assert "Старый" in path.read_text() or name == "XCSTRINGS"


@each_project
def test_any_units_can_be_dropped(tmp_path, name):
    choose = random.Random(name)
    for _ in range(12):
        path = make(tmp_path, PROJECTS[name])
        full = rewritten(path, [replace(p, target=f"t{n}") for n, p in enumerate(everything(path))])
        parts = [path.with_stem(stem) for stem in ("kept", "rejected")]
        split_corpus(read_corpus(path), [choose.random() < 0.7 for _ in full], *parts)
        found = []
        for part in parts:
            OTHER_READERS.get(path.suffix, bytes)(part.replace(path).read_bytes())
            found += [pair.target for pair in read_corpus(path)]
        assert sorted(found) == sorted(pair.target for pair in full)


@pytest.mark.parametrize(
    ("name", "empty"),
    [
        ("JSON", "{}"),
        ("YAML", "ru:\n"),
        ("YAML", "ru: {}"),
        ("ANDROID", "<resources/>"),
    ]
    + [(name, "") for name in ("FLUENT", "PROPERTIES", "STRINGS")],
)
def test_an_empty_file_is_filled(tmp_path, name, empty):
    (path := make(tmp_path, PROJECTS[name])).write_text(empty)
    new = [replace(pair, target=f"t{n}") for n, pair in enumerate(everything(path))]
    assert [pair.target for pair in rewritten(path, new)] == [pair.target for pair in new]


def test_a_new_plural_has_the_language_s_forms_in_the_file_s_layout(tmp_path):
    path = make(tmp_path, ANDROID)
    rewritten(path, [replace(p, target="%d") if p.form else p for p in everything(path)])
    items = "".join(
        f'\n\t    <item quantity="{q}">%d</item>' for q in ("one", "few", "many", "other")
    )
    assert path.read_text().endswith(
        f'\n\t<plurals name="files">{items}\n\t</plurals>\n</resources>\n'
    )


def test_a_missing_form_is_named(tmp_path):
    [finding] = diglot.audit(read_corpus(make(tmp_path, JSON)), rules_only=True).flagged
    assert (finding.pair.line, finding.reasons[0].message) == (4, "form many is empty or missing")


def test_numbered_forms_of_older_i18next(tmp_path):
    source = '{"f": "{{count}} file", "f_plural": "{{count}} files"}'
    path = make(tmp_path, {"en.json": source, "ru.json": '{"f_0": "a", "f_1": "b", "f_2": "c"}'})
    corpus = read_corpus(path)
    assert [(pair.target, pair.form.numbers[0]) for pair in corpus] == [
        ("a", 1),
        ("b", 2),
        ("c", 0),
    ]
    assert not corpus.skipped


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"l\'eau \"x\"\n\u00e9 \@", 'l\'eau "x"\né @'),
        ('"  a  \'b" c   d', "  a  'b c d"),
        ('<b>a</b> <xliff:g id="n">%1$s</xliff:g>', "<b>a</b> %1$s"),
        (r"<![CDATA[<a href=\"x\">a</a>]]> &amp;", '<a href="x">a</a> &'),
    ],
)
def test_android_s_quoting(tmp_path, written, text):
    file = '<resources><string name="a">{}</string></resources>'
    path = make(
        tmp_path, {"values/s.xml": file.format("A"), "values-fr/s.xml": file.format(written)}
    )
    assert [pair.target for pair in read_corpus(path)] == [text]


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("en-US.json", "pt_BR.json", "pt-BR"),
        ("en/user_id.json", "de/user_id.json", "de"),
        ("en/a/b/app.json", "zh-Hant/a/b/app.json", "zh-Hant"),
        ("app.json", "app.de.json", "de"),
        ("my_app.properties", "my_app_de_AT.properties", "de-AT"),
        ("devise.en.yml", "devise.fil.yml", "fil"),
        ("values/s.xml", "values-pt-rBR/s.xml", "pt-BR"),
        ("values-v21/s.xml", "values-b+sr+Latn-v21/s.xml", "sr-Latn"),
        ("English.lproj/L.strings", "German.lproj/L.strings", "de"),
    ],
)
def test_each_platform_s_names(tmp_path, source, target, language):
    text = {
        "json": '{"a": "A"}',
        "properties": "a=A",
        "yml": "a: A",
        "xml": '<resources><string name="a">A</string></resources>',
        "strings": '"a"="A";',
    }[source.rpartition(".")[2]]
    make(tmp_path, {source: text, target: text, "package.json": "{}", "src/main.ts": "let a"})
    for paths in ([tmp_path], [tmp_path / target], [tmp_path / source, tmp_path / target]):
        assert [pair.target_lang for pair in read_corpus(*paths)] == [language]


def test_two_named_files_pair_by_key(tmp_path, refusal):
    make(tmp_path, {"a.json": '{"x": "X",\n"y": "Y"}', "b.json": '{"y": "y",\n"x": "x"}'})
    a, b = tmp_path / "a.json", tmp_path / "b.json"
    assert [(p.source, p.target) for p in read_corpus(source=a, target=b)] == [
        ("X", "x"),
        ("Y", "y"),
    ]
    assert "a.json" in refusal("convert", "-s", a, "-t", b, "--format", "jsonl", "-o", a)
    assert "-s and -t" in refusal("convert", b, "-o", "-")


def test_a_source_that_is_not_english(tmp_path):
    make(tmp_path, {"ja.json": '{"a": "猫"}', "ko.json": '{"a": "고양이"}'})
    with pytest.raises(InputError, match="--source-lang"):
        list(read_corpus(tmp_path))
    assert [pair.source for pair in read_corpus(tmp_path, source_lang="ja")] == ["猫"]


def test_the_source_is_never_an_output(tmp_path):
    corpus = read_corpus(make(tmp_path, JSON))
    with pytest.raises(InputError, match=r"en\.json"):
        update_corpus(corpus, list(corpus), tmp_path / "en.json")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("JSON", '{\n"a": "b",}'),
        ("JSON", '{\n"a": "\\ud800"}'),
        ("YAML", "ru:\n  a: b: c"),
        ("YAML", "---\nen:\n  a: b"),
        ("ANDROID", "\nx<resources/>"),
        ("QT", "\n<<<<<<< HEAD\n<!DOCTYPE TS>"),
        ("PROPERTIES", "a=b\n<<<<<<< HEAD\n"),
        ("FLUENT", "a = b\nc d"),
        ("STRINGS", '"a" = "b";\n"c" = "d"e";'),
        ("ANDROID", "<resources>\n<string>&</string></resources>"),
    ],
)
def test_a_broken_file_names_its_line(tmp_path, name, text):
    (path := make(tmp_path, PROJECTS[name])).write_text(text)
    with pytest.raises(InputError, match=f"{path.name}, line 2"):
        list(read_corpus(tmp_path))


@each_project
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark(tmp_path, name, encoding):
    plain = list(everything(make(tmp_path, PROJECTS[name])))
    path = make(tmp_path, {file: text.encode(encoding) for file, text in PROJECTS[name].items()})
    assert list(everything(path)) == plain
    update_corpus(
        everything(path), [replace(p, target="é") for p in plain], new := path.with_stem("n")
    )
    assert new.replace(path).read_bytes()[:2] == "".encode(encoding)[:2]
    assert {pair.target for pair in read_corpus(path)} == {"é"}


def test_only_one_side_is_a_plural(tmp_path):
    source = "en:\n  a: A %{count}\n  b:\n    one: B\n    other: Bs\n"
    target = "ru:\n  a:\n    one: x\n    other: y\n  b: z\n"
    path = make(tmp_path, {"en.yml": source, "ru.yml": target})
    assert [(p.source[:2], p.target) for p in read_corpus(path)] == [
        ("A ", "x"),
        ("A ", "y"),
        ("Bs", "z"),
    ]
    rewritten(path, [replace(pair, target=str(n)) for n, pair in enumerate(everything(path))])
    forms = {"one": "0", "few": "1", "many": "2", "other": "3"}
    assert yaml.safe_load(path.read_text()) == {"ru": {"a": forms, "b": "4"}}


def flagged_kinds(path):
    return [one.reasons[0].kind for one in diglot.audit(read_corpus(path), rules_only=True).flagged]


def test_a_plural_that_does_not_show_its_count(tmp_path):
    source = '{"a_one": "Asset", "a_other": "Assets", "t_one": "1", "t_news": "N", "t_other": "O"}'
    target = '{"a_one": "А", "a_few": "Б {{oops}}", "a_many": "В", "t_other": "Г"}'
    assert flagged_kinds(make(tmp_path, {"en.json": source, "ru.json": target})) == ["placeholders"]


def test_apostrophes_follow_the_platform(tmp_path):
    arb = {"a_en.arb": '{"a": "Open {name}"}', "a_fr.arb": """{"a": "Ouvrir l'{name}"}"""}
    assert not flagged_kinds(make(tmp_path, arb))
    java = make(tmp_path, {"a.properties": "a=Open {0}", "a_fr.properties": "a=Ouvrir l'{0}"})
    [finding] = diglot.audit(read_corpus(java), rules_only=True).flagged
    assert "write it twice" in finding.reasons[0].message
    (path := make(tmp_path, ANDROID)).write_text(
        '<resources><string name="open">l\'a</string></resources>'
    )
    assert flagged_kinds(path) == ["quoting"]


@pytest.mark.parametrize(
    ("used", "defined", "kinds"),
    [
        ("%#@x@", "x", []),
        ("%d", "n", []),
        ("%#@n@", "x", ["quoting"]),
        ("a", "n", ["placeholders"]),
    ],
)
def test_each_language_has_its_own_apple_variables(tmp_path, used, defined, kinds):
    path = make(tmp_path, PROJECTS["STRINGSDICT"])
    text = next(iter(PROJECTS["STRINGSDICT"].values())).replace("%#@n@", used)
    (path := path.parent.rename(tmp_path / "de.lproj") / path.name).write_text(
        text.replace(">n<", f">{defined}<")
    )
    assert flagged_kinds(path) == kinds


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("<b>A</b>", "<b>a</b>"),
        ("&lt;b>A&lt;/b>", "&lt;b&gt;a"),
        ("<![CDATA[<b>A</b>]]>", "&lt;b&gt;a"),
    ],
)
def test_android_s_tags_are_quoted_as_the_source_s(tmp_path, source, written):
    file = '<resources><string name="a">{}</string></resources>'
    path = make(
        tmp_path, {"values/s.xml": file.format(source), "values-fr/s.xml": file.format("a")}
    )
    rewritten(path, [replace(pair, target="<b>a</b>") for pair in everything(path)])
    assert written in path.read_text()
