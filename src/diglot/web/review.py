"""The memory under review: its findings, and what is left of it after the decisions."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from diglot.audit.findings import Audit, Finding
from diglot.audit.reasons import KINDS
from diglot.audit.run import audit
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.codes import moved_offsets
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Corpus
from diglot.corpus.splitting import SplitCounts, Verdict, split_corpus, writes_folders
from diglot.corpus.writing import write_corpus
from diglot.memory.model import TranslationModel
from diglot.web import answers
from diglot.web.decisions import Decisions, pair_id
from diglot.web.queries import DownloadQuery, FindingsQuery


@dataclass
class Case:
    """The finding on a pair and all its copies. `index` is its place in the audit."""

    finding: Finding
    index: int
    copies: int = 0


class Review:
    """Of `corpus` or, without one, of the model's stored pairs. The first use audits them."""

    def __init__(
        self, model: TranslationModel, name: str, corpus: Corpus | None, decisions: Decisions
    ) -> None:
        self.decisions = decisions
        self._model, self._name, self._corpus = model, name, corpus
        if corpus is not None:
            self._check(corpus)

    @staticmethod
    def _check(corpus: Corpus) -> None:
        """Whatever is wrong with the files should show at start-up, not after hours of work."""
        for path in corpus._parallel or corpus._paths:
            if not (Path(path).is_file() or Path(path).is_dir()):
                raise InputError("the corpus is read more than once, so it cannot come from a pipe")
        if not sum(1 for _ in corpus):
            raise InputError(f"{corpus}: the corpus has no translated pairs")

    @cached_property
    def audit(self) -> Audit:
        return audit(self._corpus or self._model.pairs(), model=self._model)

    @cached_property
    def cases(self) -> dict[str, Case]:
        """The riskiest first. A pair stays among them for as long as it has a decision."""
        cases: dict[str, Case] = {}
        for index, finding in sorted(enumerate(self.audit.findings), key=lambda f: -f[1].risk):
            id = pair_id(finding.pair)
            if id in cases or finding.flagged or self.decisions[id]:
                cases.setdefault(id, Case(finding, index)).copies += 1
        return cases

    def tally(self) -> answers.Tally:
        states = Counter(map(self._state, self.cases))
        return answers.Tally(**{state: states[state] for state in answers.Tally.model_fields})

    def page(self, query: FindingsQuery) -> answers.Review:
        kinds: Counter[str] = Counter()
        fitting = []
        for rank, (id, case) in enumerate(self.cases.items(), 1):
            own = dict.fromkeys((reason.kind for reason in case.finding.reasons), 1)
            kinds.update(own)
            is_wanted = query.state in ("all", self._state(id)) and query.kind in (None, *own)
            if is_wanted and rank > query.after:
                fitting.append((rank, id))
        return answers.Review(
            corpus=None if self._corpus is None else str(self._corpus),
            pairs=len(self.audit.findings),
            tally=self.tally(),
            kinds=[answers.Kind(kind=k, label=KINDS[k], count=n) for k, n in kinds.most_common()],
            findings=[self._described(*entry) for entry in fitting[: query.k]],
            more=len(fitting[query.k :]),
        )

    def export(self, query: DownloadQuery, folder: Path) -> tuple[Path, SplitCounts]:
        """Write one part into an empty folder. Several files become one ZIP archive."""
        corpus = self._corpus
        if corpus is None or query.format:
            return self._export_anew(query, folder)
        is_folder = writes_folders(corpus)
        name = self._name if is_folder else Path(corpus._paths[0]).name
        parts = {part: folder / f"{part}-{name}" for part in ("kept", "rejected")}
        # The files are read again, so each verdict meets its pair even if they have changed.
        verdicts = (self._verdict(pair, query) for pair in corpus)
        counts = split_corpus(corpus, verdicts, parts["kept"], parts["rejected"])
        wanted = parts[query.part]
        return Path(
            shutil.make_archive(str(wanted), "zip", wanted)
        ) if is_folder else wanted, counts

    def _export_anew(self, query: DownloadQuery, folder: Path) -> tuple[Path, SplitCounts]:
        counts = SplitCounts()

        def chosen() -> Iterator[Pair]:
            for pair in self._corpus or self._model.pairs():
                keep, target = self._verdict(pair, query)
                counts.kept += keep
                counts.rejected += not keep
                counts.corrected += target is not None
                if keep == (query.part == "kept"):
                    yield pair if target is None else _corrected(pair, target)

        format = query.format or "tsv"
        languages = query.source_lang, query.target_lang
        if format in ("tmx", "xliff") and not all(languages):
            raise InputError(f"{format} needs source_lang and target_lang")
        path = folder / f"{query.part}-{Path(self._name).stem}.{format.replace('xliff', 'xlf')}"
        write_corpus(chosen(), path, source_lang=languages[0], target_lang=languages[1])
        return path, counts

    def _verdict(self, pair: Pair, query: DownloadQuery) -> Verdict:
        if decision := self.decisions[id := pair_id(pair)]:
            return Verdict(decision.action != "reject", decision.target)
        return Verdict(query.undecided == "keep" or id not in self.cases)

    def _state(self, id: str) -> str:
        return decision.action if (decision := self.decisions[id]) else "open"

    def _described(self, rank: int, id: str) -> answers.Case:
        case = self.cases[id]
        return answers.Case.model_validate(
            {
                "id": id,
                "rank": rank,
                "pair": case.finding.pair,
                "copies": case.copies,
                "risk": case.finding.risk,
                "reasons": case.finding.reasons,
                "decision": self.decisions[id],
            }
        )


def _corrected(pair: Pair, target: str) -> Pair:
    """Inline codes follow the words around them."""
    old = pair.target_codes
    offsets = moved_offsets([(c.offset, c.kind == "open") for c in old], pair.target, target)
    codes = tuple(code._replace(offset=at) for code, at in zip(old, offsets, strict=True))
    return replace(pair, target=target, target_codes=codes)


def summary(counts: SplitCounts) -> str:
    told = f"{counted(counts.kept, 'pair')} kept, {counts.corrected:,} of them fixed; "
    told += f"{counts.rejected:,} rejected"
    if counts.taken_along:
        told += f", {counts.taken_along:,} of them only for sharing a unit with a rejected pair"
    return f"{told}."
