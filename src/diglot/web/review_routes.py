"""The routes of a review. All of its work runs in one lane, so it needs no lock."""

import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from diglot.audit.reasons import KINDS
from diglot.audit.review import Case, Review
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.reading import Corpus
from diglot.corpus.rewriting import writes_folders
from diglot.corpus.splitting import SplitCounts
from diglot.web import answers
from diglot.web.lane import Lane
from diglot.web.queries import DecisionQuery, DownloadQuery, FindingsQuery


def review_routes(review: Review, name: str, corpus: Corpus | None) -> APIRouter:
    """`name` is the model's."""
    router, lane = APIRouter(prefix="/review", tags=["Review"]), Lane()

    def case_of(id: str) -> Case:
        if not (case := review.case(id)):
            raise HTTPException(404, "there is no such finding")
        return case

    def record(id: str, decision: DecisionQuery | None) -> answers.Tally:
        action, target = (decision.action, decision.target) if decision else (None, None)
        review.decide(case_of(id).id, action, target)
        return _tally(review.cases())

    @router.get("")
    async def findings(query: Annotated[FindingsQuery, Query()]) -> answers.Review:
        """The flagged pairs, the riskiest first. The first call waits for the audit."""
        return await lane.run(_page, review, corpus, query)

    @router.get("/findings/{id}/links", response_model=answers.Alignment)
    async def links(id: str) -> object:
        """The links that the audit went by."""
        return await lane.run(lambda: review.audit.alignment(case_of(id).index))

    @router.put("/findings/{id}")
    async def decide(id: str, decision: DecisionQuery) -> answers.Tally:
        """Keep, fix or reject a pair. The decision is on disk when the answer comes."""
        return await lane.run(record, id, decision)

    @router.delete("/findings/{id}")
    async def withdraw(id: str) -> answers.Tally:
        """Withdraw a decision."""
        return await lane.run(record, id, None)

    @router.get("/download", response_class=FileResponse)
    async def download(query: Annotated[DownloadQuery, Query()]) -> FileResponse:
        """The cleaned memory, or the pairs that it lacks. Several files come as a ZIP archive."""
        folder = TemporaryDirectory(prefix="diglot-")
        try:
            path, counts = await lane.run(_part, review, name, corpus, query, Path(folder.name))
        except BaseException:
            folder.cleanup()
            raise
        return FileResponse(
            path,
            filename=path.name,
            media_type="application/octet-stream",
            headers={"diglot-summary": _summary(counts)},
            background=BackgroundTask(folder.cleanup),
        )

    return router


def _state(case: Case) -> str:
    return case.decision.action if case.decision else "open"


def _tally(cases: list[Case]) -> answers.Tally:
    states = Counter(map(_state, cases))
    return answers.Tally(**{state: states[state] for state in answers.Tally.model_fields})


def _page(review: Review, corpus: Corpus | None, query: FindingsQuery) -> answers.Review:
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
    return answers.Review(
        corpus=None if corpus is None else str(corpus),
        pairs=len(review.audit.findings),
        tally=_tally(cases),
        kinds=[answers.Kind(kind=k, label=KINDS[k], count=n) for k, n in kinds.most_common()],
        findings=[_described(*entry) for entry in fitting[: query.k]],
        more=len(fitting[query.k :]),
    )


def _described(rank: int, case: Case) -> answers.Case:
    own = {"id": case.id, "rank": rank, "copies": case.copies, "decision": case.decision}
    found = {name: getattr(case.finding, name) for name in ("pair", "risk", "reasons")}
    return answers.Case.model_validate(own | found)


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
