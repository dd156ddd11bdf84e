"""The options that `audit` and `clean` share."""

from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeVar

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.options import Encoder, EncoderSample, Prune
from diglot.cli.paths import READS, READS_CORPUS
from diglot.core.outputs import check_outputs
from diglot.core.progress import log

if TYPE_CHECKING:
    from diglot.audit.settings import Settings
    from diglot.corpus.reading import Corpus

_Value = TypeVar("_Value")

Model = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="From diglot train, to use in place of training."
    ),
    READS,
]
GlossaryFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Terms and their translations, as a corpus."),
    READS_CORPUS,
]
OwnEncoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="If it is not that of --encoding.")
]
Trusted = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Pairs known to be right, to set the threshold."),
    READS_CORPUS,
]
FalseAlarms = Annotated[
    float | None,
    typer.Option(
        metavar="RATE", help="The share of good pairs that may be flagged.", show_default="0.02"
    ),
]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="RISK", help="Flag the pairs above this risk.", show_default="0.5"),
]
Quality = Annotated[
    bool, typer.Option("--quality", help="Add the neural quality score. Much slower.")
]
QualityPath = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Another quality model than the built-in one."),
    READS,
]


class Checks(NamedTuple):
    model: Model = None
    glossary: GlossaryFile = None
    glossary_encoding: OwnEncoding = None
    trusted: Trusted = None
    trusted_encoding: OwnEncoding = None
    false_alarms: FalseAlarms = None
    threshold: Threshold = None
    quality: Quality = False
    quality_model: QualityPath = None
    prune: Prune = None
    encoder: Encoder = None
    encoder_sample: EncoderSample = None
    rules_only: Annotated[
        bool | None,
        typer.Option(
            "--rules-only/--all-checks", help="Learn nothing: only rules and the glossary."
        ),
    ] = None
    disable: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Turn a check off. May be repeated.")
    ] = None
    dedupe: Annotated[
        Literal["exact", "near"] | None,
        typer.Option(
            case_sensitive=False, help="Flag copies; near ones differ in case, signs or numbers."
        ),
    ] = None
    stream: Annotated[
        bool,
        typer.Option("--stream", help="With --model: answer each line at once, in flat memory."),
    ] = False
    config: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Settings.", show_default="diglot.toml or pyproject.toml"
        ),
        READS,
    ] = None


def either(flag: _Value | None, setting: _Value | None) -> _Value | None:
    return setting if flag is None else flag


def open_corpus(paths: list[str] | None, reading: ReadingOptions, settings: "Settings") -> "Corpus":
    if settings.file:
        log.info(f"Settings: {settings.file}")
    reading = reading._replace(source_lang=reading.source_lang or settings.source_lang)
    return reading.open(paths or ([] if reading.source else settings.paths))


def guard(
    outputs: list[str | None], corpus: "Corpus", settings: "Settings", *more: str | None
) -> None:
    """The settings name files that the command line does not."""
    from diglot.corpus.outputs import inputs_of

    others = filter(None, (settings.file, settings.glossary, *more))
    check_outputs(*filter(None, outputs), inputs=chain(others, inputs_of(corpus)))


def library_options(corpus: "Corpus", checks: Checks, settings: "Settings") -> dict[str, Any]:
    import diglot
    from diglot.audit.silencing import checked_kinds

    terms = known_good = quality = None
    if glossary := checks.glossary or settings.glossary:
        terms = corpus._like(glossary, checks.glossary_encoding, "--glossary-encoding")
    if checks.trusted:
        known_good = corpus._like(checks.trusted, checks.trusted_encoding, "--trusted-encoding")
    if checks.quality or checks.quality_model:
        quality = diglot.QualityModel.load(checks.quality_model)
    off = checked_kinds(checks.disable or ())
    return {
        "model": diglot.TranslationModel.load(checks.model) if checks.model else None,
        "glossary": terms,
        "trusted": known_good,
        "false_alarms": checks.false_alarms,
        "threshold": either(checks.threshold, None if checks.trusted else settings.threshold),
        "quality": quality,
        "prune": checks.prune,
        "encoder": checks.encoder,
        "encoder_sample": checks.encoder_sample,
        "rules_only": either(checks.rules_only, settings.rules_only),
        "disable": lambda pair: off | settings.disabled(pair),
        "dedupe": checks.dedupe,
    }
