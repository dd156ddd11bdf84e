"""Placeholders: the target must take the source's values, by number or name, and by type."""

import re
from dataclasses import replace

from diglot.audit.reasons import Reason, quoted
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason, differences, spans_of
from diglot.corpus.messages import is_only_the_count, plural_source, serves_one_number
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Argument, Message

_RISK, _DOUBTFUL = 0.8, 0.3
_SELDOM_COUNTED = 100

# A memory that was made from catalogs has their plurals, but no longer says which they are.
_SINGULAR = re.compile(r"^an? |\bon(?:c?e)\b|\bthe last\b", re.IGNORECASE)
_COUNT_OF_ONE = re.compile(r"%[diu](?: (?!(?:are|were|have|percent|people)\b)[a-z]*[a-rt-z]){2,3}")
_AFTER_PERCENT = re.compile(r"%[!-$&-~]{0,90}")
_QUOTED_BRACE = re.compile(r"'.*\{")
_NESTED_KEY = re.compile(r"\$t\((.+?)(?:_(?:zero|one|two|few|many|other))?[,)]")
_FLUENT_REFERENCE = re.compile(r"\{\s*+(-?[A-Za-z][\w.-]*+)(?!\(\s*\$)")
_WORD_IN_BRACES = re.compile(r"\W*\{([^\W\d_]+)\}\W*")
_USUAL_NAMES = re.compile(r"name|count|num|value|file|path|user|title|date|time|text|\b.{1,3}\b")


def check_arguments(parsed: ParsedPair) -> Reason | None:
    pair, source, target, _ = parsed
    if pair.form:
        return _check_form(pair, source, target)
    if not (source.parts or target.parts):
        return None
    if not (reason := _compare(source, target)):
        return None
    if not pair.syntax and _is_excused(source, target):
        return None
    if "objc" in pair.syntax and pair.unit and "#@" in pair.source + pair.target:
        # Each language defines its own variables, and any of them may stand for any value.
        ours, theirs = ({one.key for one in side.arguments} for side in (source, target))
        return None if len(ours) == len(theirs) else reason
    escapes = (target.markup(part) for part in target.parts if part.kind == "escape")
    if any(map(_QUOTED_BRACE.match, escapes)):
        advice = "; a single apostrophe quotes what follows it, so write it twice"
        reason = replace(reason, message=reason.message + advice)
    return replace(reason, risk=_DOUBTFUL) if _is_rewording(pair, source, target) else reason


def _is_rewording(pair: Pair, source: Message, target: Message) -> bool:
    """Whether only references to other messages differ, or the cases of a Fluent term.

    A language that inflects may have to spell a reference out. One that is changed is misspelt.
    """
    is_fluent = "fluent" in pair.syntax
    pattern = _FLUENT_REFERENCE if is_fluent else _NESTED_KEY
    (had, ours), (has, theirs) = _references(source, pattern), _references(target, pattern)
    if is_fluent:
        is_term = (pair.unit or "").startswith("-")
        return had <= has and (ours == theirs or (is_term and ours <= theirs))
    return bool(had or has) and ours == theirs and (had <= has or has <= had)


def _references(message: Message, pattern: re.Pattern[str]) -> tuple[set[str], set[object]]:
    """With the other arguments."""
    found = {one: pattern.match(message.text, *one.span) for one in message.arguments}
    others: set[object] = {one[:3] for one, match in found.items() if not match}
    return {match[1] for match in found.values() if match}, others


def _check_form(pair: Pair, source: Message, target: Message) -> Reason | None:
    """A form takes the plural's values. If it serves one number, the count may be left out."""
    assert pair.form
    many, numbers = plural_source(pair, source), [number for number in pair.form.numbers if number]
    if not (reason := _compare(many, target, is_shown=many is source)):
        return None
    if many is not source:  # the reader sees the singular, which may lack what is named
        named = f"the plural source {quoted([many.text])}"
        reason = replace(reason, message=reason.message.replace("the source", named, 1))
    # Python refuses a tuple with a value to spare, where C passes over it.
    if "python" in pair.syntax and any(one.is_by_order for one in many.arguments):
        return reason
    if all(_compare(one, target, may_lack_count=True) for one in (many, source)):
        return reason
    if serves_one_number(pair):
        return None
    message = (
        f"{reason.message}, and this form is shown for {numbers[0]:,}, {numbers[1]:,} and more"
    )
    is_rare = numbers[1] > _SELDOM_COUNTED and not pair.syntax
    return replace(reason, message=message, risk=_RISK / 2 if is_rare else _RISK)


