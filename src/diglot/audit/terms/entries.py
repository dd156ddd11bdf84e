"""A glossary's rows, with what their remarks say of each term's use."""

import re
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
_STATUSES = "status", "termstatus", "usage"


class Term(NamedTuple):
    """One with no source is forbidden everywhere."""

    source: str
    target: str
    is_forbidden: bool
    is_kept: bool  # it is not to be translated
    is_exact: bool  # its letter case counts


def term_of(row: Pair) -> Term | None:
    """None for a blank row."""
    source, target = row.source.strip(), row.target.strip()
    said = [word for note in row.notes if (word := _usage(note, row))]
    is_forbidden, is_kept, is_exact = (
        any(map(pattern.search, said)) for pattern in (_FORBIDDEN, _KEPT, _EXACT)
    )
    if is_kept:
        source, target = source or target, target or source
    if not (source or target):
        return None
    if not (target and (source or is_forbidden)):
        cause = 'a glossary entry needs a term on both sides, or the status "do not translate"'
        raise InputError(f"{row.place}: {cause}")
    return Term(source, target, is_forbidden, is_kept, is_exact)


def _usage(note: str, row: Pair) -> str | None:
    """Of a note such as "status: forbidden" or "case sensitive: yes". Others are for people."""
    heading, _, value = (re.sub(r"[\W_]", "", part) for part in note.lower().partition(":"))
    if heading in _STATUSES:
        if value and not any(one.search(value) for one in (_FORBIDDEN, _KEPT, _EXACT, _ALLOWED)):
            advice = "write preferred, forbidden, do not translate or case sensitive"
            raise InputError(f"{row.place}: the {note!r} is not known; {advice}")
        return value
    if heading == "flags":
        return value
    if heading == "translatable":
        return "dnt" if value in ("no", "n", "false", "0") else None
    return heading if value in _YES else None
