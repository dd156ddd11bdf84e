"""How models of format 1 split and fold text. Nothing here may change, and nothing else uses it.

Such a model holds positions of tokens and ids of folded words, so it answers only by these rules.
"""

import re
from functools import lru_cache

import pyarrow.compute as pc

from diglot.core.columns import Column
from diglot.text.folding import composed, lowered
from diglot.text.tokenizer import WordSplitter

_PLACEHOLDER = re.compile(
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

_JOINING_MARK = re.compile(r"(?<=[^\W\d_])[~&](?=[a-zß-ÿā-žα-ωа-я])")
_INNER_MARK = re.compile(r"(?<=\w)[~&](?=\w)")
_ONLY_MARK = r"^([^\d[:punct:]]*)[_~&]([^\d[:punct:]]+)$"

_SPLITTER = WordSplitter(_JOINING_MARK)


def split_words(text: str) -> list[str]:
    return _SPLITTER.split(text, (found.span() for found in _PLACEHOLDER.finditer(text)))


def plain(token: str) -> str:
    return composed(_INNER_MARK.sub("", token))


@lru_cache(maxsize=1 << 14)
def fold(token: str) -> str:
    """The fold of stored pairs and of completion, which keeps "_"."""
    return token if token[:1] in "%${<&" else lowered(plain(token))


def fold_column(tokens: Column) -> Column:
    """The aligner's fold, which is another."""
    return pc.replace_substring_regex(pc.utf8_lower(tokens), _ONLY_MARK, r"\1\2")


def marked_forms(word: str) -> list[str]:
    return [f"{word[:at]}_{word[at:]}" for at in range(len(word) if word.isalpha() else 0)]
