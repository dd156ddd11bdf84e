"""Tags in the text: the target has the source's, nested, and leading to the same addresses."""

import re

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason, differences, spans_of
from diglot.text.messages.message import Message, Part

_LOST, _NEW = 0.7, 0.55
_QUOTING = 0.3  # in plain text, backticks are quotation marks
_TYPOGRAPHY = re.compile(r"</?(?:sup|sub|bdi|nobr|wbr|ruby|rt)\b")  # a language may need these
_ADDRESSES = ("href", "src", "action")


def check_tags(parsed: ParsedPair) -> Reason | None:
    ours, theirs = parsed.source.tags, parsed.target.tags
    if not (ours or theirs):
        return None
    source = [_literal(parsed.source, tag) for tag in ours]
    target = [_literal(parsed.target, tag) for tag in theirs]
    lost, new = differences(source, target, counting=not parsed.has_branches)
    if lost or new:
        is_quoting = all(literal.text.strip("`") == "" for literal in (*lost, *new))
        risk = _QUOTING if is_quoting and not parsed.pair.syntax else _LOST if lost else _NEW
        if not lost and all(_TYPOGRAPHY.match(literal.text) for literal in new):
            risk = _QUOTING
        return difference_reason("tags", risk, lost, new)
    if parsed.source.is_nested and not parsed.target.is_nested:
        message = "the target's tags are not nested"
        return Reason("tags", message, _LOST, spans_of(source), spans_of(target))
    lost, new = differences(*map(_addresses, (parsed.source, parsed.target)), counting=False)
    return difference_reason("tags", _NEW, lost, new) if lost or new else None


def _literal(message: Message, tag: Part) -> Literal:
    return Literal((tag.kind, tag.name), message.markup(tag), (tag.start, tag.end))


def _addresses(message: Message) -> list[Literal]:
    """One with a placeholder in it is for the rule on placeholders."""
    return [
        Literal(attribute, attribute[1], (tag.start, tag.end))
        for tag in message.tags
        for attribute in tag.attributes
        if attribute[0] in _ADDRESSES and not tag.arguments
    ]
