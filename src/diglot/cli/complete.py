"""`diglot complete`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.options import AsJson
from diglot.cli.paths import READS
from diglot.core.errors import InputError
from diglot.core.printing import json_text, printable
from diglot.core.progress import log

if TYPE_CHECKING:
    from diglot.memory.model import TranslationModel
    from diglot.memory.results import Hit, Match
    from diglot.text.messages.message import Span

Model = Annotated[str, typer.Argument(metavar="MODEL", help="From diglot train."), READS]


def complete(
    model: Model,
    source: Annotated[
        str | None, typer.Argument(metavar="SOURCE", help="The text to translate.")
    ] = None,
    typed: Annotated[
        str, typer.Argument(metavar="TYPED", help="Its translation so far.", show_default=False)
    ] = "",
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many words to suggest.")] = 3,
    matches: Annotated[
        int, typer.Option(metavar="N", help="Also show this many of the closest whole pairs.")
    ] = 0,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Record TYPED as the finished translation.")
    ] = False,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Take back what was confirmed for SOURCE.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Suggest how a translation goes on.

    TYPED has its last word completed or, if it ends in a space, gets the next word. With no SOURCE,
    each line of standard input is a query, answered at once on one line: a source, and optionally a
    tab and the translation so far.
    """
    from diglot.memory.model import TranslationModel
    from diglot.memory.results import check_count

    check_count("k", k)
    check_count("--matches", matches, least=0)
    is_single = source not in (None, "-")
    if typed and not is_single:
        raise InputError("queries on standard input bring their own typed text; leave TYPED out")
    if matches and not (is_single or as_json):
        raise InputError("for queries on standard input, --matches needs --json")
    if confirm and withdraw:
        raise InputError("give --confirm or --withdraw, not both")
    loaded = TranslationModel.load(model)
    queries = [(0, source or "", typed)] if is_single else _queries()
    for line, text, so_far in queries:
        try:
            if not (confirm or withdraw):
                _answer(loaded, text, so_far, k, matches, as_json, one_line=not is_single)
            elif not (is_single or (text + so_far).strip()):
                continue
            elif withdraw:
                loaded.withdraw(text)
                log.info("Withdrawn.")
            else:
                loaded.confirm(text, so_far)
                log.info(f"Confirmed in {loaded.confirmed[-1].place}.")
        except InputError as error:
            if is_single:
                raise
            raise InputError.at("standard input", line, str(error)) from error


def _queries() -> Iterator[tuple[int, str, str]]:
    """By the line, since the other end may wait for each answer."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            source, _, typed = line.decode("utf-8-sig").rstrip("\r\n").partition("\t")
        except UnicodeDecodeError as error:
            raise InputError.at("standard input", number, "this is not UTF-8") from error
        if "\t" in typed or "\r" in source + typed:
            cause = "a query is one line: a source, and optionally a tab and the typed text"
            raise InputError.at("standard input", number, cause)
        yield number, source, typed


def _answer(
    model: "TranslationModel",
    source: str,
    typed: str,
    k: int,
    matches: int,
    as_json: bool,
    one_line: bool,
) -> None:
    suggestions = model.complete(source, typed, k)
    fields = [f"{printable(one.word)}\t{one.score:.6g}" for one in suggestions]
    if one_line and not as_json:
        print("\t".join(fields), flush=True)
        return
    run = model.continuation(source, typed)
    found = model.matches(source, matches) if matches else []
    if as_json:
        record = {
            "suggestions": [asdict(one) for one in suggestions],
            "continuation": run and asdict(run),
            "matches": [flat_record(match) for match in found],
        }
        print(json_text(record), flush=True)
        return
    if not fields:
        log.info("No word starts that way.")
    if run:
        fields += ["", f"Continuation ({run.score:.0%}): {printable(run.word)}"]
    for match in found:
        fields += [
            "",
            f"Match ({int(match.similarity * 100)}%): {printable(match.pair.place)}",
            f"  Yours:  {marked(source, *match.query_spans)}",
            f"  Source: {marked(match.pair.source, *match.source_spans)}",
            f"  Target: {marked(match.pair.target, *match.target_spans)}",
        ]
    print("".join(f"{line}\n" for line in fields), end="")


def flat_record(result: "Match | Hit") -> dict[str, object]:
    """A result for JSON, with its pair's text and place at the top level."""
    names = ("source", "target", "file", "line", "unit")
    own = {name: value for name, value in asdict(result).items() if name != "pair"}
    return {name: getattr(result.pair, name) for name in names} | own


def marked(text: str, *spans: "Span | None") -> str:
    """The text with each span in ⟦ and ⟧, which translations do not use as they do brackets."""
    for start, end in reversed([span for span in spans if span]):
        text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
    return printable(text)
