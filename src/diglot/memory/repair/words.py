"""The target words that one query's repair deals in, numbered, with what is known of each."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Int32s
from diglot.lm.words import END, START, UNK
from diglot.memory.completion.evidence import Row
from diglot.memory.completion.predictor import Predictor
from diglot.memory.completion.score import FREQUENCY, UNLINKED
from diglot.text.folding import is_markup

WORD_TRAITS = (
    "words",
    "signs",
    "literals",
    "often unlinked",
    "rarity",
    "unknown",
    "support",
    "in the match",
)
_, IS_SIGN, IS_LITERAL, OFTEN_UNLINKED, RARITY, IS_UNKNOWN, SUPPORT, IN_MATCH = range(
    len(WORD_TRAITS)
)

_STEM = 4  # letters


class WordTable(NamedTuple):
    traits: Float32s  # [word, WORD_TRAITS]
    ngram_ids: Int32s
    stems: Int32s  # equal for words that begin alike
    shares: Float32s  # [word, query position]: how often it translates the word there
    matched_pairs: Float32s  # [word, next word]: 1 if the match has the two
    bigrams: Int32s  # [word, next word]: their entry in the n-grams, once it has been looked up


UNSEARCHED = -2


class Words:
    """`rows` are the lexicon's, for each word of the query."""

    start, end = range(2)

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._numbers = {" start": self.start, " end": self.end}  # no word has a space first

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    @property
    def words(self) -> list[str]:
        return list(self._numbers)

    def number(self, word: str) -> int:
        return self._numbers.setdefault(word, len(self._numbers))

    def support(self, word: str) -> float:
        return max((row[word][0] for row in self.rows if word in row), default=0.0)

    def table(self, predictor: Predictor, matched: list[int]) -> WordTable:
        """`matched` has the words of the match's translation."""
        words, size = self.words, len(self._numbers)
        ids = np.array([START, END, *predictor.ngrams.word_ids(words[2:])], np.int32)
        shares = np.zeros((size, len(self.rows)), np.float32)
        for position, row in enumerate(self.rows):
            for word in row.keys() & self._numbers.keys():
                shares[self._numbers[word], position] = row[word][0]
        traits, known = np.zeros((size, len(WORD_TRAITS)), np.float32), predictor.traits[ids]
        traits[2:, :OFTEN_UNLINKED] = list(map(kind_of, words[2:])) or 0
        traits[:, OFTEN_UNLINKED] = known[:, UNLINKED]
        traits[2:, RARITY] = np.log(known[2:, FREQUENCY]) / -10
        traits[:, IS_UNKNOWN] = ids == UNK
        traits[:, SUPPORT] = np.sqrt(shares.max(axis=1))
        matched_pairs = np.zeros((size, size), np.float32)
        traits[matched, IN_MATCH] = matched_pairs[matched[:-1], matched[1:]] = 1
        firsts: dict[str, int] = {}
        stems = np.array([firsts.setdefault(w[:_STEM], n) for n, w in enumerate(words)], np.int32)
        bigrams = np.full((size, size), UNSEARCHED, np.int32)
        return WordTable(traits, ids, stems, shares, matched_pairs, bigrams)


@lru_cache(maxsize=1 << 14)
def kind_of(word: str) -> tuple[float, float, float]:
    """The first of WORD_TRAITS. A literal is a placeholder, a tag or a number."""
    is_literal = (len(word) > 1 and is_markup(word)) or (word[0].isdigit() and word[-1].isdigit())
    return 1.0, float(not is_literal and not any(map(str.isalnum, word))), float(is_literal)