def check_syntax(parsed: ParsedPair) -> Reason | None:
    """A source with a fault of its own shows that its program is not so strict."""
    if not parsed.target.faults:
        return None
    tolerated = {fault.family for fault in parsed.source.faults}
    if not (faults := [one for one in parsed.target.faults if one.family not in tolerated]):
        return None
    message = "; ".join(dict.fromkeys(fault.cause for fault in faults))
    return Reason("placeholders", message, _RISK, (), tuple(fault.span for fault in faults))


def _compare(
    source: Message, target: Message, *, is_shown: bool = True, may_lack_count: bool = False
) -> Reason | None:
    """is_shown: the source is the pair's own, so its spans can be given."""
    ours, theirs = source.arguments, target.arguments
    if [one[:3] for one in ours] == [one[:3] for one in theirs]:
        return None
    # A value that only chooses a branch may be shown or not, and a language may need no branches.
    offered, shown = {one.key for one in ours}, {one.key for one in theirs if not one.selects}
    lost = [one for one in ours if not one.selects and one.key not in shown]
    new = [one for one in theirs if one.key not in offered]
    if may_lack_count and is_only_the_count(lost, source):
        lost = []
    wanted = {one.key: one for one in ours if not one.selects}
    mistyped = [one for one in theirs if one.key in wanted and one.type != wanted[one.key].type]
    expected = _literals(source, [*lost, *(wanted[one.key] for one in mistyped)], is_shown=is_shown)
    found = _literals(target, [*new, *mistyped])
    if not (expected or found):
        return None
    if all(one.is_by_order for one in (*ours, *theirs)):
        return _by_order(_literals(source, ours, is_shown=is_shown), _literals(target, theirs))
    if not mistyped:
        return difference_reason("placeholders", _RISK, expected, found)
    first = mistyped[0]
    written = target.text[slice(*first.span)], source.text[slice(*wanted[first.key].span)]
    message = f"{quoted(written[:1])} takes the value that is {quoted(written[1:])} in the source"
    return Reason("placeholders", message, _RISK, spans_of(expected), spans_of(found))


def _by_order(ours: list[Literal], theirs: list[Literal]) -> Reason:
    """One that is lost shifts all after it, and only it should be named."""
    lost, new = differences(ours, theirs)
    if lost or new:
        return difference_reason("placeholders", _RISK, lost, new)
    message = "placeholders of different types change places, and are not numbered"
    return Reason("placeholders", message, _RISK, spans_of(ours), spans_of(theirs))


def _literals(
    message: Message, arguments: list[Argument], *, is_shown: bool = True
) -> list[Literal]:
    return [
        Literal(
            (one.family, one.type), message.text[slice(*one.span)], one.span if is_shown else None
        )
        for one in arguments
    ]


def _is_excused(source: Message, target: Message) -> bool:
    """For pairs of which nothing is declared."""
    ours, theirs = source.arguments, target.arguments
    is_percent = all(one.family in ("printf", "qt") for one in (*ours, *theirs))
    if is_percent and _AFTER_PERCENT.findall(source.text) == _AFTER_PERCENT.findall(target.text):
        return True  # whatever they are, they are the same
    known = {one.key for one in ours}
    added = [one for one in theirs if one.key not in known]
    if len(theirs) == len(ours) + 1 and added and _SINGULAR.search(source.text):
        # A language with one plural form needs the count where English says "one".
        counts = [one for one in theirs if one.type != "s" or "count" in one.name]
        return bool(counts) and is_only_the_count(counts[:1], target)
    if not theirs and _COUNT_OF_ONE.fullmatch(source.text):
        return True  # the singular of a plural message, which may say "one"
    word = _WORD_IN_BRACES.fullmatch(source.text)  # "{anonymous}" is sent to be translated
    return bool(
        word and _WORD_IN_BRACES.fullmatch(target.text) and not _USUAL_NAMES.search(word[1].lower())
    )
