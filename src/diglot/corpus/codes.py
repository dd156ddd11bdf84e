"""Inline codes: which of them a translation lacks, and where they go when its text changes."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from diglot.corpus.pairs import Code, Pair

_QUOTED = re.compile(r'"[^"]*"')
_WORD_OR_SIGN = re.compile(r"[^\W\u2e80-\u9fff]+|.", re.DOTALL)  # each CJK character is a word


def unmatched_codes(pair: Pair) -> tuple[list[Code], list[Code]]:
    """The codes that only the source has, and those that only the target has. Order is free.

    Two codes match if their native code is equal, or if they share an id and differ at most in
    quoted values, which may be translated, as in `<img alt="...">`.
    """
    source, target = list(pair.source_codes), list(pair.target_codes)
    with_native = {c.id for c in source if c.native} & {c.id for c in target if c.native}

    def by_native(code: Code) -> Hashable:
        return code.kind, code.native or code.id

    def by_id(code: Code) -> Hashable:
        return code.kind, code.id, code.id in with_native and _QUOTED.sub("", code.native)

    for key in (by_native, by_id):
        source, target = _without(source, target, key), _without(target, source, key)
    return source, target


def _without(codes: list[Code], others: list[Code], key: Callable[[Code], Hashable]) -> list[Code]:
    available = Counter(map(key, others))
    left = []
    for code in codes:
        available[key(code)] -= 1
        if available[key(code)] < 0:
            left.append(code)
    return left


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
