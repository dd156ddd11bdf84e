"""`diglot quality`."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from diglot.cli import quality_options as options
from diglot.cli import quality_reports as reports
from diglot.cli.options import AsJson, Encoding, Force, Threads
from diglot.cli.paths import READS, WRITES, Arguments, writes_model
from diglot.core.errors import InputError
from diglot.core.files import display_name, open_output, read_lines
from diglot.core.model_files import CHECKPOINTS
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

app = typer.Typer(help="Translation quality scores with error bars.", no_args_is_help=True)


@app.command(cls=options.CometCommand)
def score(
    source: options.Source,
    translations: options.Translations,
    references: options.References = None,
    model: options.Models = None,
    level: options.Level = 0.9,
    threshold: options.Threshold = None,
    source_lang: options.SourceLang = None,
    target_lang: options.TargetLang = None,
    mc_dropout: options.McDropout = 0,
    seed: options.Seed = 0,
    f1: options.FirstScores = None,
    to_json: options.ToJson = None,
    only_system: Annotated[
        bool, typer.Option("--only_system", "--only-system", help="Print no line for a segment.")
    ] = False,
    batch_size: options.BatchSize = None,
    encoding: Encoding = "utf-8",
    precision: options.ScoringPrecision = "auto",
    encoder: options.EncoderFolder = None,
    device: options.Device = None,
    gpus: options.Gpus = None,
    threads: Threads = None,
) -> None:
    """Score each segment and each system, with intervals."""
    if f1 and len(f1) != len(translations):
        raise InputError("--f1 takes one file for each file of translations")
    sources, systems, others = _read_texts(
        source, translations, [*(f1 or []), *(references or [])], encoding
    )
    first_scores: dict[str, Any] = dict(zip(translations, others[: len(f1 or [])], strict=False))
    reference_sets = others[len(f1 or []) :]
    loaded = _load(model, encoder, "cpu" if gpus == 0 else device, precision, threads)
    asked: dict[str, Any] = {
        "references": reference_sets or None,
        "level": level,
        "threshold": threshold,
        "source_lang": source_lang,
        "target_lang": target_lang,
        "mc_dropout": mc_dropout,
        "batch_size": batch_size,
        "seed": seed,
    }
    if loaded.predicts_error or f1:
        scored = {
            name: loaded.score(sources, texts, f1=first_scores.get(name), **asked)
            for name, texts in systems.items()
        }
    else:  # together, so that each source is encoded once
        scored = dict(loaded.compare(sources, systems, resamples=1, **asked).systems)
    if to_json:
        rows = {
            name: reports.segment_rows(scored[name], sources, texts, reference_sets)
            for name, texts in systems.items()
        }
        _write_json(rows, to_json)
    if to_json != "-":
        reports.print_scores({name: scored[name] for name in systems}, threshold, only_system)


@app.command(cls=options.CometCommand)
def compare(
    source: options.Source,
    translations: options.Translations,
    references: options.References = None,
    model: options.Models = None,
    resamples: Annotated[
        int, typer.Option("--resamples", "--num_splits", metavar="N", help="For the bootstrap.")
    ] = 1000,
    level: options.Level = 0.9,
    source_lang: options.SourceLang = None,
    target_lang: options.TargetLang = None,
    mc_dropout: options.McDropout = 0,
    seed: options.Seed = 0,
    as_json: AsJson = False,
    to_json: options.ToJson = None,
    batch_size: options.BatchSize = None,
    encoding: Encoding = "utf-8",
    precision: options.ScoringPrecision = "auto",
    encoder: options.EncoderFolder = None,
    device: options.Device = None,
    gpus: options.Gpus = None,
    threads: Threads = None,
) -> None:
    """Tell which system is better, by a paired bootstrap."""
    sources, systems, reference_sets = _read_texts(source, translations, references, encoding)
    if len(systems) < 2:
        raise InputError("a comparison needs two or more systems, as in -t first.txt second.txt")
    loaded = _load(model, encoder, "cpu" if gpus == 0 else device, precision, threads)
    comparison = loaded.compare(
        sources,
        systems,
        reference_sets or None,
        resamples=resamples,
        level=level,
        source_lang=source_lang,
        target_lang=target_lang,
        mc_dropout=mc_dropout,
        batch_size=batch_size,
        seed=seed,
    )
    targets = {to_json, "-" if as_json else None}
    for target in filter(None, targets):
        _write_json(reports.comparison_summary(comparison), target)
    if "-" not in targets:
        reports.print_comparison(comparison, level)


def _named_after_config(given: Arguments) -> Path:
    if given["cfg"] is None:
        raise InputError("name the model with -o MODEL, or give a COMET file with --cfg FILE")
    return Path(f"{given['cfg'].stem}.model")


@app.command()
def train(
    data: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DATA", help="Tables with the columns src, mt and score."),
        READS,
    ] = None,
    cfg: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A COMET YAML file."), READS
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="MODEL",
            help="The folder to save the model as.",
            show_default="NAME.model for --cfg NAME.yaml",
        ),
        writes_model("quality", _named_after_config),
    ] = None,
    validation: options.Validation = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="A Hugging Face name or a folder."), READS
    ] = None,
    reference: Annotated[
        bool, typer.Option("--reference", help="Also read the column ref.")
    ] = False,
    loss: Annotated[str | None, typer.Option(metavar="mse|hts|kl", show_default="hts")] = None,
    seed: Annotated[int | None, typer.Option("--seed", "--seed_everything", metavar="N")] = None,
    load_from_checkpoint: Annotated[
        str | None,
        typer.Option("--load_from_checkpoint", metavar="MODEL", help="Train on from this model."),
        READS,
    ] = None,
    changes: options.Changes = None,
    encoding: Encoding = "utf-8",
    precision: options.Precision = "float32",
    device: options.Device = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Train a model on rated translations. Run it again to resume after an interruption."""
    assert output  # or the guard has named it
    trained = _model_class(threads).train(
        data or None,
        validation=validation or None,
        config=cfg,
        encoding=encoding,
        checkpoints=_checkpoints(output),
        device=device,
        precision=precision.lower(),
        **_settings(
            changes,
            pretrained_model=encoder,
            reference=reference or None,
            loss=loss,
            seed=seed,
            load_from_checkpoint=load_from_checkpoint,
        ),
    )
    _save(trained, output, force=force)


