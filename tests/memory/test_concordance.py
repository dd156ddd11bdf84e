import random

import pytest
from memory import phrasebook
from memory.phrasebook import quoted

from diglot import InputError, Pair, TranslationModel
from diglot.align.links.arrays import links_from_lists
from diglot.core.tokens import intern_tokens
from diglot.corpus.pairs import batches_of
from diglot.memory.concordance import concordance
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.word_rules import CURRENT


def store_of(*rows):
    tokens = [intern_tokens([row[side].split() for row in rows]) for side in (0, 1)]
    batches = batches_of([Pair(*row[:2]) for row in rows])
    return StoredPairs.build(batches, tokens, links_from_lists(row[2] for row in rows), CURRENT)


def test_hits_are_grouped_and_both_spans_marked():
    count = sum("old file" in source for source, _ in phrasebook.pairs())
    for phrase, side, other in [
        ("OLD file", "source", "alte Datei"),
        ("alte datei", "target", "old file"),
    ]:
        found = phrasebook.model().concordance(phrase, examples=4)
        (group,) = found.groups
        assert (found.hits, group.count, group.side, group.translation) == (
            count,
            count,
            side,
            other,
        )
        assert len({hit.pair.source for hit in group.examples}) == 4
        for hit in group.examples:
            assert quoted(hit.pair.source, [hit.source_span]) == ["old file"]
            assert quoted(hit.pair.target, [hit.target_span]) == ["alte Datei"]


def test_counts_are_those_of_a_scan():
    chance = random.Random(0)
    sources = [chance.choices("abc", k=chance.randint(1, 6)) for _ in range(100)]
    model = TranslationModel.train(
        [(" ".join(words), " ".join(words).upper()) for words in sources]
    )
    for _ in range(40):
        phrase = chance.choices("abcd", [5, 5, 5, 1], k=chance.randint(1, 4))
        count = sum(w[n : n + len(phrase)] == phrase for w in sources for n in range(len(w)))
        found = model.concordance(" ".join(phrase), side="target", k=1000)
        assert found.hits == sum(group.count for group in found.groups) == count
        assert model.concordance(" ".join(phrase), k=1, examples=0).hits == 2 * count


def test_gaps_access_keys_and_missing_links():
    store = store_of(
        ("_Sets it", "legt es fest", [(0, 0), (0, 2), (1, 1)]),
        ("se~ts them", "legt sie alle fest", [(0, 0), (0, 3), (1, 1)]),
        ("sets", "stellt es ein", [(0, 0), (0, 2)]),
        ("sets", "Mengen", []),
    )
    groups = concordance([store], "sets", [0], slice(10), slice(1)).groups
    assert [(g.translation, g.count) for g in groups] == [
        ("legt … fest", 2),
        ("", 1),
        ("stellt es ein", 1),
    ]
    assert [group.examples[0].target_span for group in groups] == [(0, 12), None, (0, 13)]


@pytest.mark.parametrize(
    ("phrase", "options", "cause"),
    [
        (" ", {}, "blank"),
        ("a", {"side": "left"}, "unknown side"),
        ("a", {"examples": -1}, "from 0"),
    ],
)
def test_bad_searches_are_refused(phrase, options, cause):
    with pytest.raises(InputError, match=cause):
        phrasebook.model().concordance(phrase, **options)
