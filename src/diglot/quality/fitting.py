"""From settings and labelled data to trained estimators."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from diglot.core.errors import InputError
from diglot.core.neural.encoders import Encoder
from diglot.core.progress import counted, log
from diglot.quality.network.embedding import seeded
from diglot.quality.network.estimator import Estimator
from diglot.quality.network.head import Design, Head
from diglot.quality.record import ModelRecord, seen_sample
from diglot.quality.segments import Data, Labelled, read_labelled
from diglot.quality.settings import TrainingSettings
from diglot.quality.training import TrainingRun

_VALIDATION_SHARE = 0.1
_MARKED_QUANTILE = 0.1  # of the training scores


def read_splits(
    data: Data, validation: Data | None, settings: TrainingSettings, encoding: str
) -> tuple[Labelled, Labelled]:
    """Training and validation rows. With no validation data, some rows are held out."""
    read = partial(
        read_labelled, reference=settings.reference, spread=settings.loss == "kl", encoding=encoding
    )
    train = read(data)
    if validation is None:
        train, held_out = train.split(_VALIDATION_SHARE)
        log.info(f"No validation data was given, so holding out {counted(len(held_out), 'row')}.")
    else:
        held_out = read(validation)
    if settings.data_portion < 1:
        count = max(round(len(train) * settings.data_portion), 1)
        log.info(f"Training on {count:,} of {counted(len(train), 'row')}, as data_portion asks.")
        train = train.take(
            np.sort(np.random.default_rng(settings.seed).permutation(len(train))[:count])
        )
    return train, held_out


def dup_settings(first: Design, changes: Mapping[str, Any]) -> TrainingSettings:
    """By default a DUP head reads what the first model reads, so that it costs no more encoding."""
    defaults = TrainingSettings(
        **asdict(first.pooling),
        reference=first.reference,
        feature_size=1,
        hidden_sizes_bottleneck=(256,),
        hidden_sizes=(64,),
        loss="hts_approx",
    )
    settings = defaults.updated(changes)
    for name in ("reference", "feature_size", "ensemble", "load_from_checkpoint"):
        if getattr(settings, name) != getattr(defaults, name):
            raise InputError(f"{name} cannot be set for a DUP head")
    settings.design()  # refuses a wrong loss before anything is encoded
    return settings


def has_errors(rows: Labelled) -> bool:
    """Whether the rows give a model's scores in `f1`, and so its errors in `score`."""
    given = ~np.isnan(rows.predictions)
    if given.any() and not given.all():
        raise InputError("some of the data has a column f1 and some has none")
    if given.any() and rows.scores.min() < 0:
        raise InputError(
            f"beside f1, score must hold the error |human - f1|, and one is {rows.scores.min():g}; "
            "drop the column f1 to have the errors computed from people's scores"
        )
    return bool(given.any())


def fit_estimators(
    encoder: Encoder,
    encoder_name: str | None,
    settings: TrainingSettings,
    splits: tuple[Labelled, Labelled],
    checkpoints: Path | None,
    start: Head | None = None,
) -> list[Estimator]:
    """Train the members of an ensemble, each with its own seed. `encoder` is left as it is."""
    if encoder.precision != "float32" and not settings.frozen:
        raise InputError(f"{encoder.precision} needs a frozen encoder; leave nr_frozen_epochs out")
    design = settings.design()
    if start:
        design = replace(
            start.design, loss=design.loss, dropout=design.dropout, frozen=design.frozen
        )
    design.pooling.check_depth(encoder.depth)
    if checkpoints:
        checkpoints.mkdir(exist_ok=True)
    estimators, files = [], []
    for number in range(settings.ensemble):
        if settings.ensemble > 1:
            log.info(f"Member {number + 1} of {settings.ensemble}.")
        member = replace(settings, seed=settings.seed + number)
        with seeded(torch.device("cpu"), member.seed):
            head = Head(design, encoder.width, encoder.depth).to(encoder.device)
        if start:
            _copy_weights(start, head)
        if settings.frozen:
            estimators.append(Estimator(encoder, head, encoder_name))
        else:
            estimators.append(Estimator(copy.deepcopy(encoder), head, None))
        files.append(checkpoints and checkpoints / f"member-{number + 1}.pt")
        TrainingRun(estimators[-1], member, *splits).run(files[-1], fit_scales=start is None)
    if checkpoints:
        for file in filter(None, files):
            file.unlink()
        if not any(checkpoints.iterdir()):
            checkpoints.rmdir()
    return estimators


def record_of(train: Labelled, earlier: ModelRecord | None) -> ModelRecord:
    scores = train.scores
    return ModelRecord(
        scale=f"that of the training scores, which run from {scores.min():.4g} to "
        f"{scores.max():.4g} with mean {scores.mean():.3g}",
        marked_score=float(np.quantile(scores, _MARKED_QUANTILE)),
        seen=seen_sample(train.segments, earlier.seen if earlier else ()),
    )


def _copy_weights(start: Head, head: Head) -> None:
    """With another loss the last layer may have gained or lost the row for σ."""
    saved = start.state_dict()
    for name, weights in head.state_dict().items():
        rows = min(len(weights), len(saved[name]))
        weights[:rows] = saved[name][:rows]
