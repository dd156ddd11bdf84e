"""From saved models to a running server."""

import os
import socket
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import uvicorn
from fastapi import APIRouter
from starlette.types import ASGIApp

import diglot
from diglot.audit.review import Review
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.corpus.pairs import Languages
from diglot.corpus.reading import Corpus
from diglot.memory.model import TranslationModel
from diglot.memory.results import MAX_CHARACTERS
from diglot.web import routes
from diglot.web.answers import Info, ModelInfo
from diglot.web.app import create_app
from diglot.web.queries import MAX_K, MAX_PAIRS
from diglot.web.review_routes import review_routes
from diglot.web.safety import MAX_BODY_BYTES, Access
from diglot.web.served import UNNAMED, Served, load_models

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_LIMITS = {
    "body_bytes": MAX_BODY_BYTES,
    "characters": MAX_CHARACTERS,
    "k": MAX_K,
    "pairs": MAX_PAIRS,
}


def load_app(
    paths: PathLike | Sequence[PathLike],
    access: Access,
    *,
    corpus: Corpus | None = None,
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
    api, unlisted = APIRouter(prefix="/api"), APIRouter(include_in_schema=False)
    if any(served.translation_model for served in models):
        api.include_router(routes.typing_routes())
        api.include_router(routes.word_routes())
        api.include_router(routes.batch_routes())
    api.include_router(routes.prediction_routes())
    for served in models:
        served.sourceless.suggest("", 1)
        if model := served.translation_model:
            _warm_up(model)
            own = corpus if served is first else None
            review = review_routes(Review(model, own), served.path.name, own)
            unlisted.include_router(review, prefix=f"/api/models/{served.name}")
            if served is first:
                api.include_router(review)
    if quality:
        api.include_router(routes.quality_routes(quality))
    listed = list(map(_described, models))
    info = Info(
        name=first.path.name,
        kind=listed[0].kind,
        version=diglot.__version__,
        spaced=listed[0].spaced,
        quality=quality is not None,
        limits=_LIMITS,
        models=listed,
    )
    return create_app(info, models, [api, unlisted], access)


def _described(served: Served) -> ModelInfo:
    return ModelInfo(
        name=served.name,
        kind="translation" if served.translation_model else "language",
        source_lang=served.languages[0],
        target_lang=served.languages[1],
        spaced=served.sourceless.spacing.spaced,
    )


def _warm_up(model: TranslationModel) -> None:
    """Kernels are loaded or compiled at their first call, which would stall the event loop."""
    pair = next(pair for pair in model.pairs() if pair.source.strip() and pair.target.strip())
    source, target = pair.source[:100], pair.target[:100]
    model.complete(source, target[:2])
    model.continuation(source)
    model.matches(source)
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
