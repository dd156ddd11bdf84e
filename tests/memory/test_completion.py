import lzma
import random

import numpy as np
import pytest
from memory import phrasebook
from memory.phrasebook import quoted

import diglot
from diglot import InputError, TranslationModel
from diglot.corpus.pairs import batches_of
from diglot.memory.completion.score import CAPITAL, FEATURES
from diglot.text.folding import fold


@pytest.fixture(scope="module")
def model():
    return phrasebook.model()


def words(model, source, typed, k=1):
    return [suggestion.word for suggestion in model.complete(source, typed, k)]


def accepted(typed, suggestion):
    return typed[: suggestion.start] + suggestion.text


def scan(model, source, before, prefix):
    """The stated score of every word, from the features and the language model's own P."""
    predictor, completer = model._predictor, model._current()
    language = diglot.LanguageModel(predictor.ngrams)
    read, history = completer.of_source(source).source, [fold(word) for word in before]
    features = predictor.describe(read, history)[1][2]
    boosts = dict(zip(read.words, np.exp(features @ predictor.weights), strict=True))
    everything = {*language.vocabulary, *read.words, *completer.new_words.in_order}
    scores = {
        word: language.probability("</s>" if word == " " else word, history) * boosts.get(word, 1)
        for word in everything
    }
    total = sum(scores[w] for w in {*language.vocabulary, *read.words})
    total += language.probability("<unk>", history)
    del scores[" "]
    for word in scores if before and prefix[:1].isalpha() else ():
        capital = float(predictor.traits[predictor.ngrams.word_ids([word])[0], CAPITAL])
        scores[word] *= capital if prefix[0].isupper() else 1 - capital
    return {word: score / total for word, score in scores.items() if word.startswith(fold(prefix))}


def test_the_top_k_is_that_of_a_scan():
    chance = random.Random(1)
    lexicon = sorted({"".join(chance.choices("abc", k=chance.randint(1, 6))) for _ in range(900)})
    chance.shuffle(lexicon)

    def pair():
        drawn = chance.choices(lexicon, [1 / n for n in range(1, len(lexicon) + 1)], k=6)
        target = [word.title() if len(word) == 4 else word for word in drawn]
        return " ".join(f"x{word}" for word in drawn), " ".join(target)

    model = TranslationModel.train([pair() for _ in range(700)])
    model.confirm("quite another source", "abd abe cd")
    unlisted = 0
    for _ in range(60):
        source, target = pair()
        *before, word = target.split()[: chance.randint(1, 6)]
        prefix, k = word[: chance.randint(0, 3)], chance.choice([1, 3, 10, 1000])
        found = model.complete(source, " ".join([*before, prefix]), k)
        scores = scan(model, source, before, prefix)
        best = sorted(scores.values(), reverse=True)[:k]
        assert [one.score for one in found] == pytest.approx(best, rel=1e-3)
        assert [scores[fold(one.word)] for one in found] == pytest.approx(best, rel=1e-3)
        assert len({one.word for one in found}) == len(found)
        assert found == sorted(found, key=lambda one: (-one.score, fold(one.word)))
        assert found == model.complete(source, " ".join([*before, prefix]), 1000)[:k]
        listed = model._current().of_source(source).source.numbers
        unlisted += sum(fold(one.word) not in listed for one in found)
    assert unlisted > 100


@pytest.mark.parametrize(("noun", "translation"), phrasebook.NOUNS.items())
def test_the_source_decides_the_word_and_is_lit(model, noun, translation):
    source = f"Save the old {noun} of Eve."
    (best,) = model.complete(source, "Die alte ", 1)
    assert (best.word, quoted(source, best.source_spans)) == (translation, [noun])


def test_what_is_translated_is_not_offered_again(model):
    source = "Open the old file. Print the new table."
    assert words(model, source, "Die ") == ["alte"]
    assert words(model, source, "Die alte Datei öffnen. Die ") == ["neue"]


