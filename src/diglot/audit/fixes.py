"""What the decisions on a unit's pairs make of its forms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from diglot.audit.decisions import FormFix, Logged
from diglot.audit.edits import Target, UnitForms, known_codes
from diglot.corpus.pairs import Pair, with_target


def fixed_forms(unit: UnitForms, logged: Mapping[int, Logged]) -> list[Pair]:
    """`logged` is by position in the entry. Of two fixes to one form, the later counts."""
    pairs = list(unit.pairs)
    for position, entry in sorted(logged.items(), key=lambda one: one[1].line):
        if entry.decision and entry.decision.target is not None:
            for form, pair in _fixed(unit, position, entry.decision.target, entry.forms):
                pairs[form] = pair
    return pairs


def form_fixes(
    unit: UnitForms, form: int, before: Sequence[Pair], new: Sequence[Pair]
) -> list[FormFix]:
    """For this `form`, and for those others that differ from what they were `before`."""
    return [
        FormFix.of(original, Target.of(pair))
        for number, (original, old, pair) in enumerate(zip(unit.pairs, before, new, strict=True))
        if number == form or pair != old
    ]


def _fixed(
    unit: UnitForms, position: int, target: str, forms: Sequence[FormFix]
) -> Iterator[tuple[int, Pair]]:
    """A copy of the pair may stand in another unit, or have other codes."""
    fixes = {fix[:3]: fix.new for fix in forms}
    met = set()
    for form, pair in enumerate(unit.pairs):
        if new := fixes.get(FormFix.of(pair, Target.of(pair))[:3]):
            met.add((pair.source, pair.target))
            yield form, _with_codes(pair, new)
    for form, pair in enumerate(unit.pairs):
        if position in unit.positions[form] and (pair.source, pair.target) not in met:
            yield form, with_target(pair, target)


def _with_codes(pair: Pair, new: Target) -> Pair:
    known = known_codes(pair)
    if all(code._replace(offset=0) in known for code in new.codes):
        return replace(pair, target=new.text, target_codes=new.codes)
    return with_target(pair, new.text)
