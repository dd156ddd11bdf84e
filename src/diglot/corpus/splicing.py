"""Writing a text file again with some of its entries changed, and every other byte as it was."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Protocol, TypeAlias

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.units import Edit, Entry

_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n|\n|\r\Z")

# A span of a text, and what takes its place
Replacement: TypeAlias = tuple[int, int, str]


class Cutter(Protocol):
    def cut(self, span: range) -> tuple[str, str]:
        """The text since the last cut, and the text of the span. Spans must rise."""

    def rest(self) -> Iterator[str]: ...


class Splicer:
    """An `Editor`. `edited` gives an entry's text anew, and is called only if its pairs change."""

    def __init__(
        self,
        file: CorpusFile,
        outputs: Sequence[IO[bytes]],
        cutter: Cutter,
        edited: Callable[[Entry, Edit, str], str],
    ) -> None:
        self._cutter, self._edited = cutter, edited
        writer = codecs.getwriter(file.encoding)
        self._outputs = [writer(output, "surrogateescape") for output in outputs]

    def put(self, entry: Entry, edit: Edit) -> None:
        before, text = self._cutter.cut(entry.span)
        if before:
            self._to_all(before)
        if edit.output is None:
            return
        try:
            self._outputs[edit.output].write(
                self._edited(entry, edit, text) if edit.pairs else text
            )
        except UnicodeEncodeError as error:
            raise unencodable(entry.pairs[0].place, error) from error

    def finish(self) -> None:
        for text in self._cutter.rest():
            self._to_all(text)

    def _to_all(self, text: str) -> None:
        for output in self._outputs:
            output.write(text)


def unencodable(place: str, error: UnicodeEncodeError) -> InputError:
    return InputError(f"{place}: the file's encoding has no {error.object[error.start]!r}")


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Insertions at one place keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(replacements, key=lambda one: one[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def wants_escapes(text: str, encoding: str) -> bool:
    """Whether what is added to this text should spell all but ASCII in "\\u" escapes."""
    return (text.isascii() and "\\u" in text) or not encoding.lower().startswith("utf")


def line_end_in(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


class LineCutter:
    """Spans count lines, from 1."""

    def __init__(self, file: CorpusFile) -> None:
        self._mark, self._lines = exact_lines(file)
        self._next_line = 1

    def cut(self, span: range) -> tuple[str, str]:
        before = self._mark + "".join(islice(self._lines, span.start - self._next_line))
        self._mark, self._next_line = "", span.stop
        return before, "".join(islice(self._lines, len(span)))

    def rest(self) -> Iterator[str]:
        return chain([self._mark], self._lines)


class CharacterCutter:
    """Spans count characters, a byte-order mark included."""

    def __init__(self, file: CorpusFile) -> None:
        self._chunks = file.chunks(lenient=True)
        self._held, self._first, self._done = "", 0, 0

    def cut(self, span: range) -> tuple[str, str]:
        if (end := self._first + len(self._held)) < span.stop:
            pieces = [self._held[self._done - self._first :]]
            while end < span.stop:
                pieces.append(next(self._chunks))
                end += len(pieces[-1])
            self._held, self._first = "".join(pieces), self._done
        done, start, stop = (at - self._first for at in (self._done, span.start, span.stop))
        self._done = span.stop
        return self._held[done:start], self._held[start:stop]

    def rest(self) -> Iterator[str]:
        return chain([self._held[self._done - self._first :]], self._chunks)


def exact_lines(file: CorpusFile) -> tuple[str, Iterator[str]]:
    """Any byte-order mark, and the lines of `CorpusFile.blocks` with their own ends."""
    chunks = file.chunks(lenient=True)
    first = next(chunks, "")
    mark = _BYTE_ORDER_MARK if first.startswith(_BYTE_ORDER_MARK) else ""
    return mark, _lines_with_ends(chain([first.removeprefix(mark)], chunks))


def _lines_with_ends(chunks: Iterator[str]) -> Iterator[str]:
    """A CR ends a line only in a file without any LF."""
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
