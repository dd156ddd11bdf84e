"""What kind of character each code point is, and which letters are each other's case."""

import re
import sys
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools, Int32s, UInt8s
from diglot.text.scripts import UNSPACED_LETTERS
from diglot.vocab.strings import frozen, points_of, text_of

# Kinds from UNDERSCORE on make up words, and those from CASELESS on are letters.
SYMBOL, SPACE, NEWLINE, BLANKED, UNDERSCORE, DIGIT, CASELESS, LOWER, UPPER = range(9)

# Stands for each character of a removed comment or string. No valid text holds it.
BLANK = "\ud800"

_CASED_LIMIT = 0x20000
_SETS = ("marks", "unspaced")


class Alphabet(NamedTuple):
    """A codec stores its alphabet, so that a newer Unicode cannot change what its tokens mean.

    LOWER and UPPER are only letters that map to each other and back. ß, İ and ǅ are CASELESS: case
    markers pass over them, which is what makes the markers reversible.
    """

    kinds: UInt8s
    other_case: Int32s
    # A codec of format 1 knows of neither, and so goes on as it was made.
    marks: Bools  # combining
    unspaced: Bools  # of a script without spaces between words

    def to_arrays(self) -> dict[str, Array]:
        starts = np.flatnonzero(np.diff(self.kinds, prepend=255))
        upper = np.flatnonzero(self.kinds == UPPER)
        return {
            "kind_starts": starts,
            "kinds": self.kinds[starts],
            "case_pairs": np.column_stack([upper, self.other_case[upper]]),
            **{
                f"{name}_edges": np.flatnonzero(np.diff(getattr(self, name), prepend=False))
                for name in _SETS
            },
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Alphabet":
        lengths = np.diff(arrays["kind_starts"], append=sys.maxunicode + 1)
        sets = (_between(arrays.get(f"{name}_edges", np.empty(0, np.int64))) for name in _SETS)
        return _assemble(np.repeat(arrays["kinds"], lengths), arrays["case_pairs"], *sets)


def _between(edges: Array) -> Bools:
    """The code points from the first edge to the second, the third to the fourth, and so on."""
    lengths = np.diff(edges, prepend=0, append=sys.maxunicode + 1)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


@cache
def current_alphabet() -> Alphabet:
    """The alphabet of this Python's Unicode version."""
    characters = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    kinds = np.where(np.strings.isalnum(characters), CASELESS, SYMBOL).astype(np.uint8)
    marks, unspaced = np.zeros((2, len(kinds)), bool)
    marks[[p for p in range(_CASED_LIMIT) if unicodedata.category(chr(p))[0] == "M"]] = True
    kinds[marks] = CASELESS
    letters = text_of(np.flatnonzero((kinds == CASELESS) & ~marks).astype(np.int32))
    unspaced[points_of(letters)] = True
    unspaced[points_of(re.sub(f"[{UNSPACED_LETTERS}]+", "", letters))] = False
    kinds[np.strings.isspace(characters)] = SPACE
    kinds[ord("0") : ord("9") + 1] = DIGIT
    kinds[[ord("_"), ord("\n"), ord(BLANK)]] = UNDERSCORE, NEWLINE, BLANKED
    capitals = np.flatnonzero(np.strings.isupper(characters[:_CASED_LIMIT]))
    pairs = [
        (ord(upper), ord(lower))
        for upper in map(chr, capitals)
        if upper.isalpha() and len(lower := upper.lower()) == 1 and lower != upper == lower.upper()
    ]
    return _assemble(kinds, np.array(pairs), marks, unspaced)


def _assemble(kinds: UInt8s, case_pairs: Array, marks: Bools, unspaced: Bools) -> Alphabet:
    upper, lower = case_pairs.T
    other_case = np.zeros(_CASED_LIMIT, np.int32)
    kinds[upper], kinds[lower] = UPPER, LOWER
    other_case[upper], other_case[lower] = lower, upper
    return Alphabet(frozen(kinds), frozen(other_case), marks, unspaced)


def lower_cased(points: Int32s, alphabet: Alphabet) -> Int32s:
    capitals = np.flatnonzero(alphabet.kinds[points] == UPPER)
    lowered = points.copy()
    lowered[capitals] = alphabet.other_case[points[capitals]]
    return lowered


def is_uniform(text: str, alphabet: Alphabet) -> bool:
    """Whether the text could be a token: it lies within one word, or within one gap."""
    if text.isascii() and text.isalnum():
        return True
    kinds = alphabet.kinds[points_of(text)]
    return bool(text) and bool(kinds.min() >= UNDERSCORE or kinds.max() <= SPACE)
