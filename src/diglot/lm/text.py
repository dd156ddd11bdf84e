"""Files, lines and token lists, as shards of interned sentences."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from diglot.core.arrays import Bools, offsets_of
from diglot.core.columns import column_bytes, column_of, lines_of
from diglot.core.errors import InputError
from diglot.core.files import BLOCK_BYTES, PathLike, display_name, read_blocks
from diglot.core.outputs import is_stream
from diglot.core.progress import counted, log
from diglot.core.tokens import Interned, Sentences, intern_lines, intern_tokens
from diglot.lm.index import ABSENT
from diglot.lm.word_table import WordTable
from diglot.lm.words import END, FIRST_WORD, MARKERS, START, UNK, enclose, is_marker

Sentence: TypeAlias = str | Sequence[str]
Text: TypeAlias = PathLike | Iterable[Sentence | os.PathLike[str]]
Shard: TypeAlias = str | list[Sentence]  # a block of lines, or a batch of sentences
Split: TypeAlias = Callable[[str], list[str]] | None  # None is at any white space

split_at_ascii_spaces: Split = re.compile(r"\S+", re.ASCII).findall


def name_of(text: Text) -> str:
    if isinstance(text, list) and len(text) == 1 and isinstance(text[0], os.PathLike):
        return display_name(text[0])
    return display_name(text) if isinstance(text, str | os.PathLike) else "the text"


def note_blank_lines(count: int, text: Text) -> None:
    if count:
        log.info(f"{counted(count, 'blank line')} in {name_of(text)}: each is an empty sentence.")


def is_piped(text: Text) -> bool:
    """Whether it names standard input or a pipe, whose writer may wait for each answer."""
    if isinstance(text, str | os.PathLike):
        return is_stream(text)
    return isinstance(text, list) and any(isinstance(i, os.PathLike) and is_stream(i) for i in text)


def read_shards(text: Text, encoding: str, at_once: bool = False) -> Iterator[Shard]:
    """Cut up a file, or an iterable of lines, token lists and `Path`s of files."""
    items: Iterable[Any] = [text] if isinstance(text, str | os.PathLike) else text
    for are_files, run in groupby(items, lambda item: item is text or hasattr(item, "__fspath__")):
        if are_files:
            for path in run:
                yield from read_blocks(path, encoding, at_once=at_once)
        else:
            yield from _batches(run)


def _batches(sentences: Iterable[Any]) -> Iterator[list[Sentence]]:
    batch: list[Sentence] = []
    size = 0
    for sentence in sentences:
        if isinstance(sentence, str):
            batch.append(sentence)
            size += len(sentence) + 1
        elif isinstance(sentence, Iterable) and not isinstance(sentence, bytes):
            batch.append(list(sentence))  # a copy, since a generator may refill one list
            size += 6 * len(batch[-1]) + 1
        else:
            raise InputError(f"a sentence is a string or a list of strings, not {sentence!r:.80}")
        if size >= BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def split_sentence(sentence: Sentence, split: Split) -> Sequence[str]:
    return (split or str.split)(sentence) if isinstance(sentence, str) else sentence


def intern_shard(shard: Shard, split: Split) -> Interned:
    """Split and intern. A leading `<s>` and a closing `</s>` are the sentence's own, and go."""
    if isinstance(shard, str) and not split:
        text = intern_lines(lines_of(shard))
    elif not split and all(isinstance(sentence, str) for sentence in shard):
        text = intern_lines(column_of(map(str, shard)))
    else:
        sentences = shard[:-1].split("\n") if isinstance(shard, str) else shard
        text = _intern_checked([split_sentence(sentence, split) for sentence in sentences])
    if not is_marker(text.vocabulary.column).any():
        return text
    markers = text.vocabulary.find(column_of([MARKERS[START], MARKERS[END]]))
    return Interned(text.vocabulary, _without_own_markers(text.sentences, *markers))


def encode_block(table: WordTable, block: str) -> Sentences:
    """`encode` of `intern_shard` at white space, in one step. `table` has the model's words."""
    sentences = _without_own_markers(table.read(block), START, END)
    new_ids = np.arange(len(table.offsets), dtype=np.int32)  # with one more, which ABSENT reads
    new_ids[:FIRST_WORD] = new_ids[ABSENT] = UNK
    return enclose(sentences, new_ids)


def _intern_checked(sentences: list[Sequence[str]]) -> Interned:
    try:
        text = intern_tokens(sentences)
    except TypeError as error:
        raise InputError(f"tokens must be strings: {error}") from error
    if not np.diff(column_bytes(text.vocabulary.column)[1]).all():
        raise InputError("a token is the empty string; split lines with split(), not split(' ')")
    return text


def _without_own_markers(sentences: Sentences, start_id: int, end_id: int) -> Sentences:
    ids, offsets = sentences
    filled = offsets[:-1] < offsets[1:]
    firsts, lasts = offsets[:-1][filled], offsets[1:][filled] - 1
    dropped = np.sort(np.append(firsts[ids[firsts] == start_id], lasts[ids[lasts] == end_id]))
    if not len(dropped):
        return sentences
    return Sentences(np.delete(ids, dropped), offsets - np.searchsorted(dropped, offsets))


def select_sentences(text: Interned, chosen: Bools) -> Interned:
    ids, offsets = text.sentences
    lengths = np.diff(offsets)
    kept = ids[offsets[0] : offsets[-1]][np.repeat(chosen, lengths)]
    return Interned(text.vocabulary, Sentences(kept, offsets_of(lengths[chosen])))
