"""The options of `diglot quality`, spelt as COMET spells them where it has them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from diglot.cli.paths import READS, WRITES, writes_model

_SOURCE = ("--source", "--sources", "-s")
_TRANSLATIONS = ("--translations", "--target", "-t")
_REFERENCES = ("--references", "-r")
_FIRST_SCORES = ("--f1",)


class CometCommand(TyperCommand):
    """Takes `-t a b` for `-t a -t b`, as `comet-score` does, and the same for `-r` and `--f1`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(_repeat_options(args)))


def _repeat_options(arguments: list[str]) -> Iterator[str]:
    option, filled = "", False
    for argument in arguments:
        if argument.startswith("-") and argument != "-":
            option, equals, _ = argument.partition("=")
            filled = bool(equals)
        else:
            if filled and option in _TRANSLATIONS + _REFERENCES + _FIRST_SCORES:
                yield option
            filled = True
        yield argument


Source = Annotated[
    str, typer.Option(*_SOURCE, metavar="FILE", help="A source segment a line."), READS
]
Translations = Annotated[
    list[str],
    typer.Option(*_TRANSLATIONS, metavar="FILE...", help="Each system's translations."),
    READS,
]
References = Annotated[
    list[str] | None,
    typer.Option(*_REFERENCES, metavar="FILE...", help="References, if the model reads them."),
    READS,
]
FirstScores = Annotated[
    list[str] | None,
    typer.Option(
        *_FIRST_SCORES,
        metavar="FILE...",
        help="For a DUP model by itself: the first model's score of each line, for each system.",
    ),
    READS,
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A saved model, or a COMET checkpoint or hub name. Repeat it for an ensemble.",
        show_default="the built-in model",
    ),
    READS,
]
EncoderFolder = Annotated[
    str | None,
    typer.Option(metavar="FOLDER", help="A copy of the pretrained encoder that the model names."),
    READS,
]
Device = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as cpu or cuda:1.", show_default="a GPU, if any"),
]
Gpus = Annotated[int | None, typer.Option(min=0, metavar="N", help="0 means --device cpu.")]
Precision = Annotated[
    str,
    typer.Option(metavar="float32|bfloat16|int8", help="Fewer bits are faster on many CPUs."),
]
ScoringPrecision = Annotated[
    str,
    typer.Option(
        metavar="auto|float32|bfloat16|int8",
        help="auto is int8 for the built-in model on a CPU, which is faster, and else float32.",
    ),
]
Level = Annotated[float, typer.Option(metavar="P", help="The chance that an interval holds.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="SCORE", help="Give each segment's chance of being under it."),
]
SourceLang = Annotated[str | None, typer.Option(metavar="TAG", help="The source language.")]
TargetLang = Annotated[str | None, typer.Option(metavar="TAG", help="The target language.")]
McDropout = Annotated[
    int,
    typer.Option(
        "--mc_dropout", "--mc-dropout", metavar="N", help="Make N passes with dropout on."
    ),
]
BatchSize = Annotated[
    int | None,
    typer.Option(
        "--batch_size",
        "--batch-size",
        metavar="N",
        help="The most sentences in a batch. Scores do not depend on it.",
        show_default="what suits the device",
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", help="For dropout and resampling.")]
ToJson = Annotated[
    str | None,
    typer.Option("--to_json", "--to-json", metavar="FILE", help="Write the result there as JSON."),
    WRITES,
]
Rated = Annotated[
    list[Path],
    typer.Argument(metavar="DATA", help="Tables with the columns src, mt, score and maybe ref."),
    READS,
]
NewModel = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="MODEL", help="The folder to save the model as."),
    writes_model("quality"),
]
Validation = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DATA",
        help="A table to stop early and to calibrate on. May be repeated.",
        show_default="a tenth of DATA",
    ),
    READS,
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any training setting. May be repeated."),
]
