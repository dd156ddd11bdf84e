"""Numbers in the text: their digits, sign, unit, currency and magnitude."""

import re
from collections.abc import Iterable

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason, unmatched
from diglot.corpus.pairs import Pair
from diglot.text.quantities import SCALED, Amount, Number, amounts, digit_runs, numbers_in

_CHANGED, _LOST, _ADAPTED, _NEW = 0.7, 0.55, 0.3, 0.15

_WHOLE = re.compile(r"[.,]0\Z")
_DIGIT = re.compile(r"\d")
_SPELT_OUT = {"", *map(str, range(1, 13))}  # often written as words
_CLOCK = re.compile(r"\d\s?[ap]\.?\s?m\b|o.clock|午後|下午|晚上|오후", re.IGNORECASE)
_AFTERNOON = re.compile(r"\d\s?p\.?\s?m\b|o.clock|午後|下午|晚上|오후", re.IGNORECASE)
_SAMPLE = re.compile(r"(?:\be\.g\b|\bexample\b|\bsuch as\b)[^\n)]*\Z", re.IGNORECASE)
_IMPERIAL = re.compile(r"\d[ -]?(?:inch|mile|feet|foot|ft\b|lbs?\b|pound|oz\b|°F)")
_METRIC = re.compile(r"\d\s?(?:[mck]?m|[мск]?м|k?g|к?г|°[CС])\b")
_MINUS = re.compile(r"(?:^|(?<!\d)\s|[(\[=<>\"'“„«])[-−]\Z")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_MAY_BE_MINUS = re.compile(
    r"[-−–‑－]|minus|moins|meno|below|negativ|минус|мінус|eksi|マイナス|零下|[负負]|영하|마이너스",
    re.IGNORECASE,
)


def check_numbers(parsed: ParsedPair) -> Reason | None:
    pair = parsed.pair
    if not (_DIGIT.search(pair.source) or _DIGIT.search(pair.target)):
        return None
    ours, theirs = numbers_in(parsed.source), numbers_in(parsed.target)
    if not (ours or theirs):
        return None
    if SCALED.search(pair.source) or SCALED.search(pair.target):
        source, target = amounts(ours, pair.source_lang), amounts(theirs, pair.target_lang)
        if reason := _other_magnitude(pair, source, target):
            return reason
        ours, theirs = _unaccounted(ours, source, target), _unaccounted(theirs, target, source)
    return (
        _other_digits(pair, ours, theirs)
        or _other_sign(pair, ours, theirs)
        or _other_unit(ours, theirs)
    )


def _unaccounted(numbers: list[Number], own: list[Amount], others: list[Amount]) -> list[Number]:
    """Without those that the other side has in another scale, as 2 billion is 20億."""
    values, scaled = {one.value for one in others}, {one.value for one in others if one.is_scaled}
    equal = (one for one in own if one.value in (values if one.is_scaled else scaled))
    accounted = {number for one in equal for number in one.numbers}
    return [number for number in numbers if number not in accounted]


def _other_magnitude(pair: Pair, source: list[Amount], target: list[Amount]) -> Reason | None:
    """A small number with no scale may be followed by a word for one that is not known here."""
    lost, new = (
        [one for one in own if one.is_scaled or one.value >= 10_000]
        for own in unmatched(source, target, lambda one: one.value, counting=False)
    )
    if not (lost and new and any(one.is_scaled for one in (*lost, *new))):
        return None
    literals = (
        [Literal(one.value, text[slice(*one.span)], one.span) for one in own]
        for text, own in ((pair.source, lost), (pair.target, new))
    )
    return difference_reason("numbers", _CHANGED, *literals)


def _other_digits(pair: Pair, ours: list[Number], theirs: list[Number]) -> Reason | None:
    if [number.key for number in ours] == [number.key for number in theirs]:
        return None
    lost, new = unmatched(ours, theirs, lambda number: number.key, counting=True)
    lost, new = _absent(lost, pair.source, pair.target), _absent(new, pair.target, pair.source)
    is_converted = _IMPERIAL.search(pair.source) and _METRIC.search(pair.target)
    if lost and (is_converted or all(_is_sample(one, pair.source) for one in lost)):
        return difference_reason("numbers", _ADAPTED, _literals(lost), _literals(new))
    if lost and len(lost) == len(new):
        return difference_reason("numbers", _CHANGED, _literals(lost), _literals(new))
    if any(number.key not in _SPELT_OUT for number in lost + new):
        risk = _LOST if lost else _NEW
        return difference_reason("numbers", risk, _literals(lost), _literals(new))
    return None


def _is_sample(number: Number, text: str) -> bool:
    """Translators choose their own examples, as of a date or a telephone number."""
    return bool(_SAMPLE.search(text, max(number.span[0] - 60, 0), number.span[0]))


def _absent(numbers: list[Number], own: str, other: str) -> list[Number]:
    """A number may be said twice, a list "1,2" may become "1; 2", and 5 pm is 17."""
    runs = set(digit_runs(other))
    if _CLOCK.search(f"{own} {other}"):
        hours = [int(run or 0) for run in runs if len(run) < 3]
        runs |= {"", *(["12", "24"] if {0, 12, 24} & {*hours} else [])}
        if _AFTERNOON.search(other):
            runs |= {str(hour + 12) for hour in hours}
        if _AFTERNOON.search(own):
            runs |= {str(hour - 12) for hour in hours}
    return [one for one in numbers if not runs.issuperset(digit_runs(_WHOLE.sub("", one.text)))]


def _other_sign(pair: Pair, ours: list[Number], theirs: list[Number]) -> Reason | None:
    for own, others, text in ((ours, theirs, pair.target), (theirs, ours, pair.source)):
        signed = [one for one in own if one.before[-1:] in "-−" and _MINUS.search(one.before)]
        signed = [one for one in signed if one.after[:1] != "%"]  # "-20%" is often "20% less"
        if signed and not _MAY_BE_MINUS.search(_HYPHEN.sub("", text)):
            keys = {number.key for number in others}
            found = _literals((one for one in signed if one.key in keys), with_sign=True)
            # A dash before a number in a target may be a bullet, or a range's.
            if found and (own is ours or (len(own) == 1 and signed[0].before[:-1].strip())):
                sides = (found, []) if own is ours else ([], found)
                return difference_reason("numbers", _CHANGED, *sides)
    return None


def _other_unit(ours: list[Number], theirs: list[Number]) -> Reason | None:
    if not any(number.unit for number in ours):
        return None
    lost, new = unmatched(ours, theirs, lambda number: (number.key, number.unit), counting=False)
    rivals = {(one.key, unit[0]): one for one in new if (unit := one.unit)}
    for number in lost:
        if (unit := number.unit) and (other := rivals.get((number.key, unit[0]))):
            thing = "currency" if unit[0] == "money" else "unit"
            message = f"{number.text} has another {thing} than in the source"
            return Reason("numbers", message, _CHANGED, (number.span,), (other.span,))
    return None


def _literals(numbers: Iterable[Number], *, with_sign: bool = False) -> list[Literal]:
    return [
        Literal(
            one.key, one.before[-1:] * with_sign + one.text, (one.span[0] - with_sign, one.span[1])
        )
        for one in numbers
    ]
