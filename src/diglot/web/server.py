"""From a saved model to a running server."""

import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn
from fastapi import APIRouter
from starlette.types import ASGIApp

import diglot
from diglot.audit.review import Review
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.store import model_kind
from diglot.corpus.reading import Corpus
from diglot.lm.model import LanguageModel
from diglot.memory.model import KIND, TranslationModel
from diglot.memory.results import MAX_CHARACTERS
from diglot.web import routes
from diglot.web.answers import Info
from diglot.web.app import create_app
from diglot.web.queries import MAX_K, MAX_PAIRS
from diglot.web.review_routes import review_routes
from diglot.web.safety import MAX_BODY_BYTES, Access

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_LIMITS = {
    "body_bytes": MAX_BODY_BYTES,
    "characters": MAX_CHARACTERS,
    "k": MAX_K,
    "pairs": MAX_PAIRS,
}


def load_app(
    path: PathLike,
    access: Access,
    *,
    corpus: Corpus | None = None,
    quality: "QualityModel | None" = None,
) -> ASGIApp:
    """Load a translation model or a language model, and ready it for the first keystroke."""
    name = Path(path).resolve().name
    is_translation = model_kind(path) == KIND
    if corpus is not None and not is_translation:
        raise InputError(f"{path}: a review needs a model that diglot train made")
    language = LanguageModel.load(path)
    language.predict()
    routers: list[APIRouter] = [routes.prediction_routes(language)]
    spaced = True
    if is_translation:
        model = TranslationModel.load(path)
        review = review_routes(Review(model, corpus), name, corpus)
        _warm_up(model)
        spaced = model.spaced
        routers.insert(0, routes.typing_routes(model))
        routers += routes.word_routes(model), routes.batch_routes(model), review
    if quality:
        routers.append(routes.quality_routes(quality))
    info = Info(
        name=name,
        kind="translation" if is_translation else "language",
        version=diglot.__version__,
        spaced=spaced,
        quality=quality is not None,
        limits=_LIMITS,
    )
    return create_app(info, routers, access)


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
