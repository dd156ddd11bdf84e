"""A file's exact text, cut at the borders of its units."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Protocol

from diglot.core.files import PathLike
from diglot.corpus.charsets import read_chunks
from diglot.corpus.xml_stream import tag_length

_BYTE_ORDER_MARK = "\ufeff"


class Cutter(Protocol):
    def cut(self, span: range) -> tuple[str, str]:
        """The text since the last cut, and the text of the span. Spans must rise."""

    def rest(self) -> Iterator[str]: ...


class LineCutter:
    def __init__(self, path: PathLike, encoding: str) -> None:
        chunks = read_chunks(path, encoding)
        first = next(chunks, "")
        self._mark = _BYTE_ORDER_MARK if first.startswith(_BYTE_ORDER_MARK) else ""
        self._lines = _lines_with_ends(chain([first.removeprefix(self._mark)], chunks))
        self._next_line = 1

    def cut(self, span: range) -> tuple[str, str]:
        before = self._mark + "".join(islice(self._lines, span.start - self._next_line))
        self._mark, self._next_line = "", span.stop
        return before, "".join(islice(self._lines, len(span)))

    def rest(self) -> Iterator[str]:
        return chain([self._mark], self._lines)


def _lines_with_ends(chunks: Iterator[str]) -> Iterator[str]:
    """The lines of `read_blocks`: a CR ends one only in a file without any LF."""
    unfinished: list[str] = []
    has_feeds = False
    for chunk in chunks:
        *lines, rest = chunk.split("\n")
        for line in lines:
            yield "".join([*unfinished, line, "\n"])
            unfinished, has_feeds = [], True
        unfinished.append(rest)
    last = "".join(unfinished)
    yield from filter(None, [last] if has_feeds else re.split("(?<=\r)", last))


class XmlCutter:
    def __init__(self, path: PathLike, encoding: str) -> None:
        self._chunks = read_chunks(path, encoding)
        self._held = bytearray()
        self._position = 0

    def cut(self, span: range) -> tuple[str, str]:
        """The span gains its end tag, and the white space before it."""
        start, stop = span.start - self._position, span.stop - self._position
        while len(self._held) < stop:
            self._held += next(self._chunks).encode()
        if not (self._held.endswith(b"/>", 0, stop) and tag_length(self._held, start) == len(span)):
            while (end := self._held.find(b">", stop)) < 0:
                self._held += next(self._chunks).encode()
            stop = end + 1
        start = len(self._held[:start].rstrip())
        before, text = self._held[:start].decode(), self._held[start:stop].decode()
        del self._held[:stop]
        self._position += stop
        return before, text

    def rest(self) -> Iterator[str]:
        return chain([self._held.decode()], self._chunks)
