"""Raw text to tokens, each with its place in the text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from icu4py.breakers import WordBreaker

from diglot.text.access_keys import INNER_ACCESS_KEY
from diglot.text.messages.message import Span
from diglot.text.messages.parser import parse_message

# ICU keeps "l'eau" in one piece, but the article has a translation of its own.
_ELISION = re.compile(
    r"(?:[cdjlmnst]|un|[a-z]{0,6}(?:qu|ll))['’](?=[aeiouyhàâäéèêëìîïòôöùûüœæ])", re.IGNORECASE
)

_LONGEST_CACHED_CHUNK = 64


class Token(NamedTuple):
    """`text` is always `original[start:end]`."""

    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Split text into words, punctuation and placeholders, dropping only whitespace.

    Words are found by Unicode's rules, with dictionaries for Chinese, Japanese and Thai.

    >>> [token.text for token in tokenize("Open <b>%1$s</b>, l'eau")]
    ['Open', '<b>', '%1$s', '</b>', ',', "l'", 'eau']
    """
    # ICU's own offsets count UTF-16 units, so positions are found again.
    return locate(split_words(text), text)


def locate(words: list[str], text: str) -> list[Token]:
    """Find the places of words that make up all of a text but its whitespace."""
    tokens = []
    end = 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        tokens.append(Token(word, start, end))
    return tokens


def split_words(text: str) -> list[str]:
    """The texts of `tokenize`, for callers that need no positions."""
    return _SPLITTER.split(text, [(part.start, part.end) for part in parse_message(text).parts])


def prose_tokens(text: str, start: int, end: int) -> list[Token]:
    """The words and signs of a stretch that the parser has found to be plain text."""
    words = locate(_SPLITTER.split(text[start:end], ()), text[start:end])
    return [Token(word, start + first, start + last) for word, first, last in words]


class WordSplitter:
    """`joining` matches the marks that do not part a word."""

    def __init__(self, joining: re.Pattern[str]) -> None:
        self._joining = joining
        self._break_cached = lru_cache(maxsize=1 << 16)(self._break)

    def split(self, text: str, whole: Iterable[Span]) -> list[str]:
        """Each span of `whole` is one token."""
        words: list[str] = []
        position = 0
        for start, end in whole:
            self._add_words(text[position:start], words)
            words.append(text[start:end])
            position = end
        self._add_words(text[position:], words)
        return words

    def _add_words(self, text: str, words: list[str]) -> None:
        for chunk in text.split():
            if chunk.isascii() and chunk.isalnum():
                words.append(chunk)
            elif len(chunk) <= _LONGEST_CACHED_CHUNK:
                words.extend(self._break_cached(chunk))
            else:
                words.extend(self._break(chunk))

    def _break(self, chunk: str) -> list[str]:
        words = []
        end = 0
        # ICU joins across "_", so that mark stands in for the others.
        for part in WordBreaker(self._joining.sub("_", chunk), ""):
            start, end = end, end + len(part)
            word = chunk[start:end]
            if elision := _ELISION.match(word):
                words += [elision.group(), word[elision.end() :]]
            else:
                words.append(word)
        return words


_SPLITTER = WordSplitter(INNER_ACCESS_KEY)
