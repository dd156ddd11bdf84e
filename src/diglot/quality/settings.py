"""The settings of a training run, under COMET's names, and what each may be."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any

from diglot.core.errors import InputError, check_choice
from diglot.quality.network.embedding import Pooling
from diglot.quality.network.head import ACTIVATIONS, Design

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
LOSSES = ("mse", "hts", "kl")
DUP_LOSSES = ("mse", "squared", "hts_approx")

_MAX_LAYER_SIZE = 1 << 15

Check = Callable[[str, Any], Any]


def number(low: float, high: float = 1e9, *, whole: bool = False) -> Check:
    def check(name: str, value: Any) -> float:
        try:
            parsed = float(str(value))  # YAML reads 1e-5 as text
        except ValueError:
            parsed = math.nan
        if not low <= parsed <= high or (whole and not parsed.is_integer()):
            span = f"from {low:,} to {high:,}" if high < 1e9 else f"of at least {low:,}"
            raise InputError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}")
        return int(parsed) if whole else parsed

    return check


def check_level(level: float) -> float:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, as 0.9 does, and is {level!r}")
    return float(level)


def _choice(*choices: str | None) -> Check:
    def check(name: str, value: Any) -> str | None:
        value = None if value is None else str(value).strip().lower()
        check_choice(name, value, choices)
        return value  # type: ignore[no-any-return]

    return check


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}")
    return value


def _share(name: str, value: Any) -> float:
    if not (share := number(0, 1)(name, value)):
        raise InputError(f"{name} must be above 0")
    return float(share)


def _name(name: str, value: Any) -> str | None:
    if not isinstance(value, str | os.PathLike | None):
        raise InputError(f"{name} must be a name or a path, not {value!r}")
    return None if value is None else os.fspath(value)


def _layer(name: str, value: Any) -> int | None:
    if not re.fullmatch(r"mix|\d{1,4}", str(value).strip().lower()):
        raise InputError(f"{name} must be mix or a layer's number, not {value!r}")
    return int(value) if str(value).isdigit() else None


def _sizes(name: str, value: Any) -> tuple[int, ...]:
    items = value if isinstance(value, list | tuple) else str(value or 0).split(",")
    sizes = (number(0, _MAX_LAYER_SIZE, whole=True)(name, item) for item in items)
    return tuple(size for size in sizes if size)  # COMET writes "no bottleneck" as 0


def _setting(default: Any, check: Check) -> Any:
    return field(default=default, metadata={"check": check})


@dataclass(frozen=True)
class TrainingSettings:
    """The defaults train a small head on a frozen encoder. docs/quality-training.md lists them."""

    pretrained_model: str | None = _setting(None, _name)
    load_from_checkpoint: str | None = _setting(None, _name)
    reference: bool = _setting(False, _flag)
    features: bool = _setting(True, _flag)
    pool: str = _setting("avg", _choice("avg", "max", "cls"))
    layer: int | None = _setting(None, _layer)
    layer_transformation: str = _setting("softmax", _choice("softmax", "sparsemax"))
    layer_norm: bool = _setting(True, _flag)
    hidden_sizes: tuple[int, ...] = _setting((256, 64), _sizes)
    hidden_sizes_bottleneck: tuple[int, ...] = _setting((), _sizes)
    feature_size: int = _setting(0, number(0, 1, whole=True))
    activations: str = _setting("gelu", _choice(*ACTIVATIONS))
    final_activation: str | None = _setting(None, _choice(None, *ACTIVATIONS))
    dropout: float = _setting(0.1, number(0, 0.99))
    embedding_dropout: float = _setting(0.5, number(0, 0.99))
    loss: str = _setting("hts", lambda _, value: str(value).strip().lower())
    ensemble: int = _setting(1, number(1, 100, whole=True))
    seed: int = _setting(12, number(0, 1 << 53, whole=True))

    optimizer: str = _setting("adamw", _choice("adamw", "adam", "adafactor"))
    learning_rate: float = _setting(3e-4, number(0, 1))
    encoder_learning_rate: float = _setting(1e-5, number(0, 1))
    layerwise_decay: float = _setting(0.95, number(0, 1))
    weight_decay: float = _setting(0.01, number(0, 100))
    warmup_steps: int = _setting(0, number(0, whole=True))
    nr_frozen_epochs: float = _setting(math.inf, number(0, math.inf))
    keep_embeddings_frozen: bool = _setting(True, _flag)
    keep_encoder_frozen: bool = _setting(False, _flag)
    data_portion: float = _setting(1.0, _share)
    batch_size: int = _setting(32, number(1, whole=True))
    accumulate_grad_batches: int = _setting(1, number(1, whole=True))
    gradient_clip_val: float = _setting(1.0, number(0))
    min_epochs: int = _setting(1, number(0, whole=True))
    max_epochs: int = _setting(40, number(1, whole=True))
    patience: int = _setting(3, number(0, whole=True))
    min_delta: float = _setting(0.0, number(0))

    def updated(self, changes: Mapping[str, Any]) -> "TrainingSettings":
        checks = {setting.name: setting.metadata["check"] for setting in fields(self)}
        refuse_unknown(unknown_keys(changes, list(checks)))
        return replace(self, **{key: checks[key](key, value) for key, value in changes.items()})

    @property
    def frozen(self) -> bool:
        return self.keep_encoder_frozen or self.nr_frozen_epochs >= self.max_epochs

    def design(self) -> Design:
        if self.feature_size:
            check_choice("DUP loss", self.loss, DUP_LOSSES)
        elif self.loss in DUP_LOSSES[1:]:
            raise InputError(
                f"the loss {self.loss} is for DUP models (diglot quality dup, or feature_size: 1); "
                f"choose from {', '.join(LOSSES)}"
            )
        else:
            check_choice("loss", self.loss, LOSSES)
        return Design(
            pooling=Pooling(self.pool, self.layer, self.layer_norm, self.features),
            reference=self.reference,
            loss=self.loss,
            layer_transformation=self.layer_transformation,
            hidden_sizes=self.hidden_sizes,
            bottleneck=self.hidden_sizes_bottleneck,
            activation=self.activations,
            final_activation=self.final_activation,
            dropout=self.dropout,
            embedding_dropout=self.embedding_dropout,
            frozen=self.frozen,
            predicts_error=bool(self.feature_size),
        )


def unknown_keys(keys: Iterable[object], known: list[str]) -> list[tuple[object, list[str]]]:
    """Each with the keys that could stand in its place."""
    return [(key, known) for key in keys if key not in known]


def refuse_unknown(unknown: list[tuple[object, list[str]]]) -> None:
    guesses = [(key, get_close_matches(str(key), known, 1)) for key, known in unknown]
    if len(unknown) == 1:
        ((key, close),), known = guesses, unknown[0][1]
        advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
        raise InputError(f"unknown key {key!r}; {advice}")
    if unknown:
        named = (
            f"{key!r}" + "".join(f" (did you mean {c}?)" for c in close) for key, close in guesses
        )
        raise InputError(f"unknown keys {', '.join(named)}")
