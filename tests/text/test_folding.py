import random
import unicodedata

import pytest
from babel import Locale, localedata

import diglot
from diglot.core.columns import column_of
from diglot.text.folding import fold
from diglot.text.language_names import language_named
from diglot.text.languages import best_matches, standard_tag
from diglot.text.word_rules import CURRENT


@pytest.mark.parametrize(
    "spellings",
    [
        "οδος ΟΔΟΣ",
        "_Open Op~en O&pen open",
        "l’ L'",
        "café CAFE\u0301",
        "İz iz",
        "max_size MAX_SIZE",
    ],
)
def test_spellings_of_one_word(spellings):
    assert len(set(map(fold, spellings.split()))) == 1


def test_a_column_folds_as_its_words_do():
    rng = random.Random(1)
    words = [
        "".join(rng.choices("aZ9_&~%<;Σςİ’é\u0301猫", k=rng.randint(1, 5))) for _ in range(2000)
    ]
    assert CURRENT.fold_column(column_of(words)).to_pylist() == list(map(fold, words))


@pytest.fixture(scope="module")
def model():
    pairs = [
        ("the road", "η οδος"),
        ("the _Open café", "το ανοιχτό καφέ"),
        ("set max_wal_size", "max_wal_size ορισμός"),
    ]
    return diglot.TranslationModel.train(
        [*pairs, ("road", "οδος"), ("café", "καφέ"), ("guide", "ガイド")] * 3
    )


def test_the_lexicon_and_the_stored_pairs_know_the_same_words(model):
    for word, direction in [("ΟΔΟΣ", "reverse"), ("open", "forward"), ("cafe\u0301", "forward")]:
        assert model.aligner.translations(word, direction=direction)
        assert model.concordance(word).hits
    assert model.aligner.translations("road")[0].word == "οδος"


def test_text_that_is_typed_decomposed_finds_its_entry(model):
    def decomposed(text):
        return unicodedata.normalize("NFD", text)

    (match,) = model.matches(decomposed("café"), 1)
    assert (match.similarity, match.query_spans) == (1, ())
    assert model.concordance(decomposed("ガイド")).hits == 3
    assert model.complete(decomposed("café"), "κ")[0].word == "καφέ"


@pytest.mark.parametrize("typed", ["m", "max", "max_", "max_w", "max_wal_"])
def test_a_name_keeps_its_underscores(model, typed):
    assert model.complete("set max_wal_size", typed)[0].word == "max_wal_size"


@pytest.mark.parametrize(
    ("tag", "standard"),
    [
        ("sr@latin", "sr-Latn"),
        ("sr_RS.UTF-8@latin", "sr-Latn-RS"),
        ("PT_br", "pt-BR"),
        ("ca@valencia", "ca-valencia"),
        ("de_DE@euro", "de-DE"),
        ("en@quot", "en-x-quot"),
        ("und-x-target", "und-x-target"),
    ],
)
def test_standard_tags(tag, standard):
    assert standard_tag(tag) == standard


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("zh-Hant", ["zh-TW"]),
        ("zh", ["zh-CN"]),
        ("sr-Latn", ["sr@latin"]),
        ("sr", ["sr-Cyrl"]),
        ("he", ["iw"]),
        ("uz-Latn", []),
    ],
)
def test_scripts_tell_tags_apart(wanted, expected):
    assert (
        best_matches(wanted, ["zh-CN", "zh-TW", "sr-Cyrl", "sr@latin", "iw", "uz-Cyrl"]) == expected
    )


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("Български", "bg"),
        ("HRVATSKI", "hr"),
        ("fil", "fil"),
        ("繁體中文", "zh-hant"),
        ("Serbian (Latin)", "sr-latn"),
        ("Englisch", "en"),
        ("Open", None),
        ("run", None),
    ],
)
def test_names(name, tag):
    assert language_named(name, beside=["Deutsch"]) == tag


def test_each_language_is_known_by_its_own_name():
    for code in (code for code in localedata.locale_identifiers() if len(code) == 2):
        # A note in brackets, as Kurdish has, is read as a script or a region.
        if len(name := Locale.parse(code).languages.get(code, "")) > 3 and "(" not in name:
            found = language_named(name)  # the two Ndebeles have one name
            own_names = Locale.parse(found, sep="-").languages
            assert own_names[found[:3].strip("-")].lower() == name.lower()
