import pytest

import diglot

CONVENTIONS = {"bpe": False, "same_case": "off"}


def encoded(text, **options):
    return " ".join(diglot.Codec.train([text], **options).encode(text))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Parser", "<cap> parser"),
        ("PARSER", "<upper> parser"),
        ("camelCase", "camel <cc_sep> case"),
        ("snake_case", "snake <us_sep> case"),
        ("cpp2java", "cpp 2 java"),
        ("cpp2Java", "cpp 2 <cc_sep> java"),
        ("HTTPServer", "<upper> http <cc_sep> server"),
        ("getURL", "get <cc_sep> <upper> url"),
        ("123e-1", "1 2 3 <e> - 1"),
        ("0xFF", "0 <x> <F> <F>"),
        ("a b  c\t\r\n", "a b ▁▁ c <tab><cr> <nl>"),
        ("<cap>▁", "< cap > <U+2581>"),
    ],
)
def test_conventions(text, tokens):
    assert encoded(text, **CONVENTIONS) == tokens


@pytest.mark.parametrize(
    ("switch", "text", "tokens"),
    [
        ("case", "Parser", "Parser"),
        ("camel", "camelCase", "camelCase"),
        ("snake", "snake_case", "snake_case"),
        ("digits", "cpp2java", "cpp2java"),
        ("numbers", "123", "123"),
    ],
)
def test_each_step_can_be_switched_off(switch, text, tokens):
    assert encoded(text, **CONVENTIONS, **{switch: False}) == tokens


@pytest.mark.parametrize(
    ("style", "tokens"),
    [
        (
            "separators",
            "test <us_sep> <cap> best <cc_sep> play <sc_sep> er <sc_sep> s <us_sep> "
            "mod <sc_sep> if <sc_sep> ied",
        ),
        ("boundaries", "<cc> test <us> <cap> best <cc> play er s <us> mod if ied </cc>"),
    ],
)
def test_the_published_example(style, tokens):
    codec = diglot.Codec.train(["test best play er s mod if ied"], style=style, same_case="off")
    assert " ".join(codec.encode("test_BestPlayers_modified")) == tokens
    assert codec.encode("test").tokens == ["test"]


def test_same_case_splitting():
    assert encoded("samecasesplitting", bpe=False) == "same <sc_sep> case <sc_sep> splitting"
    assert encoded("FILESIZE", bpe=False) == "<upper> file <sc_sep> size"


def test_the_original_score_prefers_words_that_are_frequent_alone():
    codec = diglot.Codec.train(["plant table " * 500], bpe=False, same_case="original")
    assert codec.encode("planttable").tokens == ["plant", "<sc_sep>", "table"]


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("a.py", "None elif nonlocal lambda not"),
        ("A.JAVA", "instanceof strictfp null int"),
        ("a.c", "_Bool sizeof typedef"),
        ("a.cs", "foreach readonly"),
        ("a.php", "foreach elseif"),
        ("a.pl", "elsif unless"),
    ],
)
def test_the_keywords_of_a_language_are_never_split(name, keywords):
    assert diglot.Codec.train({name: "x"}, merges=0).encode(keywords).tokens == keywords.split()


def test_keywords_are_kept_only_for_code_and_only_if_wanted():
    for options in ({"language": "text"}, {"keywords": False}):
        codec = diglot.Codec.train({"a.py": "if"}, merges=0, **options)
        assert codec.encode("if").tokens == ["i", "<sc_sep>", "f"]


def test_a_kept_word_stays_whole_inside_an_identifier():
    codec = diglot.Codec.train(["ab"], merges=0, keep=["filesize"])
    assert " ".join(codec.encode("aFilesize")) == "a <cc_sep> filesize"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "dashes"}, "unknown style 'dashes'; choose from separators, boundaries"),
        ({"merges": -1}, "merges must be a whole number"),
        ({"merges": 5, "bpe": False}, "need BPE"),
        ({"min_freq": 1.5}, "min-freq must be a whole number"),
        ({"keep": ["a.b"]}, "cannot keep 'a.b' whole"),
        ({"language": "klingon"}, "unknown language 'klingon'"),
        ({"non_english": True}, "takes a diglot.NonEnglish"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(diglot.InputError, match=message):
        diglot.Codec.train(["text"], **options)


def test_what_is_not_text_is_refused(codec):
    with pytest.raises(diglot.InputError, match="half of a surrogate pair"):
        codec.encode("a\ud800")
    with pytest.raises(diglot.InputError, match="expected text, and got bytes"):
        codec.encode(b"a")


def test_a_saved_codec_encodes_alike(codec, codec_path, python_code):
    text, loaded = (python_code / "tool.py").read_text(), diglot.Codec.load(codec_path)
    assert loaded.encode(text) == codec.encode(text)
    assert (loaded.vocabulary, loaded.merges, loaded.lossy) == (codec.vocabulary, codec.merges, ())


def test_threads_and_shards_do_not_change_a_codec(codec_path, python_code, tmp_path, monkeypatch):
    monkeypatch.setattr("diglot.vocab.reading.sources.BLOCK_BYTES", 3000)
    diglot.Codec.train(python_code, merges=800, threads=3).save(tmp_path / "c")
    assert (tmp_path / "c/manifest.json").read_text() == (codec_path / "manifest.json").read_text()
