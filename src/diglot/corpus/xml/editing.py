"""Changes to one unit of an XML file, made in its own text so that all the rest stays."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import chain
from typing import IO

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Editor
from diglot.corpus.splicing import Replacement, Splicer, replaced
from diglot.corpus.units import Edit, Entry
from diglot.corpus.xml.stream import Element, tag_length, utf8
from diglot.corpus.xml.writing import attribute, encodable

_ATTRIBUTE = re.compile(r"""\s+([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*')""")


class UnitText:
    """The XML of one unit, and the changes to it so far."""

    def __init__(self, unit: Element, text: str) -> None:
        self._indent = text[: len(text) - len(text.lstrip())]
        self._data, self._first = utf8(text.lstrip()), unit.start
        self._changes: list[Replacement] = []
        self._tags: dict[Element, str] = {}
        self._contents: dict[Element, str] = {}

    def start_tag(self, element: Element) -> str:
        """Never in the form of an empty element."""
        tag = self._text(element.start, self._content_start(element))
        return f"{tag[:-2].rstrip()}>" if tag.endswith("/>") else tag

    def whole(self, element: Element) -> str:
        return self._text(element.start, self._end(element))

    def with_inner(self, element: Element, inner: dict[Element, str]) -> str:
        """An element's content, with other content in some of its descendants."""
        pieces, done = [], self._content_start(element)
        for one, content in inner.items():
            pieces += [self._text(done, one.start), f"{self.start_tag(one)}{content}</{one.name}>"]
            done = self._end(one)
        return "".join([*pieces, self._text(done, max(element.close, done))])

    def set_attribute(self, element: Element, name: str, value: str | None) -> None:
        tag = self._tags.get(element) or self.start_tag(element)
        self._tags[element] = with_attribute(tag, name, value)

    def set_content(self, element: Element, content: str) -> None:
        self._contents[element] = content

    def add_inside(self, element: Element, markup: str) -> None:
        if self._is_empty(element):
            self._contents[element] = self._contents.get(element, "") + markup
        else:
            self._changes.append((element.close, element.close, markup))

    def add_after(self, element: Element, markup: str) -> None:
        """On a line of its own, if that element has one."""
        end = self._end(element)
        self._changes.append((end, end, self._line_start(element) + markup))

    def add_before(self, element: Element, markup: str) -> None:
        self._changes.append((element.start, element.start, markup + self._line_start(element)))

    def __str__(self) -> str:
        changes = [*self._changes, *self._element_changes()]
        # Latin-1 has one character for each byte, which the offsets count.
        shifted = ((a - self._first, b - self._first, _as_bytes(new)) for a, b, new in changes)
        edited = replaced(self._data.decode("latin-1"), shifted)
        return self._indent + edited.encode("latin-1").decode(errors="surrogatepass")

    def _element_changes(self) -> Iterator[Replacement]:
        for element in self._tags | self._contents:
            tag = self._tags.get(element) or self.start_tag(element)
            inside = self._content_start(element)
            if element in self._contents:
                end_tag = f"</{element.name}>" * self._is_empty(element)
                yield element.start, element.close, tag + self._contents[element] + end_tag
            else:
                yield element.start, inside, f"{tag[:-1]}/>" if self._is_empty(element) else tag

    def _line_start(self, element: Element) -> str:
        before = self._text(self._first, element.start)
        return before[len(before.rstrip()) :] if "\n" in before[len(before.rstrip()) :] else ""

    def _text(self, start: int, end: int) -> str:
        return self._data[start - self._first : end - self._first].decode(errors="surrogatepass")

    def _content_start(self, element: Element) -> int:
        return element.start + tag_length(self._data, element.start - self._first)

    def _is_empty(self, element: Element) -> bool:
        return self._data.endswith(b"/>", 0, self._content_start(element) - self._first)

    def _end(self, element: Element) -> int:
        if self._is_empty(element):
            return self._content_start(element)
        return element.close + tag_length(self._data, element.close - self._first)


def _as_bytes(text: str) -> str:
    return utf8(text).decode("latin-1")


def with_attribute(markup: str, name: str, value: str | None) -> str:
    """Markup whose first tag has this attribute or, for None, lacks it."""
    position = len(re.split(r"[\s/>]", markup, maxsplit=1)[0])
    while found := _ATTRIBUTE.match(markup, position):
        if found[1] == name:
            if value is None:
                return markup[:position] + markup[found.end() :]
            quoted = escape(value)
            return f"{markup[: found.start(2) + 1]}{quoted}{markup[found.end() - 1 :]}"
        position = found.end()
    added = "" if value is None else f" {name}={attribute(value)}"
    return markup[:position] + added + markup[position:]


def with_attribute_on(document: str, tag: str, name: str, value: str) -> str:
    """With the attribute on every element of that tag where it is missing or empty."""

    def changed(found: re.Match[str]) -> str:
        own = {one[1]: one[2][1:-1] for one in _ATTRIBUTE.finditer(found["tag"] or "")}
        is_due = found["tag"] and not own.get(name)
        return with_attribute(found[0], name, value) if is_due else found[0]

    start_tag = rf"""<(?:\w+:)?{tag}(?=[\s>])(?:[^>"']|"[^"]*"|'[^']*')*+>"""
    return re.sub(rf"(?s)<!--.*?-->|<!\[CDATA\[.*?]]>|(?P<tag>{start_tag})", changed, document)


def xml_editor(
    change: Callable[[UnitText, Entry, Edit, CorpusFile], None],
) -> Callable[[CorpusFile, Sequence[IO[bytes]]], Editor]:
    """For `Format.editor`. An entry's origin begins with its element."""

    def editor(file: CorpusFile, outputs: Sequence[IO[bytes]]) -> Editor:
        def edited(entry: Entry, edit: Edit, text: str) -> str:
            unit = UnitText(entry.origin[0], text)
            change(unit, entry, edit, file)
            return encodable(str(unit), file.encoding)

        return Splicer(file, outputs, XmlCutter(file.chunks()), edited)

    return editor


class XmlCutter:
    """Spans count bytes of UTF-8."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._held = bytearray()
        self._position = 0

    def cut(self, span: range) -> tuple[str, str]:
        """The span gains its end tag, and the white space before it."""
        start, stop = span.start - self._position, span.stop - self._position
        while len(self._held) < stop:
            self._held += utf8(next(self._chunks))
        if not (self._held.endswith(b"/>", 0, stop) and tag_length(self._held, start) == len(span)):
            while (end := self._held.find(b">", stop)) < 0:
                self._held += utf8(next(self._chunks))
            stop = end + 1
        start = len(self._held[:start].rstrip())
        before, text = self._held[:start], self._held[start:stop]
        del self._held[:stop]
        self._position += stop
        return before.decode(errors="surrogatepass"), text.decode(errors="surrogatepass")

    def rest(self) -> Iterator[str]:
        return chain([self._held.decode(errors="surrogatepass")], self._chunks)