@pytest.mark.parametrize(
    "name", ["McZorp", "1,234.5", "%2$d", "%S", "{count}", "{{ Who }}", '<a href="x y">', "<s>"]
)
def test_unseen_names_numbers_and_placeholders_are_offered(model, name):
    source, before = f"Open the old file of {name}.", "Die alte Datei von "
    assert name in words(model, source, before, 3)
    for length in range(1, len(name)):
        best = model.complete(source, before + name[:length], 1)[0]
        assert accepted(before + name[:length], best) == before + name


@pytest.mark.parametrize(
    ("source", "typed", "word"),
    [
        ("Open the old file.", "", "Die"),
        ("Open the old file.", "d", "die"),
        ("Open the old file.", "Die alte dat", "datei"),
        ("Open the old file.", "Die alte DA", "DATEI"),
        ("Open the old file.", "Die A", "Alte"),
        ("Open the old file.", "Die alte Datei o\u0308", "o\u0308ffnen"),
        ("Open the old file.", "Die alte Da~t", "Da~tei"),
        ("OPEN THE OLD FILE.", "DIE ", "ALTE"),
        ("Old", "", "Alte"),
        ("old", "", "alte"),
        ("file", "", "Datei"),
    ],
)
def test_case_follows_the_context_and_the_prefix(model, source, typed, word):
    assert words(model, source, typed) == [word]


@pytest.mark.parametrize(
    ("typed", "after"),
    [
        ("Die alte Datei öffnen ", "Die alte Datei öffnen,"),
        ("Die alte Datei öffnen,", "Die alte Datei öffnen, bitte"),
        ("Die  alte\nDat", "Die  alte\nDatei"),
    ],
)
def test_accepting_leaves_the_right_spaces(model, typed, after):
    assert accepted(typed, model.complete("Open the old file, please.", typed)[0]) == after


def test_an_elision_is_followed_without_a_space():
    model = TranslationModel.train([("the water", "voici l'eau"), ("the egg", "voici l'œuf")] * 5)
    for typed in ("voici l'", "voici l’", "voici l'e"):
        assert accepted(typed, model.complete("the water", typed)[0]) == typed[:8] + "eau"


def test_an_abbreviation_comes_with_its_mark():
    pairs = [(f"ask mr {n} today now", f"voir m. {n} aujourd' hui.") for n in "abcdefgh"]
    model = TranslationModel.train(pairs)
    for typed, word in [
        ("voir ", "m."),
        ("voir m. a au", "aujourd'"),
        ("voir m. a aujourd' ", "hui"),
    ]:
        assert words(model, "ask mr a today now", typed) == [word]
    assert model.continuation(pairs[0][0], "vo", confidence=0.01).word == pairs[0][1]


def test_a_language_without_spaces():
    nouns = {"file": "ファイル", "page": "ページ", "image": "画像", "document": "文書"}
    verbs = {"Save": "保存", "Delete": "削除", "Print": "印刷"}
    pairs = [(f"{v} the {n}", f"{nouns[n]}を{verbs[v]}します") for n in nouns for v in verbs]
    model = TranslationModel.train(pairs[1:] * 3 + [*nouns.items(), *verbs.items()] * 3)
    assert not model.spaced
    for typed, after in [
        ("", "ファイル"),
        ("ファ", "ファイル"),
        ("ファイル", "ファイルを"),
        ("ファイルを", "ファイルを保存"),
        ("ファイルを保", "ファイルを保存"),
    ]:
        assert accepted(typed, model.complete("Save the file", typed)[0]) == after
    assert model.continuation("Save the file", "ファ", confidence=0.05).word == pairs[0][1]
    (group,) = model.concordance("保存").groups
    assert (group.translation, group.count) == ("Save", 12)


def test_a_continuation_runs_while_it_is_confident(model):
    source = "Print the empty slide of Dora, please."
    run = model.continuation(source, "Die le")
    assert accepted("Die le", run) == "Die leere Folie von Dora drucken, bitte."
    assert 0.5 <= run.score <= 1
    assert {"empty", "slide", "Dora"} <= set(quoted(source, run.source_spans))
    assert model.continuation(source, "Die le", confidence=1) is None
    assert model.continuation("Something else entirely", "Die ") is None
    assert model.continuation(source, "Die qq") is None
    assert model.spaced


