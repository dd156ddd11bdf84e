"""Why a pair may be wrong."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from diglot.text.messages.message import Span

KINDS = {
    "wrong": "Wrong target",
    "shifted": "Shifted target",
    "omitted": "Omitted content",
    "added": "Added content",
    "negation": "Negation lost or added",
    "opposite": "Opposite word",
    "language": "Wrong language",
    "changed": "Not the approved translation",
    "duplicate": "Duplicate",
    "empty": "Empty side",
    "wordless": "No words",
    "untranslated": "Untranslated text",
    "garbled": "Garbled text",
    "numbers": "Numbers differ",
    "placeholders": "Placeholders differ",
    "tags": "Tags differ",
    "plural": "Plural forms or branches",
    "header": "More forms than declared",
    "glossary": "Against the glossary",
    "term": "Unusual term",
    "inconsistent": "Translated in several ways",
    "quality": "Low quality score",
    "unchecked": "Not checked",
    "links": "Addresses differ",
    "options": "Options differ",
    "line-breaks": "Line breaks differ",
    "quoting": "Refused by the platform",
    "length": "Over the length limit",
    "spaces": "Edge spaces differ",
    "access-key": "Access key lost",
    "punctuation": "End punctuation differs",
}

# Judged by what this memory usually does. Together they never flag a pair.
_CUSTOMS = "spaces", "access-key", "punctuation"
_LEARNED = (
    *("wrong", "shifted", "omitted", "added", "negation", "opposite", "language"),
    *("untranslated", "garbled", "term", "inconsistent"),
)
RELATIVE = *_CUSTOMS, *_LEARNED, "header"  # these may come and go when other pairs change

_LONGEST_QUOTE = 60
_MOST_QUOTES = 5


@dataclass(frozen=True, slots=True)
class Reason:
    """`risk` is this reason's part, from 0 to 1. Spans count the characters of the pair's texts."""

    kind: str
    message: str
    risk: float
    source_spans: tuple[Span, ...] = ()
    target_spans: tuple[Span, ...] = ()


# What a check yields: the number of a pair, from 0, and a reason to doubt it.
Doubts: TypeAlias = Iterator[tuple[int, Reason]]


def combined_risk(reasons: Iterable[Reason]) -> float:
    return round(1.0 - math.prod(1 - reason.risk for reason in reasons), 6)


def quoted(texts: Iterable[str]) -> str:
    """A short list for a message."""
    distinct = list(dict.fromkeys(texts))
    shown = [
        f"“{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + '…'}”"
        for text in distinct[:_MOST_QUOTES]
    ]
    return ", ".join(shown + ["…"] * (len(distinct) > _MOST_QUOTES))


def quoted_pair(source: str, target: str) -> str:
    return f"{quoted([source])} → {quoted([target])}"
