"""An encoder with a head, and running one or several of them over segments."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from diglot.core.arrays import Bools, Float64s
from diglot.core.errors import InputError
from diglot.core.neural.encoders import Encoder
from diglot.core.progress import progress
from diglot.quality.network.cache import EmbeddingCache
from diglot.quality.network.embedding import Embedded, Passes, embed, seeded, windows
from diglot.quality.network.head import Design, Head, sigma_per_error
from diglot.quality.segments import Segment


@dataclass(frozen=True, eq=False)
class Estimator:
    encoder: Encoder
    head: Head
    encoder_name: str | None  # where its weights come from; None if they are this model's own

    @property
    def design(self) -> Design:
        return self.head.design

    @property
    def cacheable(self) -> bool:
        return self.design.pooling.commutes

    def embed(self, segments: Sequence[Segment], passes: Passes) -> Embedded:
        return embed(self.encoder, self.design.pooling, segments, passes, self.head.mix)

    def open_cache(self) -> closing[EmbeddingCache]:
        return closing(EmbeddingCache(self.encoder, self.design.pooling, self.design.sides))


class Moments(NamedTuple):
    """For each segment, over all dropout passes and all members of an ensemble."""

    score: Float64s
    mean: Float64s  # of μ
    variance: Float64s  # of μ: the model's doubt
    aleatoric_mean: Float64s  # of σ²: the noise in the labels
    aleatoric_variance: Float64s  # of σ²
    sigma: Float64s  # from the law of total variance, or from a DUP head; not calibrated
    truncated: Bools


@dataclass(frozen=True)
class Network:
    """The members of an ensemble (often one), and perhaps a DUP head that predicts their error."""

    members: tuple[Estimator, ...]
    dup: Estimator | None = None

    @classmethod
    def of(cls, estimators: Sequence[Estimator]) -> "Network":
        dups = [estimator for estimator in estimators if estimator.design.predicts_error]
        if len(dups) > 1:
            raise InputError("a model can have only one DUP head; join models first, then add one")
        return cls(tuple(e for e in estimators if e not in dups), *dups)

    @property
    def estimators(self) -> tuple[Estimator, ...]:
        return (*self.members, self.dup) if self.dup else self.members

    @property
    def reference(self) -> bool:
        return self.estimators[0].design.reference

    def scorers(self) -> "Network":
        """The network without its DUP head."""
        if not self.members:
            raise InputError(
                "by itself, this DUP model only predicts errors; for this, also name the model "
                "whose scores its column f1 held, as in --model FIRST --model DUP"
            )
        return Network(self.members)

    def place(self, device: torch.device, precision: str) -> None:
        for estimator in self.estimators:
            estimator.head.to(device)
        for encoder in {estimator.encoder for estimator in self.estimators}:
            encoder.to(device).set_precision(precision)

    def gives_sigma(self, passes: Passes) -> bool:
        learnt = self.scorers().members[0].design.has_sigma
        return learnt or len(self.estimators) > 1 or passes.number > 0

    def predict(self, segments: Sequence[Segment], passes: Passes, cached: bool = False) -> Moments:
        """`cached` keeps the embeddings on disk, for labelled data that will be read again."""
        self.scorers()
        table = np.zeros((len(Moments._fields), len(segments)))
        with ExitStack() as stack, torch.no_grad():
            embedder = _Embedder()
            if cached and not passes.number:
                embedder.cache(self.estimators, segments, stack)
            advance = stack.enter_context(progress("Scoring", len(segments)))
            for window in windows(segments, passes.number):
                embedder.move_to([segments[index] for index in window])
                table[:, window] = self._predict_window(embedder, passes).numpy()
                advance(len(window))
        return Moments._make([*table[:-1], table[-1] > 0])

    def _predict_window(self, embedder: "_Embedder", passes: Passes) -> Tensor:
        samples = [_sample(member, embedder, passes, n) for n, member in enumerate(self.members)]
        means, sigmas, truncated = (
            torch.cat(parts, 1).cpu().double() for parts in zip(*samples, strict=True)
        )
        mean, variance = means.mean(1), means.var(1, correction=0)
        # Dropout in the encoder biases a head that never met it, so such a head scores without.
        centres = [
            _sample(member, embedder, passes._replace(number=0), 0) if member.design.frozen else own
            for member, own in zip(self.members, samples, strict=True)
        ]
        score = torch.stack([centre[0].cpu().double().mean(1) for centre in centres]).mean(0)
        noise = sigmas.square()
        sigma = (variance + noise.mean(1)).sqrt()
        if self.dup:
            embedded = embedder.get(self.dup, passes._replace(number=0))
            errors, _ = self.dup.head(embedded, score.float().to(self.dup.encoder.device))
            sigma = errors.cpu().double() * sigma_per_error(self.dup.design)
        noise_variance = noise.var(1, correction=0)
        return torch.stack(
            [score, mean, variance, noise.mean(1), noise_variance, sigma, truncated.amax(1)]
        )


class _Embedder:
    """Embeds a window once for all the heads that read the same encoder in the same way."""

    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self._caches: dict[object, EmbeddingCache] = {}
        self._embedded: dict[object, Embedded] = {}

    def cache(
        self, estimators: Sequence[Estimator], segments: Sequence[Segment], stack: ExitStack
    ) -> None:
        for estimator in estimators:
            key = self._key(estimator)
            if estimator.encoder_name and estimator.cacheable and key not in self._caches:
                self._caches[key] = stack.enter_context(estimator.open_cache())
                self._caches[key].fill(segments)

    def move_to(self, segments: list[Segment]) -> None:
        self.segments, self._embedded = segments, {}

    def get(self, estimator: Estimator, passes: Passes) -> Embedded:
        key = self._key(estimator)
        if (key, passes) not in self._embedded:
            cache = self._caches.get(key)
            embedded = cache.get(self.segments) if cache else estimator.embed(self.segments, passes)
            self._embedded[key, passes] = embedded
        return self._embedded[key, passes]

    @staticmethod
    def _key(estimator: Estimator) -> object:
        return (estimator.encoder, estimator.design.pooling) if estimator.cacheable else estimator


def _sample(member: Estimator, embedder: _Embedder, passes: Passes, number: int) -> list[Tensor]:
    """One member's μ, σ and truncation, each [segments, passes]."""
    if not passes.number:
        embedded = embedder.get(member, passes)
        return [part[:, None] for part in (*member.head(embedded), embedded.truncated)]
    outputs = []
    with _dropout_on(member.encoder, member.head):
        embedded = embedder.get(member, passes)
        rows = zip(*(torch.split(part, passes.number) for part in embedded), strict=True)
        for segment, parts in zip(embedder.segments, rows, strict=True):
            with seeded(member.encoder.device, passes.seed, number, segment):
                outputs.append(member.head(Embedded(*parts)))
    means, sigmas = map(torch.stack, zip(*outputs, strict=True))
    return [means, sigmas, embedded.truncated.view(-1, passes.number)]


@contextmanager
def _dropout_on(*modules: nn.Module) -> Iterator[None]:
    try:
        for module in modules:
            module.train()
        yield
    finally:
        for module in modules:
            module.eval()