def test_weights_are_fitted_unless_there_is_nothing_to_hold_out(model):
    defaults = list(FEATURES.values())
    assert model._predictor.weights.tolist() != defaults
    tiny = TranslationModel.train([("Hello", "Hallo")])
    assert tiny._predictor.weights.tolist() == defaults
    assert words(tiny, "Hello", "") == ["Hallo"]


def test_any_text_gets_suggestions_that_continue_it(model):
    chance = random.Random(2)
    pieces = [*"  \n\0.,'’%{<>&~_(İßΣ漢ー\u0301\U0010ffff😀", "Die", "alte", "file", "%s", "</s>"]
    for _ in range(500):
        source, typed = ("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in "st")
        run = model.continuation(source, typed, confidence=0.01)
        for one in [*model.complete(source, typed), *([run] if run else [])]:
            assert accepted(typed, one).startswith(typed.rstrip(" "))
            assert one.word.strip()
            assert 0 < one.score <= 1
        model.matches(source)
        if typed.strip():
            model.concordance(typed)


def test_text_at_the_limit_is_answered(model):
    source, typed = "Open the old file. " * 526, "Die alte Datei öffnen. " * 430 + "Die alte D"
    assert words(model, source, typed) == ["Datei"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("a" * 10_001, ""), "source has 10,001 characters"),
        (("a", "b" * 10_001), "typed text has 10,001"),
        (("a", "\ud800"), "not valid Unicode"),
        ((None, ""), "must be a string"),
        (("a", "", 0), "k must be from 1 to 1,000"),
    ],
)
def test_bad_queries_are_refused(model, arguments, cause):
    with pytest.raises(InputError, match=cause):
        model.complete(*arguments)


def test_a_saved_model_answers_alike_and_holds_a_language_model(model, tmp_path):
    path = phrasebook.saved(tmp_path)
    query = "Open the old file.", "Die alte ", 20
    assert TranslationModel.load(path).complete(*query) == model.complete(*query)
    assert diglot.LanguageModel.load(path).predict("Die alte", "Tab")[0].word == "Tabelle"


def test_threads_do_not_change_the_model(tmp_path):
    for threads in (1, 3):
        TranslationModel.train(phrasebook.pairs(60), threads=threads).save(tmp_path / f"{threads}")
    assert len({(tmp_path / name / "manifest.json").read_text() for name in "13"}) == 1


def test_the_training_text_is_kept_and_counted():
    pairs = [("a b", "x"), ("c", ""), ("a b", "x"), ("a b", "y"), ("A b", "x")]
    model = TranslationModel.train([*pairs, diglot.Pair("d", "z", "m.tmx", 9, "u1")])
    assert [(pair.source, pair.target) for pair in model.pairs()][:5] == pairs
    assert list(model.pairs())[-1].place == "m.tmx, line 9, unit u1"
    asked = [*pairs, ("c", "x"), ("new", "x"), ("a b", "new"), ("new", "new")]
    batches = batches_of([diglot.Pair(*pair) for pair in asked])
    assert model._training_copies(batches).tolist() == [2, 1, 2, 1, 1, 0, 0, 0, 0]


def test_the_source_helps_on_a_real_memory(shared_data):
    with lzma.open(shared_data / "memory" / "en-de.tsv.xz", "rt", newline="\n") as lines:
        pairs = [line.rstrip("\n").split("\t") for line in lines]
    model = TranslationModel.train(pairs[1::8])
    alone, ours, theirs = diglot.LanguageModel(model._ngrams), 0, 0
    for source, target in pairs[50::400]:
        for word, start, _ in diglot.tokenize(target):
            ours += word in words(model, source, target[: start + 1], 3)
            theirs += word in [one.word for one in alone.predict(target[:start], word[0])]
    # Given the first letter, the n-grams alone find most words. That leaves a gain of 1.15 with
    # this eighth of the memory, and none if the source is ignored.
    assert ours > 1.12 * theirs


def test_a_hyphen_takes_the_place_of_the_space_before_it():
    pairs = [(f"Are you {word}?", f"Êtes-vous {word} ?") for word in ("calme", "libre", "riche")]
    (hyphen,) = TranslationModel.train(pairs * 3).complete("Are you calme?", "Êtes ", 1)
    assert accepted("Êtes ", hyphen) == "Êtes-"
