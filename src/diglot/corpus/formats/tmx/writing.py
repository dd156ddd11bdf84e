"""New TMX files, from pairs or from the parts of other files' units."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from diglot import __version__
from diglot.corpus.format import Export
from diglot.corpus.pairs import Pair
from diglot.corpus.xml import writing
from diglot.text.codes import Code


class Variant(NamedTuple):
    """A `<tuv>`. Its `content` is markup."""

    attributes: dict[str, str]
    content: str


class Parts(NamedTuple):
    """A `<tu>`. `remarks` are the markup of its notes and properties, each with what it tells."""

    attributes: dict[str, str]
    remarks: list[tuple[str, str]]
    source: Variant
    targets: list[Variant]

    def __str__(self) -> str:
        variants = (self.source, *self.targets)
        lines = [markup for _, markup in self.remarks]
        lines += (
            f"{writing.start_tag('tuv', one.attributes)}{one.content}</tuv>" for one in variants
        )
        inside = "".join(f"      {line}\n" for line in lines)
        return f"    {writing.start_tag('tu', self.attributes)}\n{inside}    </tu>\n"


def create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    tags = writing.language_tags(export)
    units = (
        parts_of(one, *tags, export)
        for one in writing.fit_for_xml(pairs, export, untranslated=False)
    )
    return document(units, {"srclang": tags[0]})


def document(
    units: Iterable[Parts], header: Mapping[str, str], remarks: Iterable[str] = ()
) -> Iterator[str]:
    """`header` has the attributes that are not the usual ones, and `remarks` are its content."""
    usual = {"creationtool": "diglot", "creationtoolversion": __version__, "segtype": "sentence"}
    usual |= {"o-tmf": "diglot", "adminlang": "en", "srclang": "*all*", "datatype": "unknown"}
    tag = writing.start_tag("header", {**usual, **header})
    inside = "".join(f"    {remark}\n" for remark in remarks)
    whole = f"{tag}\n{inside}  </header>" if inside else f"{tag[:-1]}/>"
    yield f'{writing.DECLARATION}<tmx version="1.4">\n  {whole}\n  <body>\n'
    yield from map(str, units)
    yield "  </body>\n</tmx>\n"


def parts_of(pair: Pair, source_lang: str, target_lang: str, export: Export) -> Parts:
    export.note_state(pair)
    dates = (re.sub("[-:]", "", date or "") for date in (pair.created, pair.changed))
    known = zip(("tuid", "creationdate", "changedate"), (pair.unit, *dates), strict=True)
    remarks = [(f"note {note}", f"<note>{writing.escaped(note)}</note>") for note in pair.notes]
    if pair.context:
        context = f'<prop type="x-context">{writing.escaped(pair.context)}</prop>'
        remarks.insert(0, ("context", context))
    source, target = (
        Variant(
            {"xml:lang": tag},
            f"<seg>{writing.segment_markup(pair, side, _code_style, highlights=True)}</seg>",
        )
        for side, tag in enumerate((source_lang, target_lang))
    )
    return Parts({name: value for name, value in known if value}, remarks, source, [target])


def _code_style(code: Code, is_paired: bool, is_break: bool) -> tuple[str, str]:
    number, opens = f'"{code.id}"', code.kind == "open"
    if code.kind == "alone":
        return "ph", f"x={number}" + ' type="lb"' * is_break
    if not is_paired:
        return "it", f'pos="{"begin" if opens else "end"}" x={number}'
    return ("bpt", f"i={number} x={number}") if opens else ("ept", f"i={number}")
