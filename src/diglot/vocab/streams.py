"""Token streams in their several forms, as the decoder takes them."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from diglot.core.arrays import Array
from diglot.core.columns import lines_of
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.tokens import intern_lines, intern_tokens
from diglot.vocab.markers import MARKERS, NL
from diglot.vocab.reading.sources import MAX_LINE_BYTES, read_exactly

# Whatever encodes must decode, and one byte of text can become `<cc_sep> <upper> <0x61> `.
_MAX_TOKEN_LINE_BYTES = 32 * MAX_LINE_BYTES


class TokenStream(NamedTuple):
    """The stream is `tokens[id] for id in ids`, and `where` names a position in it."""

    tokens: list[str]
    ids: Array
    where: Callable[[int], str]


def stream_of_items(items: Iterable[Any], table: list[str]) -> TokenStream:
    """From tokens, or from ids into `table`."""
    if not (isinstance(items, np.ndarray) and items.dtype.kind in "iu" and items.ndim == 1):
        items = list(items)
        if all(isinstance(item, str) for item in items):
            vocabulary, (ids, _) = intern_tokens([items])
            return TokenStream(vocabulary.words, ids, _nth_token)
        for position, item in enumerate(items):
            if not isinstance(item, Integral):
                cause = f"expected all tokens or all ids, and got {item!r:.80}"
                raise InputError(f"{_nth_token(position)}: {cause}")
    numbers = np.asarray(items)
    if (wrong := (numbers < 0) | (numbers >= len(table))).any():
        position = int(wrong.argmax())
        cause = f"{numbers[position]} is not an id of this codec, which has 0 to {len(table) - 1}"
        raise InputError(f"{_nth_token(position)}: {cause}")
    distinct, places = np.unique(numbers, return_inverse=True)
    return TokenStream([table[number] for number in distinct.tolist()], places, _nth_token)


def stream_of_lines(text: str, name: str = "", first_line: int = 1) -> TokenStream:
    """From text as `diglot vocab encode` prints it, in which a line break is a token."""
    vocabulary, (ids, offsets) = intern_lines(lines_of(text + "\n"))
    breaks = offsets[1:-1]
    line_starts = offsets[:-1] + np.arange(len(offsets) - 1)

    def where(position: int) -> str:
        line = int(np.searchsorted(line_starts, position, "right")) - 1
        place = f"line {first_line + line}, {_nth_token(position - line_starts[line])}"
        return f"{name}, {place}" if name else place

    tokens = [*vocabulary.words, MARKERS[NL]]
    return TokenStream(tokens, np.insert(ids, breaks, len(tokens) - 1), where)


def with_ids_looked_up(stream: TokenStream, table: list[str]) -> TokenStream:
    """For a stream from `stream_of_lines` whose tokens are ids in decimal."""
    tokens = list(stream.tokens)
    for place, token in enumerate(tokens[:-1]):
        if not (token.isdecimal() and len(token) < 12 and int(token) < len(table)):
            cause = f"{token[:80]!r} is not an id of this codec, which has 0 to {len(table) - 1}"
            raise InputError(f"{stream.where(int((stream.ids == place).argmax()))}: {cause}")
        tokens[place] = table[int(token)]
    return stream._replace(tokens=tokens)


def numbered_blocks(path: PathLike) -> Iterator[tuple[int, str]]:
    """Blocks of a token file, each with the number of its first line.

    A byte-order mark or a CR is an editor's doing: one in the encoded text would have been escaped.
    """
    line = 1
    for block in read_exactly(path, _MAX_TOKEN_LINE_BYTES):
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        yield line, block.removeprefix("\ufeff") if line == 1 else block
        line += block.count("\n")


def _nth_token(position: int) -> str:
    return f"token {position + 1}"
