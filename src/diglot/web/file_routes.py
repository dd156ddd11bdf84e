"""The routes of open files. All of their work runs in one lane, so it needs no lock."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse

from diglot.translate.jobs.job import Job, JobUnit
from diglot.translate.jobs.jobs import Jobs
from diglot.translate.jobs.uploads import File
from diglot.web import file_types as types
from diglot.web import units
from diglot.web.downloads import download_of
from diglot.web.editing_routes import proposals_of
from diglot.web.lane import Lane
from diglot.web.queries import WRITES
from diglot.web.safety import MAX_UPLOAD_BODY_BYTES

_Result = TypeVar("_Result")
_NOT_OPEN = "there is no such open file; it may have been closed"


def file_routes(jobs: Jobs) -> APIRouter:
    router, lane = APIRouter(prefix="/files", tags=["Files"]), Lane()

    async def with_job(id: str, work: Callable[[Job], _Result]) -> _Result:
        def run() -> _Result:
            if not (job := jobs.get(id)):
                raise HTTPException(404, _NOT_OPEN)
            return work(job)

        return await lane.run(run)

    @router.get("", response_model=types.Files)
    async def list_files() -> object:
        """The open files, the newest first."""
        return {"files": await lane.run(jobs.list)}

    @router.post("", max_body_size=MAX_UPLOAD_BODY_BYTES, openapi_extra=WRITES)
    async def open_file(query: types.OpenQuery) -> types.OpenFile:
        """Open a file for translation. A copy is kept beside the model until it is closed."""
        file = File(query.name, query.content)
        target = File(query.target.name, query.target.content) if query.target else None

        def opened() -> Job:
            return jobs.open(file, target, target_lang=query.target_lang, encoding=query.encoding)

        return await lane.run(lambda: _described(opened()))

    @router.get("/{id}")
    async def describe_file(id: str) -> types.OpenFile:
        """An open file, with its progress."""
        return await with_job(id, _described)

    @router.delete("/{id}", status_code=204)
    async def close_file(id: str) -> None:
        """Delete the copy of the file, and all work on it."""
        if not await lane.run(jobs.close, id):
            raise HTTPException(404, _NOT_OPEN)

    @router.get("/{id}/units")
    async def list_units(id: str, query: Annotated[types.UnitsQuery, Query()]) -> types.Units:
        """Some of the units that pass a filter, in order."""
        return await with_job(id, lambda job: _page(job, query))

    @router.get("/{id}/units/{number}")
    async def describe_unit(id: str, number: int) -> types.Changed:
        """One unit, as it stands."""
        return await with_job(id, lambda job: _changed(job, job.unit(number)))

    @router.put("/{id}/units/{number}")
    async def save_unit(id: str, number: int, query: types.SaveQuery) -> types.Changed:
        """Put a translation into the file. It is on disk when the answer comes."""

        def save(job: Job) -> JobUnit:
            targets = units.read_targets(query.targets)
            return job.save(number, targets, **query.model_dump(exclude={"targets"}))

        return await with_job(id, lambda job: _changed(job, save(job)))

    @router.put("/{id}/units/{number}/draft")
    async def keep_draft(id: str, number: int, query: types.DraftQuery) -> types.Changed:
        """Keep unfinished work. It is not part of the download."""
        targets = None if query.targets is None else units.read_targets(query.targets)
        return await with_job(
            id, lambda job: _changed(job, job.keep_draft(number, targets, revision=query.revision))
        )

    @router.post("/{id}/units/{number}/check")
    async def check_unit(id: str, number: int, query: units.TargetsQuery) -> units.Checked:
        """What the rules and the glossary say of a translation. Nothing is saved."""

        def check(job: Job) -> units.Checked:
            forms, targets = job.forms(number), units.read_targets(query.targets)
            problems = job.check(number, targets)
            return units.checked(forms.pairs, forms.edited(targets), problems, job.glossary)

        return await with_job(id, check)

    @router.get("/{id}/units/{number}/proposals")
    async def propose_for_unit(id: str, number: int) -> types.Proposals:
        """What the memory makes of each form, with a near match repaired and the codes placed."""
        return await with_job(
            id, lambda job: proposals_of(job.forms(number).pairs, job.proposals(number))
        )

    @router.post("/{id}/pretranslate", openapi_extra=WRITES)
    async def pretranslate(id: str) -> types.Pretranslated:
        """Fill the empty units from the memory, as `diglot translate` does."""
        return await with_job(
            id, lambda job: types.Pretranslated(filled=job.pretranslate(), counts=job.counts())
        )

    @router.get("/{id}/download", response_class=FileResponse)
    async def download_file(id: str) -> FileResponse:
        """The file with all that is saved, and every other byte as it was."""

        def written(job: Job, folder: Path) -> tuple[Path, str]:
            job.write(folder / job.name)
            return folder / job.name, job.summary()

        return await with_job(id, lambda job: download_of(lambda folder: written(job, folder)))

    return router


def _described(job: Job) -> types.OpenFile:
    return types.OpenFile(
        id=job.id,
        name=job.name,
        source_lang=job.source_lang,
        target_lang=job.target_lang,
        has_states=job.has_states,
        counts=job.counts(),
        skipped=job.skipped,
    )


def _page(job: Job, query: types.UnitsQuery) -> types.Units:
    fitting, number = job.units(query.filter, query.search), attrgetter("number")
    start = bisect_right(fitting, query.after, key=number)
    stop = min(start + query.k, len(fitting))
    if query.before:
        stop = bisect_left(fitting, query.before, key=number)
        start = max(stop - query.k, 0)
    listed = [_unit(job, unit) for unit in fitting[start:stop]]
    return types.Units(units=listed, before=start, more=len(fitting) - stop, counts=job.counts())


def _changed(job: Job, unit: JobUnit) -> types.Changed:
    return types.Changed(unit=_unit(job, unit), counts=job.counts())


def _unit(job: Job, unit: JobUnit) -> types.Unit:
    forms, first = job.forms(unit.number), unit.pairs[0]
    checked = units.checked(forms.pairs, unit.pairs, unit.problems, job.glossary)
    return types.Unit(
        forms=checked.forms,
        problems=checked.problems,
        number=unit.number,
        state=unit.state,
        draft=list(map(units.target_of, forms.pairs, unit.draft)) if unit.draft else None,
        origin=unit.origin,
        revision=unit.revision,
        key=forms.filed.entry.key or first.unit,
        line=first.line,
        context=first.context,
        notes=list(first.notes),
    )
