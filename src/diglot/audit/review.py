"""A memory under review: its findings, the decisions on them, and what is left of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

from diglot.audit.decisions import (
    Action,
    Decision,
    Decisions,
    FormFix,
    Logged,
    check_decision,
    pair_id,
)
from diglot.audit.edits import Problem, Target, UnitForms, check_revision
from diglot.audit.findings import Finding
from diglot.audit.fixes import fixed_forms, form_fixes
from diglot.audit.result import Audit
from diglot.audit.run import audit
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.outputs import check_outputs
from diglot.corpus.corpus_file import is_pipe
from diglot.corpus.outputs import inputs_of
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Corpus
from diglot.corpus.rewriting import edit_of, rewrite
from diglot.corpus.splitting import KEPT, SplitCounts, counted_edit
from diglot.corpus.trials import FileEntry, file_entries
from diglot.corpus.units import Edit, Entry
from diglot.corpus.writing import write_corpus
from diglot.memory.model import TranslationModel

Undecided: TypeAlias = Literal["keep", "reject"]


@dataclass(frozen=True, slots=True)
class Case:
    """The `finding` on a pair and all its `copies`. `index` is its place in the audit.

    taken_along: whatever its own decision, it leaves its file with a rejected pair of its unit.
    revision: it rises with each decision on the pair or on another of its unit.
    """

    id: str
    finding: Finding
    index: int
    copies: int
    decision: Decision | None
    taken_along: bool = False
    revision: int = 0


class _Site(NamedTuple):
    """A unit that has a case's pair, at this `position`. `ids` are by position too."""

    unit: UnitForms
    position: int
    ids: dict[int, str]


class CaseUnit(NamedTuple):
    """A case's unit, its forms with all fixes made, and which of them is the case's own."""

    unit: UnitForms
    pairs: list[Pair]
    form: int


