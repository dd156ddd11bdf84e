"""Chunks to words: the steps before BPE, which learning and encoding share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Int32s, Int64s
from diglot.vocab.settings import CodecSettings
from diglot.vocab.splitting.alphabet import CASELESS, LOWER, UPPER, Alphabet, lower_cased
from diglot.vocab.splitting.conventions import GAP, Parts, Rules, find_parts
from diglot.vocab.splitting.lexicon import WordCosts
from diglot.vocab.splitting.non_english import are_foreign
from diglot.vocab.splitting.same_case import cut_by_original_score
from diglot.vocab.strings import Counts, StringIndex, Strings, frozen, sum_by
from diglot.vocab.table import Table, string_keys


class Analysis(NamedTuple):
    """Chunks as parts, and each distinct part as words. Here a gap counts as a word too."""

    parts: Parts
    part_ids: Int32s
    distinct: Strings
    words: Strings  # the characters of `distinct`, cut more finely
    foreign: Bools  # by word

    def word_uses(self, chunk_counts: Int64s) -> Int64s:
        """How often each of `words` has to be spelt, given how often each chunk occurs."""
        starts = np.flatnonzero(self.parts.roles)
        uses = chunk_counts[self.parts.chunks.owners(starts)] * (self.parts.roles[starts] >= GAP)
        by_part = sum_by(self.part_ids, uses, self.distinct.size)
        return by_part[self.distinct.owners(self.words.starts)]


@dataclass(frozen=True)
class WordFinder:
    settings: CodecSettings
    alphabet: Alphabet
    kept: list[str]  # never split
    lexicon: WordCosts
    part_counts: Counts  # of the training text, for the original same-case score alone

    def analyse(self, chunks: Strings) -> Analysis:
        rules = Rules.of(self.settings)
        parts = find_parts(chunks, self.alphabet, rules, self.kept_index.holds(chunks))
        distinct, ids = parts.strings().intern()
        kept = self.kept_index.holds(distinct)
        foreign = np.zeros(distinct.size, bool)
        if self.settings.non_english.words:
            foreign = are_foreign(distinct) & ~kept
        cuts = self._same_case_cuts(distinct, ~kept & ~foreign)
        cuts[distinct.starts] = True
        words = Strings.cut_at(distinct.points, cuts)
        return Analysis(parts, ids, distinct, words, foreign[distinct.owners(words.starts)])

    @cached_property
    def kept_index(self) -> StringIndex:
        """Holds each kept word, also with the silent space that a chunk can start with."""
        return StringIndex(Strings.of([*self.kept, *(f" {word}" for word in self.kept)]))

    @cached_property
    def _part_table(self) -> Table:
        return Table.of(string_keys(self.part_counts.strings))

    def _same_case_cuts(self, parts: Strings, allowed: Bools) -> Bools:
        cuts = np.zeros(len(parts.points), bool)
        if self.settings.same_case == "off" or not parts.size:
            return cuts
        wanted = allowed & _are_same_case_runs(parts, self.alphabet)
        if self.settings.same_case == "frequency":
            bonuses = np.where(wanted, self.lexicon.weights.whole, np.inf)
            return self.lexicon.cut(parts, bonuses, self.alphabet)[0]
        lowered = Strings.cut(lower_cased(parts.points, self.alphabet), parts.offsets)
        counts = frozen(self.part_counts.counts)
        cut_by_original_score(lowered, wanted, self._part_table, counts, cuts)
        return cuts & ~self.alphabet.marks[parts.points]


def _are_same_case_runs(parts: Strings, alphabet: Alphabet) -> Bools:
    """Which parts are all letters and, apart from the first, all in one case."""
    kinds = alphabet.kinds[parts.points]
    letters = np.minimum.reduceat(kinds, parts.starts) >= CASELESS
    kinds[parts.starts] = CASELESS
    has_lower, has_upper = (
        np.logical_or.reduceat(kinds == k, parts.starts) for k in (LOWER, UPPER)
    )
    return np.asarray(letters & ~(has_lower & has_upper))
