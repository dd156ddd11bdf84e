"""What kind of character each code point is, and which letters are each other's case."""

import sys
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Int32s, UInt8s
from diglot.vocab.strings import frozen, points_of

# Kinds from UNDERSCORE on make up words, and those from CASELESS on are letters.
SYMBOL, SPACE, NEWLINE, BLANKED, UNDERSCORE, DIGIT, CASELESS, LOWER, UPPER = range(9)

# Stands for each character of a removed comment or string. No valid text holds it.
BLANK = "\ud800"

_CASED_LIMIT = 0x20000


class Alphabet(NamedTuple):
    """A codec stores its alphabet, so that a newer Unicode cannot change what its tokens mean.

    LOWER and UPPER are only letters that map to each other and back. ß, İ and ǅ are CASELESS: case
    markers pass over them, which is what makes the markers reversible.
    """

    kinds: UInt8s
    other_case: Int32s

    def to_arrays(self) -> dict[str, Array]:
        starts = np.flatnonzero(np.diff(self.kinds, prepend=255))
        upper = np.flatnonzero(self.kinds == UPPER)
        return {
            "kind_starts": starts,
            "kinds": self.kinds[starts],
            "case_pairs": np.column_stack([upper, self.other_case[upper]]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Alphabet":
        lengths = np.diff(arrays["kind_starts"], append=sys.maxunicode + 1)
        return _assemble(np.repeat(arrays["kinds"], lengths), arrays["case_pairs"])


@cache
def current_alphabet() -> Alphabet:
    """The alphabet of this Python's Unicode version."""
    characters = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    kinds = np.where(np.strings.isalnum(characters), CASELESS, SYMBOL).astype(np.uint8)
    kinds[[p for p in range(_CASED_LIMIT) if unicodedata.category(chr(p))[0] == "M"]] = CASELESS
    kinds[np.strings.isspace(characters)] = SPACE
    kinds[ord("0") : ord("9") + 1] = DIGIT
    kinds[[ord("_"), ord("\n"), ord(BLANK)]] = UNDERSCORE, NEWLINE, BLANKED
    capitals = np.flatnonzero(np.strings.isupper(characters[:_CASED_LIMIT]))
    pairs = [
        (ord(upper), ord(lower))
        for upper in map(chr, capitals)
        if upper.isalpha() and len(lower := upper.lower()) == 1 and lower != upper == lower.upper()
    ]
    return _assemble(kinds, np.array(pairs))


def _assemble(kinds: UInt8s, case_pairs: Array) -> Alphabet:
    upper, lower = case_pairs.T
    other_case = np.zeros(_CASED_LIMIT, np.int32)
    kinds[upper], kinds[lower] = UPPER, LOWER
    other_case[upper], other_case[lower] = lower, upper
    return Alphabet(frozen(kinds), frozen(other_case))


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
