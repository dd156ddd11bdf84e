"""Qt Linguist's .ts files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Filling, Format, holds_anything
from diglot.corpus.keyed.naming import language_of_path
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.plurals import (
    new_targets,
    plural_pairs,
    state_of,
    usual_form_count,
    usual_numbers,
)
from diglot.corpus.units import OBSOLETE, Edit, Entry, Provenance, skip_reason_or_fuzzy
from diglot.corpus.xml.editing import UnitText, with_attribute_on, xml_editor
from diglot.corpus.xml.stream import Element, read_file, root_fit
from diglot.corpus.xml.writing import NOT_IN_XML, escaped

_VARIANTS = "\x9c"  # Qt's own mark between a text's longer and shorter wordings
_BLANK_FORMS = re.compile(
    r"(<translation\b[^>]*>)(\s*<numerusform(?:></numerusform>|\s*/>))+(?=\s*</translation>)"
)


def _read(file: CorpusFile) -> Iterator[Entry]:
    """A message's context is its class, and its comment if it has one."""
    name, declared = "", None
    for element in read_file(file, "TS", {"name", "message"}):
        if element.tag == "name":
            name = element.text
            continue
        declared = declared or Languages(
            element.inherited("sourcelanguage"),
            element.inherited("language") or language_of_path(file.path),
        )
        translation = element.child("translation")
        kind = translation.attributes.get("type") if translation else None
        if element.is_broken:
            yield Entry.unreadable(element.span)
        elif kind in ("obsolete", "vanished"):
            yield Entry.skipped(element.span, OBSOLETE)
        else:
            pairs = _pairs(element, name, file, declared, is_fuzzy=kind == "unfinished")
            reasons = [
                skip_reason_or_fuzzy(one, untranslated=file.options.untranslated) for one in pairs
            ]
            yield Entry(element.span, pairs, reasons, declared, (element,))


def _pairs(
    message: Element, name: str, file: CorpusFile, declared: Languages, *, is_fuzzy: bool
) -> list[Pair]:
    source_lang, target_lang = file.languages(declared)
    translation, is_plural = message.child("translation"), _is_plural(message)
    first = Pair(
        _text(message.child("source")),
        "",
        file.name,
        message.line,
        message.attributes.get("id"),
        " | ".join(filter(None, (name, *message.texts_of("comment")))) or None,
        source_lang=source_lang,
        target_lang=target_lang,
        state="fuzzy" if is_fuzzy else None,
        notes=(*message.texts_of("extracomment"), *message.texts_of("translatorcomment")),
        syntax=("qt-plural" if is_plural else "qt",),
    )
    if not is_plural:
        target = _text(translation)
        return [replace(first, target=target, state=state_of(target, is_fuzzy=is_fuzzy))]
    targets = list(map(_text, translation.children("numerusform"))) if translation else []
    targets = targets or [""] * usual_form_count(target_lang)
    pairs = plural_pairs(first, first.source, targets, usual_numbers(target_lang, len(targets)))
    return pairs[:1] if len(targets) == 1 else pairs  # both sources are the same


def _is_plural(message: Element) -> bool:
    return message.attributes.get("numerus") == "yes"


def _text(element: Element | None) -> str:
    if not element:
        return ""
    if variants := element.children("lengthvariant"):
        return _VARIANTS.join(map(_text, variants))
    return "".join(item if isinstance(item, str) else _byte(item) for item in element.content)


def _byte(element: Element) -> str:
    value = element.attributes.get("value", "")
    try:
        return chr(int(value[1:], 16) if value.startswith("x") else int(value))
    except (ValueError, OverflowError):
        return element.text


def _markup(text: str) -> str:
    if _VARIANTS in text:
        return "".join(
            f"<lengthvariant>{_markup(t)}</lengthvariant>" for t in text.split(_VARIANTS)
        )
    first, *others = map(escaped, NOT_IN_XML.split(text))
    marks = (f'<byte value="x{ord(mark):x}"/>' for mark in NOT_IN_XML.findall(text))
    return first + "".join(mark + piece for mark, piece in zip(marks, others, strict=True))


def _change(text: UnitText, entry: Entry, edit: Edit, _file: CorpusFile) -> None:
    message = entry.origin[0]
    pairs = [edit.pairs.get(position, old) for position, old in enumerate(entry.pairs)]
    kind = "unfinished" if any(p.state in ("fuzzy", "untranslated") for p in pairs) else None
    translation = message.child("translation")
    forms = translation.children("numerusform") if translation else []
    content = _markup(pairs[0].target)
    if _is_plural(message):
        content = "".join(f"<numerusform>{_markup(pair.target)}</numerusform>" for pair in pairs)
    if edit.provenances:
        _add_provenance(text, message, [*edit.provenances.values()][-1])
    if not translation:
        opening = '<translation type="unfinished">' if kind else "<translation>"
        text.add_inside(message, f"{opening}{content}</translation>")
        return
    text.set_attribute(translation, "type", kind)
    if len(forms) == len(pairs):
        for position, target in new_targets(entry, edit).items():
            text.set_content(forms[position], _markup(target))
    elif new_targets(entry, edit):
        text.set_content(translation, content)


def _add_provenance(text: UnitText, message: Element, provenance: Provenance) -> None:
    """Linguist shows how the source differs from the old one."""
    old, source = provenance.origin.source, message.child("source")
    if source and old != _text(source) and not message.child("oldsource"):
        text.add_after(source, f"<oldsource>{_markup(old)}</oldsource>")
    note = escaped(provenance.note)
    if comment := message.child("translatorcomment"):
        text.add_inside(comment, f"\n{note}")
    elif translation := message.child("translation"):
        text.add_before(translation, f"<translatorcomment>{note}</translatorcomment>")
    else:
        text.add_inside(message, f"<translatorcomment>{note}</translatorcomment>")


def _started(file: CorpusFile, language: str | None) -> str | None:
    """With no language, lupdate gives each plural one form or two."""
    first = next(read_file(file, "TS", {"message"}), None)
    if not first or first.inherited("language"):
        return None
    if not (language := language_of_path(file.path) or language):
        return None
    text = with_attribute_on("".join(file.chunks()), "TS", "language", language.replace("-", "_"))
    count = usual_form_count(language)
    return _BLANK_FORMS.sub(lambda found: found[1] + found[2] * count, text)


def _fit(start: str) -> float:
    """A broken file should be refused, and not taken for TypeScript."""
    return 1 if re.search("(?m)^<(?:!DOCTYPE TS|TS version)", start) else root_fit("TS")(start)


_FILLING = Filling(lambda _entry: True, holds_anything, started=_started)
FORMATS = [Format("qt", (".ts",), _read, xml_editor(_change), fit=_fit, filling=_FILLING)]
