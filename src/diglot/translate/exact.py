"""Which of the memory's translations of the very same source suits a pair, and how surely."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from diglot.corpus.pairs import Pair
from diglot.corpus.plurals import covers
from diglot.memory.matches import Close, exact_matches
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.codes import Codes
from diglot.text.folding import composed

_CLEAR_MAJORITY = 2  # times as many copies as any rival


class Exact(NamedTuple):
    """`has_rivals` if another translation has as good a claim."""

    pair: Pair
    close: Close
    has_rivals: bool


def ranked_exact(stores: Sequence[StoredPairs], pair: Pair, source: str) -> Iterator[Exact]:
    """The distinct translations of `source`, the one that suits the pair best first."""
    found = [(one.store.pair(one.number), one) for one in exact_matches(stores, source)]
    found.sort(key=lambda one: _suitability(pair, one[0]), reverse=True)
    is_first = True
    for _, tier in groupby(found, lambda one: _suitability(pair, one[0])):
        own = list(tier)
        copies = Counter(_wording(held) for held, _ in own)
        # Confirmed pairs come newest first, and the sort is stable.
        own.sort(
            key=lambda one: (
                (1,) if one[1].confirmed else (0, one[0]._date, copies[_wording(one[0])])
            ),
            reverse=True,
        )
        firsts: dict[object, tuple[Pair, Close]] = {}
        for held, close in own:
            firsts.setdefault(_wording(held), (held, close))
        (leader, close), *rivals = firsts.values()
        is_clear = close.confirmed or all(
            leader._date > rival._date
            or copies[_wording(leader)] >= _CLEAR_MAJORITY * copies[_wording(rival)]
            for rival, _ in rivals
        )
        yield Exact(leader, close, not (is_clear and is_first))
        yield from (Exact(*rival, True) for rival in rivals)
        is_first = False


def is_in_context(pair: Pair, held: Pair) -> bool:
    return _has_same_key(pair, held) or bool(pair.context and pair.context == held.context)


def code_layout(codes: Codes) -> tuple[tuple[int, str], ...]:
    """As in CAT tools, codes of the same kinds in the same places are the same."""
    return tuple((code.offset, code.kind) for code in codes)


def has_its_form(pair: Pair, held: Pair) -> bool:
    """Whether a stored translation was written for the numbers that a plural's form serves."""
    if not pair.form:
        return True
    if held.form:
        return covers(held.form.numbers, pair.form.numbers)
    # A plain pair will do for one, or for all the other numbers if they share a form.
    numbers = tuple(number for number in pair.form.numbers if number)
    return numbers == (1,) or numbers[:9] in (tuple(range(1, 10)), tuple(range(2, 11)))


def _suitability(pair: Pair, held: Pair) -> tuple[int, ...]:
    forms = pair.form, held.form
    shared = (0, 0)
    if forms[0] and forms[1] and not has_its_form(pair, held):
        shared = len({*forms[0].numbers} & {*forms[1].numbers}), forms[1].position
    return (
        has_its_form(pair, held),
        *shared,
        held.state != "fuzzy",
        is_in_context(pair, held),
        (pair.context or None) == (held.context or None),
        _has_same_key(pair, held),
        code_layout(pair.source_codes) == code_layout(held.source_codes),
        len({form and (form.singular, form.plural) for form in forms}) == 1,
    )


def _has_same_key(pair: Pair, held: Pair) -> bool:
    """A unit's number says nothing about its meaning."""
    return pair.unit == held.unit and any(map(str.isalpha, pair.unit or ""))


def _wording(pair: Pair) -> tuple[str, object]:
    return composed(pair.target), code_layout(pair.target_codes)
