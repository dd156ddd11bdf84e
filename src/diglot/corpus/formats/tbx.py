"""TBX 2 and 3: a concept gives a pair for each of its terms in the two languages."""

from collections.abc import Iterable, Iterator
from itertools import product

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile, SeveralLanguagesError
from diglot.corpus.format import Export, Format
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import NO_SOURCE, NO_TARGET, Edit, Entry, skip_reason
from diglot.corpus.xml.editing import UnitText, xml_editor
from diglot.corpus.xml.stream import Element, declare_encoding, read_file, root_fit
from diglot.corpus.xml.writing import (
    DECLARATION,
    attribute,
    escaped,
    fit_for_xml,
    language_attributes,
)
from diglot.text.languages import best_matches

_MOST_PAIRS = 10_000  # of one concept
_STATUS_TYPES = "administrativestatus", "normativeauthorization", "usagestatus", "status"
_FITS = {root: root_fit(root) for root in ("martif", "tbx")}


def _read(file: CorpusFile) -> Iterator[Entry]:
    declare_encoding(file)
    start = file.head.decode(file.encoding, "replace").lstrip("\ufeff")
    root = max(_FITS, key=lambda name: _FITS[name](start))
    source, target = file.options.languages
    for concept in read_file(file, root, {"termEntry", "conceptEntry"}):
        if concept.is_broken:
            yield Entry.unreadable(concept.span)
            continue
        sections = [one for one in concept.descendants() if one.tag in ("langSet", "langSec")]
        by_tag = {one.attributes.get("xml:lang", ""): one for one in sections}
        source = source or next(
            iter(best_matches(concept.inherited("xml:lang") or "", by_tag) or by_tag), None
        )
        own = next(iter(best_matches(source or "", by_tag)), None)
        others = [tag for tag in by_tag if tag != own]
        if own and not file.options.languages.target:
            found = list(dict.fromkeys(filter(None, (target, *others))))
            if len(found) > 1:
                wanted = file.options.languages
                raise SeveralLanguagesError.among(
                    file.name, concept.line, [own, *found], own, wanted
                )
            target = next(iter(found), None)
        other = next(iter(best_matches(target or "", others)), None)
        if own is None or other is None:
            yield Entry.skipped(concept.span, NO_TARGET if own else NO_SOURCE)
        else:
            yield _entry(concept, by_tag[own], by_tag[other], Languages(own, other), file)


def _entry(
    concept: Element, source: Element, target: Element, tags: Languages, file: CorpusFile
) -> Entry:
    source_lang, target_lang = file.languages(tags)
    shared = [f"flags: {flags}"] if (flags := concept.attributes.get("weblate-flags")) else []
    ours, theirs = _terms(source), _terms(target)
    if len(ours) * len(theirs) > _MOST_PAIRS:
        raise InputError.at(
            file.name, concept.line, f"more pairs of terms than the limit of {_MOST_PAIRS:,}"
        )
    both = list(product(ours, theirs))
    pairs = [
        Pair(
            one.text,
            other.text,
            file.name,
            other.line,
            concept.attributes.get("id"),
            source_lang=source_lang,
            target_lang=target_lang,
            notes=(*shared, *notes),
        )
        for (one, _), (other, notes) in both
    ]
    origin = concept, [other for _, (other, _) in both]
    return Entry(concept.span, pairs, list(map(skip_reason, pairs)) or [NO_TARGET], tags, origin)


def _terms(section: Element) -> list[tuple[Element, list[str]]]:
    """Each with the notes that follow it."""
    terms: list[tuple[Element, list[str]]] = []
    for element in section.descendants():
        if element.tag == "term":
            terms.append((element, []))
        elif terms and element.tag.rpartition(":")[2].lower() in ("termnote", *_STATUS_TYPES):
            kind = element.attributes.get("type", element.tag.rpartition(":")[2])
            terms[-1][1].append(
                f"{'status' if kind.lower() in _STATUS_TYPES else kind}: {element.text}"
            )
    return terms


def _change(text: UnitText, entry: Entry, edit: Edit, _file: CorpusFile) -> None:
    for position, new in edit.pairs.items():
        text.set_content(entry.origin[1][position], escaped(new.target))


def _create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    """TBX 2, which more tools read than 3. Each pair is a concept."""
    tags = language_attributes(export)
    yield (
        f'{DECLARATION}<martif type="TBX" xml:lang={tags[0]}>\n'
        "  <martifHeader>\n"
        "    <fileDesc><sourceDesc><p>Written by diglot</p></sourceDesc></fileDesc>\n"
        "  </martifHeader>\n  <text>\n    <body>\n"
    )
    for number, pair in enumerate(fit_for_xml(pairs, export, untranslated=False), 1):
        export.note_state(pair)
        export.changes["inline codes and contexts were left out"] += bool(
            pair.source_codes or pair.target_codes or pair.context
        )
        status, flags, notes = _parted_notes(pair)
        yield f'      <termEntry id="c{number}"{flags}>\n'
        if notes:
            yield f"        <note>{notes}</note>\n"
        for tag, text, own in zip(tags, (pair.source, pair.target), ("", status), strict=True):
            term = f"<tig><term>{escaped(text)}</term>{own}</tig>"
            yield f"        <langSet xml:lang={tag}>{term}</langSet>\n"
        yield "      </termEntry>\n"
    yield "    </body>\n  </text>\n</martif>\n"


def _parted_notes(pair: Pair) -> tuple[str, str, str]:
    """As markup. A note such as "status: forbidden" must stay where `_terms` finds it."""
    about_term, flags, others = "", "", []
    for note in pair.notes:
        kind, _, value = (part.strip() for part in note.partition(":"))
        if kind == "flags" and not flags:
            flags = f" weblate-flags={attribute(value)}"
        elif value and kind == kind.lower():
            kind = "administrativeStatus" if kind == "status" else kind
            about_term += f"<termNote type={attribute(kind)}>{escaped(value)}</termNote>"
        else:
            others.append(escaped(note))
    return about_term, flags, "\n".join(others)


def _fit(start: str) -> float:
    return max(fit(start) for fit in _FITS.values())


FORMATS = [Format("tbx", (".tbx",), _read, xml_editor(_change), _create, _fit, has_variants=True)]
