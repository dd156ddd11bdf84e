import random
from itertools import accumulate

import pytest
from memory import phrasebook
from memory.phrasebook import quoted

from diglot import InputError, TranslationModel


def similarity(a, b):
    def weight(token):
        return 3 if token in (",", "7", "%s") else 30 if token == "を" else 100

    row = [0, *accumulate(map(weight, b))]
    for word in a:
        above, row = row, [row[0] + weight(word)]
        for j, other in enumerate(b):
            replaced = above[j] + (word != other) * max(weight(word), weight(other))
            row.append(min(replaced, above[j + 1] + weight(word), row[j] + weight(other)))
    return min(1 - row[-1] / max(sum(map(weight, one)) for one in (a, b)), 1 if a == b else 0.99)


def test_matches_are_those_of_a_scan():
    chance = random.Random(0)

    def sentence():
        return chance.choices([*"abcde,7を", "%s"], k=chance.randint(1, 9))

    pairs = [(" ".join(sentence()), chance.choice("xy")) for _ in range(300)]
    model = TranslationModel.train(pairs)
    for _ in range(60):
        query, k, least = sentence(), chance.choice([1, 4, 30]), chance.choice([0.1, 0.5, 1])
        scanned = [similarity(query, source.split()) for source, _ in set(pairs)]
        best = sorted((s for s in scanned if s >= least), reverse=True)[:k]
        found = model.matches(" ".join(query), k, min_similarity=least)
        assert [match.similarity for match in found] == pytest.approx(best)
        for match in found:
            assert match.similarity == pytest.approx(similarity(query, match.pair.source.split()))
            assert match.copies == pairs.count((match.pair.source, match.pair.target))


@pytest.mark.parametrize(
    ("query", "source", "percent"),
    [
        ("Cancel…", "Cancel", 97),
        ("Cancel", "_Cancel...", 91),
        ("<b>CANCEL</b>", "Cancel", 94),
        ("Page 12 of %d", "Page 7 of {count}", 97),
        ("Delete the page", "Delete the form", 66),
        ("Cancel: %s.", "Delete: %s.", 8),
        ("キャンセル。", "キャンセル", 97),
        ("３件を削除", "12件を削除", 98),
        ("ファイルを保存しました", "ファイルを削除しました", 65),
    ],
)
def test_only_words_cost_much(query, source, percent):
    (match,) = TranslationModel.train([(source, "x")]).matches(query, min_similarity=0)
    assert int(match.similarity * 100) == percent


def test_differences_are_marked_on_all_three_texts():
    source, target = next(pair for pair in phrasebook.pairs() if "of Anna, please" in pair[0])
    query = source.replace("Anna", "King Lear")
    matches = phrasebook.model().matches(query, 50)
    match = next(match for match in matches if match.pair.source == source)
    assert quoted(query, match.query_spans) == ["King Lear"]
    assert quoted(source, match.source_spans) == quoted(target, match.target_spans) == ["Anna"]
    assert not match.confirmed


def test_only_the_very_same_text_is_a_full_match():
    pairs = [("open file", f"t{n}") for n in range(30)] * 2 + [("Open file", "right")]
    first, second = TranslationModel.train(pairs).matches("Open file", 2)
    assert (first.pair.target, first.similarity, first.source_spans) == ("right", 1, ())
    assert (second.similarity, second.source_spans) == (0.99, ((0, 4),))


def test_the_commonest_translation_wins_a_tie():
    model = TranslationModel.train([("Open", "Offen"), *[("Open", "Öffnen")] * 2])
    assert [(m.pair.target, m.copies) for m in model.matches("Open")] == [
        ("Öffnen", 2),
        ("Offen", 1),
    ]
    assert model.matches("") == model.matches("Close") == []
    with pytest.raises(InputError, match="from 0 to 1"):
        model.matches("Open", min_similarity=75)
