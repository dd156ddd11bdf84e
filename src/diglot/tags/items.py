"""One side of a pair as a row of words and marks. A mark is a tag, a placeholder or a code."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools
from diglot.corpus.pairs import Code, CodeKind, Codes
from diglot.text.tokenizer import PLACEHOLDER, find_placeholders, tokenize

# Thai, Lao, Tibetan, Burmese, Khmer, and Chinese and Japanese with their punctuation.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

# Wider than the tokeniser's pattern, since a tag that is taken for text would be lost.
_MARK = re.compile(
    rf"""
      \$[A-Za-z_][^\W{UNSPACED}\uac00-\ud7af]{{0,80}}+\$?  # a particle may follow with no space
    | {PLACEHOLDER.pattern}
    | (?<!%)</?[^\W\d][\w:.-]*+ (?:\s(?:"[^"<]*+"|[^<>])*+)? /?>
    | <!--[^<>]*+>
    """,
    re.VERBOSE,
)
_TAG_NAME = re.compile(r"</?([\w:.-]*)")
_UNNUMBERED = re.compile(r"%(?![\d]+\$|\d+$|\(|[A-Z]\w\w|m$).+|\{(?:[!:].*)?\}")
_VOID_ELEMENTS = {"br", "hr", "img", "input", "wbr"}
_ELEMENTS = _VOID_ELEMENTS | set(
    "a b big code div em font h1 h2 h3 h4 h5 h6 i kbd li ol p s small span strong sub sup td th tr "
    "tt u ul".split()
)
_SAME_SIGNS = str.maketrans("。、" + "'`‘’‚“”„«»‹›「」『』", ".," + '"' * 16)


class Item(NamedTuple):
    kind: CodeKind | Literal["word", "edge"]
    text: str = ""  # empty for a code
    before: str = ""  # the white space before it
    code: Code | None = None

    @property
    def markup(self) -> str:
        return self.code.native if self.code else self.text

    @property
    def is_mark(self) -> bool:
        return self.kind not in ("word", "edge")

    @property
    def tag_name(self) -> str:
        found = _TAG_NAME.match(self.markup)
        return found[1].lower() if found else ""

    @property
    def link(self) -> Hashable:
        """What an opening shares with its closing."""
        return self.code.id if self.code else self.tag_name

    @property
    def is_unnumbered(self) -> bool:
        """Whether only its order tells which value it stands for, as with `%s` and `{}`."""
        return self.kind == "alone" and bool(_UNNUMBERED.fullmatch(self.markup))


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

    def is_variable(self, index: int) -> bool:
        """Whether this is no tag but a word in brackets, as in "--output <file>"."""
        item = self.items[index]
        is_bare = item.kind == "open" and not item.code and "=" not in item.text
        is_named = is_bare and item.tag_name not in _ELEMENTS and not item.tag_name.isdigit()
        return is_named and index not in self.paired

    @cached_property
    def visible(self) -> list[bool]:
        """Which items are words, or stand for words."""
        return [
            not item.is_mark
            or self.is_variable(index)
            or (item.kind == "alone" and bool(item.code or item.text) and not _is_layout(item))
            for index, item in enumerate(self.items)
        ]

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


def _is_layout(item: Item) -> bool:
    """A code's tag may well stand for a word, as `<var/>` does. A line break never does."""
    return item.tag_name in _VOID_ELEMENTS if item.code else item.text.startswith("<")


def _sign(item: Item) -> str:
    if item.kind == "edge":
        return ""
    if item.is_mark or any(map(str.isalnum, item.text)):
        return "w"
    return unicodedata.normalize("NFKC", item.text.translate(_SAME_SIGNS))[0]


def marks_in(text: str) -> list[re.Match[str]]:
    """Entities and `%%` are only ways to spell a character."""
    return [
        mark for mark in find_placeholders(text, _MARK) if mark[0][0] != "&" and mark[0] != "%%"
    ]


def read_row(text: str, codes: Codes = ()) -> ItemRow:
    items = [Item("edge")]
    done = 0
    for start, end, kind, code in _places(text, codes):
        items.append(Item(kind, text[start:end], text[done:start], code))
        done = end
    return _nested([*items, Item("edge", "", text[done:])])


def _places(
    text: str, codes: Codes
) -> Iterator[tuple[int, int, CodeKind | Literal["word"], Code | None]]:
    done = 0
    for code in (*sorted(codes, key=lambda code: code.offset), None):
        start, end = done, min(max(code.offset, 0), len(text)) if code else len(text)
        for mark in (*marks_in(text[start:end]), None):
            for token in tokenize(text[done : start + mark.start() if mark else end]):
                yield done + token.start, done + token.end, "word", None
            if mark:
                done = start + mark.end()
                yield start + mark.start(), done, _kind(mark[0]), None
        done = end
        if code:
            yield end, end, code.kind, code


def _kind(mark: str) -> CodeKind:
    if mark.startswith("</"):
        return "close"
    return "open" if mark[0] == "<" and mark[1] != "!" and mark[-2] != "/" else "alone"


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
        elif item.kind == "open" and not item.code and item.tag_name in _VOID_ELEMENTS:
            item = item._replace(kind="alone")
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


def with_codes_as_text(text: str, codes: Codes) -> str:
    """A code shows as its native markup or else as `<1>`, `</1>` or `<1/>`."""
    forms = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}
    parts: list[str] = []
    done = 0
    for code in codes:
        parts += text[done : code.offset], code.native or forms[code.kind].format(code.id)
        done = code.offset
    return "".join([*parts, text[done:]])
