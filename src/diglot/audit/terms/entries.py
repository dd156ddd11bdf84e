"""A glossary's rows, with what their remarks say of each term's use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.pairs import Pair

_FORBIDDEN = re.compile(
    r"forbid|prohibit|deprecat|supersed|obsolete|reject|banned|avoid"
    r"|(?:not|dont)(?:use|recommend|allow|approv)"
)
_KEPT = re.compile(r"(?:not|dont|non|un)translat(?!ed)|\Adnt\Z|readonly")
_EXACT = re.compile("casesensitive")
_ALLOWED = re.compile(
    r"prefer|approv|admit|allow|accept|valid|standard|legal|regulat|recommend|final|activ|review"
    r"|new|draft|propos|process|terminology|\Aok\Z"
)
_YES = {"yes", "y", "true", "1", "x"}
_NO = {"no", "n", "false", "0", "-"}


class Term(NamedTuple):
    """One with no source is forbidden everywhere."""

    source: str
    target: str
    is_forbidden: bool
    is_kept: bool  # it is not to be translated
    is_exact: bool  # its letter case counts


def terms_of(row: Pair) -> Iterator[Term]:
    """A column of forbidden words gives one more for each."""
    source, target = row.source.strip(), row.target.strip()
    said = [word for note in row.notes if (word := _usage(note, row))]
    is_forbidden, is_kept, is_exact = (
        any(map(pattern.search, said)) for pattern in (_FORBIDDEN, _KEPT, _EXACT)
    )
    if is_kept:
        source, target = source or target, target or source
    banned = [word for note in row.notes for word in _listed_as_forbidden(note)]
    yield from (Term(source, word, True, False, is_exact) for word in banned)
    if not (target or (source and not banned)):
        return
    if not (target and (source or is_forbidden)):
        cause = 'a glossary entry needs a term on both sides, or the status "do not translate"'
        raise InputError(f"{row.place}: {cause}")
    yield Term(source, target, is_forbidden, is_kept, is_exact)


def _listed_as_forbidden(note: str) -> list[str]:
    heading, _, value = note.partition(":")
    is_list = heading.startswith("forbidden") and value.strip().lower() not in _YES | _NO
    return re.findall(r"[^\s;,|](?:[^;,|]*[^\s;,|])?", value) if is_list else []


def _usage(note: str, row: Pair) -> str | None:
    """Of a note such as "status: forbidden" or "case sensitive: yes". Others are for people."""
    heading, _, value = (re.sub(r"[\W_]", "", part) for part in note.lower().partition(":"))
    if heading.endswith("status"):
        if value and not any(one.search(value) for one in (_FORBIDDEN, _KEPT, _EXACT, _ALLOWED)):
            advice = "write preferred, forbidden, do not translate or case sensitive"
            raise InputError(f"{row.place}: the {note!r} is not known; {advice}")
        return value
    if heading == "flags" or (heading == "usage" and len(note.split()) < 5):
        return value
    if heading == "translatable":
        return "dnt" if value in _NO else None
    return heading if value in _YES else None
