"""From the n-grams of an ARPA file to an index that backs off."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.core.arrays import Array, Float32s, Int32s, Int64s, offsets_of
from diglot.core.columns import take
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.core.progress import counted, log
from diglot.core.tokens import UNKNOWN, Vocabulary, other_space_rows
from diglot.lm.arpa.reader import Section, read_sections
from diglot.lm.index import (
    ABSENT,
    Index,
    chain_patterns,
    chain_skips,
    find_followers,
    lay_out_tables,
)
from diglot.lm.ngrams import Ngrams, freeze
from diglot.lm.search.lists import ngram_probabilities
from diglot.lm.search.trie import build_peaks
from diglot.lm.words import END, MARKERS, UNK, is_marker, spelling_order, with_markers

_RUN_NGRAMS = 1 << 12


class _Table(NamedTuple):
    """One order. `starts` counts from this table's first entry."""

    words: Int32s
    alphas: Float32s
    backoffs: Float32s  # by entry
    starts: Array


def import_arpa(path: PathLike, tokenize: bool, encoding: str, threads: int | None) -> Ngrams:
    name = display_name(path)
    sections = read_sections(path, encoding, threads)
    if MARKERS[UNK] not in sections[0].vocabulary.ids:
        sections = [_lower_unknown(section) for section in sections]
    vocabulary = _vocabulary_of(sections[0], name)
    sections = [_renumber(section, vocabulary, name) for section in sections]
    tables = [_unigram_table(sections[0], name)]
    # For each higher order, the entry that each n-gram's first words have in the last table.
    prefixes = [section.words[:, 0].astype(np.int64) for section in sections[1:]]
    added = 0
    for length in range(2, len(sections) + 1):
        table, prefixes = _next_table(tables, sections[length - 1 :], prefixes, name)
        tables.append(table)
        added += len(table.words) - len(sections[length - 1].words)
    if added:
        log.info(f"{name} lacks {counted(added, 'context')} of its n-grams; added by backing off.")
    settings = {"order": len(tables), "smoothing": "arpa", "tokenize": tokenize}
    # Other toolkits split at ASCII white space alone, so their words may hold a no-break space.
    if other_space_rows(vocabulary.column):
        settings["ascii_spaces"] = True
    return Ngrams(vocabulary, _assemble(tables), settings)


def _lower_unknown(section: Section) -> Section:
    """Some toolkits write `<UNK>`."""
    words = pc.replace_substring_regex(section.vocabulary.column, "^<UNK>$", MARKERS[UNK])
    return section._replace(vocabulary=Vocabulary(words))


def _vocabulary_of(unigrams: Section, name: str) -> Vocabulary:
    words = unigrams.vocabulary.column
    if not len(words):
        raise InputError(f"{name} has no 1-grams")
    listed = set(words.filter(is_marker(words)).to_pylist())
    for marker, meaning in ((UNK, "unknown words"), (END, "sentence ends")):
        if MARKERS[marker] not in listed:
            log.warning(f"{name} has no {MARKERS[marker]}, so {meaning} get the probability 0.")
    words = words.filter(~is_marker(words))
    return with_markers(take(words, spelling_order(words)))


def _renumber(section: Section, vocabulary: Vocabulary, name: str) -> Section:
    new_ids = vocabulary.find(section.vocabulary.column)
    words = new_ids[section.words]
    if (new_ids == UNKNOWN).any():
        row, column = np.argwhere(words == UNKNOWN)[0]
        word = section.vocabulary.words[section.words[row, column]]
        raise InputError.at(name, section.lines[row], f"{word[:80]!r} is not among the 1-grams")
    return section._replace(vocabulary=vocabulary, words=words)


def _unigram_table(section: Section, name: str) -> _Table:
    size, words = len(section.vocabulary), section.words[:, 0]
    _sort_distinct(words, section, name)
    alphas, backoffs = np.zeros(size, np.float32), np.ones(size, np.float32)
    alphas[words] = _exp10(section.log10_probabilities)
    backoffs[words] = _exp10(section.log10_backoffs)
    return _Table(np.arange(size, dtype=np.int32), alphas, backoffs, np.array([0, size], np.uint32))


def _next_table(
    tables: list[_Table], sections: list[Section], prefixes: list[Int64s], name: str
) -> tuple[_Table, list[Int64s]]:
    """The table of `sections[0]`, and the new `prefixes` of the other sections."""
    column, size, contexts = len(tables), len(tables[0].words), len(tables[-1].words)
    own, *longer = sections
    keys = prefixes[0] * size + own.words[:, column]
    alphas, backoffs = _exp10(own.log10_probabilities), _exp10(own.log10_backoffs)
    order = _sort_distinct(keys, own, name)
    while True:
        parents, words = np.divmod(keys[order], size)
        starts = offsets_of(np.bincount(parents, minlength=contexts)).astype(np.uint32)
        table = _Table(words.astype(np.int32), alphas[order], backoffs[order], starts)
        pairs = list(zip(longer, prefixes[1:], strict=True))
        found = [_find(table, prefix, section.words[:, column]) for section, prefix in pairs]
        lacking = [
            np.column_stack([prefix[at == ABSENT], section.words[at == ABSENT, : column + 1]])
            for (section, prefix), at in zip(pairs, found, strict=True)
        ]
        if not any(map(len, lacking)):
            return table, found
        # Pruning took contexts of longer n-grams. They return with the probability that they have
        # by backing off, which changes no score.
        rows = np.unique(np.concatenate(lacking), axis=0)
        lower = ngram_probabilities(_assemble(tables), rows[:, 2:].astype(np.int32))
        keys = np.concatenate([keys, rows[:, 0] * size + rows[:, -1]])
        alphas = np.concatenate([alphas, tables[-1].backoffs[rows[:, 0]] * lower], dtype=np.float32)
        backoffs = np.concatenate([backoffs, np.ones(len(rows), np.float32)])
        order = np.argsort(keys)


def _find(table: _Table, contexts: Int64s, wanted: Int32s) -> Int64s:
    found, wanted = np.full(len(contexts), ABSENT), np.ascontiguousarray(wanted)
    if len(table.words):
        for first in range(0, len(found), _RUN_NGRAMS):
            run = slice(first, first + _RUN_NGRAMS)
            find_followers(table.starts, table.words, contexts[run], wanted[run], found[run])
    return found


def _sort_distinct(keys: Array, section: Section, name: str) -> Int64s:
    order = np.argsort(keys)
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    if len(repeats):
        first, second = section.lines[keys == keys[order[repeats[0]]]][:2]
        raise InputError.at(name, second, f"the n-gram of line {first} comes again")
    return order


def _exp10(log10s: Float32s) -> Float32s:
    return np.power(10.0, log10s, dtype=np.float64).astype(np.float32)


def _assemble(tables: list[_Table]) -> Index:
    order, sizes = len(tables), [len(table.words) for table in tables]
    layout = lay_out_tables(chain_patterns(order), sizes)
    firsts = layout["first_entry"].tolist()
    starts = [table.starts[:-1] + first for table, first in zip(tables, firsts, strict=True)]
    alphas = np.concatenate([table.alphas for table in tables])
    return freeze(
        Index(
            layout,
            chain_skips(order),
            np.concatenate([table.words for table in tables]),
            alphas,
            np.concatenate([*starts, np.array([sum(sizes)], np.uint32)]),
            np.concatenate([np.ones(1, np.float32), *(table.backoffs for table in tables[:-1])]),
            build_peaks(alphas),
            interpolated=False,
        )
    )
