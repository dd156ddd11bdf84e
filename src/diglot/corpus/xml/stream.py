"""XML as a stream of small trees, one for each translation unit.

Expat gives each element's exact line and byte offset, with which units are cut out of a file and
all else stays as it was. It opens nothing by itself, so no DTD or external entity is ever fetched.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from xml.parsers import expat

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile

MAX_DEPTH = 200
MAX_ENTITIES = 1000
MAX_UNIT_BYTES = 1 << 24
MAX_UNIT_ELEMENTS = 100_000

_DECLARATION = re.compile(rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_UNMARKED = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}  # from appendix F of the XML standard
_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")


@dataclass(slots=True, eq=False)
class Element:
    tag: str  # without the prefix of the root element
    name: str  # as written
    attributes: dict[str, str]
    parent: "Element | None"  # None inside a finished unit
    line: int
    start: int  # the offset of the start tag
    content: "list[str | Element]"  # empty outside units
    close: int = 0  # the offset of the end tag; for <empty/>, that of what follows
    is_broken: bool = False  # a unit that is malformed, and skipped

    @property
    def span(self) -> range:
        """Its bytes up to the end tag, whose length Expat does not tell."""
        return range(self.start, self.close)

    def children(self, tag: str) -> "list[Element]":
        return [item for item in self.content if type(item) is Element and item.tag == tag]

    def child(self, tag: str) -> "Element | None":
        for item in self.content:
            if type(item) is Element and item.tag == tag:
                return item
        return None

    def texts_of(self, tag: str) -> list[str]:
        """Those of its children of one kind that have any."""
        return [text for item in self.children(tag) if (text := item.text)]

    def descendants(self) -> "Iterator[Element]":
        for item in self.content:
            if isinstance(item, Element):
                yield item
                yield from item.descendants()

    def inherited(self, attribute: str) -> str | None:
        element: Element | None = self
        while element and attribute not in element.attributes:
            element = element.parent
        return element.attributes[attribute] if element else None

    @property
    def text(self) -> str:
        if len(self.content) == 1 and type(self.content[0]) is str:
            return self.content[0]
        return "".join(item if isinstance(item, str) else item.text for item in self.content)


def tag_length(markup: bytes | bytearray, start: int) -> int:
    """The length of the tag that begins at `start`, or 0 if it is not all there."""
    tag = _TAG.match(markup, start)
    return tag.end() - start if tag else 0


def root_fit(root: str) -> Callable[[str], float]:
    """For `Format.fit`. Any other XML fits a little, so that its root is named in the error."""
    pattern = re.compile(rf"<(?:\w+:)?{root}[\s>/]")

    def fit(start: str) -> float:
        is_xml = start.lstrip().startswith(("<?xml", "<!DOCTYPE", "<!--"))
        found = pattern.search(start) if is_xml else pattern.match(start.lstrip())
        return 1 if found else 0.6 * is_xml

    return fit


def declare_encoding(file: CorpusFile) -> None:
    if unmarked := _UNMARKED.get(file.head[:2]):
        file.encoding = unmarked
    elif declared := _DECLARATION.match(file.head):
        file.declare(declared[1].decode(), file.head.count(b"\n", 0, declared.end()) + 1)


def read_file(file: CorpusFile, root: str, unit_tags: Collection[str]) -> Iterator[Element]:
    """Each unit of a file, with all that is in it."""
    declare_encoding(file)
    forgive = file.forgive if file.skips else None
    return read_elements(file.chunks(), file.name, root, unit_tags, forgive)


def read_elements(
    texts: Iterable[str],
    name: str,
    root: str,
    unit_tags: Collection[str],
    forgive: Callable[[InputError, int], None] | None = None,
) -> Iterator[Element]:
    """Offsets count bytes of UTF-8. With `forgive`, reading goes on after a malformed unit."""
    builder = _Builder(name, root, unit_tags)
    blocks = chain(filter(None, map(utf8, texts)), [b""])
    held, first = bytearray(), 0  # what has been read since the start of the unit in hand
    for data in blocks:
        held += data
        while error := builder.feed(data, held if not first else None):
            if not (data and (unit := builder.unit)):
                raise error
            if not forgive:
                raise InputError(f"{error}; --on-error skip reads the other units")
            forgive(error, unit.line)
            end_tag = re.compile(rf"</{re.escape(unit.name)}\s*>".encode())
            while not (found := end_tag.search(held, unit.start - first)):
                if len(held) > MAX_UNIT_BYTES or not (more := next(blocks, b"")):
                    raise error
                held += more
            lines = held.count(b"\n", unit.start - first, found.end())
            builder.resume(first + found.start(), first + found.end(), unit.line + lines)
            if not (data := bytes(held[found.end() :])):
                break
        start = builder.unfinished(first + len(held))
        del held[: start - first]
        first = start
        yield from builder.finished
        builder.finished.clear()


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class _MalformedError(InputError):
    """A fault that need not spoil more than its unit."""


class _Builder:
    def __init__(self, name: str, root: str, unit_tags: Collection[str]) -> None:
        self.finished: list[Element] = []
        self.unit: Element | None = None
        self._name, self._root, self._unit_tags = name, root, unit_tags
        self._prefix, self._prolog = "", b""
        self._root_start: int | None = None
        self._current: Element | None = None
        self._depth = self._entities = self._unit_elements = self._unit_text = self._parsed = 0
        self._skipped_bytes = self._skipped_lines = 0  # those that the parser has not seen
        self.parser = self._new_parser(b"")
        self.parser.StartElementHandler = self._start_root

    def _new_parser(self, opening: bytes) -> expat.XMLParserType:
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.Parse(opening, False)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._check_entity
        parser.ExternalEntityRefHandler = self._refuse_external_entity
        parser.SkippedEntityHandler = self._refuse_unknown_entity
        return parser

    def feed(self, data: bytes, so_far: bytearray | None) -> InputError | None:
        """No data is the end. Returns the error if the XML is malformed.

        so_far: the file from its first byte, for as long as that is held.
        """
        try:
            self.parser.Parse(data, not data)
        except _MalformedError as error:
            return error
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if "amplification" in cause:
                raise self.refusal("entities expand past the limit") from error
            line = error.lineno + self._skipped_lines
            return InputError.at(self._name, line, f"malformed XML: {cause}")
        finally:
            if so_far and self._root_start:
                self._prolog = bytes(so_far[: self._root_start])
        return None

    def resume(self, close: int, position: int, line: int) -> None:
        """Give up the unit in hand, and go on after it with a new parser in the same elements."""
        assert self.unit
        self.unit.close, self.unit.is_broken = close, True
        self.finished.append(self.unit)
        self._current = outer = self.unit.parent
        names: list[str] = []
        while outer:
            names, outer = [outer.name, *names], outer.parent
        opening = self._prolog + "".join(f"<{name}>" for name in names).encode()
        self.parser, self.unit, self._depth = self._new_parser(opening), None, len(names)
        self._skipped_bytes, self._parsed = position - len(opening), position
        self._skipped_lines = line - 1 - opening.count(b"\n")

    def refusal(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        return kind.at(self._name, self.parser.CurrentLineNumber + self._skipped_lines, cause)

    def unfinished(self, fed: int) -> int:
        """Where the unit or the tag in hand begins."""
        self._parsed = max(self._parsed, self.parser.CurrentByteIndex + self._skipped_bytes)
        start = self.unit.start if self.unit else self._parsed * (self._root_start is not None)
        if fed - start > MAX_UNIT_BYTES:
            raise self._too_large()
        return start

    def _too_large(self) -> InputError:
        limit = f"{MAX_UNIT_BYTES >> 20} MiB or {MAX_UNIT_ELEMENTS:,} elements"
        return self.refusal(f"a unit, a tag or a comment is larger than the limit of {limit}")

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag != self._root:
            raise self.refusal(
                f"not TMX, XLIFF or a file of strings: the root element is <{name[:60]}>"
            )
        self._prefix, self._root_start = name.removesuffix(tag), self.parser.CurrentByteIndex
        self.parser.StartElementHandler = self._start
        self._start(name, attributes)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self.refusal(f"elements are nested deeper than the limit of {MAX_DEPTH}")
        parser, parent, tag = self.parser, self._current, name.removeprefix(self._prefix)
        line = parser.CurrentLineNumber + self._skipped_lines
        start = parser.CurrentByteIndex + self._skipped_bytes
        self._current = element = Element(tag, name, attributes, parent, line, start, [])
        if self.unit and parent:
            parent.content.append(element)
            self._unit_elements += 1
            if self._unit_elements > MAX_UNIT_ELEMENTS:
                raise self._too_large()
        elif tag in self._unit_tags:
            self.unit, self._unit_elements, self._unit_text = element, 0, 0

    def _end(self, _name: str) -> None:
        if element := self._current:
            element.close = self.parser.CurrentByteIndex + self._skipped_bytes
            self._current = element.parent
            self._depth -= 1
            if element is self.unit:
                self.finished.append(element)
                self.unit = None
            elif self.unit:
                element.parent = None  # without a cycle, a unit is freed as soon as it is used

    def _text(self, text: str) -> None:
        if self.unit and self._current:
            self._current.content.append(text)
            self._unit_text += len(text)  # entities can make it longer than the file
            if self._unit_text > MAX_UNIT_BYTES:
                raise self._too_large()

    def _check_entity(self, entity: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and "<" in value and not is_parameter:  # its elements would have no offsets
            raise self.refusal(f"the entity &{entity}; holds markup; only text is supported")
        self._entities += 1
        if self._entities > MAX_ENTITIES:
            raise self.refusal(f"more entities are declared than the limit of {MAX_ENTITIES:,}")

    def _refuse_external_entity(self, *_reference: object) -> int:
        raise self.refusal("an external entity is used, and such entities are never fetched")

    def _refuse_unknown_entity(self, entity: str, is_parameter: bool) -> None:
        if not is_parameter:
            cause = f"the entity &{entity}; is not defined in the file, and DTDs are never fetched"
            raise self.refusal(cause, _MalformedError)
