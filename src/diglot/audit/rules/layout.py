"""What a string's place in a program demands: its quoting, its edge line breaks, its length."""

import re

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import ParsedPair
from diglot.text.messages.message import Span

_RISK = 0.7
_INDENTED = re.compile(r"\n[ \t]++.*\n[ \t]*", re.DOTALL)


def check_line_breaks(parsed: ParsedPair) -> Reason | None:
    source, target = parsed.pair.source, parsed.pair.target
    if "\n" not in source and "\n" not in target:
        return None
    if parsed.pair.unit and (_INDENTED.fullmatch(source) or _INDENTED.fullmatch(target)):
        return None  # the layout of an XML file or a template, and no part of its unit's text
    changes = []
    spans: tuple[list[Span], list[Span]] = [], []
    for edge, at in (("start", 0), ("end", -1)):
        if (is_extra := target[at] == "\n") != (source[at] == "\n"):
            changes.append(f"{'remove the' if is_extra else 'add a'} line break at the {edge}")
            start = at % len(target if is_extra else source)
            spans[is_extra].append((start, start + 1))
    if not changes:
        return None
    message = f"{' and '.join(changes)}, to match the source"
    return Reason("line-breaks", message, _RISK, tuple(spans[0]), tuple(spans[1]))


def check_quoting(parsed: ParsedPair) -> Reason | None:
    """Only a format can tell, so it leaves word on the pair."""
    for one in parsed.pair._stretches:
        if one.kind == "fault" and one.within == parsed.pair.target:
            return Reason("quoting", one.attributes[0][1], _RISK)
    return None


def check_length(parsed: ParsedPair) -> Reason | None:
    """Of a message with branches only one is shown, so its length says nothing."""
    limit, length = parsed.pair.max_length, len(parsed.pair.target)
    if not limit or length <= limit or parsed.has_branches:
        return None
    message = f"shorten the target from {length:,} characters to {limit:,}"
    return Reason("length", message, _RISK, (), ((limit, length),))
