"""The branches of ICU and Fluent choices: those that the language needs, under the right keys."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from diglot.audit.reasons import Reason, quoted
from diglot.audit.rules.rule import ParsedPair
from diglot.text.messages.message import Branch, Message, Selector, Span
from diglot.text.plural_categories import CATEGORIES, numbers_by_category

_RISK, _DOUBTFUL = 0.7, 0.2
_EXACT = re.compile(r"=?-?[0-9]+(?:\.[0-9]+)?")

# A choice is known by the selectors that lead to it, its argument and its kind.
_Choice: TypeAlias = tuple[tuple[Selector, ...], str, str]


def check_branches(parsed: ParsedPair) -> Reason | None:
    if not parsed.target.branches or parsed.target.faults:
        return None
    source_keys: dict[str, set[str]] = defaultdict(set)
    for (_, argument, _), keys in _choices(parsed.source).items():
        source_keys[argument].update(keys)
    reasons: list[Reason] = []
    for (_, argument, kind), branches in _choices(parsed.target).items():
        known = source_keys[argument]
        is_counting = bool({*known, *branches} & {*CATEGORIES[:-1]})
        if kind in ("plural", "selectordinal") or (kind == "fluent" and is_counting):
            reasons += _plural_reasons(parsed, argument, kind, branches, known)
        elif kind == "select" and (lost := known - {*branches}) and (new := {*branches} - known):
            message = f"the program chooses by {quoted(sorted(lost))}, not by {quoted(sorted(new))}"
            reasons.append(Reason("plural", message, _RISK))
    return max(reasons, key=lambda reason: reason.risk, default=None)


def _choices(message: Message) -> dict[_Choice, dict[str, list[Branch]]]:
    """The stretches of text under each key of each choice."""
    choices: dict[_Choice, dict[str, list[Branch]]] = defaultdict(lambda: defaultdict(list))
    for branch in message.branches:
        for depth, (argument, kind, key) in enumerate(branch.path):
            choices[branch.path[:depth], argument, kind][key].append(branch)
    return choices


def _plural_reasons(
    parsed: ParsedPair, argument: str, kind: str, branches: dict[str, list[Branch]], known: set[str]
) -> Iterator[Reason]:
    exact = {float(key.lstrip("=")) for key in branches if _EXACT.fullmatch(key)}
    if odd := [
        key for key in branches if key not in (*CATEGORIES, *known) and not _EXACT.fullmatch(key)
    ]:
        yield Reason(
            "plural", f"{quoted(odd)} is no plural category; these are not translated", _RISK
        )
    # Fluent's ordinals differ only in an option of NUMBER.
    is_ordinal = kind == "selectordinal" or (kind == "fluent" and "ordinal" in parsed.pair.target)
    categories = numbers_by_category(parsed.pair.target_lang, ordinal=is_ordinal)
    served = {key: [n for n in own if n not in exact] for key, own in categories.items()}
    if lacking := [key for key, own in served.items() if own and key not in (*branches, "other")]:
        # Where there are two categories, as in Turkish, one wording often does for both.
        is_rich = sum(map(bool, categories.values())) > 2 and len(branches) > 1 and not is_ordinal
        # Russian's "other" serves no whole number, so it is free to stand in for one category.
        is_sure = is_rich and len(lacking) > (not categories["other"])
        numbers = ", ".join(map(str, served[lacking[0]][:3]))
        message = f"add {quoted(lacking)}, which the language has for {numbers}"
        yield Reason("plural", message, _RISK if is_sure else _DOUBTFUL)
    if not _shows(parsed.source, argument, [(0, len(parsed.source.text))]):
        return
    for key, stretches in branches.items():
        several = [number for number in served.get(key, ()) if number][:2]
        spans = [(one.start, one.end) for one in stretches]
        shared = [(one.start, one.end) for one in parsed.target.branches if not one.path]
        if len(several) > 1 and not _shows(parsed.target, argument, spans + shared):
            numbers = f"{several[0]}, {several[1]} and more"
            message = f"{quoted([key])} is shown for {numbers}, so it needs the number"
            yield Reason("plural", message, _RISK, (), tuple(spans))


def _shows(message: Message, argument: str, spans: list[Span]) -> bool:
    uses = (one.span[0] for one in message.arguments if one.name == argument and not one.selects)
    return any(start <= at < end for at in uses for start, end in spans)
