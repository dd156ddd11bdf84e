"""What a team has accepted, so that only new findings fail the gate. See docs/gate.md."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from diglot.audit.findings import Finding, Findings
from diglot.audit.reasons import RELATIVE, combined_risk, quoted_pair
from diglot.core.errors import InputError
from diglot.core.files import PathLike, open_output, read_lines
from diglot.core.printing import printable
from diglot.corpus.by_language import language_of
from diglot.corpus.pairs import Pair
from diglot.text.codes import with_codes_as_text

_TITLE, _VERSION = "# diglot baseline ", 1
_SHORT = 8  # digits of a fingerprint, for a string that passed
_PASSED_ON_A_LINE = 64  # at most about so many


class _Entry(NamedTuple):
    """A line. One that is "passed" has neither texts nor kinds, and many short fingerprints."""

    file: str
    language: str
    verdict: str
    texts: str
    kinds: str
    fingerprints: str


def digest(*values: object) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=8).hexdigest()


def fingerprint(pair: Pair) -> str:
    """It holds wherever the string moves, and until one of its sides changes."""
    source = with_codes_as_text(pair.source, pair.source_codes)
    target = with_codes_as_text(pair.target, pair.target_codes)
    form = pair.form.position if pair.form else None
    return digest(language_of(pair), pair.context, source, target, form)


def relative_name(file: str | None, folder: PathLike = ".") -> str:
    """The same on every system and in every checkout."""
    if not file:
        return ""
    with suppress(ValueError):  # it is on another drive
        file = os.path.relpath(os.path.realpath(file), os.path.realpath(folder))
    return Path(file).as_posix()


class Baseline:
    def __init__(self, path: PathLike, *, may_be_missing: bool = False) -> None:
        self._path, self._folder = path, Path(path).parent
        self._name_of = cache(lambda file: printable(relative_name(file, self._folder)))
        self._is_there = cache(lambda name: (self._folder / name).is_file())
        if Path(path).exists():
            self._entries = list(_read(path))
        elif may_be_missing:
            self._entries = []
        else:
            raise InputError(f"{path}: there is no such baseline; --update-baseline writes it")

    def accepted(self, findings: Findings, threshold: float) -> frozenset[int]:
        """The numbers of the flagged findings that are not new."""
        # A file that is gone may have been renamed, so its entries count for any file.
        noted: dict[tuple[str | None, str], list[_Entry]] = defaultdict(list)
        passed: dict[str | None, set[str]] = defaultdict(set)
        for entry in self._entries:
            home = entry.file if self._is_there(entry.file) else None
            if entry.verdict == "passed":
                passed[home].update(entry.fingerprints.split())
            else:
                noted[home, entry.fingerprints].append(entry)

        def known_kinds(pair: Pair) -> list[str] | None:
            own, homes = fingerprint(pair), (self._name_of(pair.file), None)
            for home in homes:
                if entries := noted.get((home, own)):
                    return entries.pop().kinds.split(",")  # an entry excuses one string
            return [] if any(own[:_SHORT] in passed[home] for home in homes) else None

        def is_accepted(finding: Finding) -> bool:
            if (kinds := known_kinds(finding.pair)) is None:
                return False
            fresh = (one for one in finding.reasons if one.kind not in (*kinds, *RELATIVE))
            return combined_risk(fresh) <= threshold

        flagged = (one.number for one in findings._told(threshold))
        return frozenset(number for number in flagged if is_accepted(findings[number]))

    def update(self, findings: Iterable[Finding], *, lists_all: bool) -> None:
        """Entries stay for the files and languages that were not audited.

        Without `lists_all`, a string with no reason is left out: nothing else can make it fail.
        """
        entries, passed = [], defaultdict[tuple[str, str], set[str]](set)
        for finding in findings:
            pair, kinds = finding.pair, sorted({reason.kind for reason in finding.reasons})
            place = self._name_of(pair.file), language_of(pair)
            hashes = passed[place]
            if finding.flagged or set(kinds).difference(RELATIVE):
                verdict = "flagged" if finding.flagged else "noted"
                texts = printable(quoted_pair(pair.source, pair.target))
                entries.append(_Entry(*place, verdict, texts, ",".join(kinds), fingerprint(pair)))
            elif lists_all or kinds:
                hashes.add(fingerprint(pair)[:_SHORT])
        for place, hashes in passed.items():
            entries += (_Entry(*place, "passed", "", "", line) for line in _in_lines(hashes))
        entries += (
            one for one in self._entries if one[:2] not in passed and self._is_there(one.file)
        )
        lines = [f"{_TITLE}{_VERSION}", *sorted("\t".join(entry) for entry in entries)]
        with open_output(self._path) as stream:
            stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


def _in_lines(hashes: set[str]) -> Iterator[str]:
    """Grouped by their first digits, so that one more string changes one line."""
    digits = 0
    while len(hashes) > _PASSED_ON_A_LINE * 16**digits:
        digits += 1
    lines = defaultdict(list)
    for one in sorted(hashes):
        lines[one[:digits]].append(one)
    return map(" ".join, lines.values())


def _read(path: PathLike) -> Iterator[_Entry]:
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    title = lines[0][1].strip() if lines else f"{_TITLE}{_VERSION}"
    if not title.startswith(_TITLE):
        raise InputError(f"{path}: this is no baseline, which would start with {_TITLE.strip()!r}")
    if title != f"{_TITLE}{_VERSION}":
        raise InputError(f"{path}: a newer diglot wrote this baseline; upgrade diglot")
    for number, line in lines[1:]:
        if line.startswith("# "):
            continue
        fields = line.rstrip().split("\t")
        if len(fields) != len(_Entry._fields) or fields[2] not in ("flagged", "noted", "passed"):
            cause = "this is no entry of a baseline; after a merge, keep the lines of both sides"
            raise InputError.at(path, number, cause)
        yield _Entry(*fields)
