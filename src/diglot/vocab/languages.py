"""What Pygments knows of a language: its files, its keywords, and its strings and comments."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import Any

from pygments import lexers
from pygments.lexer import words
from pygments.token import Comment, Keyword, Operator, String
from pygments.util import ClassNotFound

from diglot.core.errors import InputError
from diglot.core.files import format_suffix

PLAIN_TEXT = "text"
IDENTIFIERS, STRINGS, COMMENTS = range(3)

# Several lexers claim these suffixes, and Pygments would choose a rare one.
_USUAL_LANGUAGES = {".pl": "perl", ".r": "splus", ".sql": "sql"}


def check_language(name: str) -> str:
    """The usual name of a language: "python" for "Py"."""
    return str(_lexer(name.lower()).aliases[0])


def language_of(file_name: str) -> str | None:
    suffix = format_suffix(PurePath(file_name).name or ".")
    return _USUAL_LANGUAGES.get(suffix) or _language_of_suffix(suffix)


@cache
def _language_of_suffix(suffix: str) -> str | None:
    lexer = lexers.find_lexer_class_for_filename(f"file{suffix}") if suffix else None
    return lexer.aliases[0] if lexer and lexer.aliases else None


@cache
def _lexer(language: str) -> Any:
    try:
        return lexers.get_lexer_by_name(language)
    except ClassNotFound as error:
        raise InputError(
            f"unknown language {language!r}; use a name that Pygments knows, "
            f"such as java, python, cpp or {PLAIN_TEXT}"
        ) from error


@cache
def keywords_of(language: str) -> frozenset[str]:
    """Pygments has no lists of keywords, so each word in the lexer's rules is put to the lexer."""
    lexer = _lexer(language)
    rules = " ".join(_strings_in([dict(vars(kind)) for kind in type(lexer).__mro__]))
    candidates = set(re.findall(r"[A-Za-z_]\w+", re.sub(r"\\.", " ", rules), re.ASCII))
    return frozenset(word for word in candidates if _is_keyword(word, lexer))


def _strings_in(rules: Any) -> Iterator[str]:
    if isinstance(rules, str):
        yield rules
    elif isinstance(rules, words):
        yield from rules.words
    elif isinstance(rules, dict | list | tuple | set):
        for rule in rules.values() if isinstance(rules, dict) else rules:
            yield from _strings_in(rule)


def _is_keyword(word: str, lexer: Any) -> bool:
    before = "<?php " if "php" in lexer.aliases else ""
    for start, kind, text in lexer.get_tokens_unprocessed(f"{before}{word} x:\n"):
        if text and start >= len(before):
            return text.split()[:1] == [word] and (kind in Keyword or kind in Operator.Word)
    return False


def find_regions(text: str, language: str) -> list[tuple[int, int]]:
    """Where each stretch of IDENTIFIERS, each of the STRINGS and each of the COMMENTS starts.

    In plain text, each line counts as a comment.
    """
    if language == PLAIN_TEXT:
        return [(line.start(), COMMENTS) for line in re.finditer("^", text, re.MULTILINE)]
    regions = [(0, IDENTIFIERS)]
    position = 0  # some lexers restart their own positions inside embedded code
    for _, kind, token in _lexer(language).get_tokens_unprocessed(text + "\n"):
        category = _category_of(kind)
        if category != regions[-1][1] or kind in Comment.Single:
            regions.append((position, category))
        position += len(token)
    return regions


@cache
def _category_of(kind: Any) -> int:
    if kind in String and kind not in String.Affix:
        return STRINGS
    is_directive = kind in Comment.Preproc or kind in Comment.PreprocFile
    return COMMENTS if kind in Comment and not is_directive else IDENTIFIERS
