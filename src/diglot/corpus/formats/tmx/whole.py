"""Units of TMX with all their languages, notes and properties, to be joined into a new file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.tmx.reading import CONTEXT_PROPERTIES, Origin, pair_of, tags_of
from diglot.corpus.formats.tmx.writing import Parts, Variant
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.xml.stream import Element, read_file
from diglot.corpus.xml.writing import markup_of
from diglot.text.languages import best_matches

_OF_THE_FILE = "segtype", "datatype", "adminlang"
_OF_A_VERSION = "creationdate", "creationid", "changedate", "changeid"


@dataclass
class WholeReader:
    """`source_lang` is the first one met, unless it is given. The rest is for the new header."""

    source_lang: str | None
    header: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, None] = field(default_factory=dict)

    def read(self, file: CorpusFile) -> Iterator[tuple[list[Pair], Parts]]:
        """A pair for each of a unit's `targets`. With none, one pair has just its source."""
        declared, number = "", 0
        for unit in read_file(file, "tmx", {"header", "tu"}):
            if unit.tag == "header":
                declared = unit.attributes.get("srclang", "")
                own = {k: v for k, v in unit.attributes.items() if k in _OF_THE_FILE}
                self.header = own | self.header
                self.remarks |= dict.fromkeys(markup for _, markup in _remarks(unit))
                continue
            number += 1
            if unit.is_broken or not (variants := unit.children("tuv")):
                continue
            tags = tags_of(variants)
            wanted = self.source_lang, unit.attributes.get("srclang"), declared
            tag = next((t for one in wanted if one for t in best_matches(one, tags)), tags[0])
            self.source_lang = self.source_lang or tag
            source = variants.pop(tags.index(tag))
            pairs = [
                pair_of(Origin(unit, source, target, None), number, Languages(tag, own), file)
                for target, own in zip(variants, tags_of(variants), strict=True)
            ] or [pair_of(Origin(unit, source, None, None), number, Languages(tag), file)]
            attributes = _namespaces(unit) | unit.attributes
            targets = list(map(_variant, variants))
            yield pairs, Parts(attributes, _remarks(unit), _variant(source), targets)


def joined(kept: Sequence[tuple[Parts, int]], same: Sequence[Parts]) -> Parts:
    """The first kept target's unit with all the kept targets, and what only the `same` remark."""
    host = kept[0][0]
    targets = []
    for parts, position in kept:
        target = parts.targets[position]
        if parts is not host:  # it must not take on the host's dates
            own = {k: v for k, v in parts.attributes.items() if k in _OF_A_VERSION}
            spaces = {k: v for k, v in parts.attributes.items() if k.startswith("xmlns:")}
            target = target._replace(attributes=spaces | own | target.attributes)
        targets.append(target)
    remarks = list(host.remarks)
    for parts in same:
        told = {what for what, _ in remarks}
        remarks += (remark for remark in parts.remarks if remark[0] not in told)
    return host._replace(remarks=remarks, targets=targets)


def _remarks(owner: Element) -> list[tuple[str, str]]:
    def told(remark: Element) -> str:
        if (kind := remark.attributes.get("type")) in CONTEXT_PROPERTIES:
            return "context"
        return f"prop {kind}" if remark.tag == "prop" else f"note {remark.text}"

    children = (item for item in owner.content if isinstance(item, Element))
    return [(told(child), markup_of(child)) for child in children if child.tag != "tuv"]


def _variant(element: Element) -> Variant:
    attributes = {"xml:lang" if k == "lang" else k: v for k, v in element.attributes.items()}
    children = (item for item in element.content if isinstance(item, Element))
    return Variant(attributes, "".join(map(markup_of, children)))


def _namespaces(unit: Element) -> dict[str, str]:
    root = unit
    while root.parent:
        root = root.parent
    return {name: value for name, value in root.attributes.items() if name.startswith("xmlns:")}
