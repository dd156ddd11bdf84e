"""A person's edit of one unit: the forms to fill in, and what stands against saving them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from diglot.audit.by_rules import plain_doubts
from diglot.audit.findings import Finding
from diglot.audit.options import THRESHOLD
from diglot.audit.reasons import Reason
from diglot.audit.rules.customs import Customs
from diglot.audit.silencing import Silencer
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError
from diglot.core.files import format_suffix
from diglot.core.runtime.aside import here
from diglot.corpus.formats import with_suffix
from diglot.corpus.pairs import Pair, with_target
from diglot.corpus.trials import FileEntry, check_edit
from diglot.corpus.units import Entry
from diglot.text.codes import Code, Codes, shown

# An error is never saved. A warning is, if the person insists, since a rule can be wrong.
Level: TypeAlias = Literal["error", "warning", "note"]

_SILENCER = Silencer(())


class StaleError(InputError):
    """Someone else has changed the unit since it was read."""


class Target(NamedTuple):
    """The translation of one form, with its inline codes."""

    text: str
    codes: Codes = ()

    @classmethod
    def of(cls, pair: Pair) -> "Target":
        return cls(pair.target, pair.target_codes)


class Problem(NamedTuple):
    """`form` counts a unit's forms, from 0."""

    form: int
    level: Level
    reason: Reason


def check_revision(seen: int | None, revision: int) -> None:
    if seen is not None and seen != revision:
        raise StaleError("it was changed elsewhere in the meantime")


class UnitForms:
    """What a person fills in for an entry: its plural's forms, its segments, or its one pair.

    A language with one plural form has a pair for each source, and the two are one form here.
    """

    def __init__(self, filed: FileEntry) -> None:
        self.filed = filed
        groups: dict[object, list[int]] = {}
        for position, pair in enumerate(filed.entry.pairs):
            is_wanted = pair.source.strip() and not _is_surplus(pair)
            if is_wanted or (pair.target.strip() and position in filed.entry.taken):
                key = (pair.unit, pair.form.position) if pair.form else position
                groups.setdefault(key, []).append(position)
        self.positions = list(groups.values())  # of each form's pairs in the entry
        self.pairs = [filed.entry.pairs[own[-1]] for own in self.positions]

    @classmethod
    def alone(cls, pair: Pair) -> "UnitForms":
        """Of a pair that stands in no file."""
        return cls(FileEntry(Entry(range(0), [pair])))

    def edited(self, targets: Sequence[Target | str]) -> list[Pair]:
        """A pair for each form. In a plain string, the old codes follow the words around them."""
        if isinstance(targets, str) or len(targets) != len(self.pairs):
            raise InputError(f"expected a list of {len(self.pairs)}, with a target for each form")
        return list(map(_with, self.pairs, targets))

    def by_position(self, pairs: Sequence[Pair]) -> dict[int, Pair]:
        """For `edit_of`."""
        return {
            position: replace(new, source=self.filed.entry.pairs[position].source)
            for own, new in zip(self.positions, pairs, strict=True)
            for position in own
        }

    def problems(
        self,
        pairs: Sequence[Pair],
        glossary: Glossary | None = None,
        customs: Customs | None = None,
    ) -> list[Problem]:
        """What the rules say of the forms that are filled in, the gravest first."""
        numbers = [number for number, pair in enumerate(pairs) if pair.target.strip()]
        filled = [_as_whole(pairs[number]) for number in numbers]
        terms = glossary.doubts(filled, here) if glossary else ()
        found = []
        for index, reason in chain(plain_doubts(filled, customs), terms):
            if self._fails_msgfmt(filled[index], reason):
                found.append(Problem(numbers[index], "error", reason))
            elif not _is_silenced(filled[index], reason):
                level: Level = "warning" if reason.risk > THRESHOLD else "note"
                found.append(Problem(numbers[index], level, reason))
        return sorted(found, key=lambda one: (one.level != "error", -one.reason.risk))

    def check_fit(self, pairs: Sequence[Pair]) -> None:
        """Refuse what the file cannot hold: a character, a line break, codes that cross."""
        check_edit(self.filed, self.by_position(pairs))

    def refuse(self, problems: Iterable[Problem]) -> None:
        causes = [self._told(problem.form, problem.reason.message) for problem in problems]
        if causes:
            raise InputError("; ".join(causes))

    def refuse_blank(self, forms: Iterable[int]) -> None:
        """A form that its catalog does not declare may be blank, and then goes."""
        for form in forms:
            if not _is_surplus(self.pairs[form]):
                raise InputError(self._told(form, "the translation is blank"))

    def _told(self, form: int, cause: str) -> str:
        if len(self.pairs) == 1:
            return cause
        plural = self.pairs[form].form
        name = f"form {plural.name_of(plural.position)}" if plural else f"segment {form + 1}"
        return f"{name}: {cause}"

    def _fails_msgfmt(self, pair: Pair, reason: Reason) -> bool:
        format = self.filed.format or with_suffix(format_suffix(pair.file or ""))
        if not format or format.name not in ("po", "mo") or reason.risk <= THRESHOLD:
            return False
        if reason.kind == "header":  # no edit mends it, so it only keeps a sound file sound
            return self.pairs[0].state != "translated"
        is_declared = any(not name.startswith("no-") for name in pair.syntax)
        return reason.kind == "line-breaks" or (reason.kind == "placeholders" and is_declared)


def known_codes(pair: Pair) -> list[Code]:
    """Those that a new target can have, without their places: the source's, then the target's."""
    codes = chain(pair.source_codes, pair.target_codes)
    return list(dict.fromkeys(code._replace(offset=0) for code in codes))


def target_fields(target: Target) -> dict[str, object]:
    """For a journal. `target_from` reads them."""
    return {"text": target.text, "codes": target.codes}


def target_from(fields: Mapping[str, object]) -> Target:
    """Raises TypeError for what `target_fields` did not make."""
    match fields:
        case {"text": str(text), "codes": list(codes)}:
            return Target(text, tuple(map(_code_from, codes)))
    raise TypeError(fields)


def _code_from(values: object) -> Code:
    match values:
        case [int(offset), "open" | "close" | "alone" as kind, int(id), str(native)]:
            return Code(offset, kind, id, native)
    raise TypeError(values)


def _with(pair: Pair, target: Target | str) -> Pair:
    text = target if isinstance(target, str) else target.text
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the target is not valid Unicode at character {error.start}") from error
    if isinstance(target, str):
        return with_target(pair, target)
    for cause in _code_faults(pair, target):
        raise InputError(cause)
    return replace(pair, target=text, target_codes=tuple(target.codes))


def _code_faults(pair: Pair, target: Target) -> Iterator[str]:
    known, last = known_codes(pair), 0
    for code in target.codes:
        if code._replace(offset=0) not in known:
            yield f"the unit has no code {shown(code)}"
        if not last <= code.offset <= len(target.text):
            yield f"the code {shown(code)} is out of order, or outside the text"
        last = code.offset


def _is_surplus(pair: Pair) -> bool:
    return bool(pair.form and pair.form.is_surplus)


def _as_whole(pair: Pair) -> Pair:
    """That other forms are still empty is plain to see, and no fault of this one."""
    return replace(pair, form=pair.form._replace(lacking=())) if pair.form else pair


def _is_silenced(pair: Pair, reason: Reason) -> bool:
    return not _SILENCER.applied([Finding(pair, 0, False, (reason,))], THRESHOLD)[0].reasons
