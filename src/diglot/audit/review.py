"""A memory under review: its findings, the decisions on them, and what is left of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from diglot.audit.decisions import Action, Decision, Decisions, check_decision, pair_id
from diglot.audit.findings import Finding
from diglot.audit.result import Audit
from diglot.audit.run import audit
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.outputs import check_outputs
from diglot.corpus.corpus_file import is_pipe
from diglot.corpus.outputs import inputs_of
from diglot.corpus.pairs import Pair, with_target
from diglot.corpus.reading import Corpus
from diglot.corpus.splitting import SplitCounts, Verdict, split_corpus
from diglot.corpus.writing import write_corpus
from diglot.memory.model import TranslationModel

Undecided: TypeAlias = Literal["keep", "reject"]


@dataclass(frozen=True, slots=True)
class Case:
    """The `finding` on a pair and all its `copies`. `index` is its place in the audit."""

    id: str
    finding: Finding
    index: int
    copies: int
    decision: Decision | None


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

    def decide(self, id: str, action: Action | None, target: str | None = None) -> None:
        """Keep, fix or reject a case, or withdraw its decision with None. It is on disk at once."""
        if id not in self._listed:
            raise InputError(f"there is no case {id!r}")
        if decision := action and Decision(action, target):
            check_decision(decision)
        self._decisions.record(self._listed[id].finding.pair, decision or None)

    def split(
        self, kept: PathLike, rejected: PathLike, *, undecided: Undecided = "keep"
    ) -> SplitCounts:
        """Write both parts in the corpus's own format, as `split_corpus` does, with the fixes."""
        if self._corpus is None:
            raise InputError("a model's stored pairs have no file of their own; use export")
        # The files are read again, so each verdict meets its pair even if they have changed.
        verdicts = (verdict for _, verdict in self._verdicts(undecided))
        return split_corpus(self._corpus, verdicts, kept, rejected)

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
            for pair, (keep, target) in self._verdicts(undecided):
                counts.kept += keep
                counts.rejected += not keep
                counts.corrected += target is not None
                if keep == (part == "kept"):
                    yield pair if target is None else with_target(pair, target)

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
            if id not in cases and (finding.flagged or self._decision(finding.pair, id)):
                cases[id] = Case(id, finding, index, self._copies[id], None)
        return cases

    def _decision(self, pair: Pair, id: str) -> Decision | None:
        return self._decisions.on(pair, id, self._copies)

    def _decided(self, case: Case) -> Case:
        decision = self._decision(case.finding.pair, case.id)
        return replace(case, decision=decision) if decision else case

    def _verdicts(self, undecided: Undecided) -> Iterator[tuple[Pair, Verdict]]:
        check_choice("fate of undecided pairs", undecided, get_args(Undecided))
        self._decisions.refresh()
        for pair in self._corpus or self._model.pairs():
            if decision := self._decision(pair, id := pair_id(pair)):
                yield pair, Verdict(decision.action != "reject", decision.target)
            else:
                yield pair, Verdict(undecided == "keep" or id not in self._listed)