class Review:
    """The review of a `corpus` or, without one, of the pairs that a saved model has stored.

    Decisions go to a log beside the model, which other processes may share. The first use audits
    the pairs. One thread at a time may use it.
    """

    def __init__(self, model: TranslationModel, corpus: Corpus | None = None) -> None:
        if model._path is None:
            raise InputError("decisions are kept beside the model, so save it first")
        self._model, self._corpus = model, corpus
        self._decisions = Decisions(model._path)
        self._stamps: dict[PathLike, object] = {}  # of the files, when `_sites` were read
        if corpus is not None:  # what is wrong with the files should not show after hours of work
            if any(map(is_pipe, corpus._inputs)):
                raise InputError("a review outlives its process, so it cannot come from a pipe")
            if not sum(1 for _ in corpus):
                raise InputError(f"{corpus}: the corpus has no translated pairs")

    @cached_property
    def audit(self) -> Audit:
        """Of all pairs under review."""
        return audit(self._corpus or self._model.pairs(), model=self._model)

    def cases(self) -> list[Case]:
        """The pairs that are flagged, or had a decision at the first use, the riskiest first."""
        self._decisions.refresh()
        return [self._decided(case) for case in self._listed.values()]

    def case(self, id: str) -> Case | None:
        """The one of `cases` with this id."""
        self._decisions.refresh()
        return self._decided(self._listed[id]) if id in self._listed else None

    def forms(self, id: str) -> list[Pair]:
        """The plural forms or the segments of a case's unit, with all fixes made."""
        self._case(id)
        return self._unit_of(id).pairs

    def decide(
        self,
        id: str,
        action: Action | None,
        target: str | Sequence[Target | str] | None = None,
        *,
        revision: int | None = None,
    ) -> None:
        """Keep, fix or reject a case, or withdraw its decision with None. It is on disk at once.

        target: a fix's text, or a list with one for each plural form or segment of the unit.
            One is refused if its file cannot hold it, or if it would fail `msgfmt -c`.
        revision: that of the case as it was seen. If it has another by now, nothing is done.
        """
        case = self._case(id)
        check_revision(revision, case.revision)
        if action == "fix" and target is not None:
            self._decisions.record(case.finding.pair, *self._checked_fix(id, target))
            return
        if decision := action and Decision(action, None if target is None else str(target)):
            check_decision(decision)
        self._decisions.record(case.finding.pair, decision or None)

    def split(
        self, kept: PathLike, rejected: PathLike, *, undecided: Undecided = "keep"
    ) -> SplitCounts:
        """Write both parts in the corpus's own format, as `split_corpus` does, with the fixes.

        Only the fixes that the kept part holds count as `corrected`.
        """
        if self._corpus is None:
            raise InputError("a model's stored pairs have no file of their own; use export")
        counts = SplitCounts()

        # The files are read again, so each verdict meets its pair even if they have changed.
        def decide(entry: Entry) -> Edit:
            keeps, fixed = self._verdict(entry, undecided)
            edit = counted_edit(entry, len(keeps) * (not entry.is_unreadable), fixed, counts)
            if edit.output == KEPT:
                counts.corrected += len(fixed)
                counts.kept += len(fixed.keys() - keeps)  # forms that were empty
            return edit

        self._begin(undecided)
        rewrite(self._corpus, decide, [kept, rejected], lambda: None)
        return counts

    def export(
        self,
        path: PathLike,
        *,
        part: Literal["kept", "rejected"] = "kept",
        undecided: Undecided = "keep",
        source_lang: str | None = None,
        target_lang: str | None = None,
    ) -> SplitCounts:
        """Write one part as a new file, as `write_corpus` does, with the fixes."""
        check_choice("part", part, ("kept", "rejected"))
        check_outputs(path, inputs=inputs_of(self._corpus))
        counts = SplitCounts()

        def chosen() -> Iterator[Pair]:
            for entry, *_ in self._entries():
                keeps, fixed = self._verdict(entry, undecided)
                for position in sorted({*entry.taken, *fixed}):
                    keep = position in keeps or position not in entry.taken
                    counts.kept += keep
                    counts.rejected += not keep
                    counts.corrected += keep and position in fixed
                    if keep == (part == "kept"):
                        yield fixed.get(position, entry.pairs[position])

        self._begin(undecided)
        write_corpus(chosen(), path, source_lang=source_lang, target_lang=target_lang)
        return counts

    @cached_property
    def _ids(self) -> list[str]:
        return [pair_id(finding.pair) for finding in self.audit.findings]

    @cached_property
    def _copies(self) -> Counter[str]:
        return Counter(self._ids)

    @cached_property
    def _listed(self) -> dict[str, Case]:
        cases: dict[str, Case] = {}
        for index, finding in sorted(enumerate(self.audit.findings), key=lambda f: -f[1].risk):
            id = self._ids[index]
            logged = self._decisions.on(finding.pair, id, self._copies)
            if id not in cases and (finding.flagged or (logged and logged.decision)):
                cases[id] = Case(id, finding, index, self._copies[id], None)
        return cases

    @cached_property
    def _sites(self) -> dict[str, list[_Site]]:
        """Those of each case."""
        sites: dict[str, list[_Site]] = {}
        sources = {case.finding.pair.source for case in self._listed.values()}
        for filed in self._entries():
            if any(pair.source in sources for pair in filed.entry.pairs):
                unit, ids = UnitForms(filed), _ids_of(filed.entry)
                self._stamps |= {file.path: _stamp(file.path) for file in filed.files}
                for position, id in ids.items():
                    if id in self._listed:
                        sites.setdefault(id, []).append(_Site(unit, position, ids))
        for id in self._listed.keys() - sites.keys():  # its file has changed since the audit
            sites[id] = [_Site(UnitForms.alone(self._listed[id].finding.pair), 0, {0: id})]
        return sites

    def _case(self, id: str) -> Case:
        if not (case := self.case(id)):
            raise InputError(f"there is no case {id!r}")
        return case

    def _neighbours(self, id: str) -> set[str]:
        """The cases that share a unit with this one, and itself."""
        return {other for site in self._sites[id] for other in site.ids.values()} & {*self._listed}

    def _entries(self) -> Iterable[FileEntry]:
        if self._corpus is not None:
            return file_entries(self._corpus)

        def unit_of(numbered: tuple[int, Pair]) -> object:
            number, pair = numbered
            return (pair.file, pair.unit or pair.line, pair.form.plural) if pair.form else number

        units = groupby(enumerate(self._model.pairs()), unit_of)
        lists = ([pair for _, pair in own] for _, own in units)
        return (FileEntry(Entry(range(0), pairs, [None] * len(pairs))) for pairs in lists)

    def _logged(self, entry: Entry, ids: dict[int, str]) -> dict[int, Logged]:
        found = {
            at: self._decisions.on(entry.pairs[at], id, self._copies) for at, id in ids.items()
        }
        return {position: logged for position, logged in found.items() if logged}

    def _decided(self, case: Case) -> Case:
        sites = self._sites[case.id]
        logs = [self._logged(site.unit.filed.entry, site.ids) for site in sites]
        if not any(logs):
            return case
        own = logs[0].get(sites[0].position)
        goes = all(any(map(_rejects, log.values())) for log in logs)
        return replace(
            case,
            decision=own.decision if own else None,
            taken_along=goes and self._corpus is not None and not (own and _rejects(own)),
            revision=max(logged.line for log in logs for logged in log.values()),
        )

    def _unit_of(self, id: str, *, with_own_fix: bool = True) -> CaseUnit:
        unit, position, ids = self._sites[id][0]
        logged = self._logged(unit.filed.entry, ids)
        counted = {at: one for at, one in logged.items() if with_own_fix or ids[at] != id}
        forms = (form for form, own in enumerate(unit.positions) if position in own)
        return CaseUnit(unit, fixed_forms(unit, counted), next(forms))

    def _problems(self, id: str, pairs: Sequence[Pair], glossary: Glossary | None) -> list[Problem]:
        """A form that a fix leaves alone cannot stand in its way."""
        unit, before, form = self._unit_of(id, with_own_fix=False)
        return [
            one
            if one.form == form or pairs[one.form] != before[one.form]
            else one._replace(level="note")
            for one in unit.problems(pairs, glossary)
        ]

    def _strays(self) -> int:
        """How many of the log's decisions are on pairs that are not under review."""
        found = (
            self._decisions.on(c.finding.pair, id, self._copies) for id, c in self._listed.items()
        )
        return len(self._decisions) - len({one.id for one in found if one and one.decision})

    def _checked_fix(
        self, id: str, target: str | Sequence[Target | str]
    ) -> tuple[Decision, list[FormFix]]:
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            self._stamps = {}
            del self._sites
        unit, before, form = self._unit_of(id, with_own_fix=False)
        is_whole = not isinstance(target, str)
        new = unit.edited([target] * len(before) if isinstance(target, str) else target)
        check_decision(decision := Decision("fix", new[form].target))
        forms = form_fixes(unit, form, before, new) if is_whole else []
        logged = Logged(id, new[form], decision, 0, forms)
        # A copy in another file may meet another encoding, or another declared syntax.
        for site in {site.unit.pairs[0].file: site for site in self._sites[id][::-1]}.values():
            unit = site.unit
            pairs = fixed_forms(unit, {site.position: logged})
            changed = [n for n, pair in enumerate(pairs) if pair != unit.pairs[n]]
            unit.refuse_blank(n for n in changed if not pairs[n].target.strip())
            unit.refuse(p for p in unit.problems(pairs) if p.level == "error" and p.form in changed)
            unit.check_fit(pairs)
        return decision, forms

    def _begin(self, undecided: Undecided) -> None:
        check_choice("fate of undecided pairs", undecided, get_args(Undecided))
        self._decisions.refresh()

    def _verdict(self, entry: Entry, undecided: Undecided) -> tuple[set[int], dict[int, Pair]]:
        """The positions of the pairs to keep, and the pairs that a fix has changed."""
        logged = self._logged(entry, ids := _ids_of(entry))
        decided = {position: one for position, one in logged.items() if one.decision}
        keeps = {
            position
            for position, id in ids.items()
            if (
                not _rejects(decided[position])
                if position in decided
                else undecided == "keep" or id not in self._listed
            )
        }
        if not decided:
            return keeps, {}
        unit = UnitForms(FileEntry(entry))
        return keeps, dict(edit_of(entry, unit.by_position(fixed_forms(unit, decided))).pairs)


def _ids_of(entry: Entry) -> dict[int, str]:
    return {position: pair_id(entry.pairs[position]) for position in entry.taken}


def _rejects(logged: Logged) -> bool:
    return logged.decision is not None and logged.decision.action == "reject"


def _stamp(path: PathLike) -> object:
    status = Path(path).stat() if Path(path).exists() else None
    return status and (status.st_size, status.st_mtime_ns)
