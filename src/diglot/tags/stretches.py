"""Which stretches of a target lack marks, and the target put together again."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from diglot.align.bitext import MAX_TOKENS
from diglot.core.errors import InputError
from diglot.corpus.messages import (
    is_only_the_count,
    messages_of,
    repeats_next_pair,
    serves_one_number,
)
from diglot.corpus.pairs import Pair
from diglot.tags.branches import excerpt, stretches_to_mark
from diglot.tags.evidence import Sides
from diglot.tags.items import is_mark, mark_key, read_row
from diglot.tags.matching import find_twins, lacking
from diglot.text.codes import Codes
from diglot.text.messages.message import Branch, Message


class Unfinished(NamedTuple):
    """A part of a target that lacks marks: all of it but for edge line breaks, or one branch."""

    start: int
    end: int
    sides: Sides


def unfinished_stretches(pair: Pair) -> list[Unfinished]:
    source, target = messages_of(pair)
    if not any(map(is_mark, source.parts)) or repeats_next_pair(pair):
        return []
    if source.branches or target.branches:
        places = list(stretches_to_mark(source, target))
    else:  # msgfmt wants the line breaks at the edges to stay there
        start, end = len(target.text) - len(target.text.lstrip("\n")), len(target.text.rstrip("\n"))
        whole = Branch((), 0, len(target.text))
        is_inner = start < end and not pair.target_codes
        places = [(_needed(pair, source, target), Branch((), start, end) if is_inner else whole)]
    stretches = []
    for own, branch in places:
        sides = Sides(read_row(own), read_row(excerpt(target, branch)))
        if not lacking(sides.source, find_twins(sides.source, sides.target)):
            continue
        if (length := max(len(sides.source), len(sides.target)) - 2) > MAX_TOKENS:
            raise InputError(
                f"{pair.place}: a side has {length:,} words and tags, and the limit is "
                f"{MAX_TOKENS:,}; split the segment"
            )
        stretches.append(Unfinished(branch.start, branch.end, _numbered_alike(sides)))
    return stretches


def _needed(pair: Pair, source: Message, target: Message) -> Message:
    """The source, in which the placeholders that a right target may lack count as words.

    Those are the repeats of one that it has, and the count of a form that serves one number.
    """
    spare = Counter(mark_key(part) for part in target.parts if part.kind == "placeholder")
    present = {argument.key for argument in target.arguments}
    absent = [argument for argument in source.arguments if argument.key not in present]
    is_free = serves_one_number(pair) and is_only_the_count(absent, source)
    parts = []
    for part in source.parts:
        is_spared = False
        if part.kind == "placeholder" and part.arguments:
            spare[mark_key(part)] -= 1
            is_repeat = part.arguments[0].key in present and not part.arguments[0].is_by_order
            is_spared = spare[mark_key(part)] < 0 and (is_free or is_repeat)
        parts.append(part._replace(kind="escape") if is_spared else part)
    return source._replace(parts=tuple(parts))


def _numbered_alike(sides: Sides) -> Sides:
    """In a target that has `%2$s`, a `%s` can only go as `%1$s`."""
    numbered = {
        one.family
        for item in sides.target.items
        for one in item.arguments
        if one.name.isdigit() and not one.is_by_order
    }
    for at, item in enumerate(sides.source.items if numbered else ()):
        if item.text and item.is_unnumbered and len(item.arguments) == 1:
            family, name, *_ = item.arguments[0]
            if family in numbered:
                number = f"{name}$" if family == "printf" else name
                sides.source.items[at] = item._replace(text=item.text[0] + number + item.text[1:])
    return sides


def put_together(pair: Pair, stretches: list[Unfinished], marked: list[tuple[str, Codes]]) -> Pair:
    text, codes = pair.target, list(pair.target_codes)
    for (start, end, _), (new, own) in zip(stretches[::-1], marked[::-1], strict=True):
        text, growth = text[:start] + new + text[end:], len(new) - (end - start)
        codes = [
            *(code for code in codes if code.offset < start),
            *(code._replace(offset=code.offset + start) for code in own),
            *(code._replace(offset=code.offset + growth) for code in codes if code.offset > end),
        ]
    return replace(pair, target=text, target_codes=tuple(codes))
