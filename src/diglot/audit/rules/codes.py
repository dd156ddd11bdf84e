"""The inline codes of TMX and XLIFF: the target has the source's, in any order."""

import re
from collections.abc import Hashable

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason, unmatched
from diglot.corpus.pairs import Pair
from diglot.text.codes import Code, shown
from diglot.text.messages.parser import tag_in_code

_RISK = 0.7
_QUOTED = re.compile(r'"[^"]*"')
_TRANSLATED_ATTRIBUTES = {"alt", "title", "placeholder", "label", "aria-label", "summary", "value"}


def check_codes(parsed: ParsedPair) -> Reason | None:
    """Two codes match by their native code, or else by their id and all but translated text."""
    pair = parsed.pair
    if not (pair.source_codes or pair.target_codes):
        return None
    sides = list(pair.source_codes), list(pair.target_codes)
    with_native = {c.id for c in sides[0] if c.native} & {c.id for c in sides[1] if c.native}

    def by_native(code: Code) -> Hashable:
        return code.kind, code.native or code.id

    def by_id(code: Code) -> Hashable:
        return code.kind, code.id, code.id in with_native and _fixed_part(code, pair)

    originals = set(map(by_id, sides[0]))
    for key in (by_native, by_id):
        sides = unmatched(*sides, key, counting=not parsed.has_branches)
    added = [code for code in sides[1] if by_id(code) not in originals]  # XLIFF 2 allows copies
    lost, new = (
        [Literal(c.id, shown(c), (c.offset, c.offset)) for c in own] for own in (sides[0], added)
    )
    return difference_reason("tags", _RISK, lost, new) if lost or new else None


def _fixed_part(code: Code, pair: Pair) -> Hashable:
    native = code.native
    subflows = {
        one[3:5] for one in pair._stretches if one.kind == "subflow" and one.within == native
    }
    for start, end in sorted(subflows, reverse=True):
        native = native[:start] + native[end:]
    if tag := tag_in_code(code._replace(native=native)):
        return tag.name, frozenset(
            one for one in tag.attributes if one[0] not in _TRANSLATED_ATTRIBUTES
        )
    return _QUOTED.sub("", native)
