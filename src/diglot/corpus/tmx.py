"""TMX 1.1 to 1.4: which two of a unit's languages are meant, and the pair that they give."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from diglot.core.errors import InputError
from diglot.corpus.inline import corrected_unit, read_segments
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import NO_SOURCE, NO_TARGET, OTHER_LANGUAGES, Request, Unit, skip_reason
from diglot.corpus.xml_stream import Element
from diglot.text.languages import best_matches, normal_tag, primary_language

UNIT_TAGS = {"header", "tu"}

# OmegaT marks an alternative translation with the last three. The "x-Context" of Trados is a hash
# of the neighbouring segments, which nearly every unit has, and says nothing about meaning.
_CONTEXT_PROPERTIES = {"x-context", "id", "prev", "next"}


def read_tmx(elements: Iterator[Element], request: Request) -> Iterator[Unit]:
    """A unit's id is its `tuid`, or else its number in the file."""
    choice = _Choice(request)
    number = 0
    for element in elements:
        if element.tag == "header":
            choice.declared_source = element.attributes.get("srclang", "")
            continue
        number += 1
        variants = element.children("tuv")
        tags = _tags(variants)
        if not choice.settle(tags, element):
            for later in elements:
                choice.found.update(dict.fromkeys(_tags(later.children("tuv"))))
            found = ", ".join(sorted(set(map(normal_tag, choice.found)) - {""}))
            cause = f"the languages are {found}; choose two with --source-lang and --target-lang"
            raise InputError.at(request.name, element.line, cause)
        source, target = _positions(tags, choice.languages)
        if source is None or target is None:
            yield _unit_without_pair(element, tags, has_source=source is not None)
            continue
        target_segment = variants[target].child("seg")
        sides = read_segments(variants[source].child("seg"), target_segment, {})
        unit_id = element.attributes.get("tuid") or str(number)
        (source_text, source_codes), (target_text, target_codes) = sides
        place = request.name, element.line, unit_id
        pair = Pair(source_text, target_text, *place, _context(element), source_codes, target_codes)
        if (reason := skip_reason(pair)) or not target_segment:
            yield Unit(element.span, (), skipped=[reason or NO_TARGET])
        else:
            corrected = partial(corrected_unit, element, [target_segment])
            yield Unit(element.span, [pair], Languages(tags[source], tags[target]), (), corrected)


def _tags(variants: Sequence[Element]) -> tuple[str, ...]:
    return tuple(v.attributes.get("xml:lang") or v.attributes.get("lang", "") for v in variants)


def _context(unit: Element) -> str | None:
    properties = unit.children("prop")
    values = [p.text for p in properties if p.attributes.get("type") in _CONTEXT_PROPERTIES]
    return " | ".join(filter(None, values)) or None


def _unit_without_pair(element: Element, tags: tuple[str, ...], has_source: bool) -> Unit:
    if len(set(tags)) > 1:
        return Unit(element.span, (), skipped=[OTHER_LANGUAGES], other_languages=tags)
    return Unit(element.span, (), skipped=[NO_TARGET if has_source else NO_SOURCE])


@lru_cache(maxsize=4096)
def _positions(tags: tuple[str, ...], languages: Languages) -> tuple[int | None, int | None]:
    """Which variants are source and target: by exact tag first, then by primary language."""
    chosen: list[int | None] = [None, None]
    for reduced in (normal_tag, primary_language):
        for side, language in enumerate(languages):
            if language and chosen[side] is None:
                taken = {normal_tag(tags[index]) for index in chosen if index is not None}
                fitting = (i for i, tag in enumerate(tags) if reduced(tag) == reduced(language))
                chosen[side] = next((i for i in fitting if normal_tag(tags[i]) not in taken), None)
    return chosen[0], chosen[1]


class _Choice:
    """Fills in the languages that were not asked for, from the first unit that has two."""

    def __init__(self, request: Request) -> None:
        self.languages = request.wanted
        self.declared_source = ""
        self.found: dict[str, None] = {}
        self._request = request
        self._is_guess = not all(request.wanted)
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
        known = {primary_language(tag or "") for tag in self.languages}
        return len(distinct) == 2 and known >= set(map(primary_language, distinct))

    def _fill_in(self, tags: list[str], declared: str) -> None:
        source, target = self._request.wanted
        given = [best_matches(tag, tags)[:1] for tag in (source, target) if tag]
        if given and not given[0]:
            return
        free = [tag for tag in tags if [tag] not in given]
        if not source:
            source = next(iter(best_matches(declared, free)), None)
            self._is_guess = not (source and target)
            if not source and not target:
                self._request.say(f"{self._request.name}: taking {free[0]} as the source language.")
            source = source or free[0]
        self.languages = Languages(source, target or next(tag for tag in free if tag != source))
