"""Learning an encoder from the counts of a corpus's chunks."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from diglot.core.arrays import Int64s
from diglot.core.errors import InputError
from diglot.vocab.bpe.learning import learn_merges
from diglot.vocab.bpe.merging import END_OF_WORD, Merges
from diglot.vocab.encoder import TextEncoder, may_be_rare
from diglot.vocab.markers import FIRST_ENTRY
from diglot.vocab.settings import CodecSettings
from diglot.vocab.splitting.alphabet import UNDERSCORE, current_alphabet, lower_cased
from diglot.vocab.splitting.conventions import Rules, find_parts
from diglot.vocab.splitting.lexicon import WordCosts
from diglot.vocab.splitting.words import WordFinder
from diglot.vocab.strings import Counts, Strings, points_of, sum_by, text_of

_NO_COUNTS = Counts(Strings.of([]), np.zeros(0, np.int64))


def check_kept(words: Iterable[str]) -> set[str]:
    kept = set(words.split() if isinstance(words, str) else words)
    for word in kept:
        if not word or current_alphabet().kinds[points_of(word)].min() < UNDERSCORE:
            raise InputError(f"cannot keep {word!r} whole: a word has only letters, digits and _")
    return kept


def make_finder(
    chunks: Counts, settings: CodecSettings, kept: set[str], lexicon: WordCosts
) -> WordFinder:
    alphabet, part_counts = current_alphabet(), _NO_COUNTS
    if settings.same_case == "original":
        parts = find_parts(chunks.strings, alphabet, Rules.of(settings)).strings()
        lowered = Strings.cut(lower_cased(parts.points, alphabet), parts.offsets)
        part_counts = Counts.tally(lowered, chunks.counts[chunks.strings.owners(parts.starts)])
    return WordFinder(settings, alphabet, sorted(kept), lexicon, part_counts)


class Learner:
    """The words of a corpus, from which encoders with any merges can be made."""

    def __init__(self, chunks: Counts, finder: WordFinder) -> None:
        self.finder = finder
        self.analysis = analysis = finder.analyse(chunks.strings)
        uses = analysis.word_uses(chunks.counts)
        spelt = (uses > 0) & ~analysis.foreign
        words = Counts.tally(analysis.words.where(spelt), uses[spelt])
        kept = finder.kept_index.holds(words.strings)
        rare = may_be_rare(words.strings, finder.alphabet) & ~kept
        rare &= words.counts < finder.settings.min_freq
        self.words = words.where(~rare)
        self._free_words = words.where(~rare & ~kept)
        self.foreign_uses = int(uses[analysis.foreign].sum())
        self.rare_uses = int(words.counts[rare].sum())

    def learn_merges(self, most: int) -> Merges:
        if not self.finder.settings.bpe:
            return Merges([])
        return learn_merges(self._free_words, most, self.finder.alphabet.marks)

    def encoder(self, merges: Merges) -> TextEncoder:
        settings, free = self.finder.settings, self._free_words
        if settings.bpe:
            characters = text_of(np.flatnonzero(np.bincount(free.strings.points)).astype(np.int32))
            # Merges from a file can use characters and symbols that the corpus lacks.
            symbols = [half.removesuffix(END_OF_WORD) for pair in merges.pairs for half in pair]
            products = merges.products()
            learned = [*sorted({*characters, *"".join(symbols)}), *products, *filter(None, symbols)]
        else:
            learned = free.strings.take(np.argsort(-free.counts, kind="stable")).texts()
        entries = list(dict.fromkeys([*self.finder.kept, *learned]))
        frequent = free.strings if settings.min_freq else _NO_COUNTS.strings
        return TextEncoder(self.finder, entries, merges, frequent)

    def entry_counts(self, encoder: TextEncoder) -> Int64s:
        """How often the encoded corpus uses each entry. A part that merges used up has 0."""
        words, counts = self.words
        spelling, _ = encoder.spell(words, np.zeros(words.size, bool))
        starts = np.flatnonzero(spelling >= FIRST_ENTRY)
        uses = counts[words.owners(starts)]
        return sum_by(spelling[starts] - FIRST_ENTRY, uses, len(encoder.entries))


def in_style(encoder: TextEncoder, style: str) -> TextEncoder:
    finder = replace(encoder.finder, settings=replace(encoder.settings, style=style))
    return replace(encoder, finder=finder)
