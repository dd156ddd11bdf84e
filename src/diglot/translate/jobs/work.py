"""What has been done to the units of an open file, in a journal that processes can share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from diglot.audit.edits import Target, target_fields, target_from
from diglot.core.journal import Journal
from diglot.corpus.pairs import STATES, State

WORK = "work.jsonl"


class Change(NamedTuple):
    """With a `state`, the `targets` are saved. Without, they are a draft, or None to drop one.

    `source` is the unit's first, and shows that `number` still means that unit.
    `origin` tells where a proposed translation is from.
    """

    number: int
    source: str
    targets: tuple[Target, ...] | None
    state: State | None = None
    origin: str | None = None


class Work:
    def __init__(self, folder: Path) -> None:
        self._journal = Journal(folder / WORK, "", _parse)
        self._read: list[tuple[int, list[Change]]] = []
        self._count = 0

    def news(self) -> tuple[bool, list[tuple[int, list[Change]]]]:
        """Whether all that was told before is void, and the new entries, each with its line."""
        self._journal.refresh()
        is_anew = self._journal.items is not self._read and self._count > 0
        entries = self._journal.items[0 if is_anew else self._count :]
        self._read, self._count = self._journal.items, len(self._journal.items)
        return is_anew, entries

    def record(self, changes: Iterable[Change]) -> None:
        """All or none of them are on the disk when this returns."""
        if listed := list(map(_fields, changes)):
            self._journal.append({"changes": listed})


def _fields(change: Change) -> dict[str, object]:
    targets = change.targets and list(map(target_fields, change.targets))
    return change._asdict() | {"targets": targets}


def _parse(entry: dict[str, Any], line: int) -> tuple[int, list[Change]] | None:
    try:
        return line, list(map(_change, entry["changes"]))
    except (KeyError, TypeError):
        return None


def _change(fields: dict[str, Any]) -> Change:
    targets = tuple(map(target_from, fields["targets"])) if fields["targets"] else None
    change = Change(**fields)._replace(targets=targets)
    if not isinstance(change.number, int) or change.state not in (
        None,
        *((targets and STATES) or ()),
    ):
        raise TypeError(fields)
    return change
