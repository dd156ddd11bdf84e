"""The pairs under audit, token by token, with what the model knows of each token."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from diglot.align.bitext import Bitext
from diglot.align.evidence import Evidence, held_out_evidence
from diglot.align.words import WHOLE, Forms
from diglot.audit.background import Background
from diglot.core.arrays import Array, Bools, Float64s, Int32s, Int64s
from diglot.core.columns import matches
from diglot.core.tokens import Interned
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Span
from diglot.text.tokenizer import Token, locate

_CHANCE_RATIO = 5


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
        self.text, self.texts = text, texts
        self.vocabulary, (self.ids, self.offsets) = text
        self.lengths = np.diff(self.offsets)
        self.owners = np.repeat(np.arange(len(texts)), self.lengths)
        self.evidence = evidence
        self.known_words = background.model.words[side]
        self.word_ids: Int32s = Forms(self.known_words, self.vocabulary).ids(WHOLE)[self.ids]
        self.copies = copies[self.owners]
        # Occurrences in the training text, outside this pair.
        frequencies = self.known_words.level(WHOLE).frequencies
        self.others: Int64s = np.maximum(frequencies[self.word_ids] - self.copies, 0)
        self._repeated_links = background.repeated_links[side]

    @cached_property
    def folded(self) -> list[str]:
        """The folded form of each entry of the vocabulary."""
        return list(self.known_words.folded(self.vocabulary.column).to_pylist())

    @cached_property
    def is_word(self) -> Bools:
        """Neither punctuation, a number nor a placeholder."""
        return matches(self.vocabulary.column, r"^_?\pL")[self.ids]

    @cached_property
    def letters(self) -> Array:
        return np.from_dlpack(pc.utf8_length(self.vocabulary.column))[self.ids]

    @cached_property
    def support(self) -> Float64s:
        """From 0 to 1: how far other pairs confirm that the token has a counterpart here."""
        ratios = self.evidence.ratios.astype(float)
        return np.asarray(self.evidence.confidences * ratios / (ratios + _CHANCE_RATIO))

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

    def sums(self, values: Array) -> Float64s:
        """The sum over each pair's tokens."""
        return np.bincount(self.owners, values, len(self.lengths)).astype(float)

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


def sides_of(
    background: Background, bitext: Bitext, pairs: Sequence[Pair], copies: Int64s
) -> tuple[Side, Side]:
    evidence = held_out_evidence(background.model, bitext, copies)
    texts = [pair.source for pair in pairs], [pair.target for pair in pairs]
    source, target = (
        Side(n, background, bitext.sides[n].whole(), texts[n], copies, evidence[n]) for n in (0, 1)
    )
    return source, target
