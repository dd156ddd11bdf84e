from dataclasses import replace

import pytest
from vocab.samples import ENGLISH_JAVA, GERMAN_COMMENT, GERMAN_NAMES, GERMAN_STRING, write_tree

import diglot
from diglot import NonEnglish


def through(text, name="A.java", **options):
    codec = diglot.Codec.train({name: text}, **options)
    return codec.decode(codec.encode(text)), codec


def test_nothing_is_lost_unless_asked_for():
    text = GERMAN_NAMES + GERMAN_STRING + GERMAN_COMMENT
    decoded, codec = through(text)
    assert (decoded, codec.lossy, codec.report.removed) == (text, (), {})


@pytest.mark.parametrize("bpe", [True, False])
def test_non_english_words(bpe):
    foreign = "datei fichier usuario größe groesse kullanici файл 用户 cafe\u0301"
    english = "todo param bool http Englihs der coord x² → file"
    decoded, codec = through(f"{foreign}\n{english}", non_english=NonEnglish(words=True), bpe=bpe)
    assert decoded == " ".join(["<non-English>"] * 9) + f"\n{english}"
    assert codec.lossy == ("non-English words",)
    assert codec.report.removed["non-English words"].tokens == 9


def test_a_foreign_word_goes_from_inside_an_identifier():
    codec = diglot.Codec.train(["get name"], non_english=NonEnglish(words=True))
    assert " ".join(codec.encode("getDateiName")) == "get <cc_sep> <non-English> <cc_sep> name"


@pytest.mark.parametrize("bpe", [True, False])
def test_non_english_blocks(bpe):
    text = GERMAN_COMMENT + ENGLISH_JAVA + GERMAN_STRING + GERMAN_NAMES
    decoded, codec = through(text, non_english=NonEnglish(blocks=True), bpe=bpe)
    blank = "<non-eng-contents>"
    assert decoded == f'// {blank}\n{ENGLISH_JAVA}String s = "{blank}";\n{GERMAN_NAMES}'
    assert codec.report.removed["non-English blocks"].tokens == 12
    encoding = codec.encode(text)
    assert text[slice(*encoding.spans[encoding.index(blank)])] == GERMAN_COMMENT[3:-1]


@pytest.mark.parametrize(
    ("foreign", "english", "goes"), [(3, 0, False), (4, 0, True), (4, 15, True), (4, 16, False)]
)
def test_a_block_needs_four_foreign_words_and_over_a_fifth(foreign, english, goes):
    text = f"# {'datei ' * foreign}{'file ' * english}\n"
    assert (through(text, "a.py", non_english=NonEnglish(blocks=True))[0] != text) == goes


@pytest.mark.parametrize(
    ("comment", "goes"),
    [
        ("返回文件大小", True),
        ("ファイルを閉じる", True),
        ("调用 close 方法，然后返回", True),
        ("the name is 東京", False),
        ("the name of 東京都庁本庁舎 " + "and more " * 9, False),
    ],
)
def test_a_sentence_without_spaces_is_a_block(comment, goes, tmp_path):
    text = f"int size; // {comment}\n"
    decoded, codec = through(text, non_english=NonEnglish(blocks=True))
    assert decoded == ("int size; // <non-eng-contents>\n" if goes else text)
    codec.save(tmp_path / "codec")
    assert diglot.Codec.load(tmp_path / "codec").encode(text) == codec.encode(text)


def test_such_a_sentence_counts_towards_a_files_limit():
    files = {
        "a/A.java": ENGLISH_JAVA + "// 返回文件的大小\n",
        "b/B.java": ENGLISH_JAVA + "// 東京\n",
    }
    codec = diglot.Codec.train(files, non_english=NonEnglish(files=True, comment_limit=0.1))
    assert codec.report.removed["non-English files"].files == ("a/A.java",)


def test_a_codec_of_format_1_keeps_its_rules():
    text = "filename\u0301 // 返回文件大小\n"
    bundle = through(text, non_english=NonEnglish(blocks=True), bpe=False)[1]._to_bundle()
    arrays = {name: array for name, array in bundle.arrays.items() if "_edges" not in name}
    tokens = diglot.Codec._from_bundle(replace(bundle, arrays=arrays)).encode(text).tokens
    assert "\u0301" in tokens
    assert "<non-eng-contents>" not in tokens


def test_the_lexer_tells_a_comment_from_what_looks_like_one():
    text = 'url = "http://x"; datei(fehler, anzahl, benutzer);\n'
    assert through(text, non_english=NonEnglish(blocks=True))[0] == text


@pytest.mark.parametrize(
    ("limits", "dropped", "vanished"),
    [
        ({}, ["de/Names.java", "de/Strings.java"], ["de"]),
        ({"identifier_limit": 1}, ["de/Strings.java"], []),
        ({"string_limit": 1}, ["de/Names.java"], []),
        ({"identifier_limit": 1, "string_limit": 1, "comment_limit": 0.1}, ["en/Notes.java"], []),
    ],
)
def test_identifiers_strings_and_comments_are_counted_apart(tmp_path, limits, dropped, vanished):
    files = {
        "de/Names.java": ENGLISH_JAVA + GERMAN_NAMES,
        "de/Strings.java": ENGLISH_JAVA + GERMAN_STRING,
        "en/Notes.java": ENGLISH_JAVA + GERMAN_COMMENT,
        "en/Plain.java": ENGLISH_JAVA,
    }
    rules = NonEnglish(files=True, **limits)
    codec = diglot.Codec.train(write_tree(tmp_path, files), non_english=rules)
    removal = codec.report.removed["non-English files"]
    assert list(removal.files) == [str(tmp_path / name) for name in dropped]
    assert list(removal.projects) == [str(tmp_path / name) for name in vanished]


def test_a_dropped_file_is_counted_and_teaches_nothing():
    files = {"a/A.java": GERMAN_NAMES, "b/B.java": "int size;"}
    codec = diglot.Codec.train(files, non_english=NonEnglish(files=True), bpe=False)
    assert str(codec.report.removed["non-English files"]) == "1 file, 1 whole project, 10 tokens"
    assert set(codec.vocabulary) == {"int", "size", ";"}


def test_dropping_every_file_is_refused():
    with pytest.raises(diglot.InputError, match="dropped every file"):
        diglot.Codec.train({"A.java": GERMAN_NAMES}, non_english=NonEnglish(files=True))


@pytest.mark.parametrize("bpe", [True, False])
def test_min_freq(bpe, tmp_path):
    decoded, codec = through("red red green; return 7", min_freq=2, bpe=bpe)
    assert decoded == "red red <unk>; return 7"
    assert codec.report.removed["min-freq"].tokens == 1
    codec.save(tmp_path / "codec")
    loaded = diglot.Codec.load(tmp_path / "codec")
    assert (loaded.lossy, loaded.encode("blue red").tokens) == (("min-freq",), ["<unk>", "red"])


def test_a_limit_is_a_share():
    with pytest.raises(diglot.InputError, match="share from 0 to 1, not 5"):
        NonEnglish(string_limit=5)
