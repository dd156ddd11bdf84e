"""When two tokens are the same word to a translator."""

import re
import unicodedata
from functools import lru_cache

from diglot.text.access_keys import ACCESS_KEY, INNER_ACCESS_KEY, without_access_keys

_INCIDENTAL = re.compile(r"[\W_]")
_ONE_FOR_ONE = str.maketrans("İΣς’", "iσσ'")  # `lower` alone would change lengths or look ahead


def composed(text: str) -> str:
    """In NFC, so that "é" is the same however it was typed."""
    return unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """In lower case, letter for letter, so that the start of a word folds as the word does."""
    return text.translate(_ONE_FOR_ONE).lower()


def unmarked(text: str) -> str:
    """Composed, and without marks of access keys."""
    return composed(ACCESS_KEY.sub("", text))


def wording_of(text: str) -> str:
    """Case, spacing, punctuation and access keys do not make another translation."""
    return lowered(_INCIDENTAL.sub("", composed(without_access_keys(text))))


def is_markup(token: str) -> bool:
    """Whether a token is a placeholder, a tag or an entity, or the start of one."""
    return token[:1] in "%${<" or (token[0] == "&" and token[-1] == ";")


@lru_cache(maxsize=1 << 14)
def fold(token: str) -> str:
    """Composed, lowered, and without marks of access keys. Markup stays: %s is not %S.

    >>> [fold(token) for token in ("_Open", "ΟΔΟΣ", "οδος", "L’", "%S")]
    ['open', 'οδοσ', 'οδοσ', "l'", '%S']
    """
    return composed(token) if is_markup(token) else lowered(unmarked(token))


def plain(text: str) -> str:
    """As it may be offered to a translator: "Op~en" is "Open". "_" may be part of a name."""
    return composed(INNER_ACCESS_KEY.sub(lambda mark: "_" if mark[0] == "_" else "", text))
