"""How alike a multilingual encoder finds the words of each pair, or of a sample of the pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from xxhash import xxh3_64_intdigest

from diglot.align.bitext import Bitext, Shard, Similarities
from diglot.align.options import ENCODER_SAMPLE, TEXTBOOK_METHODS, Method
from diglot.core.arrays import Array, Int64s, offsets_of
from diglot.core.errors import InputError, import_extra
from diglot.core.hashes import MIX
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.kernels import kernel

if TYPE_CHECKING:
    from diglot.core.neural.word_vectors import WordEncoder

_Text = tuple[tuple[int, ...], tuple[int, ...]]  # the token ids of a pair

_WORDS_AT_ONCE = 20_000
_CELL_BYTES, _WORD_BYTES = 4, 50


@dataclass(frozen=True)
class Guidance:
    """The encoder, if there is one, and the most pairs that it reads for training."""

    encoder: str | None = None
    sample: int | None = None
    method: Method = "joint"  # of the model that it helps

    def __post_init__(self) -> None:
        if self.encoder is not None and self.method in TEXTBOOK_METHODS:
            raise InputError(f"{self.method} is a textbook model, and takes no encoder")
        if self.sample is not None and self.encoder is None:
            raise InputError("a sample is for an encoder to read; name one with --encoder")
        if self.sample is not None and self.sample < 1:
            raise InputError(f"the encoder's sample must be 1 pair or more, not {self.sample}")
        if self.encoder is not None:
            self._load()  # so that a wrong name is found before a large corpus is read

    def for_training(self, bitext: Bitext) -> Bitext:
        return self._encoded(bitext, self.sample or ENCODER_SAMPLE)

    def for_all(self, bitext: Bitext) -> Bitext:
        return self._encoded(bitext, len(bitext))

    def _load(self) -> "WordEncoder":
        import_extra("transformers", "neural")
        from diglot.core.neural.word_vectors import word_encoder

        return word_encoder(str(self.encoder))

    def _encoded(self, bitext: Bitext, most: int) -> Bitext:
        if self.encoder is None or not bitext.tokens:
            return bitext
        encoder, chosen = self._load(), _sample(bitext, most)
        slots: dict[_Text, int] = {}  # copies of a pair are read once
        slot_of = [slots.setdefault(_text(bitext, pair), len(slots)) for pair in chosen.tolist()]
        lengths = np.array([[len(side) for side in text] for text in slots], np.int64)
        starts = offsets_of(lengths.prod(axis=1))
        size = encoder.size + _CELL_BYTES * int(starts[-1]) + _WORD_BYTES * int(lengths.sum())
        bitext.place.require(bitext.working_bytes + size, f"encoding with {self.encoder}")
        if len(chosen) < len(bitext) - bitext.empty_pairs - bitext.overlong_pairs:
            log.info(f"Encoding a sample of {counted(len(slots), 'pair')}, to guide the rest.")
        cells, done = np.empty(starts[-1], np.float32), 0
        with progress("Encoding", len(slots)) as advance:
            for cosines in _cosines(encoder, bitext, list(slots), lengths.sum(axis=1)):
                cells[starts[done] : starts[done + 1]] = cosines.ravel()
                done += 1
                advance(1)
        return replace(bitext, similarities=Similarities(chosen, starts[slot_of], cells, size))


def _cosines(
    encoder: "WordEncoder", bitext: Bitext, texts: list[_Text], lengths: Int64s
) -> Iterator[Array]:
    spellings, remaining = [side.vocabulary.words for side in bitext.sides], iter(texts)
    for count in np.bincount(offsets_of(lengths)[:-1] // _WORDS_AT_ONCE).tolist():
        sentences = [
            [words[token] for token in side]
            for text in islice(remaining, count)
            for words, side in zip(spellings, text, strict=True)
        ]
        vectors = encoder.vectors(sentences, bitext.place.threads)
        yield from map(np.inner, vectors[::2], vectors[1::2])


def _text(bitext: Bitext, pair: int) -> _Text:
    source, target = (tuple(side.window(pair, pair + 1).ids.tolist()) for side in bitext.sides)
    return source, target


def _sample(bitext: Bitext, most: int) -> Int64s:
    """The pairs with the `most` smallest distinct hashes, so that their order does not matter."""
    source, target = (
        np.array([xxh3_64_intdigest(word.encode()) for word in side.vocabulary.words], np.uint64)
        for side in bitext.sides
    )
    found: list[tuple[Int64s, Array]] = []
    limit, waiting = np.uint64(np.iinfo(np.uint64).max), 0
    for number, shard in enumerate(bitext.shards()):
        hashes = _pair_hashes(shard, source, target)
        kept = np.flatnonzero((hashes <= limit) & (np.diff(shard.source.offsets) > 0))
        found.append((kept + bitext.cuts[number], hashes[kept]))
        waiting += len(kept)
        if waiting > max(most, len(found[0][0])) or number == bitext.shard_count - 1:
            pairs, hashes = map(np.concatenate, zip(*found, strict=True))
            if len(distinct := np.unique(hashes)) >= most:
                limit = distinct[most - 1]
            found, waiting = [(pairs[hashes <= limit], hashes[hashes <= limit])], 0
    return found[0][0]


@kernel
def _pair_hashes(shard: Shard, source: Array, target: Array) -> Array:
    hashes = np.zeros(len(shard.source.offsets) - 1, np.uint64)
    for text, words in ((shard.source, source), (shard.target, target)):
        for pair in range(len(hashes)):
            for token in text.ids[text.offsets[pair] : text.offsets[pair + 1]]:
                mixed = (hashes[pair] ^ words[token]) * MIX
                hashes[pair] = mixed ^ mixed >> np.uint64(32)
    return hashes
