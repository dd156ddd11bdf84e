"""Text to chunks, and chunks to parts by the conventions of code.

A chunk is a word, a line break, or the gap between those. A single space between two letters is not
written, and belongs to the word after it. Chunks are encoded apart, so each distinct one only once.

    text    x = getURL_2 or y
    chunks  x| = |getURL_2| |or| y
    parts   x| = |get|url|_|2| |or| |y
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Int32s, Int64s, UInt8s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.vocab.markers import ALL_CAPS, CAP, FIRST_NUMBER_LETTER, NUMBER_LETTERS
from diglot.vocab.settings import CodecSettings
from diglot.vocab.splitting.alphabet import (
    BLANKED,
    CASELESS,
    DIGIT,
    LOWER,
    NEWLINE,
    SPACE,
    SYMBOL,
    UNDERSCORE,
    UPPER,
    Alphabet,
)
from diglot.vocab.strings import Strings, points_of

# The roles of parts. Those from GAP on are spelt with the codec's entries, the others with markers.
SILENT, BREAK, REMOVED, JOINT, NUMBER_LETTER, GAP, NUMERAL, KEPT, WORD, HUMP = range(1, 11)

NUMBER_LETTER_IDS = np.zeros(128, np.int32)
NUMBER_LETTER_IDS[points_of(NUMBER_LETTERS)] = FIRST_NUMBER_LETTER + np.arange(len(NUMBER_LETTERS))


class Rules(NamedTuple):
    """The settings, as kernels take them."""

    case: bool = True
    camel: bool = True
    snake: bool = True
    digits: bool = True
    numbers: bool = True
    whole_gaps: bool = True  # for BPE to cut; otherwise each symbol is a part

    @classmethod
    def of(cls, settings: CodecSettings) -> "Rules":
        s = settings
        return cls(*map(bool, (s.case, s.camel, s.snake, s.digits, s.numbers, s.bpe)))


class Parts(NamedTuple):
    """Chunks after case folding. The other arrays are not 0 only at a part's first character."""

    chunks: Strings
    roles: UInt8s
    cases: UInt8s  # CAP or ALL_CAPS, if the part was folded

    def strings(self) -> Strings:
        return Strings.cut_at(self.chunks.points, self.roles)


def find_chunks(text: str, alphabet: Alphabet) -> Strings:
    points = points_of(text)
    return Strings.cut(points, _chunk_offsets(points, alphabet.kinds))


def find_parts(
    chunks: Strings, alphabet: Alphabet, rules: Rules, kept: Bools | None = None
) -> Parts:
    """Cut chunks into parts. Those that are `kept` stay as they are."""
    kinds = alphabet.kinds[chunks.points]
    roles = np.zeros(len(kinds), np.uint8)
    _mark_parts(chunks, kinds, rules, np.zeros(chunks.size, bool) if kept is None else kept, roles)
    points, cases = chunks.points.copy(), np.zeros_like(roles)
    if rules.case:
        _fold_case(points, kinds, roles, alphabet.other_case, cases)
    return Parts(Strings.cut(points, chunks.offsets), roles, cases)


def original_token_starts(text: str, alphabet: Alphabet) -> Int64s:
    """Where each word and each other visible character starts: a unit that no setting changes."""
    kinds = alphabet.kinds[points_of(text)]
    starts = kinds >= UNDERSCORE
    starts[1:] &= kinds[:-1] < UNDERSCORE
    return np.flatnonzero(starts | (kinds == SYMBOL))


@kernel
def _chunk_offsets(points: Int32s, kinds: UInt8s) -> Int64s:
    size = len(points)
    offsets = np.empty(size + 1, np.int64)
    count = 0
    previous_kind, previous_group = 0, -1
    for i in range(size):
        kind = int(kinds[points[i]])
        group = UNDERSCORE if kind >= UNDERSCORE else max(kind, SPACE)
        starts = group != previous_group or kind == NEWLINE
        after_letter = points[i] == 32 and previous_kind >= CASELESS
        if after_letter and i + 1 < size and kinds[points[i + 1]] >= CASELESS:
            group = UNDERSCORE
        offsets[count] = i
        count += starts
        previous_kind, previous_group = kind, group
    offsets[count] = size
    return offsets[: count + 1]


@kernel
def _mark_parts(chunks: Strings, kinds: UInt8s, rules: Rules, kept: Bools, roles: UInt8s) -> None:
    for chunk in range(len(kept)):
        start, stop = chunks.offsets[chunk], chunks.offsets[chunk + 1]
        if kinds[start] == SPACE and kinds[stop - 1] >= UNDERSCORE:
            roles[start] = SILENT
            start += 1
        if kinds[start] == NEWLINE:
            roles[start] = BREAK
        elif kinds[start] == BLANKED:
            roles[start] = REMOVED
        elif kinds[start] < UNDERSCORE:
            roles[start] = GAP
            for i in range(start + 1, start if rules.whole_gaps else stop):
                if kinds[i] == SYMBOL or kinds[i - 1] == SYMBOL:
                    roles[i] = GAP
        elif kept[chunk]:
            roles[start] = KEPT
        elif rules.numbers and _is_number(chunks.points, kinds, start, stop):
            for i in range(start, stop):
                roles[i] = NUMBER_LETTER if kinds[i] >= CASELESS else NUMERAL
        else:
            _mark_word(kinds, start, stop, rules, roles)


@bare_kernel
def _is_number(points: Int32s, kinds: UInt8s, start: int, stop: int) -> bool:
    if kinds[start] != DIGIT:
        return False
    for i in range(start, stop):
        if points[i] >= 128 or (kinds[i] >= CASELESS and not NUMBER_LETTER_IDS[points[i]]):
            return False
    return True


@bare_kernel
def _mark_word(kinds: UInt8s, start: int, stop: int, rules: Rules, roles: UInt8s) -> None:
    previous = CASELESS  # a caseless letter, such as a combining accent, takes the case before it
    for i in range(start, stop):
        kind = kinds[i]
        if rules.snake and kind == UNDERSCORE:
            roles[i] = JOINT
        elif i == start or roles[i - 1] == JOINT:
            roles[i] = WORD
        elif (
            rules.camel
            and kind == UPPER
            and kinds[i - 1] != UNDERSCORE
            and (previous != UPPER or (i + 1 < stop and kinds[i + 1] == LOWER))
        ):
            roles[i] = HUMP
        elif rules.digits and (kind == DIGIT) != (kinds[i - 1] == DIGIT):
            roles[i] = WORD
        if kind != CASELESS:
            previous = int(kind)


@kernel
def _fold_case(
    points: Int32s, kinds: UInt8s, roles: UInt8s, other_case: Int32s, cases: UInt8s
) -> None:
    """Lower `Parser` and `PARSER`. A part such as `iOS`, which no marker describes, stays."""
    stop = len(points)
    uppers = lowers = 0
    for start in range(len(points) - 1, -1, -1):
        uppers += kinds[start] == UPPER
        lowers += kinds[start] == LOWER
        if not roles[start]:
            continue
        capitalised = uppers == 1 and kinds[start] == UPPER
        if roles[start] >= WORD and (capitalised or (uppers and not lowers)):
            cases[start] = CAP if capitalised else ALL_CAPS
            for i in range(start, stop):
                if kinds[i] == UPPER:
                    points[i] = other_case[points[i]]
        stop = start
        uppers = lowers = 0
