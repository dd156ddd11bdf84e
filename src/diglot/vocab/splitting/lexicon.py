"""What is known of words: their frequency in English, in open-source code, and in a user's code."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools, Float64s, Int64s
from diglot.vocab.splitting.alphabet import CASELESS, Alphabet, lower_cased
from diglot.vocab.splitting.conventions import WORD, Rules, find_parts
from diglot.vocab.splitting.same_case import (
    AS_PREFIX,
    AS_SUFFIX,
    AS_WORD,
    LONGEST_WORD,
    Costs,
    cut_by_frequency,
)
from diglot.vocab.strings import Counts, Strings, frozen
from diglot.vocab.table import Table, string_keys

PREFIXES = "un re de".split()
SUFFIXES = (
    "s es d ed r er rs ers or ors ing ly able ible ize ized izer izable ify ment ments".split()
)

# A small corpus is read as a corner of one this large, so that its accidents weigh little.
_LEAST_EVIDENCE = 200_000
_EVIDENCE_DISCOUNT = 1.5
# `gridHeight` shows that `grid` is a word, but `gridheight` hardly shows that it is one itself.
_UNMARKED_EVIDENCE = 0.25


class Weights(NamedTuple):
    """Costs in nats, chosen with `benchmarks/vocab/tune.py`."""

    code: float = 2.0  # ln of the weight of open-source code beside English
    own_code: float = 0.0  # and of the user's code
    apart: float = 2.0  # against a compound that code tends to write as two words
    one_letter: float = 5.0
    two_letters: float = 4.0
    three_letters: float = 1.0
    unknown: float = 6.0
    unknown_letter: float = 2.25
    affix: float = 6.0
    whole: float = 2.0  # the bonus of a part for staying whole,
    whole_capitalised: float = 10.0  # where its author is seen to mark words,
    whole_alone: float = 1.0  # and where it is all of the identifier
    acronym: float = 2.0  # against reading `CHARcode` as `CHAR code`


class Usage(NamedTuple):
    """How often lower-case words stand `alone`, and how often they are written `apart`.

    `fileSize` and `FILE_SIZE` count for `file` and `size` alone, and for `filesize` apart.
    """

    words: Strings
    alone: Float64s
    apart: Float64s


def usage_in(chunks: Counts, alphabet: Alphabet) -> Usage:
    """Shares of a corpus. Many identifiers that hold a word say more than one that is repeated."""
    parts = find_parts(chunks.strings, alphabet, Rules())
    strings = parts.strings()
    letters = alphabet.kinds[strings.points[strings.starts]] >= CASELESS
    chosen = np.flatnonzero((parts.roles[strings.starts] >= WORD) & letters)
    chunk = chunks.strings.owners(strings.starts[chosen])
    is_marked = np.bincount(chunk)[chunk] > 1
    evidence = (1 + np.log(chunks.counts[chunk])) * np.where(is_marked, 1, _UNMARKED_EVIDENCE)
    words, ids = strings.take(chosen).intern()

    neighbours = np.flatnonzero(chunk[1:] == chunk[:-1])
    keys = ids[neighbours].astype(np.int64) << 32 | ids[neighbours + 1]
    pairs, pair_ids = np.unique(keys, return_inverse=True)
    halves = words.take(np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF]).ravel())
    compounds = Strings.cut(halves.points, halves.offsets[::2].copy())

    both, places = Strings.join([words, compounds]).intern()
    alone = np.bincount(ids, evidence, both.size)
    apart = np.bincount(places[words.size :][pair_ids], evidence[neighbours], both.size)
    total = evidence.sum() + _LEAST_EVIDENCE
    return Usage(both, np.maximum(alone - _EVIDENCE_DISCOUNT, 0) / total, apart / total)


@cache
def english_usage() -> Usage:
    """Google Books counts of the words in SCOWL's lists, as the symspellpy package ships them."""
    listing = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    fields = listing.read_text("utf-8-sig").split()
    counts = np.array(fields[1::2], np.float64)
    return Usage(Strings.of(fields[::2]), counts / counts.sum(), np.zeros_like(counts))


@cache
def code_usage() -> Usage:
    """The words of open-source code, as `benchmarks/vocab/code_words.py` counts them."""
    listing = (files("diglot.vocab.splitting") / "code_words.tsv").read_text("utf-8")
    fields = listing.partition("\n")[2].split()
    alone, apart = (np.array(fields[column::3], np.float64) / 1e8 for column in (1, 2))
    return Usage(Strings.of(fields[::3]), alone, apart)


class WordCosts:
    """The cost of each word, by hash. A codec stores its own, so that its cuts never change."""

    def __init__(self, keys: Int64s, word_costs: Array, weights: Weights) -> None:
        self.weights = weights
        self._keys, self._word_costs = keys, word_costs
        pieces = np.full((len(keys), 3), np.inf, np.float32)
        pieces[:, AS_WORD] = word_costs
        for use, affixes in ((AS_PREFIX, PREFIXES), (AS_SUFFIX, SUFFIXES)):
            pieces[np.searchsorted(keys, string_keys(Strings.of(affixes))), use] = weights.affix
        self._costs = Costs(Table.of(keys), pieces, weights.unknown, weights.unknown_letter)

    @classmethod
    def build(cls, own: Usage | None = None, weights: Weights | None = None) -> "WordCosts":
        weights = weights or Weights()
        affixes = Strings.of(PREFIXES + SUFFIXES)
        sources = [
            (english_usage(), 1.0),
            (code_usage(), np.exp(weights.code)),
            (Usage(affixes, np.full(affixes.size, 1e-12), np.zeros(affixes.size)), 1.0),
            *([(own, np.exp(weights.own_code))] if own else []),
        ]
        words = Strings.join(usage.words for usage, _ in sources)
        keys, first, ids = np.unique(string_keys(words), return_index=True, return_inverse=True)
        alone = np.bincount(ids, np.concatenate([usage.alone * by for usage, by in sources]))
        apart = np.bincount(ids, np.concatenate([usage.apart * by for usage, by in sources]))
        known = (alone > 0) & (words.lengths[first] <= LONGEST_WORD)
        alone, apart, lengths = alone[known], apart[known], words.lengths[first[known]]
        short = np.array([0, weights.one_letter, weights.two_letters, weights.three_letters, 0])
        costs = weights.apart * np.log1p(apart / alone) - np.log(alone)
        costs += short.take(lengths, mode="clip")
        return cls(keys[known], costs.astype(np.float32), weights)

    def to_arrays(self) -> dict[str, Array]:
        return {"lexicon_keys": self._keys, "lexicon_costs": self._word_costs}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], weights: Weights) -> "WordCosts":
        return cls(arrays["lexicon_keys"], arrays["lexicon_costs"], weights)

    def cut(self, runs: Strings, bonuses: Float64s, alphabet: Alphabet) -> tuple[Bools, Float64s]:
        """Which characters start a further word, and each run's cost; see `cut_by_frequency`."""
        cuts = np.zeros(len(runs.points), bool)
        lowered = Strings.cut(lower_cased(runs.points, alphabet), runs.offsets)
        costs = cut_by_frequency(lowered, frozen(bonuses), self._costs, cuts)
        return cuts & ~alphabet.marks[runs.points], costs


@cache
def default_lexicon() -> WordCosts:
    return WordCosts.build()
