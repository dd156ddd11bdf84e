"""The pairs under audit, token by token, with what the model knows of each token."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow.compute as pc

from diglot.align.bitext import Bitext
from diglot.align.evidence import Evidence, held_out_evidence
from diglot.align.words import WHOLE, Forms
from diglot.audit.learned.background import Background
from diglot.core.arrays import Array, Bools, Float64s, Int32s, Int64s
from diglot.core.columns import matches
from diglot.core.hashes import text_hashes
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Interned
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Span
from diglot.text.tokenizer import Token, locate

_CHANCE_RATIO = 5
_HALF_A_MATCH = 0.06


class Side:
    """The source or the target side. Arrays have one entry for each token of the corpus."""

    def __init__(
        self,
        side: int,
        background: Background,
        text: Interned,
        texts: Sequence[str],
        copies: Int64s,
        evidence: Evidence,
    ) -> None:
        self.number, self.background, self.text, self.texts = side, background, text, texts
        self.vocabulary, (self.ids, self.offsets) = text
        self.lengths = np.diff(self.offsets)
        self.owners = np.repeat(np.arange(len(texts)), self.lengths)
        self.evidence = evidence
        self.known_words = background.model.words[side]
        self.forms = Forms(self.known_words, self.vocabulary)
        self.word_ids: Int32s = self.forms.ids(WHOLE)[self.ids]
        self.folded_column = self.known_words.folded(self.vocabulary.column)
        self.hashes = text_hashes(self.folded_column)  # of each entry of the vocabulary
        self.copied: Bools  # which tokens also stand on the other side, in any case
        self.copies = copies[self.owners]
        # Occurrences in the training text, outside this pair.
        frequencies = self.known_words.level(WHOLE).frequencies
        self.others: Int64s = np.maximum(frequencies[self.word_ids] - self.copies, 0)
        self._repeated_links = background.repeated_links[side]

    @cached_property
    def folded(self) -> list[str]:
        """The folded form of each entry of the vocabulary."""
        return list(self.folded_column.to_pylist())

    @cached_property
    def is_word(self) -> Bools:
        """Neither punctuation, a number nor a placeholder."""
        return self.matching(r"^_?\pL")

    @cached_property
    def places(self) -> Int64s:
        """Each token's position in its segment."""
        return np.asarray(np.arange(len(self.ids)) - self.offsets[self.owners])

    @cached_property
    def letters(self) -> Array:
        return np.from_dlpack(pc.utf8_length(self.vocabulary.column))[self.ids]

    @cached_property
    def support(self) -> Float64s:
        """From 0 to 1: how far other pairs confirm that the token has a counterpart here."""
        ratios = self.evidence.ratios.astype(float)
        return np.asarray(self.evidence.confidences * ratios / (ratios + _CHANCE_RATIO))

    @cached_property
    def match(self) -> Float64s:
        """From 0 to 1: how far the other side has a word that elsewhere stands for this one."""
        usual = self.evidence.ratios * (self.others + self.copies).clip(1) / self.known_words.tokens
        share = np.maximum(self.evidence.mutuals, usual / 2).astype(float) ** 2
        return np.asarray(np.maximum(share / (share + _HALF_A_MATCH**2), self.copied))

    @cached_property
    def reliability(self) -> Float64s:
        """How often the word, elsewhere, gets a translation that it gets more than once."""
        own = self.copies * np.maximum(self.support, self.copies > 1)
        elsewhere = self._repeated_links[self.word_ids] - own
        return np.asarray(np.clip(elsewhere / (self.others + 1), 0, 0.98))

    @cached_property
    def surprise(self) -> Float64s:
        """How strange it is that the token has no counterpart, or 0 if it has one."""
        return np.asarray(-np.log1p(-self.reliability) * (1 - self.support) ** 2)

    def matching(self, pattern: str) -> Bools:
        """Which tokens hold a match, in RE2's syntax."""
        return np.asarray(matches(self.vocabulary.column, pattern)[self.ids])

    def maxima(self, values: Array) -> Float64s:
        """The largest over each pair's tokens, and at least 0."""
        found, filled = np.zeros(len(self.lengths)), self.lengths > 0
        found[filled] = np.maximum.reduceat(values, self.offsets[:-1][filled]).clip(0)
        return found

    def means(self, values: Array, weights: Array, prior: float = 0.5) -> Float64s:
        """Over each pair's tokens, shrunk towards 0 by a `prior` weight."""
        return np.asarray(self.sums(values * weights) / (self.sums(weights) + prior))

    def sums(self, values: Array) -> Float64s:
        """The sum over each pair's tokens."""
        return _sums(values.astype(float, copy=False), self.offsets)

    def span(self, pair: int) -> slice:
        return slice(self.offsets[pair], self.offsets[pair + 1])

    def tokens(self, pair: int) -> list[Token]:
        words = self.vocabulary.words
        return locate([words[n] for n in self.ids[self.span(pair)].tolist()], self.texts[pair])

    def stretches(self, pair: int, chosen: Bools) -> tuple[Span, ...]:
        """The characters of each run of chosen tokens, given one flag for each of the pair's."""
        tokens = self.tokens(pair)
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
        runs = zip(edges[::2], edges[1::2], strict=True)
        return tuple((tokens[first].start, tokens[stop - 1].end) for first, stop in runs)

    def quotes(self, pair: int, spans: Sequence[Span]) -> list[str]:
        return [self.texts[pair][start:end] for start, end in spans]


Sides: TypeAlias = tuple[Side, Side]
Features: TypeAlias = dict[str, Array]  # by name, one number for each pair


def of_both(features: Iterable[Features]) -> Features:
    """The source's and the target's."""
    named = zip(("source", "target"), features, strict=True)
    return {
        f"{side} {name}": values.astype(np.float32)
        for side, own in named
        for name, values in own.items()
    }


def sides_of(
    background: Background, bitext: Bitext, pairs: Sequence[Pair], copies: Int64s
) -> tuple[Side, Side]:
    evidence = held_out_evidence(background.model, bitext, copies)
    texts = [pair.source for pair in pairs], [pair.target for pair in pairs]
    source, target = (
        Side(n, background, bitext.sides[n].whole(), texts[n], copies, evidence[n]) for n in (0, 1)
    )
    keys = [side.hashes[side.ids] for side in (source, target)]
    source.copied = _found_in(keys[0], source.offsets, keys[1], target.offsets)
    target.copied = _found_in(keys[1], target.offsets, keys[0], source.offsets)
    return source, target


@kernel
def _sums(values: Float64s, offsets: Int64s) -> Float64s:
    sums = np.zeros(len(offsets) - 1)
    for pair in range(len(sums)):
        for token in range(offsets[pair], offsets[pair + 1]):
            sums[pair] += values[token]
    return sums


@kernel
def _found_in(keys: Array, offsets: Int64s, others: Array, other_offsets: Int64s) -> Bools:
    found = np.zeros(len(keys), np.bool_)
    for pair in range(len(offsets) - 1):
        for token in range(offsets[pair], offsets[pair + 1]):
            for other in range(other_offsets[pair], other_offsets[pair + 1]):
                found[token] |= keys[token] == others[other]
    return found
