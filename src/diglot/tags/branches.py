"""Messages with plural or select branches, cut into the stretches that get marks."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from diglot.tags.items import is_mark, mark_key
from diglot.text.messages.message import Branch, Message, Part


def stretches_to_mark(source: Message, target: Message) -> Iterator[tuple[Message, Branch]]:
    """Each stretch of the target with its source, which has only the marks that are to go there.

    A translator may move a mark into the branches or out of them, so one that the target has
    anywhere is not placed again.
    """
    present = {mark_key(part) for part in target.parts if is_mark(part)}
    by_place = dict(_placed(source))
    for place, branch in _placed(target):
        *selectors, number = place
        others = (*((argument, "other") for argument, _ in selectors), number)
        if counterpart := by_place.get(place) or by_place.get(others):
            own = excerpt(source, counterpart)
            parts = tuple(
                part._replace(kind="escape") if mark_key(part) in present else part
                for part in own.parts
            )
            if any(map(is_mark, parts)):
                yield own._replace(parts=parts), branch


def excerpt(message: Message, branch: Branch) -> Message:
    _, start, end = branch
    inside = (p for p in message.parts if start <= p.start and p.end <= end and p.kind != "choice")
    return Message(message.text[start:end], tuple(_shifted(part, -start) for part in inside))


def _shifted(part: Part, by: int) -> Part:
    return part._replace(start=part.start + by, end=part.end + by)


def _placed(message: Message) -> Iterator[tuple[tuple[Any, ...], Branch]]:
    """Each stretch with the keys that lead to it, and its number among those that they lead to."""
    seen: Counter[Hashable] = Counter()
    for branch in message.branches:
        path = tuple((selector.argument, selector.key) for selector in branch.path)
        seen[path] += 1
        yield (*path, seen[path]), branch
