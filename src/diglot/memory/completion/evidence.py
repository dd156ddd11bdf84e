"""All that completion can work out from the source alone, done once for each source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np

from diglot.core.arrays import Float64s, Int32s, offsets_of
from diglot.lm.ngrams import Ngrams
from diglot.lm.words import END
from diglot.memory.completion.glossary import LinkCounts
from diglot.memory.completion.score import Candidates
from diglot.memory.matches import Close, closest
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.tokenizer import Token

SENTENCE_END = " "  # as a candidate; no word starts with a space

_MATCHES = 8
_LEAST_SIMILARITY = 0.3
_SHARPNESS = 6.0  # of the prior over matches, by their similarity
_CONFIRMED_COPIES = 4  # what a confirmed match is worth
_STALE = 0.1  # the trust in a match's word that translates something else
_UNLINKED_CANDIDATES = 40
_SMOOTHING = 0.5  # occurrences, which are shared out between copying a word and no translation
_CONFIRMED_DOUBT = 2  # confirmations that weigh as much as the whole memory

# A source word's translations, each with the shares in which it is linked and leading
Row: TypeAlias = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Source:
    """`words` are the candidates, sorted, and `numbers` their places in that order."""

    tokens: list[Token]
    words: list[str]
    numbers: dict[str, int]
    evidence: Candidates
    sorted_ids: Int32s
    matches: list[Close]
    confirmed: Close | None  # the newest confirmed pair with this very source


class SourceReader:
    """The stores with their glossaries: the trained one, and then those of confirmed pairs."""

    def __init__(self, stores: Sequence[StoredPairs], glossaries: Sequence[LinkCounts]) -> None:
        self.stores = stores
        self._glossaries = glossaries
        self.row = lru_cache(maxsize=1 << 12)(self._make_row)

    def read(self, text: str, ngrams: Ngrams) -> Source:
        rules = self.stores[0].rules
        tokens = rules.tokenize(text)
        folded = [rules.fold(token.text) for token in tokens]
        rows = [self.row(word) for word in folded]
        matches = closest(self.stores, folded, _MATCHES, _LEAST_SIMILARITY)
        targets = [[*m.store.sides[1].sentence(m.number), SENTENCE_END] for m in matches]
        words = sorted({SENTENCE_END}.union(self._often_unlinked, *rows, *targets))
        numbers = {word: number for number, word in enumerate(words)}
        ids = np.array(ngrams.word_ids(words), np.int32)
        ids[numbers[SENTENCE_END]] = END

        owners = np.array([numbers[word] for row in rows for word in row], np.int64)
        order = np.argsort(owners, kind="stable")
        positions = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows])
        shares = np.array([x for row in rows for both in row.values() for x in both]).reshape(-1, 2)
        copied = np.zeros(len(words))
        copied[[numbers[word] for word in folded]] = 1
        present = set(folded)
        evidence = Candidates(
            ids,
            copied,
            offsets_of(np.bincount(owners, minlength=len(words))),
            positions[order],
            shares[order],
            np.minimum(np.bincount(positions, shares[:, 0], len(rows)), 1.0),
            offsets_of(np.array([len(target) for target in targets], np.int64)),
            np.array([numbers[word] for target in targets for word in target], np.int32),
            np.array([trust for match in matches for trust in _trusts(match, present)]),
            _ranks(matches),
        )
        same = [match for match in matches if match.confirmed and match.similarity == 1]
        confirmed = min(same, key=lambda m: m.store.text(0, m.number) != text, default=None)
        return Source(tokens, words, numbers, evidence, np.sort(ids), matches, confirmed)

    @cached_property
    def _often_unlinked(self) -> list[str]:
        counts, words = self._glossaries[0].unlinked, self.stores[0].sides[1].words.words
        commonest = np.argsort(-counts, kind="stable")[:_UNLINKED_CANDIDATES]
        return [words[word] for word in commonest if counts[word]]

    def _make_row(self, word: str) -> Row:
        """What is seen little or never may be copied, and more so if it is no plain word."""
        row: Row = {}
        seen = 0
        found = [_look_up(*one, word) for one in zip(self.stores, self._glossaries, strict=True)]
        for counted in (found[:1], found[1:]) if found[1:] else (found,):
            count = sum(own for own, _ in counted)
            entries = [entry for _, own in counted for entry in own]
            new = count / (count + _CONFIRMED_DOUBT) if seen else 1
            row = {other: (a * (1 - new), b * (1 - new)) for other, (a, b) in row.items()}
            for other, (linked, leading) in entries:
                a, b = row.get(other, (0, 0))
                scale = new / (count + _SMOOTHING)
                row[other] = a + linked * scale, b + leading * scale
            seen += count
        linked, leading = row.get(word, (0, 0))
        copying = (0.4 if word.isalpha() else 1) * _SMOOTHING / (seen + _SMOOTHING)
        return row | {word: (linked + copying, leading)}


def _look_up(
    store: StoredPairs, glossary: LinkCounts, word: str
) -> tuple[int, list[tuple[str, list[float]]]]:
    """How often a source word was seen, and its entries. Format 1 folds no "_" away."""
    source, target = store.sides
    for form in (word, word.replace("_", "", 1)):
        if (number := source.words.ids.get(form)) is not None:
            first, stop = source.places.offsets[number : number + 2].tolist()
            if first < stop:
                cells = slice(*glossary.starts[number : number + 2])
                words = [target.words.words[other] for other in glossary.words[cells].tolist()]
                return stop - first, list(zip(words, glossary.counts[cells].tolist(), strict=True))
    return 0, []


def _trusts(match: Close, present: set[str]) -> list[float]:
    source, target = (held.sentence(match.number) for held in match.store.sides)
    trusts = [1.0] * (len(target) + 1)
    for i, j in match.store.links.of_pair(match.number):
        if source[i] not in present:
            trusts[j] = _STALE
    return trusts


def _ranks(matches: list[Close]) -> Float64s:
    priors = [
        math.exp(_SHARPNESS * match.similarity)
        * (_CONFIRMED_COPIES if match.confirmed else math.sqrt(match.store.copies[match.number]))
        for match in matches
    ]
    ranks = [(m.similarity, prior / sum(priors)) for m, prior in zip(matches, priors, strict=True)]
    return np.array(ranks).reshape(-1, 2)
