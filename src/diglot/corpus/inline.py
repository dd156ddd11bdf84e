"""The content of a TMX or XLIFF segment, as text with inline codes beside it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from diglot.corpus.codes import moved_offsets
from diglot.corpus.pairs import Code, CodeKind, Codes
from diglot.corpus.units import Corrections
from diglot.corpus.xml_stream import Element, tag_length

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

# What is inside these elements is native code. Inside any other, such as <g> or <mrk>, it is text.
_CODE_KINDS: dict[str, CodeKind] = {
    **dict.fromkeys(("bpt", "bx", "sc", "it"), "open"),
    **dict.fromkeys(("ept", "ex", "ec"), "close"),
    **dict.fromkeys(("ph", "x", "ut"), "alone"),
}
_SPANNING_CODES = {"g", "pc"}
_CODE_POINT = re.compile(r"0*(?:10|[0-9a-f])?[0-9a-f]{1,4}", re.IGNORECASE)


class _Markup(NamedTuple):
    element: Element
    part: Literal["Start", "End", ""]  # "" is the whole element


class Segment(NamedTuple):
    text: str = ""
    codes: Codes = ()


def read_segments(
    source: Element | None, target: Element | None, natives: Mapping[str, str]
) -> tuple[Segment, Segment]:
    """Both sides, their codes numbered alike. `natives` is the <originalData> of XLIFF 2."""
    numbers: dict[Hashable, int] = {}
    return _segment(source, natives, numbers), _segment(target, natives, numbers)


def _segment(
    element: Element | None, natives: Mapping[str, str], numbers: dict[Hashable, int]
) -> Segment:
    if element is None:
        return Segment()
    if len(element.content) == 1 and isinstance(element.content[0], str):
        return Segment(element.content[0])
    text, marks = _text_and_markup(element)
    codes = []
    seen: Counter[Hashable] = Counter()
    unclosed: dict[Hashable, int] = {}
    for offset, (code, part) in marks:
        if not (kind := _kind(code, part)):
            continue
        get, native = code.attributes.get, _native(code, part, natives)
        link = code if part else get("i") or get("rid") or get("startRef") or get("id")
        if kind == "close" and link in unclosed:
            number = unclosed.pop(link)
        elif kind == "close" and unclosed and code.tag in ("ept", "ex") and not get("rid"):
            number = unclosed.popitem()[1]
        else:
            identity = kind, get("x") or get("id") or native or get("type")
            seen[identity] += 1
            number = numbers.setdefault((identity, seen[identity]), len(numbers) + 1)
            if kind == "open" and code.tag != "it":
                unclosed[link or code] = number
        codes.append(Code(offset, kind, number, native))
    return Segment(text, tuple(codes))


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


def _text_and_markup(element: Element) -> tuple[str, list[tuple[int, _Markup]]]:
    texts, marks, length = [], [], 0
    for piece in _pieces(element):
        if isinstance(piece, str):
            texts.append(piece)
            length += len(piece)
        else:
            marks.append((length, piece))
    return "".join(texts), marks


def _pieces(element: Element) -> Iterator[str | _Markup]:
    for item in element.content:
        if isinstance(item, str):
            yield item
        elif item.tag == "cp":
            yield _character(item.attributes.get("hex", ""))
        elif item.tag in _CODE_KINDS or _is_deleted(item):
            yield _Markup(item, "")
        else:
            yield _Markup(item, "Start")
            yield from _pieces(item)
            yield _Markup(item, "End")


def _character(digits: str) -> str:
    number = int(digits, 16) if _CODE_POINT.fullmatch(digits) else 0xFFFD
    return "\ufffd" if 0xD800 <= number <= 0xDFFF else chr(number)


def _is_deleted(element: Element) -> bool:
    """A tracked deletion of Trados or memoQ."""
    get = element.attributes.get
    return get("mtype") == "x-sdl-deleted" or get("mq:tctype") == "del"


def escaped(text: str) -> str:
    """Text as XML content. A character that XML cannot hold becomes a space."""
    return escape(NOT_IN_XML.sub(" ", text), {"\r": "&#13;"})


def interleaved(text: str, markup: Sequence[tuple[int, str]]) -> str:
    """Text as XML content, with markup put in at rising offsets."""
    parts: list[str] = []
    done = 0
    for offset, tag in markup:
        parts += escaped(text[done:offset]), tag
        done = offset
    return "".join([*parts, escaped(text[done:])])


def corrected_unit(
    unit: Element, targets: Sequence[Element], text: str, corrections: Corrections
) -> str:
    """A unit's XML with new text in some targets. Their markup follows the words around it."""
    data = text.encode()
    for index in sorted(corrections, key=lambda index: -targets[index].start):
        target, new = targets[index], corrections[index]
        old, marks = _text_and_markup(target)
        opening = [(at, mark.part == "Start" or _kind(*mark) == "open") for at, mark in marks]
        offsets = moved_offsets(opening, old, new)
        tags = [_written(*mark) for _, mark in marks]
        content = interleaved(new, list(zip(offsets, tags, strict=True)))
        start = target.start - unit.start
        start += tag_length(data, start)
        data = data[:start] + content.encode() + data[target.close - unit.start :]
    return data.decode()


def _written(element: Element, part: str) -> str:
    if part == "End":
        return f"</{element.name}>"
    attributes = "".join(f" {key}={quoteattr(value)}" for key, value in element.attributes.items())
    if part == "Start":
        return f"<{element.name}{attributes}>"
    inside = "".join(escaped(i) if isinstance(i, str) else _written(i, "") for i in element.content)
    return f"<{element.name}{attributes}" + (f">{inside}</{element.name}>" if inside else "/>")
