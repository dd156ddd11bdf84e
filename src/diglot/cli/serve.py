"""`diglot serve`."""

from contextlib import suppress
from typing import Annotated

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.paths import READS, READS_CORPUS
from diglot.cli.pipes import outlive_reader
from diglot.core.progress import log


def serve(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help="A translation model, or a language model."),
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
            help="A file or folder to review; or give -s and -t.",
            show_default="the model's own pairs",
        ),
        READS_CORPUS,
    ] = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Serve the workbench and a JSON API, and print their address."""
    from diglot.web.safety import access_for

    outlive_reader()
    access = access_for(host, token, allow_host or ())

    from diglot.web.server import listen, load_app, server_for, url_of

    corpus = scorer = None
    if review or reading.source or reading.target:
        corpus = reading.open(review)
    with listen(host, port) as listener:
        if quality or quality_model:
            from diglot.quality.model import QualityModel

            scorer = QualityModel.load(quality_model)
        server = server_for(load_app(model, access, corpus=corpus, quality=scorer))
        print(url_of(listener), flush=True)
        log.info(f"Serving {model}. Ctrl-C stops.")
        with suppress(KeyboardInterrupt):
            server.run([listener])
