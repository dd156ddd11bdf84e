"""A corpus as the aligner sees it: two sides of token ids, cut into shards."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Bools, Int64s, offsets_of
from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.core.shards import cut_shards, map_shards
from diglot.core.tokens import Interned, Sentences, intern_lines, intern_tokens, join_interned
from diglot.corpus.pairs import Batch, Pair
from diglot.corpus.reading import Corpus, Pairs, corpus_batches
from diglot.corpus.tokenizer import split_words

MAX_TOKENS = 4096  # a side; a pair at the limit takes about 600 MB

_SHARD_CELLS = 1 << 18  # a shard's grids should stay in the processor's cache
_WARNINGS_SHOWN = 20


class Shard(NamedTuple):
    """Consecutive pairs. Their offsets point into the ids of the whole corpus."""

    source: Sentences
    target: Sentences


@dataclass(frozen=True)
class Bitext:
    """Pairs that cannot be aligned keep their place, with no tokens on either side."""

    sides: tuple[Interned, Interned]
    name: str
    tokenized: bool
    empty_pairs: int = 0
    overlong_pairs: int = 0
    pairs: tuple[Pair, ...] = ()  # the text, if it was asked for

    def __len__(self) -> int:
        return len(self.sides[0].sentences.offsets) - 1

    @cached_property
    def lengths(self) -> tuple[Int64s, Int64s]:
        return np.diff(self.sides[0].sentences.offsets), np.diff(self.sides[1].sentences.offsets)

    @cached_property
    def shards(self) -> list[Shard]:
        # Skipped pairs cost nothing, so that they do not move the cuts.
        source, target = self.lengths
        cuts = cut_shards(source * target + 8 * (source + target), _SHARD_CELLS)
        return [self._shard(start, stop) for start, stop in cuts]

    def head(self, pairs: int) -> "Bitext":
        source, target = (
            Interned(side.vocabulary, Sentences(ids[: offsets[-1]], offsets))
            for side, (ids, offsets) in zip(self.sides, self._shard(0, pairs), strict=True)
        )
        return Bitext((source, target), self.name, self.tokenized)

    def summary(self) -> str:
        skipped = {"with an empty side": self.empty_pairs, "too long": self.overlong_pairs}
        reasons = " and ".join(f"{count:,} {why}" for why, count in skipped.items() if count)
        aligned = counted(len(self) - sum(skipped.values()), "pair")
        return f"{aligned}; skipped {reasons}" if reasons else aligned

    def _shard(self, start: int, stop: int) -> Shard:
        return Shard(*(Sentences(ids, at[start : stop + 1]) for _, (ids, at) in self.sides))


def read_bitext(
    pairs: Pairs, tokenize: bool, threads: int | None = None, keep_text: bool = False
) -> Bitext:
    """Split at whitespace or, with `tokenize`, as raw text."""

    def intern(batch: Batch) -> tuple[Batch, list[Interned]]:
        if not tokenize:
            return batch, [intern_lines(side) for side in (batch.source, batch.target)]
        texts = batch.source.to_pylist(), batch.target.to_pylist()
        return batch, [intern_tokens([split_words(text) for text in side]) for side in texts]

    parts: tuple[list[Interned], list[Interned]] = [], []
    kept_text: list[Pair] = []
    empty = overlong = 0
    with progress("Reading") as advance:
        for batch, sides in map_shards(intern, corpus_batches(pairs), threads):
            lengths = np.array([np.diff(side.sentences.offsets) for side in sides])
            is_empty = lengths.min(axis=0) == 0
            is_overlong = ~is_empty & (lengths.max(axis=0) > MAX_TOKENS)
            for index in np.flatnonzero(is_overlong)[: max(_WARNINGS_SHOWN - overlong, 0)]:
                log.warning(
                    f"{batch.place(index)}: not aligned; a side has {lengths[:, index].max():,} "
                    f"tokens, and the limit is {MAX_TOKENS:,}"
                )
            empty += int(is_empty.sum())
            overlong += int(is_overlong.sum())
            for part, side in zip(parts, sides, strict=True):
                part.append(_emptied(side, is_empty | is_overlong))
            if keep_text:
                kept_text += batch.pairs()
            advance(len(is_empty))
    name = str(pairs) if isinstance(pairs, Corpus) else "the corpus"
    if isinstance(pairs, Corpus) and not parts[0]:
        raise InputError(f"{name}: the corpus is empty")
    source, target = map_shards(join_interned, parts, threads)
    del parts
    pa.default_memory_pool().release_unused()  # or Arrow keeps it from the arrays of training
    return Bitext((source, target), name, tokenize, empty, overlong, tuple(kept_text))


def _emptied(side: Interned, skipped: Bools) -> Interned:
    if not skipped.any():
        return side
    ids, lengths = side.sentences.ids, np.diff(side.sentences.offsets)
    kept = Sentences(ids[np.repeat(~skipped, lengths)], offsets_of(lengths * ~skipped))
    return Interned(side.vocabulary, kept)
