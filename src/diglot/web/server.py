"""From saved models to a running server."""

import os
import re
import socket
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import uvicorn
from fastapi import APIRouter
from starlette.types import ASGIApp

import diglot
from diglot.audit.review import Review
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.progress import log
from diglot.corpus.pairs import Languages
from diglot.corpus.reading import Corpus, Pairs
from diglot.memory.model import TranslationModel
from diglot.memory.results import MAX_CHARACTERS
from diglot.translate.jobs.jobs import Jobs
from diglot.translate.jobs.uploads import MAX_FILE_BYTES
from diglot.web import routes
from diglot.web.answers import Info, ModelInfo
from diglot.web.app import create_app
from diglot.web.editing_routes import editing_routes
from diglot.web.file_routes import file_routes
from diglot.web.queries import MAX_K, MAX_PAIRS
from diglot.web.review_routes import review_routes
from diglot.web.safety import MAX_BODY_BYTES, Access
from diglot.web.served import UNNAMED, Served, load_models
from diglot.web.tmserver import tmserver_routes

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_LIMITS = {
    "body_bytes": MAX_BODY_BYTES,
    "characters": MAX_CHARACTERS,
    "file_bytes": MAX_FILE_BYTES,
    "k": MAX_K,
    "pairs": MAX_PAIRS,
}


def load_app(
    paths: PathLike | Sequence[PathLike],
    access: Access,
    *,
    corpus: Corpus | None = None,
    glossary: Pairs | None = None,
    quality: "QualityModel | None" = None,
    languages: Mapping[str, Languages] | None = None,
    default_languages: Languages = UNNAMED,
) -> ASGIApp:
    """Load translation models or language models, and ready them for the first keystroke.

    The first one answers requests that choose none, and reviews the `corpus`.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    first, *_ = models = load_models(paths, languages, default_languages)
    if corpus is not None and not first.translation_model:
        raise InputError(f"{paths[0]}: a review needs a model that diglot train made")
    glossaries = {} if glossary is None else _glossaries(glossary, models)
    api, unlisted = APIRouter(prefix="/api"), APIRouter(include_in_schema=False)
    routers = [api]
    if any(served.translation_model for served in models):
        routers.append(tmserver_routes(models))
        api.include_router(routes.typing_routes())
        api.include_router(editing_routes(glossaries))
        api.include_router(routes.word_routes())
        api.include_router(routes.batch_routes())
    api.include_router(routes.prediction_routes())
    for served in models:
        served.sourceless.suggest("", 1)
        if model := served.translation_model:
            _warm_up(model)
            own = corpus if served is first else None
            terms = glossaries.get(served.name)
            for router in (
                file_routes(Jobs(model, served.languages, terms)),
                review_routes(Review(model, own), served.path.name, own, terms),
            ):
                unlisted.include_router(router, prefix=f"/api/models/{served.name}")
                if served is first:
                    api.include_router(router)
    if quality:
        api.include_router(routes.quality_routes(quality))
    listed = [_described(served, corpus if served is first else None) for served in models]
    info = Info(
        name=first.path.name,
        kind=listed[0].kind,
        version=diglot.__version__,
        spaced=listed[0].spaced,
        quality=quality is not None,
        limits=_LIMITS,
        models=listed,
    )
    return create_app(info, models, [*routers, unlisted], access)


def _glossaries(terms: Pairs, models: Sequence[Served]) -> dict[str, Glossary]:
    """By the model's name. One glossary need not have the languages of all models."""
    glossaries, faults = {}, {}
    for served in models:
        if model := served.translation_model:
            try:
                glossaries[served.name] = Glossary(terms, served.languages)
            except InputError as error:
                faults[served.name] = error
            else:
                glossaries[served.name].check_direction(model.pairs())
    for name, fault in faults.items():
        if not glossaries:
            raise fault
        log.warning(f"{name} gets no glossary: {fault}")
    return glossaries


def _described(served: Served, corpus: Corpus | None) -> ModelInfo:
    model = served.translation_model
    files = [*(model._store.files if model else ()), *map(str, corpus._inputs if corpus else ())]
    shared = os.path.commonprefix([file for file in files if file])  # noqa: RUF071
    return ModelInfo(
        name=served.name,
        kind="translation" if served.translation_model else "language",
        source_lang=served.languages[0],
        target_lang=served.languages[1],
        spaced=served.sourceless.spacing.spaced,
        folder=re.sub(r"[^/\\]*$", "", shared),
    )


def _warm_up(model: TranslationModel) -> None:
    """Kernels are loaded or compiled at their first call, which would stall the event loop."""
    pair = next(pair for pair in model.pairs() if pair.source.strip() and pair.target.strip())
    source, target = pair.source[:100], pair.target[:100]
    model.complete(source, target[:2])
    model.continuation(source)
    model.matches(source)
    model.translate(f"{source} 1 {target}", min_similarity=0.01)
    model.aligner.align_pair(source, target)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}: no such address") from error
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}; see --host and --port"
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",  # bounds a request's head
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=60,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
