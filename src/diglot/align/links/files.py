"""Reading links that other tools or people wrote: Pharaoh and NAACL files."""

import json
import re
from collections.abc import Container, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import (
    MAX_POSITION,
    Link,
    Links,
    gather_links,
    join_links,
    links_from_lists,
)
from diglot.core.arrays import Bools, Int64s
from diglot.core.columns import lines_of
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_blocks
from diglot.core.tokens import intern_lines

MAX_NAACL_SENTENCE = 10_000_000

_PHARAOH_LINK = re.compile(r"(\d{1,9})([-?p])(\d{1,9})(?:-?([sp]))?[,;]?", re.IGNORECASE | re.ASCII)
_NAACL_LINE = re.compile(
    r"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(?:\s+([sp]))?(?:\s+[\d.]+)?\s*", re.IGNORECASE | re.ASCII
)


class Gold(NamedTuple):
    """Reference links. Every sure link is also a possible one."""

    sure: Links
    possible: Links


class JsonDetails(NamedTuple):
    """What a JSON line of `diglot align` tells beside its links."""

    source: list[str]
    target: list[str]
    confidences: dict[Link, float]


def read_links(
    path: PathLike, *, one_based: bool = False
) -> tuple[list[list[Link]], list[list[Link]]]:
    """The sure and the possible links of each pair, from a Pharaoh or a NAACL file.

    The possible links include the sure ones. In a file without marks, the two are the same.
    """
    gold = read_gold(path, one_based)
    return gold.sure.lists(), gold.possible.lists()


def read_guessed(path: PathLike) -> Links:
    """Read the links of an aligner: every link counts, however it is marked."""
    return read_gold(path).possible


def read_gold(path: PathLike, one_based: bool = False) -> Gold:
    return read_link_file(path, one_based)[0]


def read_link_file(
    path: PathLike, one_based: bool = False, keep: Container[int] = ()
) -> tuple[Gold, dict[int, JsonDetails]]:
    """Read Pharaoh lines (`i-j` sure, `i?j` or `ipj` possible), NAACL lines or JSON lines.

    A NAACL line is `sentence source target [S|P]`, all counted from 1, with 0 for NULL. Of JSON
    lines, those whose index is in `keep` are also returned as records.
    """
    parts = list(_read_parts(path, one_based, keep))
    gold = Gold(*(join_links([part[kind] for part, _ in parts]) for kind in (0, 1)))
    return gold, {index: one for _, records in parts for index, one in records.items()}


def guessed_blocks(path: PathLike) -> Iterator[Links]:
    """`read_guessed`, for some pairs at a time."""
    return (gold.possible for gold, _ in _read_parts(path, False, ()))


def _read_parts(
    path: PathLike, one_based: bool, keep: Container[int]
) -> Iterator[tuple[Gold, dict[int, JsonDetails]]]:
    name, blocks = display_name(path), read_blocks(path)
    sample = next(blocks, "")
    blocks = chain([sample] if sample else [], blocks)
    if _NAACL_LINE.fullmatch(sample.lstrip().partition("\n")[0]):
        yield _read_naacl((line for block in blocks for line in block[:-1].split("\n")), name), {}
        return
    first_line = 1
    for block in blocks:
        if sample.startswith("{"):
            yield _read_json(block, name, first_line, keep)
        else:
            yield _read_pharaoh(block, name, first_line, int(one_based)), {}
        first_line += block.count("\n")


def _read_json(
    block: str, name: str, first_line: int, keep: Container[int]
) -> tuple[Gold, dict[int, JsonDetails]]:
    lists, records = [], {}
    for index, line in enumerate(block[:-1].split("\n"), first_line - 1):
        try:
            fields = json.loads(line) if line.strip() else {"links": []}
            lists.append([(int(i), int(j)) for i, j in fields["links"]])
            if index in keep and "source_tokens" in fields:
                source, target = ([*map(str, fields[f"{s}_tokens"])] for s in ("source", "target"))
                confidences = dict(zip(lists[-1], map(float, fields["confidences"]), strict=True))
                records[index] = JsonDetails(source, target, confidences)
        except (ValueError, TypeError, KeyError) as error:
            cause = f"not a JSON line of diglot align: {line[:40]!r}"
            raise InputError.at(name, index + 1, cause) from error
    links = links_from_lists(lists)
    return Gold(links, links), records


def _read_pharaoh(block: str, name: str, first_line: int, base: int) -> Gold:
    # A corpus has millions of links but only thousands of distinct ones, so each is parsed once.
    vocabulary, (ids, offsets) = intern_lines(lines_of(block))
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    keys, is_sure = np.zeros(len(vocabulary), np.int64), np.zeros(len(vocabulary), bool)
    for index, text in enumerate(vocabulary.words):
        try:
            keys[index], is_sure[index] = _parse_link(text, base)
        except ValueError as error:
            line = first_line + owners[np.argmax(ids == index)]
            raise InputError.at(name, line, str(error)) from error
    return _gold(len(offsets) - 1, owners, keys[ids], is_sure[ids])


def _parse_link(text: str, base: int) -> tuple[int, bool]:
    if not (link := _PHARAOH_LINK.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is not a link such as 0-1 or 0?1")
    is_sure = link[2] == "-" and link[4] not in ("p", "P")
    return _key(int(link[1]), int(link[3]), base), is_sure


def _key(source: int, target: int, base: int) -> int:
    if not base <= min(source, target) <= max(source, target) <= MAX_POSITION:
        raise ValueError(f"{source}-{target}: positions must be from {base} to {MAX_POSITION:,}")
    return (source - base) << 16 | (target - base)


def _read_naacl(lines: Iterator[str], name: str) -> Gold:
    rows = []
    sentences = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if not (fields := _NAACL_LINE.fullmatch(line)):
                raise ValueError(f"expected 'sentence source target S|P', not {line[:40]!r}")
            sentence, source, target = map(int, fields.groups()[:3])
            if not 1 <= sentence <= MAX_NAACL_SENTENCE:
                raise ValueError(f"sentence numbers must be from 1 to {MAX_NAACL_SENTENCE:,}")
            sentences = max(sentences, sentence)
            if source and target:
                rows.append((sentence - 1, _key(source, target, 1), fields[4] not in ("p", "P")))
        except ValueError as error:
            raise InputError.at(name, number, str(error)) from error
    owners, keys, is_sure = np.array(rows, np.int64).reshape(-1, 3).T
    return _gold(sentences, owners, keys, is_sure.astype(bool))


def _gold(pairs: int, owners: Int64s, keys: Int64s, is_sure: Bools) -> Gold:
    possible = gather_links(pairs, owners, keys)
    sure = possible if is_sure.all() else gather_links(pairs, owners[is_sure], keys[is_sure])
    return Gold(sure, possible)
