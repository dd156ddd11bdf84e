"""The application: the routes that suit a model, the page, and the form of every error."""

import mimetypes
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from diglot.audit.edits import StaleError
from diglot.core.errors import DiglotError
from diglot.web.answers import Info, Refusal
from diglot.web.safety import MAX_BODY_BYTES, Access, Guard, body_limit, refusal
from diglot.web.served import Served

_STATIC = Path(__file__).with_name("static")
_DESCRIPTION = (
    "Bodies are JSON. Positions and spans count Unicode code points, from 0, and a span is "
    "[start, end). A refused request gets a 4xx status, with its cause in `detail`. "
    "Of several models the first answers, unless the address ends in `?model=NAME` or in "
    "`?source_lang=en&target_lang=de`. Each has its `review` and `files` under `/api/models/NAME/`."
)

# Windows may have another type on record, and browsers then refuse the page's modules.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    info: Info, models: list[Served], routers: Iterable[APIRouter], access: Access
) -> ASGIApp:
    app = FastAPI(
        title="diglot",
        version=info.version,
        description=_DESCRIPTION,
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Refusal, "description": "Refused"}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={
            DiglotError: _refuse_input,
            RequestValidationError: _refuse_query,
            HTTPException: _refuse_request,
        },
    )
    app.state.models = models
    for router in routers:
        app.include_router(router)

    @app.get("/api/info", tags=["Server"])
    async def describe() -> Info:
        """What is served, and the limits on requests."""
        return info

    @app.get("/", include_in_schema=False)
    async def workbench() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> FileResponse:
        return FileResponse(_STATIC / "reference.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    if access.token:
        schema = app.openapi()
        bearer = HTTPBearer().model.model_dump(mode="json", by_alias=True, exclude_none=True)
        schema["components"]["securitySchemes"] = {"token": bearer}
        schema["security"] = [{"token": []}]
    return Guard(app, access)


async def _refuse_input(_request: Request, error: DiglotError) -> Response:
    return refusal(409 if isinstance(error, StaleError) else 422, str(error))


async def _refuse_request(request: Request, error: HTTPException) -> Response:
    cause = body_limit(request.scope["path"])[1] if error.status_code == 413 else error.detail
    response = refusal(error.status_code, cause)
    response.headers.update(error.headers or {})
    return response


async def _refuse_query(_request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return refusal(415, "send the body as JSON, with Content-Type: application/json")
    return refusal(422, "; ".join(map(_cause, error.errors()[:5])))


def _cause(fault: Mapping[str, Any]) -> str:
    where, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"the body is not valid JSON: {fault['ctx']['error']} (character {path[0]})"
    name = ".".join(map(str, path))[:100] or where
    return f"{name}: {fault['msg'].removeprefix('Value error, ')}"
