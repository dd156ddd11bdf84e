"""The routes of a review. All of its work runs in one lane, so it needs no lock."""

import shutil
from collections import Counter
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse

from diglot.audit.reasons import KINDS
from diglot.audit.review import Case, Review
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.reading import Corpus
from diglot.corpus.rewriting import writes_folders
from diglot.corpus.splitting import SplitCounts
from diglot.web import review_types as types
from diglot.web import units
from diglot.web.answers import Alignment
from diglot.web.downloads import download_of
from diglot.web.lane import Lane
from diglot.web.review_types import DecisionQuery, DownloadQuery, FindingsQuery


def review_routes(
    review: Review, name: str, corpus: Corpus | None, glossary: Glossary | None
) -> APIRouter:
    """`name` is the model's."""
    router, lane = APIRouter(prefix="/review", tags=["Review"]), Lane()

    def case_of(id: str) -> Case:
        if not (case := review.case(id)):
            raise HTTPException(404, "there is no such finding")
        return case

    def record(id: str, query: DecisionQuery | None, revision: int | None) -> types.Tally:
        action = query.action if query else None
        targets = units.read_targets(query.targets) if query and query.targets else None
        target = targets or (query.target if query else None)
        review.decide(case_of(id).id, action, target, revision=revision)
        return _tally(review.cases())

    def with_neighbours(id: str) -> types.Neighbours:
        ids, cases = review._neighbours(case_of(id).id), review.cases()
        found = [_described(review, *one) for one in enumerate(cases, 1) if one[1].id in ids]
        return types.Neighbours(tally=_tally(cases), findings=found)

    def checked(id: str, query: units.TargetsQuery) -> units.Checked:
        unit = review._unit_of(case_of(id).id).unit
        pairs = unit.edited(units.read_targets(query.targets))
        return units.checked(unit.pairs, pairs, review._problems(id, pairs, glossary), glossary)

    @router.get("")
    async def findings(query: Annotated[FindingsQuery, Query()]) -> types.Review:
        """The flagged pairs, the riskiest first. The first call waits for the audit."""
        return await lane.run(_page, review, corpus, query)

    @router.get("/findings/{id}")
    async def neighbours(id: str) -> types.Neighbours:
        """A finding as it stands, with the others in its unit."""
        return await lane.run(with_neighbours, id)

    @router.post("/findings/{id}/check")
    async def check_fix(id: str, query: units.TargetsQuery) -> units.Checked:
        """What the rules and the glossary say of a fix. Nothing is saved."""
        return await lane.run(checked, id, query)

    @router.get("/findings/{id}/links", response_model=Alignment)
    async def links(id: str) -> object:
        """The links that the audit went by."""
        return await lane.run(lambda: review.audit.alignment(case_of(id).index))

    @router.put("/findings/{id}")
    async def decide(id: str, decision: DecisionQuery) -> types.Tally:
        """Keep, fix or reject a pair. The decision is on disk when the answer comes."""
        return await lane.run(record, id, decision, decision.revision)

    @router.delete("/findings/{id}")
    async def withdraw(id: str, revision: int | None = None) -> types.Tally:
        """Withdraw a decision."""
        return await lane.run(record, id, None, revision)

    @router.get("/download", response_class=FileResponse)
    async def download(query: Annotated[DownloadQuery, Query()]) -> FileResponse:
        """The cleaned memory, or the pairs that it lacks. Several files come as a ZIP archive."""

        def written(folder: Path) -> tuple[Path, str]:
            path, counts = _part(review, name, corpus, query, folder)
            return path, _summary(counts)

        return await lane.run(download_of, written)

    return router


def _state(case: Case) -> str:
    return "reject" if case.taken_along else case.decision.action if case.decision else "open"


def _tally(cases: list[Case]) -> types.Tally:
    states = Counter(map(_state, cases))
    return types.Tally(**{state: states[state] for state in types.Tally.model_fields})


def _page(review: Review, corpus: Corpus | None, query: FindingsQuery) -> types.Review:
    cases, fitting = review.cases(), []
    kinds: Counter[str] = Counter()
    for rank, case in enumerate(cases, 1):
        own = dict.fromkeys((reason.kind for reason in case.finding.reasons), 1)
        kinds.update(own)
        if (
            query.state in ("all", _state(case))
            and query.kind in (None, *own)
            and rank > query.after
        ):
            fitting.append((rank, case))
    return types.Review(
        corpus=None if corpus is None else str(corpus),
        pairs=len(review.audit.findings),
        tally=_tally(cases),
        kinds=[types.Kind(kind=k, label=KINDS[k], count=n) for k, n in kinds.most_common()],
        findings=[_described(review, *entry) for entry in fitting[: query.k]],
        more=len(fitting[query.k :]),
        strays=review._strays(),
    )


def _described(review: Review, rank: int, case: Case) -> types.Case:
    unit, pairs, form = review._unit_of(case.id)
    own = ("id", "copies", "decision", "taken_along", "revision")
    return types.Case(
        **{name: getattr(case, name) for name in own},
        **{name: getattr(case.finding, name) for name in ("pair", "risk", "reasons")},
        rank=rank,
        original=units.form_of(case.finding.pair, case.finding.pair),
        forms=list(map(units.form_of, unit.pairs, pairs)),
        form=form,
    )


def _part(
    review: Review, name: str, corpus: Corpus | None, query: DownloadQuery, folder: Path
) -> tuple[Path, SplitCounts]:
    """The file to send, in an empty folder."""
    if corpus is None or query.format:
        format, first = query.format or "tsv", review.audit.findings[0].pair
        source, target = (
            query.source_lang or first.source_lang,
            query.target_lang or first.target_lang,
        )
        if format in ("tmx", "xliff") and not (source and target):
            raise InputError(f"{format} needs source_lang and target_lang")
        path = folder / f"{query.part}-{Path(name).stem}.{format.replace('xliff', 'xlf')}"
        return path, review.export(
            path, part=query.part, undecided=query.undecided, source_lang=source, target_lang=target
        )
    is_folder = writes_folders(corpus)
    own_name = name if is_folder else Path(corpus._paths[0]).name
    parts = {part: folder / f"{part}-{own_name}" for part in ("kept", "rejected")}
    counts = review.split(parts["kept"], parts["rejected"], undecided=query.undecided)
    path = parts[query.part]
    return Path(shutil.make_archive(str(path), "zip", path)) if is_folder else path, counts


def _summary(counts: SplitCounts) -> str:
    told = f"{counted(counts.kept, 'pair')} kept, {counts.corrected:,} of them fixed; "
    told += f"{counts.rejected:,} rejected"
    if counts.taken_along:
        told += f", {counts.taken_along:,} of them only for sharing a unit with a rejected pair"
    return f"{told}."
