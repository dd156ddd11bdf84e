"""A pair's two sides as messages, in the syntax that its file declares or its source shows."""

import re
from collections.abc import Collection

from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Argument, Message
from diglot.text.messages.parser import parse_message, parse_translation

_COUNT_NAME = re.compile(r"count|num|total|(?:\b|_)n$", re.IGNORECASE)
_PRICE_OF_ONE = re.compile(r"(?<![$%{0-9])1(?![0-9])")


def messages_of(pair: Pair) -> tuple[Message, Message]:
    source = parse_message(pair.source, pair.source_codes, pair.syntax)
    is_price = "$1" in pair.source and "$1" not in pair.target and _PRICE_OF_ONE.search(pair.target)
    if is_price:
        source = source._replace(
            parts=tuple(p for p in source.parts if p.family != "dollar number")
        )
    model = plural_source(pair, source) if pair.form else source
    return source, parse_translation(pair.target, model, pair.target_codes, pair.syntax)


def has_text(pair: Pair) -> bool:
    """Whether its source has a letter outside its placeholders and tags."""
    source = parse_message(pair.source, (), pair.syntax)
    return any(letter.isalpha() for a, b in source.prose for letter in source.text[a:b])


def plural_source(pair: Pair, source: Message) -> Message:
    """The source for many, which a program's arguments are made for."""
    assert pair.form
    return (
        source
        if pair.source == pair.form.plural
        else parse_message(pair.form.plural, (), pair.syntax)
    )


def serves_one_number(pair: Pair) -> bool:
    """Such a form may say its number in words. So may French's, which serves 0 too."""
    return pair.form is not None and len(set(pair.form.numbers) - {0}) <= 1


def repeats_next_pair(pair: Pair) -> bool:
    """A language with one form has it for the singular too, but it is written for the plural."""
    form = pair.form
    return form is not None and form.numbers[:3] == (0, 1, 2) and pair.source != form.plural


def is_only_the_count(lacking: Collection[Argument], source: Message) -> bool:
    """Whether these are one argument, and no other looks more like a plural's number."""

    def looks_like_count(one: Argument) -> bool:
        return one.type.lstrip("hljzt")[:1] in ("d", "u") or bool(_COUNT_NAME.search(one.name))

    if len({one.key for one in lacking}) != 1:
        return False
    return any(map(looks_like_count, lacking)) or not any(map(looks_like_count, source.arguments))
