"""Text and codes as XML, for new files and new targets."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from html import escape

from diglot.core.progress import log
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Export
from diglot.corpus.pairs import Pair, Stretch
from diglot.corpus.units import check_length
from diglot.corpus.xml.stream import Element
from diglot.text.codes import Code
from diglot.text.languages import is_undetermined, normal_tag

_IN_ATTRIBUTES = str.maketrans({'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"})
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CONTROLS_CHANGED = "control characters, which XML cannot hold, became spaces"

# A code's tag and attributes, given whether its other half is there and whether it breaks the line
CodeStyle = Callable[[Code, bool, bool], tuple[str, str]]


def escaped(text: str, *, has_cp: bool = False) -> str:
    """Text as XML content. A character that XML cannot hold becomes a <cp> or else a space."""
    text = escape(text, quote=False).replace("\r", "&#13;")
    return NOT_IN_XML.sub(lambda one: f'<cp hex="{ord(one[0]):04X}"/>' if has_cp else " ", text)


def encodable(markup: str, encoding: str) -> str:
    """With a reference for each character that the encoding lacks."""
    return markup.encode(encoding, "xmlcharrefreplace").decode(encoding)


def fits_xml(_file: CorpusFile, text: str) -> bool:
    return not NOT_IN_XML.search(text)


def attribute(value: str) -> str:
    return f'"{escape(NOT_IN_XML.sub(" ", value), quote=False).translate(_IN_ATTRIBUTES)}"'


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    return f"<{name}{''.join(f' {key}={attribute(value)}' for key, value in attributes.items())}>"


def markup_of(item: str | Element) -> str:
    """Written anew, so that it needs neither the entities nor the encoding of its own file."""
    if isinstance(item, str):
        return escaped(item)
    tag, inside = start_tag(item.tag, item.attributes), "".join(map(markup_of, item.content))
    return f"{tag}{inside}</{item.tag}>" if inside else f"{tag[:-1]}/>"


def interleaved(
    text: str,
    markup: Sequence[tuple[int, str]],
    left_out: Collection[int] = (),
    *,
    has_cp: bool = False,
) -> str:
    """Text as XML content, with markup at rising offsets. `left_out` are offsets of its spaces."""
    parts: list[str] = []
    done = 0
    for offset, tag in [*markup, (len(text), "")]:
        parts += escaped(text[done + (done in left_out) : offset], has_cp=has_cp), tag
        done = offset
    return "".join(parts)


def segment_markup(pair: Pair, side: int, style: CodeStyle, *, highlights: bool) -> str:
    text, codes = (pair.target, pair.target_codes) if side else (pair.source, pair.source_codes)
    if not codes and not pair._stretches:
        return escaped(text)
    stretches = [one for one in pair._stretches if one.side == side]
    in_text = [
        one for one in stretches if one.within == text and one.kind in ("break", "highlight")
    ]
    singles = {code.offset: code for code in codes if code.kind == "alone"}
    breaks = {one.start for one in in_text if one.kind == "break"} & singles.keys()
    opened, closed = ({c.id for c in codes if c.kind == kind} for kind in ("open", "close"))
    markup = _tags_of([one for one in in_text if one.kind == "highlight" and highlights], "hi")
    for code in codes:
        is_break = code.offset in breaks and singles[code.offset] is code
        tag, attributes = style(code, code.id in opened & closed, is_break)
        subflows = {one for one in stretches if one.kind == "subflow" and one.within == code.native}
        inside = interleaved(code.native, _tags_of(sorted(subflows), "sub"))
        markup.append(
            (code.offset, f"<{tag} {attributes}" + (f">{inside}</{tag}>" if inside else "/>"))
        )
    return interleaved(text, sorted(markup, key=lambda one: one[0]), breaks)


def _tags_of(stretches: list[Stretch], name: str) -> list[tuple[int, str]]:
    """Stretches lie within one another or apart."""
    tags: list[tuple[int, str]] = []
    ends: list[int] = []
    for one in sorted(stretches, key=lambda one: (one.start, -one.end)):
        while ends and ends[-1] <= one.start:
            tags.append((ends.pop(), f"</{name}>"))
        attributes = "".join(
            f" {key}={attribute(value)}" for key, value in one.attributes if ":" not in key
        )
        tags.append((one.start, f"<{name}{attributes}>"))
        ends.append(one.end)
    return tags + [(end, f"</{name}>") for end in reversed(ends)]


def fit_for_xml(pairs: Iterable[Pair], export: Export, *, untranslated: bool) -> Iterator[Pair]:
    """untranslated: the format has a place for a source that awaits its translation."""
    for pair in pairs:
        check_length(pair)
        source, target = (NOT_IN_XML.sub(" ", side) for side in (pair.source, pair.target))
        is_awaited = untranslated and pair.state == "untranslated"
        if not (source.strip() and (target.strip() or is_awaited)):
            export.changes["pairs with a blank side were left out"] += 1
            continue
        export.changes[CONTROLS_CHANGED] += (source, target) != (pair.source, pair.target)
        export.written += 1
        yield pair


def language_attributes(export: Export) -> tuple[str, str]:
    source, target = language_tags(export)
    return attribute(source), attribute(target)


def language_tags(export: Export) -> tuple[str, str]:
    source = export.languages.source or "und"
    target = export.languages.target or ("und" if export.languages.source else "und-x-target")
    for side, tag in (("source", source), ("target", target)):
        if is_undetermined(tag):
            log.warning(f'the {side} language is written as "{tag}"; name it with --{side}-lang')
    if normal_tag(source) == normal_tag(target):
        log.warning(f'both sides are {source}, so the target is written as "{target}-x-target"')
        target += "-x-target"
    return source, target
