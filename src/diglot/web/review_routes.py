"""The routes of a review. All of its work runs in one lane, so it needs no lock."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from diglot.web import answers
from diglot.web.lane import Lane
from diglot.web.queries import DecisionQuery, DownloadQuery, FindingsQuery
from diglot.web.review import Case, Review, summary


def review_routes(review: Review) -> APIRouter:
    router, lane = APIRouter(prefix="/review", tags=["Review"]), Lane()

    def case_of(id: str) -> Case:
        if id not in review.cases:
            raise HTTPException(404, "there is no such finding")
        return review.cases[id]

    def record(id: str, decision: DecisionQuery | None) -> answers.Tally:
        review.decisions.record(case_of(id).finding.pair, decision)
        return review.tally()

    @router.get("")
    async def findings(query: Annotated[FindingsQuery, Query()]) -> answers.Review:
        """The flagged pairs, the riskiest first. The first call waits for the audit."""
        return await lane.run(review.page, query)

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
            path, counts = await lane.run(review.export, query, Path(folder.name))
        except BaseException:
            folder.cleanup()
            raise
        return FileResponse(
            path,
            filename=path.name,
            media_type="application/octet-stream",
            headers={"diglot-summary": summary(counts)},
            background=BackgroundTask(folder.cleanup),
        )

    return router
