"""From the elements of TMX to entries."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from diglot.corpus.corpus_file import CorpusFile, SeveralLanguagesError
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import NO_SOURCE, NO_TARGET, OTHER_LANGUAGES, Entry, skip_reason
from diglot.corpus.xml.segments import read_contents
from diglot.corpus.xml.stream import Element, read_file
from diglot.text import languages
from diglot.text.languages import best_matches, closeness, normal_tag

# OmegaT marks an alternative translation with the last three. The "x-Context" of Trados is a hash
# of the neighbouring segments, which nearly every unit has, and says nothing about meaning.
CONTEXT_PROPERTIES = {"x-context", "id", "prev", "next"}


class Origin(NamedTuple):
    unit: Element
    source: Element
    target: Element | None
    target_tag: str | None  # for a variant that is yet to be added


def read(file: CorpusFile) -> Iterator[Entry]:
    """A unit's id is its `tuid`, or else its number in the file."""
    choice, number = _Choice(file), 0
    elements = read_file(file, "tmx", {"header", "tu"})
    for element in elements:
        if element.tag == "header":
            choice.declared_source = element.attributes.get("srclang", "")
            continue
        number += 1
        if element.is_broken:
            yield Entry.unreadable(element.span)
            continue
        variants = element.children("tuv")
        tags = tags_of(variants)
        if not choice.settle(tags, element):
            for later in elements:
                choice.found.update(dict.fromkeys(tags_of(later.children("tuv"))))
            found = sorted(set(map(normal_tag, choice.found)) - {""})
            raise SeveralLanguagesError.among(
                file.name, element.line, found, choice.languages.source, file.options.languages
            )
        wanted = choice.languages
        if file.options.untranslated and not wanted.source:  # no unit has had both languages yet
            stated = choice.declared_source
            is_open = len(tags) == 1 and stated.lower() in ("", "*all*")
            wanted = wanted._replace(source=tags[0] if is_open else stated)
        source, target = _positions(tags, wanted)
        if source is not None and target is not None:
            declared = Languages(tags[source], tags[target])
            origin = Origin(element, variants[source], variants[target], None)
            pair = pair_of(origin, number, declared, file)
            yield Entry(element.span, [pair], [skip_reason(pair)], declared, origin)
            continue
        has_others = len(set(tags)) > 1
        entry = Entry.skipped(element.span, OTHER_LANGUAGES if has_others else NO_SOURCE)
        if source is not None and (file.options.untranslated or not has_others):
            declared = Languages(tags[source], choice.languages.target)
            origin = Origin(element, variants[source], None, declared.target)
            pair = pair_of(origin, number, declared, file)
            entry = Entry(element.span, [pair], [skip_reason(pair) or NO_TARGET], declared, origin)
        yield entry._replace(other_languages=tags if has_others else ())


def pair_of(origin: Origin, number: int, declared: Languages, file: CorpusFile) -> Pair:
    unit, source_variant, target_variant, _ = origin
    source, target = read_contents(*segments_of(origin), {})
    own = unit.attributes | target_variant.attributes if target_variant else unit.attributes
    context, notes = _context_and_notes(unit, source_variant, target_variant)
    return Pair(
        source.text,
        target.text,
        file.name,
        unit.line,
        unit.attributes.get("tuid") or str(number),
        context,
        source.codes,
        target.codes,
        *file.languages(declared),
        state=None if target.text.strip() else "untranslated",
        notes=notes,
        created=file.time(own.get("creationdate")),
        changed=file.time(own.get("changedate")),
        _stretches=source.stretches + target.stretches,
    )


def segments_of(origin: Origin) -> tuple[Element | None, Element | None]:
    return origin.source.child("seg"), origin.target.child("seg") if origin.target else None


def tags_of(variants: Sequence[Element]) -> tuple[str, ...]:
    return tuple([v.attributes.get("xml:lang") or v.attributes.get("lang", "") for v in variants])


def _context_and_notes(
    unit: Element, *variants: Element | None
) -> tuple[str | None, tuple[str, ...]]:
    contexts, notes = [], []
    for owner in (unit, *variants):
        for item in owner.content if owner else ():
            if type(item) is Element:
                if item.tag == "note":
                    notes.append(item.text)
                elif owner is unit and item.attributes.get("type") in CONTEXT_PROPERTIES:
                    contexts.append(item.text)
    return " | ".join(filter(None, contexts)) or None, tuple(filter(None, notes))


@lru_cache(maxsize=4096)
def _positions(tags: tuple[str, ...], wanted: Languages) -> tuple[int | None, int | None]:
    """Which variants are source and target. Each side takes the closest that the other leaves."""
    chosen: list[int | None] = [None, None]
    for least in (languages.EXACT, languages.SAME_SCRIPT, languages.MAYBE_SAME_SCRIPT):
        for side, language in enumerate(wanted):
            if language and chosen[side] is None:
                taken = {normal_tag(tags[index]) for index in chosen if index is not None}
                fitting = (i for i, tag in enumerate(tags) if closeness(language, tag) >= least)
                chosen[side] = next((i for i in fitting if normal_tag(tags[i]) not in taken), None)
    return chosen[0], chosen[1]


class _Choice:
    """Fills in the languages that were not asked for, from the first unit that has two."""

    def __init__(self, file: CorpusFile) -> None:
        self.languages = file.options.languages
        self.declared_source = ""
        self.found: dict[str, None] = {}
        self._file = file
        self._is_guess = not all(self.languages)
        self._seen: set[tuple[str, ...]] = set()

    def settle(self, tags: tuple[str, ...], unit: Element) -> bool:
        """Take note of a unit's languages, and tell whether the choice is still the only one."""
        if not self._is_guess or tags in self._seen:
            return True
        self._seen.add(tags)
        self.found.update(dict.fromkeys(tags))
        distinct = list({normal_tag(tag): tag for tag in tags if tag}.values())
        if len(distinct) < 2:
            return True
        if not all(self.languages):
            self._fill_in(distinct, unit.attributes.get("srclang") or self.declared_source)
        if not self._is_guess:
            return True
        if not all(self.languages):
            return len(distinct) == 2  # it lacks the one language that was asked for
        known = [tag or "" for tag in self.languages]
        return len(distinct) == 2 and all(best_matches(tag, known) for tag in distinct)

    def _fill_in(self, tags: list[str], declared: str) -> None:
        source, target = self._file.options.languages
        given = [best_matches(tag, tags)[:1] for tag in (source, target) if tag]
        if given and not given[0]:
            return
        free = [tag for tag in tags if [tag] not in given]
        if not source:
            source = next(iter(best_matches(declared, free)), None)
            self._is_guess = not (source and target)
            if not source and not target:
                self._file.say(f"{self._file.name}: taking {free[0]} as the source language.")
            source = source or free[0]
        self.languages = Languages(source, target or next(tag for tag in free if tag != source))
