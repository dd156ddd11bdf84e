"""How the sample that an encoder read guides EM on the rest of a corpus.

Each round counts the sample twice more, with the encoder and without. The corpus's counts are then
scaled by the ratio of the two, which estimates what they would be had the encoder read every pair.
"""

from dataclasses import replace

import numpy as np

from diglot.align.bitext import Bitext
from diglot.align.em.counts import ONE, PairCounter, PairCounts
from diglot.align.em.expectation import Expectation, Sums
from diglot.align.encoder.guide import Guide
from diglot.align.words import Forms
from diglot.core.arrays import Float64s, Int64s, offsets_of
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned, Sentences

_PRIOR = ONE / 2  # links added to both counts of a ratio; chosen on development data


class Sample:
    """The distinct pairs that were encoded, with the token ids that they have in the corpus."""

    def __init__(self, corpus: Bitext, forms: tuple[Forms, Forms]) -> None:
        encoded = corpus.similarities
        assert encoded
        starts, firsts, copies = np.unique(encoded.starts, return_index=True, return_counts=True)
        source, target = (_excerpt(side, encoded.pairs[firsts]) for side in corpus.sides)
        own = encoded._replace(pairs=np.arange(len(starts)), starts=starts)
        self._bitext = replace(corpus, sides=(source, target), similarities=own)
        self._guide = Guide.of(self._bitext, forms)
        tokens = copies @ (source.lengths(0, len(starts)) + target.lengths(0, len(starts)))
        self._unread_share = 1 - int(tokens) / corpus.tokens

    def extrapolated(self, sums: Sums, expectation: Expectation) -> Sums:
        if not self._unread_share:
            return sums
        guided, plain = (self._count(expectation, guide) for guide in (self._guide, None))
        keys, counts, peaks = sums.pairs
        ratios = self._ratios(_counts_at(guided.pairs, keys), _counts_at(plain.pairs, keys))
        nulls = zip(*(one.tally.null_counts for one in (sums, guided, plain)), strict=True)
        source, target = (_scaled(own, self._ratios(*both)) for own, *both in nulls)
        return Sums(
            PairCounts(keys, _scaled(counts, ratios), _scaled(peaks, ratios)),
            sums.tally._replace(null_counts=(source, target)),
        )

    def _count(self, expectation: Expectation, guide: Guide | None) -> Sums:
        bitext = self._bitext
        return replace(expectation, guide=guide, stride=1).over(
            bitext.shard, range(bitext.shard_count), PairCounter(), bitext.place.threads
        )

    def _ratios(self, guided: Int64s, plain: Int64s) -> Float64s:
        return np.asarray(((guided + _PRIOR) / (plain + _PRIOR)) ** self._unread_share)


def _excerpt(side: TokenStore, pairs: Int64s) -> TokenStore:
    ids = [side.window(pair, pair + 1).ids for pair in pairs.tolist()]
    offsets = offsets_of(np.array([len(own) for own in ids]))
    return TokenStore.of([Interned(side.vocabulary, Sentences(np.concatenate(ids), offsets))])


def _counts_at(pairs: PairCounts, keys: Int64s) -> Int64s:
    held, counts, _ = pairs.sorted()
    places = np.searchsorted(held, keys)
    return np.asarray(np.append(counts, 0)[places] * (np.append(held, -1)[places] == keys))


def _scaled(counts: Int64s, ratios: Float64s) -> Int64s:
    return (counts * ratios).astype(np.int64)
