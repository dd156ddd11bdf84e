"""What sits on the encoder: COMET's layer mix and feed-forward head (Rei et al. 2020)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from diglot.quality.network import features
from diglot.quality.network.embedding import Embedded, Pooling

ACTIVATIONS = {
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "softplus": nn.Softplus,
}

_SMALLEST_SIGMA = 1e-3  # in standard deviations of the training scores
_FARTHEST_FEATURE = 5  # text unlike the training data must not swamp the head


@dataclass(frozen=True)
class Design:
    """Everything that decides a head's shape and meaning."""

    pooling: Pooling
    reference: bool
    loss: str
    layer_transformation: str
    hidden_sizes: Sequence[int]
    bottleneck: Sequence[int]
    activation: str
    final_activation: str | None
    dropout: float
    embedding_dropout: float
    frozen: bool  # trained on a frozen encoder, whose dropout it has never met
    predicts_error: bool  # a DUP head: it is given another model's score, and outputs its error

    @property
    def has_sigma(self) -> bool:
        return self.loss in ("hts", "kl")

    @property
    def sides(self) -> int:
        return 2 + self.reference


class LayerMix(nn.Module):
    def __init__(self, layers: int, transformation: str, dropout: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(layers))
        self.gamma = nn.Parameter(torch.ones(1))
        self.transformation, self.dropout = transformation, dropout

    def forward(self, layers: Tensor) -> Tensor:
        """[rows, any, layers, width] to [rows, any, width]. Dropout removes whole layers."""
        weights = self.weights.expand(len(layers), -1)
        if self.training and self.dropout:
            weights = weights.masked_fill(torch.rand_like(weights) < self.dropout, -1e20)
        shares = sparsemax(weights) if self.transformation == "sparsemax" else weights.softmax(1)
        return ((self.gamma * shares)[:, None, None] @ layers).squeeze(2)


def sparsemax(weights: Tensor) -> Tensor:
    """The nearest probability vector to each row (Martins and Astudillo 2016)."""
    weights = weights - weights.amax(1, keepdim=True)
    ranked = weights.sort(1, descending=True).values
    counts = torch.arange(1, weights.shape[1] + 1, device=weights.device)
    cut = ((ranked.cumsum(1) - 1) / counts).amax(1, keepdim=True)
    return (weights - cut).clamp(min=0)


class Scaler(nn.Module):
    """The mean and the standard deviation of some columns."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(columns))
        self.register_buffer("deviation", torch.ones(columns))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.mean(0))
        if rows.numel():
            deviation = rows.std(0, correction=0)
            self.deviation.copy_(deviation.where(deviation > 1e-4, 1))

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) / self.deviation).clamp(-_FARTHEST_FEATURE, _FARTHEST_FEATURE)


class Head(nn.Module):
    def __init__(self, design: Design, width: int, depth: int) -> None:
        super().__init__()
        self.design = design
        mixed = design.pooling.layer is None
        self.mix = (
            LayerMix(depth + 1, design.layer_transformation, design.dropout) if mixed else None
        )
        comparisons = (design.sides - 1) * design.pooling.features
        vectors, scalars = 2 * (design.sides + comparisons) * width, comparisons * features.SCALARS
        self.vectors, self.scalars = Scaler(vectors if scalars else 0), Scaler(scalars)
        self._vector_weight = math.sqrt(scalars / vectors)  # together, as much as the scalars
        self.prediction = Scaler(1)
        self.target = Scaler(1)
        size = vectors + scalars
        self.bottleneck = nn.Sequential(*self._layers([size, *design.bottleneck]))
        sizes = [[size, *design.bottleneck][-1] + design.predicts_error, *design.hidden_sizes]
        self.ff = nn.Sequential(*self._layers(sizes), nn.Linear(sizes[-1], 1 + design.has_sigma))
        self.final = ACTIVATIONS.get(design.final_activation or "", nn.Identity)()
        self.eval()

    def forward(
        self, embedded: Embedded, predictions: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """μ and σ, with σ = 0 where the loss learns none. For a DUP head, μ is the error."""
        vectors = self.join_vectors(embedded)
        if self.design.pooling.features:
            vectors = self.vectors(vectors) * self._vector_weight
        vectors = functional.dropout(vectors, self.design.embedding_dropout, self.training)
        inputs = self.bottleneck(torch.cat([vectors, self.scalars(embedded.scalars)], 1))
        if self.design.predicts_error and predictions is not None:
            inputs = torch.cat([inputs, self.prediction(predictions[:, None])], 1)
        outputs = self.ff(inputs)
        positive = (functional.softplus(outputs[:, -1]) + _SMALLEST_SIGMA) * self.target.deviation
        if self.design.predicts_error:
            return positive, torch.zeros_like(positive)
        mean = self.final(outputs[:, 0]) * self.target.deviation + self.target.mean
        return mean, positive if self.design.has_sigma else torch.zeros_like(mean)

    def join_vectors(self, embedded: Embedded) -> Tensor:
        mix = self.mix if self.design.pooling.commutes else None
        sentences = mix(embedded.layers) if mix else embedded.layers[:, :, 0]
        source, translation, *reference = sentences.unbind(1)
        others = [*reference, source]
        contrasts = [(translation * other, (translation - other).abs()) for other in others]
        return torch.cat([translation, others[0], *chain(*contrasts), embedded.unmatched], 1)

    def _layers(self, sizes: Sequence[int]) -> list[nn.Module]:
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise(sizes):
            activation = ACTIVATIONS[self.design.activation]()
            layers += [nn.Linear(inputs, outputs), activation, nn.Dropout(self.design.dropout)]
        return layers


def losses(design: Design, mean: Tensor, sigma: Tensor, score: Tensor, spread: Tensor) -> Tensor:
    """Each row's loss (Zerva et al. 2022). For a DUP head, `mean` and `score` are errors."""
    match design.loss:
        case "mse":
            return (score - mean).square()
        case "hts":
            return (score - mean).square() / (2 * sigma.square()) + sigma.log()
        case "kl":  # without its constant, -log spread, since raters often agree exactly
            return (spread.square() + (score - mean).square()) / (2 * sigma.square()) + sigma.log()
        case "squared":
            return (score.square() - mean.square()).square()
        case "hts_approx":
            return score.square() / (2 * mean.square()) + mean.log()
    raise AssertionError(design.loss)


def sigma_per_error(design: Design) -> float:
    """A DUP head under `mse` learns the mean absolute error, which is 0.8σ for a Gaussian."""
    return math.sqrt(math.pi / 2) if design.loss == "mse" else 1.0
