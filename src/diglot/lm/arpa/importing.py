"""From an ARPA file to an index that backs off, an order at a time.

The lower orders are whole when an n-gram is read, so it shrinks at once to a key.
"""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.core.arrays import Array, Float32s, Int32s, Int64s, offsets_of
from diglot.core.columns import Column, column_of, take
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import Stash
from diglot.core.tokens import Vocabulary, other_space_rows
from diglot.lm.arpa.outline import Outline
from diglot.lm.arpa.reader import Rows
from diglot.lm.arpa.runs import Run, read_runs
from diglot.lm.building.packing import pack
from diglot.lm.chains import (
    Draft,
    Table,
    arrange,
    contexts_of,
    join_keys,
    key_contexts,
    key_words,
    ngram_words,
    row_probabilities,
)
from diglot.lm.index import MAX_ENTRIES, Index
from diglot.lm.ngrams import Ngrams
from diglot.lm.word_table import WordTable
from diglot.lm.words import END, MARKERS, UNK, is_marker, spelling_order, with_markers
from diglot.text.word_rules import CURRENT, SETTING

_CAPITAL_UNK = "<UNK>"  # as some toolkits write it

_Words = TypeVar("_Words")


def import_arpa(path: PathLike, tokenize: bool, encoding: str, threads: int | None) -> Ngrams:
    outline = Outline(read_runs(path, encoding), display_name(path))
    with progress("Reading n-grams", sum(outline.sizes)) as advance:
        importer = _Importer(outline, threads, advance)
        vocabulary, spellings = importer.read_unigrams()
        if (total := sum(outline.sizes)) > MAX_ENTRIES:
            cause = f"its header counts {total:,} n-grams, and the limit is {MAX_ENTRIES:,}"
            raise InputError(f"{outline.name}: {cause}")
        for _ in outline.sizes[1:]:
            importer.read_next_order(spellings)
        index = pack(_finish(importer.tables, outline.name), Stash(), threads)
    settings = {"order": len(outline.sizes), "smoothing": "arpa", "tokenize": tokenize}
    # Other toolkits split at ASCII white space alone, so their words may hold a no-break space.
    if other_space_rows(vocabulary.column):
        settings["ascii_spaces"] = True
    return Ngrams(vocabulary, index, settings | {SETTING: CURRENT.version})


class _Importer:
    def __init__(
        self, outline: Outline, threads: int | None, advance: Callable[[float], None]
    ) -> None:
        self._outline, self._threads, self._advance = outline, threads, advance
        self.tables: list[Table] = []
        # Of the section at hand. These grow in place, where joining arrays would hold them twice.
        self._alphas, self._backoffs = bytearray(), bytearray()
        self._lines: list[Sequence[int]] = []

    def read_unigrams(self) -> tuple[Vocabulary, WordTable]:
        """The model's words, and the same as the file spells them."""
        columns = [column_of([])]
        self._read_section(lambda rows: rows.column(1), columns.append)
        words, name = pa.concat_arrays(columns), self._outline.name
        if not len(words):
            raise InputError(f"{name} has no 1-grams")
        is_capital = (
            pc.index(words, MARKERS[UNK]).as_py() < 0 <= pc.index(words, _CAPITAL_UNK).as_py()
        )
        if is_capital:
            words = pc.replace_substring_regex(words, f"^{_CAPITAL_UNK}$", MARKERS[UNK])
        vocabulary = _vocabulary_of(words, name)
        listed, size = self._table(vocabulary.find(words).astype(np.int64), 1), len(vocabulary)
        alphas, backoffs = np.zeros(size, np.float32), np.ones(size, np.float32)
        alphas[listed.words] = listed.alphas
        backoffs[listed.words[: len(listed.backoffs)]] = listed.backoffs
        every_word = np.arange(size, dtype=np.int32), np.array([0, size], np.uint32)
        self.tables.append(Table(*every_word, alphas, backoffs))
        unknown = column_of([_CAPITAL_UNK if is_capital else MARKERS[UNK]])
        return vocabulary, WordTable.of(pa.concat_arrays([unknown, vocabulary.column[1:]]))

    def read_next_order(self, spellings: WordTable) -> None:
        tables, key_bytes = self.tables, bytearray()
        orphans = []  # the n-grams whose contexts the file lacks, as [position, n-gram]

        def find_keys(rows: Rows) -> tuple[Int64s, Int32s]:
            words = rows.word_ids(spellings)
            keys = _find_keys(tables, words)
            return keys, words[:, keys < 0]

        def keep(found: tuple[Int64s, Int32s]) -> None:
            key_bytes.extend(found[0].data)
            orphans.append(found[1])

        self._read_section(find_keys, keep)
        keys = np.frombuffer(key_bytes, np.int64)
        if (is_orphan := keys < 0).any():
            words = np.concatenate(orphans, axis=1)
            places = _add_entries(tables, words[:-1])
            contexts = key_contexts(keys)
            contexts += np.searchsorted(places, contexts, "right")
            keys[:] = join_keys(contexts, key_words(keys))
            keys[is_orphan] = _find_keys(tables, words)
        tables.append(self._table(keys, len(tables[-1].words)))

    def _read_section(self, find: Callable[[Rows], _Words], keep: Callable[[_Words], None]) -> None:
        order, size = len(self.tables) + 1, 0

        def parse(run: Run) -> tuple[Float32s, Float32s, Sequence[int], _Words]:
            rows = Rows(run, order, self._outline)
            return rows.alphas, rows.backoffs, rows.line_numbers(), find(rows)

        for alphas, backoffs, lines, words in map_shards(
            parse, self._outline.section(), self._threads
        ):
            self._alphas.extend(alphas.data)
            self._backoffs.extend(backoffs.data)
            self._lines.append(lines)
            keep(words)
            size += len(lines)
            self._advance(len(lines))
        self._outline.close_section(order, size)

    def _table(self, keys: Int64s, contexts: int) -> Table:
        """Of the section that was just read."""
        words, starts, rows = arrange(keys, contexts)
        is_repeat = np.concatenate([[False], words[1:] == words[:-1], [False]])
        is_repeat[starts] = False
        if is_repeat.any():
            both = rows[is_repeat.argmax() - 1 :][:2].tolist()
            first, second = (next(islice(chain(*self._lines), row, None)) for row in both)
            cause = f"the n-gram of line {first} comes again"
            raise InputError.at(self._outline.name, second, cause)
        self._lines.clear()
        return Table(words, starts, _drained(self._alphas, rows), _drained(self._backoffs, rows))


