"""Several memories as one: duplicates out, and of rival translations the newest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.outputs import check_outputs
from diglot.core.progress import counted
from diglot.corpus.format import Export, warn_of
from diglot.corpus.formats.tmx.whole import WholeReader, joined
from diglot.corpus.formats.tmx.writing import Parts, document, parts_of
from diglot.corpus.outputs import inputs_of
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, corpus_pairs
from diglot.corpus.writing import PLURALS_PARTED, creator_for, write_corpus
from diglot.corpus.xml.writing import CONTROLS_CHANGED, NOT_IN_XML, language_tags
from diglot.text.languages import best_matches
from diglot.translate.versions import Gathering, Held, Version, rivalries


class Conflict(NamedTuple):
    """`dropped` has the newest pair with each other translation of the same source and context."""

    kept: Pair
    dropped: tuple[Pair, ...]


@dataclass
class Merge:
    """Every pair read is one of the `kept`, one of the `duplicates`, or dropped in a conflict.

    A unit of TMX has a pair for each target language. `pairs` is empty if a file was written.
    """

    kept: int = 0
    duplicates: int = 0
    conflicts: list[Conflict] = field(default_factory=list, repr=False)
    pairs: list[Pair] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        dropped = sum(len(conflict.dropped) for conflict in self.conflicts)
        return (
            f"Kept {counted(self.kept, 'pair')}; left out {counted(self.duplicates, 'duplicate')}, "
            f"and {counted(dropped, 'translation')} in {counted(len(self.conflicts), 'conflict')}."
        )


def merge(pairs: Pairs, path: PathLike | None = None) -> Merge:
    """Keep one translation of each source and context, and write them to `path` if it is given.

    From TMX to TMX, a unit keeps all that it has. docs/translating.md has the rules.

    >>> done = merge([("Open", "Offen"), ("Open", "Öffnen"), ("Open", "Öffnen")])
    >>> [pair.target for pair in done.pairs], done.duplicates, len(done.conflicts)
    (['Öffnen'], 1, 1)
    """
    if path:
        check_outputs(path, inputs=inputs_of(pairs))
        creator_for(path, advice="")
    is_tmx = bool(path and format_suffix(path) == ".tmx")
    asked = pairs._options.languages if isinstance(pairs, Corpus) else Languages()
    result, reader = Merge(), WholeReader(asked.source)
    with Gathering(asked) as gathering:
        for unit in _whole_units(pairs, reader) if is_tmx else _units(corpus_pairs(pairs)):
            gathering.add(unit)
            reader.source_lang = gathering.languages.source
        if isinstance(pairs, Corpus) and not gathering.count:
            raise InputError(f"{pairs}: the corpus has no translated pairs")
        source, target = gathering.languages
        groups = (_settled(units, target, result) for units in gathering.groups())
        if path and is_tmx:
            _write_tmx(groups, path, reader, Export(gathering.languages))
            return result
        kept = (own[0].pair for _, group in groups for own in group)
        if path:
            write_corpus(kept, path, source_lang=source, target_lang=target)
        else:
            result.pairs = list(kept)
    return result


class _Group(NamedTuple):
    """For each language, `agreeing` has the winner, and then the versions that say the same."""

    units: list[Held]
    agreeing: list[list[Version]]


def _units(pairs: Iterable[Pair]) -> Iterator[Held]:
    return (Held([pair]) for pair in pairs if pair.source.strip() and pair.target.strip())


def _whole_units(pairs: Pairs, reader: WholeReader) -> Iterator[Held]:
    if not isinstance(pairs, Corpus) or pairs._parallel:
        yield from _units(corpus_pairs(pairs))
        return
    for one in pairs._with(pairs._options._replace(several_targets=True))._files():
        if one.format.name == "tmx":
            yield from (Held(*unit) for unit in reader.read(one.file))
        else:
            yield from _units(one.pairs())


def _settled(units: list[Held], language: str | None, result: Merge) -> _Group:
    agreeing = []
    for versions in rivalries(units, language):
        by_wording: dict[object, list[Version]] = {}
        for version in versions:
            by_wording.setdefault(version.wording, []).append(version)
        winners, *losers = by_wording.values()
        agreeing.append(winners)
        result.kept += 1
        result.duplicates += len(versions) - len(by_wording)
        if losers:
            result.conflicts.append(Conflict(winners[0].pair, tuple(o[0].pair for o in losers)))
    return _Group(units, agreeing)


def _write_tmx(
    groups: Iterable[_Group], path: PathLike, reader: WholeReader, export: Export
) -> None:
    usual = cache(lambda: language_tags(export))  # it warns, so only if a pair names none
    source_lang = export.languages.source or usual()[0]

    def parts(unit: Held) -> Parts:
        if unit.parts:
            return unit.parts
        pair = unit.pairs[0]
        export.changes[CONTROLS_CHANGED] += bool(NOT_IN_XML.search(pair.source + pair.target))
        export.changes[PLURALS_PARTED] += bool(pair.form)
        return parts_of(
            pair, pair.source_lang or source_lang, pair.target_lang or usual()[1], export
        )

    def merged(group: _Group) -> Parts:
        if len(group.units) == 1 or not group.agreeing:
            whole = parts(group.units[-1])
        else:
            units = {version.order: version.unit for own in group.agreeing for version in own}
            made = {order: parts(unit) for order, unit in units.items()}
            winners = sorted(
                (own[0] for own in group.agreeing), key=lambda v: v.claim, reverse=True
            )
            kept = [(made[one.order], position) for one in winners for position in one.positions]
            whole = joined(kept, list(made.values()))
        own = whole.source.attributes.get("xml:lang", source_lang)
        if not best_matches(source_lang, [own]):
            whole.attributes["srclang"] = own
        return whole

    header = reader.header | {"srclang": source_lang}
    with open_output(path) as output:
        output.writelines(map(str.encode, document(map(merged, groups), header, reader.remarks)))
    warn_of(export.changes)
