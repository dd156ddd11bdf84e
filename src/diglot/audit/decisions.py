"""A reviewer's decisions, in a journal beside the model."""

from collections.abc import Container, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import xxhash

from diglot.audit.edits import Target, target_fields, target_from
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.journal import Journal
from diglot.core.model_files import DECISIONS
from diglot.core.printing import json_text
from diglot.corpus.pairs import Pair

Action: TypeAlias = Literal["keep", "fix", "reject"]


class FormFix(NamedTuple):
    """A form or segment as it was, and its `new` translation. `position` is a plural form's."""

    source: str
    target: str
    position: int | None
    new: Target

    @classmethod
    def of(cls, pair: Pair, new: Target) -> "FormFix":
        return cls(pair.source, pair.target, pair.form.position if pair.form else None, new)


class Decision(NamedTuple):
    """What is to become of a pair. Only a fix has a `target`, the corrected translation."""

    action: Action
    target: str | None = None


def check_decision(decision: Decision) -> None:
    check_choice("action", decision.action, get_args(Action))
    has_text = isinstance(decision.target, str) and decision.target.strip()
    if decision.action == "fix" and not has_text:
        raise InputError("a fix needs a target that is not blank")
    if decision.action != "fix" and decision.target is not None:
        raise InputError("only a fix has a target")


def pair_id(pair: Pair) -> str:
    """Made of the content, so that a decision outlives retraining and edits to other pairs."""
    content = pair.source, pair.target, pair.context, pair.source_codes, pair.target_codes
    return xxhash.xxh3_128_hexdigest(json_text(content).encode())


class Logged(NamedTuple):
    """An entry of the log. A `decision` of None withdraws the one before it.

    A fix that places codes, or that was made on the whole unit, has the details in `forms`.
    """

    id: str
    pair: Pair  # its text alone
    decision: Decision | None
    line: int
    forms: Sequence[FormFix] = ()
    has_codes: bool = False  # and no context; the first release did not tell


class Decisions:
    """The last decision on each pair, those of other processes included."""

    def __init__(self, model: PathLike) -> None:
        self._journal = Journal(model, DECISIONS, _parse)
        self._read: list[Logged] = []
        self._count = 0
        self._by_id: dict[str, Logged] = {}
        self._by_text: dict[tuple[str, str], list[str]] = {}
        self.refresh()

    def __len__(self) -> int:
        """Without those that were withdrawn."""
        return sum(bool(logged.decision) for logged in self._by_id.values())

    def refresh(self) -> None:
        self._journal.refresh()
        if self._journal.items is not self._read:
            self._read, self._count, self._by_id, self._by_text = self._journal.items, 0, {}, {}
        for logged in self._read[self._count :]:
            self._by_id[logged.id] = logged
            self._by_text.setdefault(_letters(logged.pair), []).append(logged.id)
        self._count = len(self._read)

    def on(self, pair: Pair, id: str, present: Container[str]) -> Logged | None:
        """The last entry for a pair. `present` has the ids of all pairs under review.

        A decision whose own pair is not among them still holds for the same text, if it was made
        without the context and codes, as format 1 stored pairs, or if the codes read otherwise.
        """
        if id in self._by_id or not self._by_id:
            return self._by_id.get(id)
        has_codes = pair.source_codes or pair.target_codes
        for other in reversed(self._by_text.get(_letters(pair), [])):
            logged = self._by_id[other]
            if other not in present and (has_codes or logged.has_codes or other == _bare_id(pair)):
                return logged
        return None

    def record(self, pair: Pair, decision: Decision | None, forms: Sequence[FormFix] = ()) -> None:
        """Returns once the entry is on the disk. None withdraws a decision."""
        stated = decision and {k: v for k, v in decision._asdict().items() if v is not None}
        fields = {"id": pair_id(pair), "source": pair.source, "target": pair.target}
        details = {
            "forms": [fix._asdict() | {"new": target_fields(fix.new)} for fix in forms],
            "has_codes": bool(pair.source_codes or pair.target_codes) and not pair.context,
        }
        self._journal.append(
            {**fields, "decision": stated, **{k: v for k, v in details.items() if v}}
        )
        self.refresh()


def _bare_id(pair: Pair) -> str:
    return pair_id(Pair(pair.source, pair.target))


def _letters(pair: Pair) -> tuple[str, str]:
    """A line-break code brings a space that format 1 did not have."""
    return pair.source.replace(" ", ""), pair.target.replace(" ", "")


def _parse(entry: dict[str, Any], line: int) -> Logged | None:
    try:
        decision = entry["decision"] and Decision(**entry["decision"])
        if decision:
            check_decision(decision)
        pair = Pair(str(entry.get("source", "")), str(entry.get("target", "")))
        forms = [
            FormFix(**fix | {"new": target_from(fix["new"])}) for fix in entry.get("forms", ())
        ]
        return Logged(str(entry["id"]), pair, decision or None, line, forms, "has_codes" in entry)
    except (KeyError, TypeError, InputError):
        return None
