"""`diglot serve`."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.audit_options import GlossaryFile
from diglot.cli.groups import ReadingOptions
from diglot.cli.paths import READS, READS_CORPUS
from diglot.cli.pipes import outlive_reader
from diglot.core.errors import InputError
from diglot.core.progress import log

if TYPE_CHECKING:
    from diglot.corpus.pairs import Languages


def serve(
    model: Annotated[
        list[str],
        typer.Argument(metavar="MODEL...", help="Translation models, or language models."),
        READS,
    ],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any other needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    token: Annotated[
        str | None,
        typer.Option(metavar="TEXT", envvar="DIGLOT_TOKEN", help="What clients must send."),
    ] = None,
    tmserver_token: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            envvar="DIGLOT_TMSERVER_TOKEN",
            help="A second token, for Weblate's URL. It can only look up matches.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients reach this server by."),
    ] = None,
    quality: Annotated[
        bool, typer.Option("--quality", help="Also serve scores of the built-in quality model.")
    ] = False,
    quality_model: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Also serve scores of this quality model."),
        READS,
    ] = None,
    review: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS",
            help="A file or folder to review with the first model; or give -s and -t.",
            show_default="the model's own pairs",
        ),
        READS_CORPUS,
    ] = None,
    glossary: GlossaryFile = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL=EN,DE", help="A model's source and target languages."),
    ] = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Serve the workbench and a JSON API, and print their address."""
    from diglot.web.safety import access_for

    outlive_reader()
    access = access_for(host, token, allow_host or (), tmserver_token)

    from diglot.corpus.pairs import Languages
    from diglot.corpus.reading import read_corpus
    from diglot.web.server import listen, load_app, server_for, url_of

    named = dict(map(_model_languages, languages or ()))
    corpus = scorer = None
    if review or reading.source or reading.target:
        corpus = reading.open(review)
    terms = read_corpus(glossary, encoding=reading.encoding) if glossary else None
    with listen(host, port) as listener:
        if quality or quality_model:
            from diglot.quality.model import QualityModel

            scorer = QualityModel.load(quality_model)
        default = Languages(reading.source_lang, reading.target_lang)
        app = load_app(
            model,
            access,
            corpus=corpus,
            glossary=terms,
            quality=scorer,
            languages=named,
            default_languages=default,
        )
        server = server_for(app)
        print(url_of(listener), flush=True)
        log.info(f"Serving {', '.join(model)}. Ctrl-C stops.")
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _model_languages(text: str) -> tuple[str, "Languages"]:
    from diglot.corpus.pairs import Languages

    if not (found := re.fullmatch(r"(.+)=\s*([\w@-]+)\s*[,:]\s*([\w@-]+)\s*", text)):
        raise InputError(f"--languages takes a model and two tags, as in de.model=en,de: {text!r}")
    return found[1], Languages(found[2], found[3])
