"""XML as a stream of small trees, one for each translation unit.

Expat gives each element's exact line and byte offset, with which units are cut out of a file and
all else stays as it was. It opens nothing by itself, so no DTD or external entity is ever fetched.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from xml.parsers import expat

from diglot.core.errors import InputError

MAX_DEPTH = 200
MAX_ENTITIES = 1000
MAX_UNIT_BYTES = 1 << 24
MAX_UNIT_ELEMENTS = 100_000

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
        return "".join(item if isinstance(item, str) else item.text for item in self.content)


def tag_length(markup: bytes | bytearray, start: int) -> int:
    """The length of the tag that begins at `start`, or 0 if it is not all there."""
    tag = _TAG.match(markup, start)
    return tag.end() - start if tag else 0


def read_elements(
    texts: Iterable[str], name: str, units_by_root: Mapping[str, Collection[str]]
) -> Iterator[Element]:
    """Yield the root, without its content, and then each unit with all that is in it."""
    builder = _Builder(name, units_by_root)
    fed = 0
    for text in chain(texts, [None]):
        data = (text or "").encode()
        fed += len(data)
        try:
            builder.parser.Parse(data, text is None)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if "amplification" in cause:
                raise builder.refusal("entities expand past the limit") from error
            raise InputError.at(name, error.lineno, f"malformed XML: {cause}") from error
        builder.check_size(fed)
        yield from builder.finished
        builder.finished.clear()


class _Builder:
    def __init__(self, name: str, units_by_root: Mapping[str, Collection[str]]) -> None:
        self.finished: list[Element] = []
        self._name = name
        self._units_by_root = units_by_root
        self._unit_tags: Collection[str] = ()
        self._prefix = ""
        self._current: Element | None = None
        self._unit: Element | None = None
        self._depth = self._entities = self._unit_elements = self._unit_text = self._parsed = 0
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start_root
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._check_entity
        parser.ExternalEntityRefHandler = self._refuse_external_entity
        parser.SkippedEntityHandler = self._refuse_unknown_entity

    def refusal(self, cause: str) -> InputError:
        return InputError.at(self._name, self.parser.CurrentLineNumber, cause)

    def check_size(self, fed: int) -> None:
        self._parsed = max(self._parsed, self.parser.CurrentByteIndex)
        if fed - (self._unit.start if self._unit else self._parsed) > MAX_UNIT_BYTES:
            raise self._too_large()

    def _too_large(self) -> InputError:
        limit = f"{MAX_UNIT_BYTES >> 20} MiB or {MAX_UNIT_ELEMENTS:,} elements"
        return self.refusal(f"a unit, a tag or a comment is larger than the limit of {limit}")

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag not in self._units_by_root:
            raise self.refusal(f"not TMX or XLIFF: the root element is <{name[:60]}>")
        self._prefix, self._unit_tags = name.removesuffix(tag), self._units_by_root[tag]
        self.parser.StartElementHandler = self._start
        self._start(name, attributes)
        self.finished += [self._current] if self._current else []

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self.refusal(f"elements are nested deeper than the limit of {MAX_DEPTH}")
        parser, parent, tag = self.parser, self._current, name.removeprefix(self._prefix)
        self._current = element = Element(
            tag, name, attributes, parent, parser.CurrentLineNumber, parser.CurrentByteIndex, []
        )
        if self._unit and parent:
            parent.content.append(element)
            self._unit_elements += 1
            if self._unit_elements > MAX_UNIT_ELEMENTS:
                raise self._too_large()
        elif tag in self._unit_tags:
            self._unit, self._unit_elements, self._unit_text = element, 0, 0

    def _end(self, _name: str) -> None:
        if element := self._current:
            element.close = self.parser.CurrentByteIndex
            self._current = element.parent
            self._depth -= 1
            if element is self._unit:
                self.finished.append(element)
                self._unit = None
            elif self._unit:
                element.parent = None  # without a cycle, a unit is freed as soon as it is used

    def _text(self, text: str) -> None:
        if self._unit and self._current:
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
            raise self.refusal(cause)
