"""The units that have one source and context, gathered on disk, and which translation wins."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from typing import NamedTuple

from diglot.corpus.formats.tmx.writing import Parts
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.plurals import is_next_form
from diglot.text.folding import composed
from diglot.text.languages import OTHER, closeness, regions_differ, written_language


class Held(NamedTuple):
    """A unit with a pair for each target. One from TMX keeps its `parts`."""

    pairs: list[Pair]
    parts: Parts | None = None


class Version(NamedTuple):
    """What one unit has in one language: nearly always a single pair."""

    unit: Held
    positions: list[int]
    order: int

    @property
    def pair(self) -> Pair:
        return self.unit.pairs[self.positions[0]]

    @property
    def wording(self) -> tuple[object, ...]:
        pairs = (self.unit.pairs[position] for position in self.positions)
        return tuple((composed(pair.target), pair.target_codes) for pair in pairs)

    @property
    def claim(self) -> tuple[bool, str, int]:
        """One that awaits a review loses to any other. Of equal dates, the one read last wins."""
        return self.pair.state != "fuzzy", self.pair._date, self.order


class Gathering(ExitStack):
    """Only a hash and a place of each unit are in memory. `languages` are the first ones met."""

    def __init__(self, languages: Languages) -> None:
        super().__init__()
        self.languages, self.count = languages, 0
        self._spool = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._places: dict[bytes, list[int]] = {}
        self._forms: list[Pair] = []

    def add(self, unit: Held) -> None:
        pair = unit.pairs[0]
        source, target = self.languages
        self.languages = Languages(source or pair.source_lang, target or pair.target_lang)
        tags = pair.source_lang, self.languages.source
        foreign = (
            tags[0] and closeness(tags[0], tags[1] or "") == OTHER and written_language(tags[0])
        )
        key = composed(pair.source), pair.source_codes, pair.context or "", foreign or ""
        digest = blake2b(ascii((*key, self._rank(pair))).encode(), digest_size=16).digest()
        self._places.setdefault(digest, []).append(self._spool.tell())
        self._spool.write(pickle.dumps(unit))
        self.count += 1

    def groups(self) -> Iterator[list[Held]]:
        """In the order in which their sources first came."""
        return (list(map(self._load, places)) for places in self._places.values())

    def _load(self, place: int) -> Held:
        self._spool.seek(place)
        unit: Held = pickle.load(self._spool)
        return unit

    def _rank(self, pair: Pair) -> int:
        """Tells apart a plural's forms that share a source, which are no rivals."""
        if not (self._forms and is_next_form(self._forms[-1], pair)):
            self._forms = []
        self._forms.append(pair)
        targets = dict.fromkeys(one.target for one in self._forms if one.source == pair.source)
        return list(targets).index(pair.target)


def rivalries(units: Sequence[Held], usual: str | None) -> list[list[Version]]:
    """The versions in each target language, the winner first. "de" is "de-DE", but not "de-AT".

    usual: the language of pairs that name none.
    """
    by_tag: dict[str, list[Version]] = {}
    for order, unit in enumerate(units):
        own: dict[str, list[int]] = {}
        for position, pair in enumerate(unit.pairs):
            if pair.target.strip() or pair.target_codes:
                own.setdefault(pair.target_lang or usual or "", []).append(position)
        for tag, positions in own.items():
            by_tag.setdefault(tag, []).append(Version(unit, positions, order))
    found: list[tuple[list[str], list[Version]]] = []
    for tag, versions in by_tag.items():
        orders = {version.order for version in versions}
        for tags, rivals in found:  # a unit with both "en" and "en-GB" means two languages
            if all(_are_alike(tag, t) for t in tags) and orders.isdisjoint(v.order for v in rivals):
                tags.append(tag)
                rivals += versions
                break
        else:
            found.append(([tag], versions))
    return [sorted(own, key=lambda version: version.claim, reverse=True) for _, own in found]


def _are_alike(one: str, other: str) -> bool:
    return written_language(one) == written_language(other) and not regions_differ(one, other)
