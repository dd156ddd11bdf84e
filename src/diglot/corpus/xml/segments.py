"""The content of a TMX or XLIFF segment, as text with inline codes beside it."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Literal, NamedTuple

from diglot.corpus.pairs import Stretch
from diglot.corpus.xml.stream import Element
from diglot.text.codes import Code, CodeKind, Codes
from diglot.text.messages.parser import tag_in_code

# What is inside these elements is native code. Inside any other, such as <g> or <mrk>, it is text.
_CODE_KINDS: dict[str, CodeKind] = {
    **dict.fromkeys(("bpt", "bx", "sc", "it"), "open"),
    **dict.fromkeys(("ept", "ex", "ec"), "close"),
    **dict.fromkeys(("ph", "x", "ut"), "alone"),
}
_SPANNING_CODES = {"g", "pc"}
_BREAK_TYPES = {"lb", "pb", "cb", "xlf:lb", "xlf:pb", "x-br", "x-lb", "x-tab", "x-html-br"}
_BREAK_NATIVES = {"\\n", "\\t", "\\line", "\\tab", "\\par"}
_CODE_POINT = re.compile(r"0*(?:10|[0-9a-f])?[0-9a-f]{1,4}", re.IGNORECASE)


class Mark(NamedTuple):
    """An element in a segment, or one of its tags. One that is no code only annotates the text."""

    offset: int
    element: Element
    part: Literal["Start", "End", ""]  # "" is the whole element
    code: Code | None = None


class Content(NamedTuple):
    text: str = ""
    codes: Codes = ()
    marks: tuple[Mark, ...] = ()
    stretches: tuple[Stretch, ...] = ()


def read_contents(
    source: Element | None, target: Element | None, natives: Mapping[str, str]
) -> tuple[Content, Content]:
    """Both sides, their codes numbered alike. `natives` is the <originalData> of XLIFF 2."""
    numbers: dict[Hashable, int] = {}
    return _content(source, 0, natives, numbers), _content(target, 1, natives, numbers)


def is_line_break(mark: Mark) -> bool:
    if not mark.code or mark.code.kind != "alone":
        return False
    get, native = mark.element.attributes.get, mark.code.native
    if {get("ctype"), get("type"), get("subType")} & _BREAK_TYPES:
        return True
    tag = tag_in_code(mark.code) if native[1:3].lower() == "br" else None
    return tag.name == "br" if tag else native.isspace() or native.strip() in _BREAK_NATIVES


def parts_words(text: str, offset: int) -> bool:
    """Whether there is text on both sides of an offset, with no space."""
    return 0 < offset < len(text) and not (text[offset - 1].isspace() or text[offset].isspace())


def _content(
    element: Element | None, side: int, natives: Mapping[str, str], numbers: dict[Hashable, int]
) -> Content:
    if element is None:
        return Content()
    if len(element.content) == 1 and isinstance(element.content[0], str):
        return Content(element.content[0])
    texts, marks, length = [], [], 0
    for piece in _pieces(element):
        if isinstance(piece, str):
            texts.append(piece)
            length += len(piece)
        else:
            marks.append(Mark(length, *piece))
    text, marks = "".join(texts), list(_numbered(marks, natives, numbers))
    stretches = list(_stretches(text, marks, side))
    if any(map(is_line_break, marks)):
        text, marks, breaks = _with_breaks(text, marks)
        stretches = [Stretch("break", side, text, at, at + 1) for at in breaks]
        stretches += _stretches(text, marks, side)
    codes = tuple([mark.code for mark in marks if mark.code])
    return Content(text, codes, tuple(marks), tuple(stretches))


def _numbered(
    marks: list[Mark], natives: Mapping[str, str], numbers: dict[Hashable, int]
) -> Iterator[Mark]:
    seen: dict[Hashable, int] = {}
    unclosed: dict[Hashable, int] = {}
    for mark in marks:
        offset, element, part, _ = mark
        if not (kind := _kind(element, part)):
            yield mark
            continue
        get, native = element.attributes.get, _native(element, part, natives)
        link = element if part else get("i") or get("rid") or get("startRef") or get("id")
        if kind == "close" and link in unclosed:
            number = unclosed.pop(link)
        elif kind == "close" and unclosed and element.tag in ("ept", "ex") and not get("rid"):
            number = unclosed.popitem()[1]
        else:
            identity = kind, get("x") or get("id") or get("startRef") or native or get("type")
            seen[identity] = seen.get(identity, 0) + 1
            key = ((kind, get("copyOf")), 1) if get("copyOf") else (identity, seen[identity])
            number = numbers.setdefault(key, len(numbers) + 1)
            if kind == "open" and element.tag != "it":
                unclosed[link or element] = number
        yield Mark(offset, element, part, Code(offset, kind, number, native))


def _with_breaks(text: str, marks: list[Mark]) -> tuple[str, list[Mark], list[int]]:
    """A reader sees a line break between two words, so the text gets a space after such a code."""
    breaks: list[int] = []
    pieces, moved, done = [], [], 0
    for mark in marks:
        if breaks:
            at = mark.offset + len(breaks)
            moved.append(mark._replace(offset=at, code=mark.code and mark.code._replace(offset=at)))
        else:
            moved.append(mark)
        if mark.offset > done and parts_words(text, mark.offset) and is_line_break(mark):
            pieces.append(text[done : mark.offset])
            breaks.append(moved[-1].offset)
            done = mark.offset
    return " ".join([*pieces, text[done:]]), moved, breaks


def _stretches(text: str, marks: list[Mark], side: int) -> Iterator[Stretch]:
    starts = {}
    for offset, element, part, code in marks:
        if element.tag == "hi" and part == "Start":
            starts[element] = offset
        elif element.tag == "hi":
            attributes = tuple(element.attributes.items())
            yield Stretch("highlight", side, text, starts[element], offset, attributes)
        elif code and not part and element.child("sub"):
            position = 0
            for item in element.content:
                end = position + len(item if isinstance(item, str) else item.text)
                if isinstance(item, Element) and item.tag == "sub":
                    attributes = tuple(item.attributes.items())
                    yield Stretch("subflow", side, code.native, position, end, attributes)
                position = end


def _kind(code: Element, part: str) -> CodeKind | None:
    if code.tag in _SPANNING_CODES:
        return "open" if part == "Start" else "close"
    if code.tag == "it" and code.attributes.get("pos") in ("end", "close"):
        return "close"
    return _CODE_KINDS.get(code.tag)


def _native(code: Element, part: str, natives: Mapping[str, str]) -> str:
    get = code.attributes.get
    stored = natives.get(get(f"dataRef{part}", "")) or ("" if part else code.text)
    return stored or get("equiv-text") or get(f"disp{part}") or get(f"equiv{part}", "")


def _pieces(element: Element) -> Iterator[str | tuple[Element, Literal["Start", "End", ""]]]:
    for item in element.content:
        if isinstance(item, str):
            yield item
        elif item.tag == "cp":
            yield _character(item.attributes.get("hex", ""))
        elif item.tag in _CODE_KINDS or _is_deleted(item) or item.tag in ("sm", "em"):
            yield item, ""
        else:
            yield item, "Start"
            yield from _pieces(item)
            yield item, "End"


def _character(digits: str) -> str:
    number = int(digits, 16) if _CODE_POINT.fullmatch(digits) else 0xFFFD
    return "\ufffd" if 0xD800 <= number <= 0xDFFF else chr(number)


def _is_deleted(element: Element) -> bool:
    """A tracked deletion of Trados or memoQ."""
    get = element.attributes.get
    return get("mtype") == "x-sdl-deleted" or get("mq:tctype") == "del"
