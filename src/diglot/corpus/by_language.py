"""A corpus of several target languages as one part for each, less the files that cannot be read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.corpus.corpus_file import SeveralLanguagesError
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.corpus.selection import OpenFile, merge_notice, skip_notice
from diglot.corpus.units import NO_TARGET, OTHER_LANGUAGES, UNREADABLE, Entry
from diglot.text.languages import standard_tag, written_language

UNDETERMINED = "und"

_HELD_BYTES, _PAIR_BYTES = 60_000_000, 400  # files beyond that are read again when needed


def language_of(pair: Pair) -> str:
    return standard_tag(pair.target_lang) if pair.target_lang else UNDETERMINED


@dataclass
class _Reading:
    """What one pass over a file found, by target language. `pairs` can be gone through again."""

    pairs: Collection[Pair] | Corpus
    tags: set[str] = field(default_factory=set)  # those that have pairs
    skipped: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


class LanguagePart:
    """The pairs with these target languages, in the corpus's order."""

    def __init__(self, tags: Collection[str], readings: list[_Reading]) -> None:
        self._tags = tags
        self._readings = [one for one in readings if not one.tags.isdisjoint(tags)]
        counts = (one.skipped[tag] for one in readings for tag in tags if tag in one.skipped)
        self.skipped: Counter[str] = sum(counts, Counter())

    def __bool__(self) -> bool:
        return bool(self._readings)

    def __iter__(self) -> Iterator[Pair]:
        for reading in self._readings:
            tags = reading.tags.intersection(self._tags)
            yield from (pair for pair in reading.pairs if language_of(pair) in tags)


class LanguageParts:
    """`parts` are in the order of their tags. `errors` has the files that were left out."""

    def __init__(self, pairs: Pairs) -> None:
        self.errors: dict[str, InputError] = {}
        self._readings: list[_Reading] = []
        self._room = _HELD_BYTES
        self._are_variants = False
        if isinstance(pairs, Corpus):
            self._read(pairs._with(pairs._options._replace(several_targets=True)))
        else:
            self._readings.append(reading := _Reading(listed(pairs)))
            reading.tags.update(map(language_of, reading.pairs))
        self.parts = self._parts()
        self.skipped = sum((part.skipped for part in self.parts.values()), Counter[str]())
        if isinstance(pairs, Corpus):
            self._tell(pairs)

    def _read(self, corpus: Corpus) -> None:
        corpus._keep_pipes()
        selection = corpus._selection()
        for index, path in enumerate(selection.paths):
            try:
                try:
                    self._readings.append(self._scan(selection.open(index), corpus._alone(path)))
                except SeveralLanguagesError as error:
                    if not error.choices:
                        raise
                    self._readings += [self._variant(corpus, path, one) for one in error.choices]
                    self._are_variants = True
            except SeveralLanguagesError:
                raise
            except InputError as error:
                if str(error) not in map(str, self.errors.values()):  # a source serves many files
                    self.errors[display_name(path)] = error
        if not (self.errors or self._are_variants):
            selection.check_found()

    def _variant(self, corpus: Corpus, path: PathLike, languages: Languages) -> _Reading:
        """One language of a file whose units have several. A near one does not stand in for it."""
        alone, tag = corpus._alone(path, languages), standard_tag(languages.target or "")
        reading = self._scan(alone._selection().open(0), alone, only=tag)
        skipped = sum(reading.skipped.values(), Counter[str]())
        skipped[NO_TARGET] += skipped.pop(OTHER_LANGUAGES, 0)
        reading.skipped = {tag: skipped}
        return reading

    def _scan(self, opened: OpenFile, again: Corpus, only: str | None = None) -> _Reading:
        reading, held, room = _Reading(again), [], self._room
        for pair in opened._replace(entries=_counting(opened, reading.skipped)).pairs():
            tag = language_of(pair)
            if only and tag != only:
                reading.skipped[only][NO_TARGET] += 1
                continue
            reading.tags.add(tag)
            if (room := room - _PAIR_BYTES - 2 * len(pair.source) - 2 * len(pair.target)) > 0:
                held.append(pair)
        if room > 0:
            reading.pairs, self._room = held, room
        reading.skipped[UNDETERMINED][UNREADABLE] += opened.file.unreadable.total()
        # An obsolete or an unreadable unit names no language, but its file does.
        named = sorted({*reading.tags, *reading.skipped} - {UNDETERMINED})
        if named and UNDETERMINED not in reading.tags:
            reading.skipped[named[0]] += reading.skipped.pop(UNDETERMINED)
        return reading

    def _parts(self) -> dict[str, LanguagePart]:
        """Regions of one language, with no other language beside them, are one memory."""
        filled = {tag for reading in self._readings for tag in reading.tags}
        tags = filled | {t for one in self._readings for t, own in one.skipped.items() if +own}
        named = sorted(tags - {UNDETERMINED})
        if len(named) < 2 or not (self._are_variants or len(set(map(written_language, named))) > 1):
            return {", ".join(named) or UNDETERMINED: LanguagePart(tags, self._readings)}
        return {tag: LanguagePart({tag}, self._readings) for tag in sorted(tags)}

    def _tell(self, corpus: Corpus) -> None:
        if len(self.parts) == 1 and "," in (tags := next(iter(self.parts))):
            corpus._say(merge_notice(tags.split(", ")))
        if self.skipped:
            corpus._say(skip_notice(self.skipped))


def _counting(opened: OpenFile, skipped: dict[str, Counter[str]]) -> Iterator[Entry]:
    for entry in opened.entries:
        if any(entry.reasons):
            is_wanted = OTHER_LANGUAGES not in entry.reasons
            tag = is_wanted and opened.file.languages(entry.languages).target
            skipped[tag or UNDETERMINED].update(filter(None, entry.reasons))
        yield entry
