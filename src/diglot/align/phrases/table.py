"""`write_phrase_table`, and where its links come from."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from diglot.align.aligner import Aligner, HasAligner, model_of
from diglot.align.bitext import Bitext, read_bitext
from diglot.align.links.arrays import (
    MAX_POSITION,
    Link,
    Links,
    gather_links,
    join_links,
    links_from_lists,
)
from diglot.align.links.files import guessed_blocks
from diglot.align.model import Decoding, Training
from diglot.align.options import LONGEST_PHRASE, PHRASE_LENGTH
from diglot.align.phrases.building import TableBuilder
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_output
from diglot.core.outputs import check_outputs
from diglot.core.progress import counted, log, quietly
from diglot.core.runtime.workplace import Memory, Workplace
from diglot.corpus.outputs import inputs_of
from diglot.corpus.reading import Pairs
from diglot.text.word_rules import CURRENT

_LISTS_AT_ONCE = 1 << 14


def write_phrase_table(
    pairs: Pairs,
    path: PathLike,
    *,
    links: PathLike | Iterable[Iterable[Link]] | None = None,
    model: Aligner | HasAligner | None = None,
    max_length: int = PHRASE_LENGTH,
    tokenize: bool = False,
    threads: int | None = None,
    memory: Memory = None,
    temp_dir: PathLike | None = None,
) -> int:
    """Write a phrase table in Moses's format to a file, or "-", and return its number of lines.

    links: those of each pair, as a file or as lists of (i, j). Without them the pairs are aligned,
        by `model` or else by one that is learned from them.
    max_length: the most words of a phrase, on either side.
    tokenize: split text with `diglot.tokenize`, not at whitespace.
    """
    if not 1 <= max_length <= LONGEST_PHRASE:
        raise InputError(f"the most words must be from 1 to {LONGEST_PHRASE}, not {max_length}")
    if links is not None and model is not None:
        raise InputError("give either links or a model to make them, not both")
    files = [links] if isinstance(links, str | os.PathLike) else []
    if all("-" in map(str, own) for own in (files, inputs_of(pairs))):
        raise InputError("only one of the corpus and the links can be standard input")
    check_outputs(path, inputs=[*inputs_of(pairs), *files])
    saved = model_of(model, tokenize=tokenize) if model is not None else None
    with Workplace(threads, memory, temp_dir) as place:
        bitext = read_bitext(
            pairs, place, tokenize=tokenize, rules=saved.rules if saved else CURRENT
        )
        if not bitext.tokens:
            raise InputError(f"{bitext.name}: no phrases to find ({bitext.summary()})")
        if links is None:
            with quietly():
                decoded = (saved or Training().run(bitext)).decode(bitext, Decoding())
            by_shard: Iterator[Links] = (shard.links for shard in decoded)
        elif isinstance(links, str | os.PathLike):
            by_shard = _fitted(guessed_blocks(links), bitext, display_name(links))
        else:
            by_shard = _fitted(_listed_blocks(iter(links)), bitext, "the list of links")
        builder = TableBuilder(bitext, by_shard, max_length)
        with open_output(path) as stream:
            lines = builder.write(stream)
    log.info(f"Wrote {counted(lines, 'phrase pair')} from {bitext.summary()}.")
    return lines


def _listed_blocks(lists: Iterator[Iterable[Link]]) -> Iterator[Links]:
    while some := list(islice(lists, _LISTS_AT_ONCE)):
        yield links_from_lists(some)


def _fitted(blocks: Iterator[Links], bitext: Bitext, name: str) -> Iterator[Links]:
    """The links of each shard, checked against its text."""
    held, lines = join_links([]), 0
    for number, size in enumerate(np.diff(bitext.cuts).tolist()):
        while held.pairs < size and (block := next(blocks, None)):
            held, lines = join_links([held, block]), lines + block.pairs
        if held.pairs < size:
            break
        yield _checked(held.window(0, size), bitext, number, name)
        held = held.window(size, held.pairs)
    has_surplus = bool(len(held.keys))  # blank lines at a file's end are none
    for block in blocks:
        lines, has_surplus = lines + block.pairs, has_surplus or bool(len(block.keys))
    if has_surplus or lines < len(bitext):
        raise InputError(
            f"{name} has {counted(lines, 'line')}, and {bitext.name} has "
            f"{counted(len(bitext), 'pair')}; each pair needs a line of links"
        )


def _checked(links: Links, bitext: Bitext, shard: int, name: str) -> Links:
    owners = links.owners()
    source, target = (np.diff(side.offsets)[owners] for side in bitext.shard(shard))
    i, j = links.keys >> 16, links.keys & MAX_POSITION
    is_skipped = (source == 0) & (bitext.overlong_pairs > 0)
    for link in np.flatnonzero(((i >= source) | (j >= target)) & ~is_skipped)[:1]:
        raise InputError.at(
            name,
            bitext.cuts[shard] + owners[link] + 1,
            f"the pair has {source[link]} source and {target[link]} target tokens, so it cannot "
            f"have the link {i[link]}-{j[link]}; are the links for other text, or counted from 1?",
        )
    return gather_links(links.pairs, owners[~is_skipped], links.keys[~is_skipped])
