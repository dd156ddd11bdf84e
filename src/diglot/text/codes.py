"""Inline codes, which stand beside a text, and where they go when the text changes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

from diglot.text.scripts import UNSPACED_LETTERS

CodeKind: TypeAlias = Literal["open", "close", "alone"]

_WORD_OR_SIGN = re.compile(rf"[^\W{UNSPACED_LETTERS}]+|.", re.DOTALL)
_LABELS = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}


class Code(NamedTuple):
    """An inline code of a TMX or XLIFF segment, which stands beside the text and not in it."""

    offset: int  # how many characters of the text come before it
    kind: CodeKind
    id: int  # shared by an opening and its closing, and by the same code in source and target
    native: str = ""  # the original markup, such as "<b>", if the file has it


Codes: TypeAlias = tuple[Code, ...]


def shown(code: Code) -> str:
    """Its native markup or else `<1>`, `</1>` or `<1/>`."""
    return code.native or _LABELS[code.kind].format(code.id)


def with_codes_as_text(text: str, codes: Codes) -> str:
    parts: list[str] = []
    done = 0
    for code in codes:
        parts += text[done : code.offset], shown(code)
        done = code.offset
    return "".join([*parts, text[done:]])


def moved_codes(codes: Codes, old: str, new: str) -> Codes:
    """The codes of `old`, each at the words in `new` that it stood by."""
    offsets = moved_offsets([(code.offset, code.kind == "open") for code in codes], old, new)
    return tuple(code._replace(offset=at) for code, at in zip(codes, offsets, strict=True))


def moved_offsets(marks: Sequence[tuple[int, bool]], old: str, new: str) -> list[int]:
    """Where rising offsets into `old` lie in `new`. Their order stays, and so does any nesting.

    A mark is an offset and whether it opens a span. If so, it stays with the word after it.
    """
    if not marks:
        return []
    words = [_WORD_OR_SIGN.findall(text) for text in (old, new)]
    before, after = ([0, *accumulate(map(len, side))] for side in words)
    changes = SequenceMatcher(str.isspace, words[0], words[1]).get_opcodes()

    def moved(offset: int, opens: bool) -> int:
        if offset in (0, len(old)):
            return offset and len(new)
        change, start, end, new_start, new_end = next(
            change for change in changes if before[change[2]] >= offset + opens
        )
        if change == "equal":
            return after[new_start] + offset - before[start]
        share = (bisect_left(before, offset) - start) / (end - start)
        return after[new_start + round(share * (new_end - new_start))]

    return list(accumulate((moved(*mark) for mark in marks), max))
