"""Text to tokens. Each distinct chunk is encoded once, and the results are laid out in order."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Int32s, Int64s
from diglot.core.store import Bundle
from diglot.vocab.bpe.merging import Merges, Segmenter
from diglot.vocab.markers import (
    CONTINUED,
    FIRST_ENTRY,
    MARKERS,
    NON_ENGLISH,
    NON_ENGLISH_BLOCK,
    UNK,
    escape,
)
from diglot.vocab.settings import CodecSettings
from diglot.vocab.splitting.alphabet import BLANK, CASELESS, UNDERSCORE, Alphabet
from diglot.vocab.splitting.conventions import find_chunks
from diglot.vocab.splitting.lexicon import Weights, WordCosts
from diglot.vocab.splitting.words import Analysis, WordFinder
from diglot.vocab.strings import Counts, StringIndex, Strings, take_runs
from diglot.vocab.styles import ChunkTokens, add_markers

KIND = "codec"
VERSION = 2


class Encoded(NamedTuple):
    """A text's chunks and their tokens. Ids past the codec's own stand for the `unknown` words."""

    chunk_offsets: Int64s
    chunk_ids: Int32s
    by_chunk: ChunkTokens
    unknown: list[str]

    def ids(self) -> Int32s:
        return take_runs(self.by_chunk.ids, self.by_chunk.offsets, self.chunk_ids)[0]

    def spans(self) -> Int64s:
        spans = self.by_chunk.rows[:, 1:].ravel()
        spans, offsets = take_runs(spans, 2 * self.by_chunk.offsets, self.chunk_ids)
        origins = np.repeat(self.chunk_offsets[:-1], np.diff(offsets))
        return np.asarray(origins + spans).reshape(-1, 2)


@dataclass(frozen=True)
class TextEncoder:
    finder: WordFinder
    entries: list[str]  # the text of each token after the markers
    merges: Merges
    frequent: Strings  # the words that `min_freq` lets through

    @property
    def settings(self) -> CodecSettings:
        return self.finder.settings

    @cached_property
    def tokens(self) -> list[str]:
        return [*MARKERS, *_written(self.entries)]

    def encode(self, text: str) -> Encoded:
        chunks = find_chunks(text, self.finder.alphabet)
        distinct, chunk_ids = chunks.intern()
        return Encoded(chunks.offsets, chunk_ids, *self.write(self.finder.analyse(distinct)))

    def write(self, analysis: Analysis) -> tuple[ChunkTokens, list[str]]:
        """The tokens of each chunk, and the unknown words among them as they are written."""
        spelling, unknown = self.spell(analysis.words, analysis.foreign)
        by_character = take_runs(spelling, analysis.distinct.offsets, analysis.part_ids)[0]
        style = self.settings.style
        return add_markers(analysis.parts, by_character, self.finder.alphabet, style), unknown

    def spell(self, words: Strings, foreign: Bools) -> tuple[Int32s, list[str]]:
        """For each character of `words`, the id of the token that starts there, if one does."""
        whole = np.full(words.size, -1, np.int32)  # the token of each word that BPE leaves alone
        kept = self.finder.kept_index.holds(words)
        listed = np.flatnonzero(kept) if self.settings.bpe else np.arange(words.size)
        found = self._entry_index.find(words.take(listed))
        whole[listed[found >= 0]] = FIRST_ENTRY + found[found >= 0]
        if self.settings.min_freq:
            rare = may_be_rare(words, self.finder.alphabet) & ~self._frequent_index.holds(words)
            whole[rare & ~kept] = UNK
        whole[foreign] = NON_ENGLISH
        whole[words.points[words.starts] == ord(BLANK)] = NON_ENGLISH_BLOCK

        unknown: list[str] = []
        if self.settings.bpe:
            spelling = self._segmenter.spell(words)
            spelling[np.repeat(whole >= 0, words.lengths)] = CONTINUED
        else:
            spelling = np.full(len(words.points), CONTINUED, np.int32)
            distinct, ids = words.where(whole < 0).intern()
            whole[whole < 0] = FIRST_ENTRY + len(self.entries) + ids
            unknown = _written(distinct.texts())
        spelling[words.starts[whole >= 0]] = whole[whole >= 0]
        return spelling, unknown

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.entries, self.merges)

    @cached_property
    def _entry_index(self) -> StringIndex:
        return StringIndex(Strings.of(self.entries))

    @cached_property
    def _frequent_index(self) -> StringIndex:
        return StringIndex(self.frequent)

    def to_bundle(self) -> Bundle:
        finder = self.finder
        symbols = Strings.of(symbol for pair in self.merges.pairs for symbol in pair)
        settings = {
            "steps": asdict(self.settings),
            "lossy": list(self.settings.lossy_steps),
            "codes_version": self.merges.version,
            "joins": self.merges.joins,
            "weights": finder.lexicon.weights._asdict(),
        }
        arrays = {
            **finder.alphabet.to_arrays(),
            **finder.lexicon.to_arrays(),
            **Strings.of(finder.kept).to_arrays("kept"),
            **finder.part_counts.strings.to_arrays("parts"),
            "parts_counts": finder.part_counts.counts,
            **Strings.of(self.entries).to_arrays("entries"),
            **symbols.to_arrays("merges"),
            **self.frequent.to_arrays("frequent"),
        }
        return Bundle(KIND, VERSION, settings, arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "TextEncoder":
        def strings(name: str) -> Strings:
            return Strings.from_arrays(bundle.arrays, name)

        finder = WordFinder(
            CodecSettings.from_json(bundle.settings["steps"]),
            Alphabet.from_arrays(bundle.arrays),
            strings("kept").texts(),
            WordCosts.from_arrays(bundle.arrays, Weights(**bundle.settings["weights"])),
            Counts(strings("parts"), bundle.arrays["parts_counts"]),
        )
        symbols = strings("merges").texts()
        pairs = list(zip(symbols[::2], symbols[1::2], strict=True))
        merges = Merges(pairs, bundle.settings["codes_version"], bundle.settings.get("joins", 0))
        return cls(finder, strings("entries").texts(), merges, strings("frequent"))


def may_be_rare(words: Strings, alphabet: Alphabet) -> Bools:
    """`min_freq` spares gaps, and the single digits of which numbers are made."""
    kinds = alphabet.kinds[words.points[words.starts]]
    return np.asarray((kinds >= CASELESS) | ((kinds >= UNDERSCORE) & (words.lengths > 1)))


def _written(texts: list[str]) -> list[str]:
    return [text if text.isalnum() else escape(text) for text in texts]
