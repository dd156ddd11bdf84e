"""`diglot concordance`."""

from typing import Annotated

import typer

from diglot.cli.complete import Model, flat_record, marked
from diglot.cli.options import AsJson
from diglot.core.printing import json_text, printable
from diglot.core.progress import counted, log
from diglot.memory.results import SearchSide


def concordance(
    model: Model,
    phrase: Annotated[
        list[str], typer.Argument(metavar="PHRASE", help="A word or phrase, in any case.")
    ],
    side: Annotated[
        SearchSide, typer.Option(case_sensitive=False, help="Where to look for it.")
    ] = "both",
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many translations.")] = 10,
    examples: Annotated[int, typer.Option(metavar="N", help="How many pairs for each.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Show how a word or phrase has been translated."""
    from diglot.memory.model import TranslationModel

    text = " ".join(phrase)
    found = TranslationModel.load(model).concordance(text, side=side, k=k, examples=examples)
    if as_json:
        groups = [
            {"side": group.side, "translation": group.translation, "count": group.count}
            | {"examples": [flat_record(hit) for hit in group.examples]}
            for group in found.groups
        ]
        print(json_text({"hits": found.hits, "groups": groups}))
    for group in () if as_json else found.groups:
        other = group.translation or "(no linked words)"
        source, target = (text, other) if group.side == "source" else (other, text)
        print(f"{group.count}\t{printable(source)} → {printable(target)}")
        for hit in group.examples:
            print(f"\t  {marked(hit.pair.source, hit.source_span)}")
            print(f"\t  {marked(hit.pair.target, hit.target_span)}")
            print(f"\t    {printable(hit.pair.place)}")
    unlisted = found.hits - sum(group.count for group in found.groups)
    more = f", of which {unlisted:,} in rarer translations; see -k" if unlisted else ""
    log.info(f"{counted(found.hits, 'hit')}{more}.")
