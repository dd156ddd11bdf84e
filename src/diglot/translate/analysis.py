"""How much of a job the memory already has, by the bands that quotes are made in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from diglot.core.progress import progress
from diglot.corpus.format import Filling
from diglot.corpus.pairs import Pair
from diglot.corpus.plurals import messages_in
from diglot.corpus.reading import Corpus, listed
from diglot.corpus.units import Entry
from diglot.memory.matches import ALMOST, best_similarity
from diglot.memory.model import TranslationModel
from diglot.memory.results import MAX_CHARACTERS, percent
from diglot.text.folding import composed
from diglot.text.messages.parser import parse_message
from diglot.text.scripts import UNSPACED
from diglot.translate.awaited import corpus_for, worded
from diglot.translate.exact import code_layout, is_in_context, ranked_exact

_FLOORS = {"100%": 100, "95-99%": 95, "85-94%": 85, "75-84%": 75, "50-74%": 50, "no match": 0}
BANDS = "in context", "100%", "repetitions", *list(_FLOORS)[1:], "translated", "locked"

Sources: TypeAlias = Iterable[Pair | Sequence[str] | str]


@dataclass(slots=True)
class Volume:
    """`characters` are those of scripts without spaces, which are no part of `words`."""

    segments: int = 0
    words: int = 0
    characters: int = 0

    def __add__(self, other: "Volume") -> "Volume":
        return Volume(
            self.segments + other.segments,
            self.words + other.words,
            self.characters + other.characters,
        )


@dataclass
class MatchAnalysis:
    """`files` has the volume in each band for each file. Pairs from no file are under ""."""

    files: dict[str, dict[str, Volume]] = field(default_factory=dict)

    @property
    def bands(self) -> dict[str, Volume]:
        """Of all files together."""
        return {band: sum((own[band] for own in self.files.values()), Volume()) for band in BANDS}

    @property
    def total(self) -> Volume:
        """Of all bands and files."""
        return sum(self.bands.values(), Volume())


def analyze(
    sources: Sources, model: TranslationModel, *, translated: bool = False
) -> MatchAnalysis:
    """Count a corpus, or any pairs or sources, by their best match in the memory.

    translated: put the segments that have a translation into the match bands too.

    >>> model = TranslationModel.train([("Open the file", "Ouvrir le fichier")])
    >>> bands = analyze(["Open the file…", "Open the file…", "Quit"], model).bands
    >>> [(band, volume.words) for band, volume in bands.items() if volume.segments]
    [('repetitions', 3), ('95-99%', 3), ('no match', 1)]
    """
    result, seen = MatchAnalysis(), set[tuple[str, object]]()
    with progress("Matching") as advance:
        for pair, band in _segments(sources, model, translated=translated):
            if not band:
                key = composed(pair.source), code_layout(pair.source_codes)
                band = "repetitions" if key in seen else _band(pair, model)
                if band not in ("in context", "100%"):
                    seen.add(key)
            if (name := pair.file or "") not in result.files:
                result.files[name] = {band: Volume() for band in BANDS}
            result.files[name][band] += volume_of(pair)
            advance(1)
    return result


def volume_of(pair: Pair) -> Volume:
    """A word is what stands between spaces and has a letter or a digit. Markup is none."""
    message = parse_message(pair.source, (), pair.syntax)
    prose = " ".join(pair.source[start:end] for start, end in message.prose)
    words = sum(any(map(str.isalnum, chunk)) for chunk in UNSPACED.sub(" ", prose).split())
    return Volume(1, words, len(UNSPACED.findall(prose)))


def _segments(
    sources: Sources, model: TranslationModel, *, translated: bool
) -> Iterator[tuple[Pair, str | None]]:
    """Each with its band, if the file alone tells that. A plural has one for each source."""
    for entry, filling in _entries(sources, model):
        shown = set(worded(entry))
        for message in messages_in(entry.pairs):
            own = [position for position in message if position in shown]
            pairs = [entry.pairs[position] for position in own]
            band = None
            if not translated and all(map(_is_done, pairs)):
                band = "translated"
            elif any(filling.is_locked(entry, position) for position in own):
                band = "locked"
            yield from ((pair, band) for pair in {pair.source: pair for pair in pairs}.values())


def _entries(sources: Sources, model: TranslationModel) -> Iterator[tuple[Entry, Filling]]:
    if isinstance(sources, Corpus) and not sources._parallel:
        for _, format, entries in corpus_for(model, sources)._files():
            yield from ((entry, format.filling) for entry in entries)
        return
    given = [sources] if isinstance(sources, str) else sources
    pairs = listed((one, "") if isinstance(one, str) else one for one in given)
    yield Entry(range(0), pairs), Filling()


def _is_done(pair: Pair) -> bool:
    if pair.form and pair.form.position not in pair.form.lacking and not pair.target.strip():
        return True  # a form that no whole number takes
    return bool(pair.target.strip()) and pair.state != "fuzzy"


def _band(pair: Pair, model: TranslationModel) -> str:
    stores = model._current().reader.stores
    if exact := next(ranked_exact(stores, pair, pair.source), None):
        if code_layout(pair.source_codes) == code_layout(exact.pair.source_codes):
            return "in context" if is_in_context(pair, exact.pair) else "100%"
        similarity = ALMOST
    elif len(pair.source) > MAX_CHARACTERS:
        similarity = 0
    else:
        similarity = min(best_similarity(stores, pair.source, _FLOORS["50-74%"] / 100), ALMOST)
    return next(band for band, floor in _FLOORS.items() if percent(similarity) >= floor)