@app.command()
def dup(
    data: options.Rated,
    output: options.NewModel,
    model: options.Models = None,
    validation: options.Validation = None,
    loss: Annotated[
        str | None, typer.Option(metavar="mse|squared|hts_approx", show_default="hts_approx")
    ] = None,
    changes: options.Changes = None,
    encoding: Encoding = "utf-8",
    precision: options.Precision = "float32",
    encoder: options.EncoderFolder = None,
    device: options.Device = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Learn to predict a model's error, from rows new to it."""
    trained = _load(model, encoder, device, precision, threads).train_dup(
        data,
        validation=validation or None,
        encoding=encoding,
        checkpoints=_checkpoints(output),
        **_settings(changes, loss=loss),
    )
    _save(trained, output, force=force)


@app.command()
def calibrate(
    data: options.Rated,
    output: options.NewModel,
    model: options.Models = None,
    method: Annotated[
        str, typer.Option(metavar="conformal|affine", help="Affine assumes Gaussian errors.")
    ] = "conformal",
    mc_dropout: options.McDropout = 0,
    encoding: Encoding = "utf-8",
    precision: options.Precision = "float32",
    encoder: options.EncoderFolder = None,
    device: options.Device = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Fit a model's intervals to rated rows that are new to it."""
    loaded = _load(model, encoder, device, precision, threads)
    fitted = loaded.calibrate(data, method=method.lower(), mc_dropout=mc_dropout, encoding=encoding)
    _save(fitted, output, force=force)


@app.command()
def evaluate(
    data: options.Rated,
    model: options.Models = None,
    level: options.Level = 0.9,
    mc_dropout: options.McDropout = 0,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the calibration as PNG, SVG or PDF."),
        WRITES,
    ] = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
    precision: options.ScoringPrecision = "auto",
    encoder: options.EncoderFolder = None,
    device: options.Device = None,
    threads: Threads = None,
) -> None:
    """Measure a model's scores and error bars against rated rows."""
    from diglot.core.plots import check_plot_target

    if plot:
        check_plot_target(plot)
    loaded = _load(model, encoder, device, precision, threads)
    evaluation = loaded.evaluate(data, level=level, mc_dropout=mc_dropout, encoding=encoding)
    if as_json:
        _write_json(asdict(evaluation), "-")
    else:
        reports.print_evaluation(evaluation)
    if plot:
        evaluation.plot(plot)


def _read_texts(
    source: str, translations: Sequence[str], references: Sequence[str] | None, encoding: str
) -> tuple[list[str], dict[str, list[str]], list[list[str]]]:
    if [source, *translations, *(references or [])].count("-") > 1:
        raise InputError("only one of the files can be standard input")
    if len(set(translations)) < len(translations):
        log.warning("A file that is given twice as a translation is scored once.")
    sources = list(read_lines(source, encoding))
    if not sources:
        raise InputError(f"{display_name(source)}: the file is empty")

    def read(path: str) -> list[str]:
        lines = list(read_lines(path, encoding))
        if len(lines) != len(sources):
            raise InputError(
                f"{display_name(path)} has {counted(len(lines), 'line')} and "
                f"{display_name(source)} has {len(sources):,}; they must match line for line"
            )
        return lines

    return sources, {path: read(path) for path in translations}, list(map(read, references or []))


def _model_class(threads: int | None) -> "type[QualityModel]":
    from diglot.core.runtime.threads import thread_count
    from diglot.quality.model import QualityModel

    if threads is not None:
        import torch

        torch.set_num_threads(thread_count(threads))
        os.environ["RAYON_NUM_THREADS"] = str(threads)  # the tokeniser's
    return QualityModel


def _load(
    names: list[str] | None,
    encoder: str | None,
    device: str | None,
    precision: str,
    threads: int | None,
) -> "QualityModel":
    load = _model_class(threads).load
    return load(names, encoder=encoder, device=device, precision=precision.lower())


def _settings(changes: Iterable[str] | None, **named: object) -> dict[str, Any]:
    settings = {key: value for key, value in named.items() if value is not None}
    words = {"true": True, "false": False, "null": None, "none": None}
    for change in changes or []:
        key, equals, value = map(str.strip, change.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, as in max_epochs=10, not {change!r}")
        if key in ("self", "data", "validation", "config", "checkpoints", "device", "precision"):
            raise InputError(f"{key} is not a setting for --set; --help lists the options")
        settings[key] = words.get(value.lower(), value.strip("[]"))
    return settings


def _checkpoints(output: Path) -> Path:
    """Beside the model, unless that is another disk or not this user's to write in."""
    output = output.resolve()
    if os.path.ismount(output) or not os.access(output.parent, os.W_OK):
        return output / CHECKPOINTS
    return output.with_name(output.name + CHECKPOINTS)


def _save(model: "QualityModel", output: Path, *, force: bool) -> None:
    from diglot.core.store import save_or_rescue

    save_or_rescue(model, output, force=force)
    log.info(f"Saved {output}. {model.description}")


def _write_json(value: object, path: str) -> None:
    with open_output(path) as stream:
        text = json.dumps(value, ensure_ascii=False, indent=1) + "\n"
        stream.write(text.encode(errors="backslashreplace"))  # a file's name may not be UTF-8
