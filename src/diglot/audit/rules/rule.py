"""What a rule gets, and how it tells what only one side has."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from diglot.audit.reasons import Reason, quoted
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Message, Span

_Item = TypeVar("_Item")


class ParsedPair(NamedTuple):
    pair: Pair
    source: Message
    target: Message
    forms: Sequence[Pair]  # the translated ones of its plural, or else the pair alone

    @property
    def has_branches(self) -> bool:
        """Languages differ in their number of branches, and so in how often they say a thing."""
        return bool(self.source.branches or self.target.branches)


Rule: TypeAlias = Callable[[ParsedPair], Reason | None]


class Literal(NamedTuple):
    """Something that a translation carries over."""

    key: Hashable  # equal in a faithful translation
    text: str
    span: Span | None


def differences(
    source: list[Literal], target: list[Literal], *, counting: bool = True
) -> tuple[list[Literal], list[Literal]]:
    """What only the source has, and only the target. Without `counting`, once is enough."""
    return unmatched(source, target, lambda literal: literal.key, counting=counting)


def unmatched(
    source: list[_Item], target: list[_Item], key: Callable[[_Item], Hashable], *, counting: bool
) -> tuple[list[_Item], list[_Item]]:
    def without(items: list[_Item], others: list[_Item]) -> list[_Item]:
        spare, left = Counter(map(key, others)), []
        for item in items:
            if spare[key(item)] <= 0:
                left.append(item)
            spare[key(item)] -= counting
        return left

    return without(source, target), without(target, source)


def difference_reason(kind: str, risk: float, lost: list[Literal], new: list[Literal]) -> Reason:
    notes = [
        f"only the {side} has {quoted(literal.text for literal in literals)}"
        for side, literals in (("source", lost), ("target", new))
        if literals
    ]
    return Reason(kind, "; ".join(notes), risk, spans_of(lost), spans_of(new))


def spans_of(literals: list[Literal]) -> tuple[Span, ...]:
    return tuple(dict.fromkeys(literal.span for literal in literals if literal.span))
