import random

import pytest
from memory import phrasebook
from memory.phrasebook import quoted

from diglot import InputError, TranslationModel


def similarity(a, b):
    row = list(range(len(b) + 1))
    for word in a:
        above, row = row, [row[0] + 1]
        for j, other in enumerate(b):
            row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
    return 1 - row[-1] / max(len(a), len(b))


def test_matches_are_those_of_a_scan():
    chance = random.Random(0)

    def sentence():
        return chance.choices("abcdefg", k=chance.randint(1, 9))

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
