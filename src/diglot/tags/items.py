"""One side of a pair as a row of words and marks. A mark is a tag, a placeholder or a code."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools
from diglot.text.codes import Code, CodeKind, Codes
from diglot.text.messages.message import Argument, Message, Part
from diglot.text.messages.parser import parse_message, tag_in_code
from diglot.text.messages.xml_tags import VOID_ELEMENTS
from diglot.text.tokenizer import prose_tokens

_SAME_SIGNS = str.maketrans("。、" + "'`‘’‚“”„«»‹›「」『』", ".," + '"' * 16)


class Item(NamedTuple):
    kind: CodeKind | Literal["word", "edge"]
    text: str = ""  # empty for a code
    before: str = ""  # the white space before it
    part: Part | None = None

    @property
    def code(self) -> Code | None:
        return self.part.code if self.part else None

    @property
    def markup(self) -> str:
        return self.code.native if self.code else self.text

    @property
    def is_mark(self) -> bool:
        return self.kind not in ("word", "edge")

    @property
    def link(self) -> str:
        """What an opening shares with its closing."""
        return self.part.name if self.part else ""

    @property
    def is_variable(self) -> bool:
        return self.part is not None and self.part.kind == "variable"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """Those of a placeholder, or of one that a code stands for."""
        if self.code and self.kind == "alone":
            return tuple(parse_message(self.code.native).arguments)
        return self.part.arguments if self.part and self.part.kind == "placeholder" else ()

    @property
    def is_unnumbered(self) -> bool:
        """Whether only its order tells which value it stands for, as with `%s` and `{}`."""
        return any(argument.is_by_order for argument in self.arguments)

    @property
    def is_visible(self) -> bool:
        """A word, or what stands for one. A code may, as `<var/>` does, but no line break."""
        if not self.is_mark or not self.part:
            return not self.is_mark
        if self.code and self.kind == "alone":
            tag = tag_in_code(self.code)
            return not (tag.name in VOID_ELEMENTS if tag else self.code.native.isspace())
        return self.part.kind in ("placeholder", "variable")


class Gaps(NamedTuple):
    """What a reader sees around each gap. Gap g lies before item g."""

    left: Array  # "w" for a word, "" for the segment's edge, or else the sign
    right: Array
    spaced: Bools
    hollow: Bools  # inside empty quotation marks or brackets


class ItemRow:
    """The first and the last item are edges. Openings and closings that pair up are well nested."""

    def __init__(self, items: list[Item], closings: dict[int, int]) -> None:
        self.items = items
        self.closings = closings  # for each opening that has one
        self.paired = {*closings, *closings.values()}

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def visible(self) -> list[bool]:
        return [item.is_visible for item in self.items]

    @cached_property
    def gaps(self) -> Gaps:
        visible = np.flatnonzero(self.visible)
        signs = np.array([_sign(self.items[index]) for index in visible])
        spaces = np.cumsum([bool(item.before) for item in self.items])[visible]
        following = np.searchsorted(visible, np.arange(len(self))).clip(1)
        left, right = signs[following - 1], signs[following]
        spaced = (spaces[following] > spaces[following - 1]) | (left == "") | (right == "")
        hollow = ~spaced & np.isin(np.char.add(left, right), ['""', "()", "[]", "<>"])
        return Gaps(left, right, spaced, hollow)


def _sign(item: Item) -> str:
    if item.kind == "edge":
        return ""
    if item.is_mark or any(map(str.isalnum, item.text)):
        return "w"
    return unicodedata.normalize("NFKC", item.text.translate(_SAME_SIGNS))[0]


def is_mark(part: Part) -> bool:
    """An escape only spells a character, and each language has its own parts of a date."""
    return part.kind not in ("escape", "choice") and part.family != "strftime"


def mark_key(part: Part) -> Hashable:
    """Equal for the marks that stand for each other in a translation."""
    if part.kind == "placeholder":
        return tuple(argument.key for argument in part.arguments)
    if part.code:
        return part.kind, part.code.native or part.name
    return part.kind, "" if part.kind == "variable" else part.name


def read_row(message: Message) -> ItemRow:
    text, items, done = message.text, [Item("edge")], 0
    for (start, end), part in zip(message.prose, (*message.parts, None), strict=True):
        for word, first, last in prose_tokens(text, start, end):
            items.append(Item("word", word, text[done:first]))
            done = last
        if part:
            written, before, done = text[part.start : part.end], text[done : part.start], part.end
            if not is_mark(part):
                items.append(Item("word" if written else "alone", written, before))
            else:
                kind = part.kind if part.kind in ("open", "close") else "alone"
                items.append(Item(kind, written, before, part))
    return _nested([*items, Item("edge", "", text[done:])])


def _nested(items: list[Item]) -> ItemRow:
    """Pair the tags. Of two pairs that cross, the later is closed where the earlier is."""
    unclosed: dict[Hashable, list[int]] = defaultdict(list)
    closings = {}
    for index, item in enumerate(items):
        if item.kind == "open":
            unclosed[item.link].append(index)
        elif item.kind == "close" and unclosed[item.link]:
            closings[unclosed[item.link].pop()] = index
    openings = {closing: opening for opening, closing in closings.items()}

    row: list[Item] = []
    nested: dict[int, int] = {}
    stack: dict[int, int] = {}  # the open tags, each with its place in the row
    space = ""
    for index, item in enumerate(items):
        space += item.before
        if index in closings:
            stack[index] = len(row)
        if index not in openings:
            row.append(item._replace(before=space))
            space = ""
        while openings.get(index) in stack:
            opening, place = stack.popitem()
            if place == len(row) - 1:
                row.append(Item("alone"))  # gives an empty pair something to follow
            nested[place] = len(row)
            row.append(items[closings[opening]]._replace(before=space))
            space = ""
    return ItemRow(row, nested)


def written(items: Iterable[Item]) -> tuple[str, Codes]:
    texts: list[str] = []
    codes, length = [], 0
    for item in items:
        texts += item.before, item.text
        length += len(item.before) + len(item.text)
        if item.code:
            codes.append(item.code._replace(offset=length))
    return "".join(texts), tuple(codes)
