"""A translation's entries: one for each key of its source."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Filling, Format, holds_anything, is_encodable
from diglot.corpus.keyed.editing import Paired, Spot, TreeEditor
from diglot.corpus.keyed.naming import Origin, language_of_path, origin_of
from diglot.corpus.keyed.tree import Dialect, Document, Key, Node, Place, Slot, plural_slot
from diglot.corpus.pairs import Languages, Pair, with_fault
from diglot.corpus.plurals import category_pairs, state_of
from diglot.corpus.units import STALE, Entry, skip_reason
from diglot.text.languages import primary_language
from diglot.text.plural_categories import numbers_by_category

_NO_SPAN = range(0)


def keyed_format(name: str, suffixes: tuple[str, ...], dialect: Dialect) -> Format:
    editor = partial(TreeEditor, dialect)
    filling = Filling(holds=holds_anything if dialect.has_escapes else is_encodable, is_whole=True)
    return Format(name, suffixes, partial(_read, dialect), editor, is_keyed=True, filling=filling)


def origin_of_file(file: CorpusFile) -> Origin | None:
    if source := file.options.source_file:
        return Origin(source, language_of_path(source), language_of_path(file.path))
    return origin_of(file.path, file.options.languages.source)


def _read(dialect: Dialect, file: CorpusFile) -> Iterator[Entry]:
    if not (origin := origin_of_file(file)):
        raise InputError(
            f"{file.name}: it holds one language, and is no translation of a file nearby; name the "
            "translations or their folder, with any --source-lang, or give both files by -s and -t"
        )
    source = dialect.parse(CorpusFile(origin.source, file.options, file.say))
    if file.is_blank:
        text = dialect.blank(source, file.options.languages.target or origin.target_lang)
        copy = BytesIO(text.encode(source.file.encoding))
        target = dialect.parse(CorpusFile(file.path, file.options, file.say, copy))
        file.encoding = source.file.encoding
    else:
        target = dialect.parse(file)
    declared = Languages(
        source.language or origin.source_lang, target.language or origin.target_lang
    )
    if file.options.source_file:  # the user knows better than a name does
        given = zip(file.options.languages, declared, strict=True)
        declared = Languages(*(asked or found for asked, found in given))
    elif target.language and primary_language(target.language) != primary_language(
        origin.target_lang or ""
    ):
        cause = f"its name says {origin.target_lang}, but it declares {target.language}"
        raise target.error(target.root.start, cause)
    source_lang, target_lang = file.languages(declared)
    blank = Pair("", "", file.name, source_lang=source_lang, target_lang=target_lang)
    known: set[Place] = set()
    for key in dialect.keys(source):
        known.update(key.wholes)
        found = [
            one for slot in key.slots for one in _pairs(slot, key, source, target, blank, dialect)
        ]
        if found:
            spots = [spot for _, spot in found]
            pairs = [_checked(pair, target.find(spot.place)) for pair, spot in found]
            known.update(spot.place for spot in spots)
            paired = Paired(source, target, key, spots)
            yield Entry(_NO_SPAN, pairs, list(map(skip_reason, pairs)), declared, paired, key.name)
    for key in dialect.keys(target):
        if key.slots and known.isdisjoint(key.wholes):
            yield Entry(_NO_SPAN, (), (STALE,), declared, Paired(source, target, key, ()))


def _pairs(
    slot: Slot, key: Key, source: Document, target: Document, blank: Pair, dialect: Dialect
) -> Iterator[tuple[Pair, Spot]]:
    def line_of(places: Sequence[Place]) -> int:
        nodes = (target.find(place) for place in (*places, *key.wholes))
        return target.line(next(filter(None, nodes), target.root).start)

    model = slot.forms["other"] if slot.forms else slot.place
    text = source.text_at(model) or ""
    first = replace(
        blank, source=text, unit=slot.name, notes=key.notes, syntax=dialect.syntax(text)
    )
    places, sources = dict(slot.forms), _forms(source, slot.forms)
    if not places and target.text_at((*model, "other")) is not None:  # only the target varies
        places, sources, model = (
            dict(plural_slot(model).forms),
            {"other": text},
            (*model, model[-1]),
        )
    own = target.text_at(slot.place)
    if not places or (own is not None and not slot.numbered and not _forms(target, places)):
        pair = replace(
            first, target=own or "", line=line_of([slot.place]), state=state_of(own or "")
        )
        yield pair, Spot(slot.place, slot.place)
        return
    counted = [name for name, own in numbers_by_category(blank.target_lang).items() if own]
    if slot.numbered and len(counted) not in (0, 2):
        places = {name: slot.numbered(at) for at, name in enumerate(counted)}
    for name, pair in category_pairs(first, sources, _forms(target, places), places):
        place = places[name]
        like = place if name in sources and place == slot.forms.get(name) else model
        yield (
            replace(pair, line=line_of([place, *places.values()])),
            Spot(place, like, is_form=True),
        )


def _checked(pair: Pair, node: Node | None) -> Pair:
    return with_fault(pair, node.fault) if node else pair


def _forms(document: Document, places: Mapping[str, Place]) -> dict[str, str]:
    texts = {name: document.text_at(place) for name, place in places.items()}
    return {name: text for name, text in texts.items() if text is not None}