def _drained(numbers: bytearray, rows: Array) -> Float32s:
    ordered = np.frombuffer(numbers, np.float32)[rows] if numbers else np.empty(0, np.float32)
    numbers.clear()
    return ordered


def _vocabulary_of(words: Column, name: str) -> Vocabulary:
    listed = set(words.filter(is_marker(words)).to_pylist())
    for marker, meaning in ((UNK, "unknown words"), (END, "sentence ends")):
        if MARKERS[marker] not in listed:
            log.warning(f"{name} has no {MARKERS[marker]}, so {meaning} get the probability 0.")
    words = words.filter(~is_marker(words)).unique()
    return with_markers(take(words, spelling_order(words)))


def _find_keys(tables: list[Table], words: Int32s) -> Int64s:
    """For n-grams as [position, n-gram]. A key is negative if its context is in no table."""
    entries = words[0].astype(np.int64)
    for table, wanted in zip(tables[1:], words[1:-1], strict=False):
        entries = table.find(entries, wanted)
    return join_keys(entries, words[-1])


def _add_entries(tables: list[Table], words: Int32s) -> Array:
    """Put back n-grams that pruning took, with NaN for alpha. Returns the entries they precede."""
    number = len(words) - 1
    if (is_orphan := _find_keys(tables, words) < 0).any():
        _add_entries(tables, words[:-1, is_orphan])
    old, keys = tables[number], np.unique(_find_keys(tables, words))
    places = np.searchsorted(old.keys(), keys)
    added = offsets_of(np.bincount(key_contexts(keys), minlength=len(old.starts) - 1))
    tables[number] = Table(
        np.insert(old.words, places, key_words(keys)),
        old.starts + added.astype(np.uint32),
        np.insert(old.alphas, places, np.nan),
        np.insert(old.backoffs, places, 1),
    )
    if number + 1 < len(tables):
        starts = tables[number + 1].starts
        tables[number + 1] = tables[number + 1]._replace(
            starts=np.insert(starts, places, starts[places])
        )
    return places


def _finish(tables: list[Table], name: str) -> Index:
    """Entries that were put back get their probability by backing off, which changes no score."""
    added = [np.flatnonzero(np.isnan(table.alphas)) for table in tables]
    draft = Draft(tables)
    index = draft.index
    for number, entries in enumerate(added):
        if len(entries):
            entries += index.tables["first_entry"][number]
            lower = row_probabilities(index, ngram_words(index, number, entries)[:, 1:])
            draft.alphas[entries] = draft.backoffs[contexts_of(index, entries)] * lower
    if count := sum(map(len, added)):
        log.info(f"{name} lacks {counted(count, 'context')} of its n-grams; added by backing off.")
    return draft.finish()
