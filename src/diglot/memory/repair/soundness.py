"""Whether a program could use a translation in its source's place."""

from collections import Counter
from collections.abc import Hashable

from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Message
from diglot.text.messages.parser import parse_message, parse_translation


def is_sound(source: str, text: str, match: Pair) -> bool:
    """It has the source's placeholders and tags. Other liberties it may have from the match.

    A plural's form may leave out the count, and what looks like a tag may be a word to translate.
    """
    if not (values := _differences(source, text, match.syntax)):
        return True
    allowed = _differences(match.source, match.target, match.syntax)
    return values <= {one for one in allowed if match.form or one[0] != "argument"}


def _differences(source: str, text: str, syntax: tuple[str, ...]) -> set[tuple[str, Hashable]]:
    ours = parse_message(source, (), syntax)
    theirs = parse_translation(text, ours, (), syntax)
    if not (ours.parts or theirs.parts or theirs.faults):
        return set()
    found: set[tuple[str, Hashable]] = {
        ("argument", one) for one in _values(ours) ^ _values(theirs)
    }
    found.update(("tag", one) for one, _ in _tags(ours).items() ^ _tags(theirs).items())
    found.update(("choice", one) for one in _choices(ours) ^ _choices(theirs))
    found.update(("fault", fault.cause) for fault in theirs.faults if not ours.faults)
    if ours.is_nested and not theirs.is_nested:
        found.add(("fault", "nesting"))
    return found


def _values(message: Message) -> set[Hashable]:
    return {(*one.key, one.type) for one in message.arguments if not one.selects}


def _tags(message: Message) -> Counter[Hashable]:
    """Branches repeat their tags, and a language may have more or fewer of them."""
    tags: list[Hashable] = [
        (tag.kind, tag.name, dict(tag.attributes).get("href")) for tag in message.tags
    ]
    return Counter(set(tags) if message.branches else tags)


def _choices(message: Message) -> set[Hashable]:
    """Each language has its own plural categories, but the program's cases are the same in all."""
    return {
        (argument, kind, key if kind == "select" else None)
        for branch in message.branches
        for argument, kind, key in branch.path
    }
