"""Fitting one estimator: a head on cached embeddings, or the encoder with it."""

import copy
import math
import pickle
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash
from torch import Tensor, nn

from diglot.core.errors import InputError
from diglot.core.files import open_output
from diglot.core.neural.encoders import Encoder
from diglot.core.progress import log, progress
from diglot.quality.measures import pearson
from diglot.quality.network.cache import EmbeddingCache
from diglot.quality.network.embedding import Embedded, Passes, seeded, windows
from diglot.quality.network.estimator import Estimator
from diglot.quality.network.head import Head, losses
from diglot.quality.segments import Labelled, Segment
from diglot.quality.settings import TrainingSettings

SAVE_EVERY_SECONDS = 300
_SCALING_ROWS = 2000


@dataclass
class _Position:
    epoch: int = 0
    step: int = 0  # within the epoch
    best_loss: float = math.inf
    stale_epochs: int = 0


class TrainingRun:
    """One run. Each random draw is seeded by its step, so a resumed run ends as a whole one."""

    def __init__(
        self,
        estimator: Estimator,
        settings: TrainingSettings,
        train: Labelled,
        validation: Labelled,
    ) -> None:
        self._estimator, self._settings = estimator, settings
        self._train, self._validation = train, validation
        self._device = estimator.encoder.device
        self._rows_per_step = settings.batch_size * settings.accumulate_grad_batches
        self._steps = math.ceil(len(train) / self._rows_per_step)
        self._cache: EmbeddingCache | None = None
        self._position = _Position()
        self._groups = [] if settings.frozen else layerwise_groups(estimator.encoder, settings)
        # On a frozen encoder the head that is kept is a running mean over about an epoch's steps.
        self._learner = copy.deepcopy(estimator.head) if settings.frozen else estimator.head
        self._optimizer = _optimizer(self._learner, self._groups, settings)
        self._best: list[Tensor] = []

    def run(self, checkpoint: Path | None, fit_scales: bool = True) -> None:
        """Train until the validation loss stops falling, and keep the best epoch's weights."""
        with ExitStack() as stack:
            if self._settings.frozen and self._estimator.cacheable:
                self._cache = stack.enter_context(self._estimator.open_cache())
                self._cache.fill(self._train.segments + self._validation.segments)
            stack.callback(self._rest)
            if fit_scales:
                self._fit_scales()
            if checkpoint and checkpoint.exists():
                self._resume(checkpoint)
            while not self._finished():
                self._run_epoch(checkpoint)
                self._validate()
                self._save(checkpoint)
        _assign(self._kept(), self._best)

    def _finished(self) -> bool:
        epoch, settings = self._position.epoch, self._settings
        stale = self._position.stale_epochs >= max(settings.patience, 1)
        return epoch >= settings.max_epochs or (stale and epoch >= settings.min_epochs)

    def _run_epoch(self, checkpoint: Path | None) -> None:
        position, seed = self._position, self._settings.seed
        order = np.random.default_rng([seed, position.epoch]).permutation(len(self._train))
        saved_at = time.monotonic()
        self._learner.train()
        self._estimator.encoder.train(not self._settings.frozen)
        with progress(f"Epoch {position.epoch + 1}", self._steps) as advance:
            advance(position.step)
            while position.step < self._steps:
                rows = order[position.step * self._rows_per_step :][: self._rows_per_step]
                with seeded(self._device, seed, position.epoch, position.step):
                    self._step(rows.tolist(), position.epoch * self._steps + position.step)
                position.step += 1
                advance(1)
                if time.monotonic() - saved_at >= SAVE_EVERY_SECONDS:
                    self._save(checkpoint)
                    saved_at = time.monotonic()
        self._rest()
        position.epoch, position.step = position.epoch + 1, 0

    def _step(self, rows: list[int], steps_done: int) -> None:
        settings = self._settings
        for group in self._groups:
            for weights in group["params"]:
                weights.requires_grad_(steps_done >= settings.nr_frozen_epochs * self._steps)
        for group in self._optimizer.param_groups:
            group["lr"] = group["full_lr"] * min(
                (steps_done + 1) / max(settings.warmup_steps, 1), 1
            )
        for start in range(0, len(rows), settings.batch_size):
            batch = self._train.take(rows[start : start + settings.batch_size])
            loss = self._forward(self._learner, batch)[1].sum() / len(rows)
            if not loss.isfinite():
                raise InputError("the loss is no longer finite; lower the learning rates")
            loss.backward()  # type: ignore[no-untyped-call]
        if settings.gradient_clip_val:
            learning = [w for group in self._optimizer.param_groups for w in group["params"]]
            nn.utils.clip_grad_norm_(learning, settings.gradient_clip_val)
        self._optimizer.step()
        self._optimizer.zero_grad()
        if settings.frozen:
            pairs = zip(self._estimator.head.parameters(), self._learner.parameters(), strict=True)
            for kept, learnt in pairs:
                kept.data.lerp_(learnt.data, 1 / min(steps_done + 1, self._steps))

    def _forward(self, head: Head, rows: Labelled) -> tuple[Tensor, Tensor]:
        """Each row's output and loss."""
        columns = np.stack([rows.scores, rows.spreads, rows.predictions]).astype(np.float32)
        scores, spreads, predictions = torch.from_numpy(columns).to(self._device)
        mean, sigma = head(self._embed(head, rows.segments), predictions)
        return mean, losses(head.design, mean, sigma, scores, spreads)

    def _embed(self, head: Head, segments: list[Segment]) -> Embedded:
        if self._cache:
            return self._cache.get(segments)
        return Estimator(self._estimator.encoder, head, None).embed(segments, Passes())

    @torch.no_grad()
    def _fit_scales(self) -> None:
        head, train = self._estimator.head, self._train
        if head.design.final_activation is None:
            head.target.fit(torch.tensor(train.scores)[:, None])
        if head.design.predicts_error:
            head.prediction.fit(torch.tensor(train.predictions)[:, None])
        if head.design.pooling.features:
            sample = train.segments[:: math.ceil(len(train) / _SCALING_ROWS)]
            parts = [self._embed(head, [sample[i] for i in rows]) for rows in windows(sample)]
            head.vectors.fit(torch.cat([head.join_vectors(part) for part in parts]))
            head.scalars.fit(torch.cat([part.scalars for part in parts]))
        self._learner.load_state_dict(head.state_dict())

    @torch.no_grad()
    def _validate(self) -> None:
        position, rows = self._position, self._validation
        outputs, total = np.zeros(len(rows)), 0.0
        for window in windows(rows.segments):
            mean, loss = self._forward(self._estimator.head, rows.take(window))
            outputs[window] = mean.cpu().numpy()
            total += float(loss.sum())
        if not math.isfinite(total):
            raise InputError("the validation loss is not finite; lower the learning rates")
        if total / len(rows) < position.best_loss - self._settings.min_delta:
            position.best_loss, position.stale_epochs = total / len(rows), 0
            self._best = [weights.detach().to("cpu", copy=True) for weights in self._kept()]
        elif self._settings.frozen or position.epoch > self._settings.nr_frozen_epochs:
            position.stale_epochs += 1
        correlation = pearson(outputs, rows.scores)
        shown = "" if correlation is None else f", Pearson {correlation:.3f}"
        log.info(f"Epoch {position.epoch}: validation loss {total / len(rows):.4f}{shown}.")

    def _rest(self) -> None:
        self._estimator.encoder.requires_grad_(False).eval()
        self._learner.eval()

    def _kept(self) -> list[Tensor]:
        tuned = [weights for group in self._groups for weights in group["params"]]
        return [*self._estimator.head.parameters(), *tuned]

    def _identity(self) -> str:
        """What a checkpoint must share with this run. The number of epochs may have changed."""
        settings = asdict(self._settings) | {"max_epochs": self._settings.frozen}
        digest = xxhash.xxh3_64(repr(settings).encode())
        for rows in (self._train, self._validation):
            digest.update(np.array([segment.digest() for segment in rows.segments], np.uint64).data)
            digest.update(np.stack([rows.scores, rows.spreads, rows.predictions.round(2)]).data)
        return digest.hexdigest()

    def _save(self, checkpoint: Path | None) -> None:
        if checkpoint:
            state = {
                "identity": self._identity(),
                "position": asdict(self._position),
                "weights": [
                    weights.data for weights in (*self._kept(), *self._learner.parameters())
                ],
                "best": self._best,
                "optimizer": self._optimizer.state_dict(),
            }
            with open_output(checkpoint) as stream:
                torch.save(state, stream)

    def _resume(self, checkpoint: Path) -> None:
        try:
            state = torch.load(checkpoint, "cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError):
            state = None
        if not isinstance(state, dict) or state.get("identity") != self._identity():
            log.warning(
                f"{checkpoint} is damaged, or is for other data or settings; starting over."
            )
            return
        _assign([*self._kept(), *self._learner.parameters()], state["weights"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._position, self._best = _Position(**state["position"]), state["best"]
        log.info(f"Resuming at epoch {self._position.epoch + 1}, step {self._position.step + 1}.")


def layerwise_groups(encoder: Encoder, settings: TrainingSettings) -> list[dict[str, Any]]:
    """The encoder's weights by layer, each learning `layerwise_decay` times as fast as the next."""
    layers = encoder.layers
    below_top = {w: encoder.depth - 1 - n for n, m in enumerate(layers) for w in m.parameters()}
    embeddings = (
        getattr(encoder.network, "embeddings", None) or encoder.network.get_input_embeddings()
    )
    below_top |= dict.fromkeys(embeddings.parameters(), encoder.depth + 1)
    groups: dict[int, list[Tensor]] = {}
    for weights in encoder.parameters():
        groups.setdefault(below_top.get(weights, 0), []).append(weights)
    if settings.keep_embeddings_frozen:
        del groups[encoder.depth + 1]
    return [
        {"params": weights, "full_lr": settings.encoder_learning_rate * settings.layerwise_decay**n}
        for n, weights in sorted(groups.items())
    ]


def _optimizer(
    head: Head, groups: list[dict[str, Any]], settings: TrainingSettings
) -> torch.optim.Optimizer:
    groups = [*groups, {"params": list(head.parameters()), "full_lr": settings.learning_rate}]
    if settings.optimizer == "adafactor":
        from transformers.optimization import Adafactor

        return Adafactor(groups, settings.learning_rate, scale_parameter=False, relative_step=False)  # type: ignore[no-untyped-call]
    return torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)


def _assign(targets: list[Tensor], values: list[Tensor]) -> None:
    for target, value in zip(targets, values, strict=True):
        target.data.copy_(value)
