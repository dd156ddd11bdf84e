"""An ARPA file as runs of UTF-8 lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core import files
from diglot.core.columns import column_from_bytes

HEADING = re.compile(rb"^([ \t\v\f\r]*\\.*\n)", re.MULTILINE)


class Run(NamedTuple):
    """Whole lines: one heading, or some that hold none."""

    text: bytes
    first_line: int
    lines: int


def read_runs(path: files.PathLike, encoding: str) -> Iterator[Run]:
    """A file as toolkits write it stays in bytes: decoding it would take a fifth of the import."""
    name, data = files.display_name(path), files.read_bytes(path)
    start = next(data, b"")
    pieces: Iterator[bytes] = chain([start], data)
    if encoding != "utf-8" or files.marked_encoding(start) or b"\\data\\\n" not in start:
        pieces = map(str.encode, files.decoded_blocks(pieces, name, encoding))
    line, unfinished = 1, b""
    for piece in _with_last_newline(pieces):
        if end := piece.rfind(b"\n") + 1:
            block, unfinished = unfinished + memoryview(piece)[:end], b""
            _check_utf8(block, name, line)
            for text in filter(None, HEADING.split(block) if _has_heading(block) else [block]):
                lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
                yield Run(text, line, lines)
                line += lines
        unfinished += piece[end:]
        files.check_line_length(len(unfinished), name, line)


def _with_last_newline(pieces: Iterable[bytes]) -> Iterator[bytes]:
    piece = b"\n"
    for piece in pieces:
        yield piece
    if not piece.endswith(b"\n"):
        yield b"\n"


def _check_utf8(block: bytes, name: str, line: int) -> None:
    column = column_from_bytes(np.frombuffer(block, np.uint8), np.array([0, len(block)], np.int64))
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:  # which does not say where, as decoding does
        list(files.decode([block], name, "utf-8", files.ENCODING_ADVICE, line=line))
        raise


def _has_heading(block: bytes) -> bool:
    """Words can hold backslashes too, and the pattern is slow over a whole block."""
    end = 0
    while (found := block.find(b"\\", end)) >= 0:
        if HEADING.match(block, block.rfind(b"\n", 0, found) + 1):
            return True
        end = block.index(b"\n", found)
    return False
