"""Raw text to tokens, each with its place in the text."""

import re
from functools import lru_cache
from typing import NamedTuple

from icu4py.breakers import WordBreaker


class Token(NamedTuple):
    """`text` is always `original[start:end]`."""

    text: str
    start: int
    end: int


# Every repeat is bounded or stops at the next opening mark, so matching takes linear time.
PLACEHOLDER = re.compile(
    r"""
      </?[A-Za-z][\w:.-]*+ (?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+ \s*+/?>
    | </?\d{1,4}/?>                                                # <0>, </0>
    | &(?:[A-Za-z]\w{1,30}|\#\d{1,7}|\#[xX][0-9A-Fa-f]{1,6});      # &amp;
    | \{\{\s?[\w.-]{1,80}\s?\}\}                                   # {{ name }}
    | [$%]?\{[\w.\[\]$-]{0,80}                                 # {name}, ${name}
      (?:(?:[!:]|,(?=-?\d|number|date|time))[^{}\s]{1,40})?\}      # {0:.2f}, {n,number}
    | \$\(\w{1,80}\) | \$[A-Za-z_][A-Za-z0-9_]{0,80}+\$?           # $(ARG1), $name, $name$
    | %[A-Z][A-Z0-9_]{2,80}+%?                                     # %PRODUCTNAME, %PATH%
    | %(?!(?<=[A-Za-z0-9/]%)[2-9A-F][0-9A-F]) (?:                  # not a%2Fb, as in an address
      \d(?=[A-Za-z]{4})                                            # %1, before a word
    | (?:\d{1,3}\$|\(\w{1,80}\))? q?[-+\#0]{0,4} (?:\d{1,4}|\*)? (?:\.(?:\d{1,4}|\*))?
      (?:hh|ll|[hlLqjzt](?=[A-Za-z]))? (?:[A-Za-z@](?<!\d%[A-Za-z](?=[a-z])))  # %1$s, not 5%ige
    | \d{1,2} | %)                                                 # %1, %%
    """,
    re.VERBOSE,
)

_ICU_CHOICE = re.compile(r",\s*(?:plural|select|selectordinal)\s*,")
_ICU_SELECTOR = re.compile(r"(?:\}|(?:plural|select|selectordinal)\s*,)\s*=?\w+\s*$")

# ICU keeps "l'eau" in one piece, but the article has a translation of its own.
_ELISION = re.compile(
    r"(?:[cdjlmnst]|un|[a-z]{0,6}(?:qu|ll))['’](?=[aeiouyhàâäéèêëìîïòôöùûüœæ])", re.IGNORECASE
)

_ACCESS_KEY = re.compile(r"(?<=[^\W\d_])[~&](?=[a-zß-ÿā-žα-ωа-я])")  # as in "Op~en" and "E&xit"

_LONGEST_CACHED_CHUNK = 64


def find_placeholders(text: str, pattern: re.Pattern[str] = PLACEHOLDER) -> list[re.Match[str]]:
    """Without the one-word branches of a plural or select message, as in "other {They}"."""
    found = list(pattern.finditer(text))
    if not _ICU_CHOICE.search(text):
        return found
    return [
        one
        for one in found
        if one[0][0] != "{" or not _ICU_SELECTOR.search(text, max(one.start() - 60, 0), one.start())
    ]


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
    words: list[str] = []
    position = 0
    for placeholder in PLACEHOLDER.finditer(text):
        _add_words(text[position : placeholder.start()], words)
        words.append(placeholder.group())
        position = placeholder.end()
    _add_words(text[position:], words)
    return words


def _add_words(text: str, words: list[str]) -> None:
    for chunk in text.split():
        if chunk.isascii() and chunk.isalnum():
            words.append(chunk)
        elif len(chunk) <= _LONGEST_CACHED_CHUNK:
            words.extend(_break_cached(chunk))
        else:
            words.extend(_break(chunk))


def _break(chunk: str) -> list[str]:
    words = []
    end = 0
    # ICU joins across "_", so that mark stands in for the others.
    for part in WordBreaker(_ACCESS_KEY.sub("_", chunk), ""):
        start, end = end, end + len(part)
        word = chunk[start:end]
        if elision := _ELISION.match(word):
            words += [elision.group(), word[elision.end() :]]
        else:
            words.append(word)
    return words


_break_cached = lru_cache(maxsize=1 << 16)(_break)
