"""The lexical table of one direction, as words: to look into, and to export."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np

from diglot.align.em.counts import ONE, totals
from diglot.align.model import AlignmentModel
from diglot.align.options import TABLE_FORMATS, TableFormat
from diglot.align.words import WHOLE, Words
from diglot.core.arrays import Float64s, offsets_of
from diglot.core.columns import column_of
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted, log
from diglot.core.tokens import UNKNOWN

_WHITESPACE = re.compile(r"\s+")


class Translation(NamedTuple):
    """`links` is the expected number of links between the two words in the training text."""

    word: str
    probability: float
    links: float


class Lexicon:
    """t(emitted | given): each word pair's share of the given word's expected links.

    Row n is `emitted[starts[n]:starts[n + 1]]`, the likeliest first. The last row is NULL's.
    """

    def __init__(self, model: AlignmentModel, way: int) -> None:
        self.given_words, self.emitted_words = model.words[way], model.words[1 - way]
        parameters = model.parameters_of(way)
        self.null = len(self.given_words.level(WHOLE).vocabulary)
        unlinked = np.flatnonzero(parameters.null_counts[1 - way])
        given = np.append(parameters.counts.ids(way), np.full(len(unlinked), self.null))
        emitted = np.append(parameters.counts.ids(1 - way), unlinked)
        counts = np.append(parameters.counts.counts, parameters.null_counts[1 - way][unlinked])
        order = np.lexsort((emitted, -counts, given))
        self.starts = offsets_of(np.bincount(given, minlength=self.null + 1))
        self.emitted = emitted[order].astype(np.int32)
        self.links: Float64s = counts[order] / ONE
        self.probabilities: Float64s = (
            self.links / totals(given, counts, self.null + 1)[given[order]]
        )

    def translations(self, word: str | None, k: int | None) -> list[Translation]:
        if k is not None and k < 1:
            raise InputError(f"k must be 1 or more, not {k}")
        row = self.null if word is None else _word_id(self.given_words, word)
        return [] if row == UNKNOWN else self._row(row, 0)[:k]

    def probability(self, emitted: str, given: str | None) -> float:
        row = self.null if given is None else _word_id(self.given_words, given)
        if row == UNKNOWN:
            return 0.0
        cells = slice(*self.starts[row : row + 2])
        is_wanted = self.emitted[cells] == _word_id(self.emitted_words, emitted)
        return float(self.probabilities[cells][is_wanted].sum())

    def rows(self, least: float) -> Iterator[tuple[str, list[Translation]]]:
        """Each word, the most frequent first, with its translations that are this likely."""
        for row, spellings in enumerate(self.given_words.spellings_by_word):
            if translations := self._row(row, least):
                yield spellings[0][0], translations

    def export(self, stream: IO[bytes], format: TableFormat, least: float) -> None:
        check_choice("format", format, TABLE_FORMATS)
        if not 0 <= least <= 1:
            raise InputError(f"the least probability must be from 0 to 1, not {least}")
        if format == "tsv":
            stream.write(b"word\ttranslation\tprobability\tlinks\n")
            for word, translations in self.rows(least):
                lines = (
                    f"{_cell(word)}\t{_cell(other)}\t{probability:.6g}\t{links:.6g}\n"
                    for other, probability, links in translations
                )
                stream.write("".join(lines).encode())
            return
        for given, row in self._spelt_rows("<eps>" if format == "fast_align" else "NULL", least):
            if format == "fast_align":
                lines = (f"{given}\t{other}\t{math.log(share):.6g}\n" for other, share in row)
            else:
                lines = (f"{other} {given} {share:.6g}\n" for other, share in row)
            stream.write("".join(lines).encode())

    @cached_property
    def _emitted_spellings(self) -> list[str]:
        return [spellings[0][0] for spellings in self.emitted_words.spellings_by_word]

    def _cells(self, row: int, least: float) -> Iterator[tuple[int, float, float]]:
        start, stop = self.starts[row : row + 2]
        cells = slice(start, start + np.count_nonzero(self.probabilities[start:stop] >= least))
        columns = self.emitted[cells], self.probabilities[cells], self.links[cells]
        return zip(*(column.tolist() for column in columns), strict=True)

    def _row(self, row: int, least: float) -> list[Translation]:
        spellings = self._emitted_spellings
        return [
            Translation(spellings[word], *numbers) for word, *numbers in self._cells(row, least)
        ]

    def _spelt_rows(self, null: str, least: float) -> Iterator[tuple[str, list[tuple[str, float]]]]:
        """Other tools do not fold case, so a word's probability is shared among its spellings."""
        sides = [words.spellings_by_word for words in (self.given_words, self.emitted_words)]
        given, emitted = (
            [[one for one in word if not _WHITESPACE.search(one[0])] for word in side]
            for side in sides
        )
        if spaced := sum(map(len, [*sides[0], *sides[1]])) - sum(map(len, [*given, *emitted])):
            log.warning(f"left out {counted(spaced, 'token')} with spaces, which this format bars")
        for row, spellings in enumerate([*given, [(null, 1.0)]]):
            cells = [
                (spelling, probability * share)
                for word, probability, _ in self._cells(row, least)
                for spelling, share in emitted[word]
            ]
            for spelling, _ in spellings:
                yield spelling, cells


def _word_id(words: Words, word: str) -> int:
    return int(words.level(WHOLE).vocabulary.find(words.folded(column_of([word])))[0])


def _cell(word: str) -> str:
    """A tag is one token, and may hold a tab or a line break."""
    return _WHITESPACE.sub(" ", word)
