"""A new target as the content of a segment, made of the unit's own code elements."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.pairs import Pair
from diglot.corpus.xml.editing import UnitText, with_attribute
from diglot.corpus.xml.segments import Content, Mark, is_line_break, parts_words
from diglot.corpus.xml.stream import Element
from diglot.corpus.xml.writing import CONTROLS_CHANGED, NOT_IN_XML, interleaved
from diglot.text.codes import moved_offsets, shown


class _Placed(NamedTuple):
    offset: int
    order: float  # among those at one offset
    mark: Mark
    is_copied: bool = False  # from the source


def target_markup(
    unit: UnitText, source: Content, old: Content, new: Pair, file: CorpusFile, *, has_cp: bool
) -> str:
    """A code takes the old target's element or else the source's. Annotations follow their words.

    has_cp: the format can spell the characters that XML cannot hold, as XLIFF 2 does.
    """
    codes = list(_codes(source, old, new))
    placed = _nested(sorted([*codes, *_annotations(old, new, codes)], key=lambda p: p[:2]), new)
    own_pairs = {
        mark.element.attributes.get("i") for mark in old.marks if mark.element.tag == "bpt"
    }
    markup = [(one.offset, _written(unit, one, own_pairs)) for one in placed]
    file.changes[CONTROLS_CHANGED] += not has_cp and bool(NOT_IN_XML.search(new.target))
    return interleaved(new.target, markup, _supplied_spaces(codes, source, old, new), has_cp=has_cp)


def _codes(source: Content, old: Content, new: Pair) -> Iterator[_Placed]:
    sides: list[dict[tuple[int, str], list[Mark]]] = [defaultdict(list), defaultdict(list)]
    for marks, content in zip(sides, (source, old), strict=True):
        for mark in content.marks:
            if mark.code:
                marks[mark.code.id, mark.code.kind].append(mark)
    # The halves of a pair come from one side, which may have written them in another form.
    own = {code[1:] for code in old.codes}
    copied = {code.id for code in new.target_codes if code[1:] not in own}
    for order, code in enumerate(new.target_codes):
        is_copied = code.id in copied and (code.id, code.kind) in sides[0]
        if not (spare := sides[not is_copied].get((code.id, code.kind))):
            raise InputError(f"{new.place}: the unit has no code {shown(code)} for its new target")
        mark = spare.pop(0) if len(spare) > 1 else spare[0]
        yield _Placed(min(max(code.offset, 0), len(new.target)), order, mark, is_copied)


def _annotations(old: Content, new: Pair, codes: list[_Placed]) -> Iterator[_Placed]:
    orders = {one.mark[1:3]: one.order for one in codes}
    opening = [(mark.offset, mark.part == "Start") for mark in old.marks if not mark.code]
    offsets, order = iter(moved_offsets(opening, old.text, new.target)), -1.0
    for mark in old.marks:
        if mark.code:
            order = max(order, orders.get(mark[1:3], order))
        else:
            yield _Placed(next(offsets), order + 0.5, mark)


def _nested(placed: list[_Placed], new: Pair) -> list[_Placed]:
    """Where an annotation crosses a code, the annotation ends where the code does."""
    nested: list[_Placed] = []
    stack: list[Mark] = []
    overdue: set[Element] = set()
    for one in placed:
        mark = one.mark
        if mark.part != "End":
            nested.append(one)
            stack += [mark] * bool(mark.part)
            continue
        if not mark.code:
            overdue.add(mark.element)
        else:
            while stack and not stack[-1].code:
                nested.append(one._replace(mark=stack.pop()._replace(part="End")))
            if not stack or stack.pop().element.name != mark.element.name:
                raise InputError(f"{new.place}: the new target's codes are not nested")
            nested.append(one)
        while stack and stack[-1].element in overdue:
            nested.append(one._replace(mark=stack.pop()._replace(part="End")))
    if stack:
        raise InputError(f"{new.place}: a code of the new target is opened and never closed")
    return nested


def _written(unit: UnitText, placed: _Placed, own_pairs: set[str | None]) -> str:
    _, element, part, _ = placed.mark
    if part:
        return unit.start_tag(element) if part == "Start" else f"</{element.name}>"
    markup, number = unit.whole(element), element.attributes.get("i")
    if placed.is_copied and number and number in own_pairs:  # in TMX, each pair's "i" is its own
        return with_attribute(markup, "i", f"{number}{'0' * max(len(i or '') for i in own_pairs)}")
    return markup


def _supplied_spaces(codes: list[_Placed], source: Content, old: Content, new: Pair) -> set[int]:
    """The spaces that reading puts in after line-break codes, and that the file does not have."""
    text, spaces = new.target, set()
    had_none = {(one.side, one.start) for side in (source, old) for one in side.stretches}
    for at, _, mark, is_copied in codes:
        if (
            text[at : at + 1] == " "
            and (int(not is_copied), mark.offset) in had_none
            and is_line_break(mark)
            and parts_words(text[at - 1 : at] + text[at + 1 : at + 2], 1)
        ):
            spaces.add(at)
    return spaces
