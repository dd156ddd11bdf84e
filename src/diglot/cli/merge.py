"""`diglot merge`."""

from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.options import CorpusPaths
from diglot.cli.paths import WRITES
from diglot.core.printing import printable
from diglot.core.progress import log
from diglot.text.codes import with_codes_as_text

if TYPE_CHECKING:
    from diglot.corpus.pairs import Pair


def merge(
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .tmx, .xlf, .tsv, .jsonl or .txt file."
        ),
        WRITES,
    ],
    paths: CorpusPaths = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Join memories without duplicates, and list conflicts."""
    from diglot.translate import merging

    done = merging.merge(reading.open(paths), output)
    tell = log.warning if output == "-" else print
    for kept, dropped in done.conflicts:
        source = with_codes_as_text(kept.source, kept.source_codes)
        heading = source + (f" (context: {kept.context})" if kept.context else "")
        lines = [heading, _line("kept", kept), *(_line("dropped", pair) for pair in dropped)]
        tell("\n".join(map(printable, lines)))
    log.info(str(done))


def _line(fate: str, pair: "Pair") -> str:
    facts = ", ".join(filter(None, (pair.target_lang, pair._date[:10], pair.place)))
    return f"  {fate:8}{with_codes_as_text(pair.target, pair.target_codes)} ({facts})"
