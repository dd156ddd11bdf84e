"""From segments to what a head reads. Each distinct sentence goes through the encoder once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import torch
import xxhash
from torch import Tensor

from diglot.core.errors import InputError
from diglot.core.neural.encoders import Encoder
from diglot.quality.network import features
from diglot.quality.segments import Segment

_WINDOW_CHARACTERS = 200_000  # of distinct text, whose token states are held at one time
_WINDOW_SEGMENTS = 2048

Mix = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Pooling:
    """How hidden states become a sentence's vectors."""

    pool: str
    layer: int | None  # None mixes all layers
    layer_norm: bool
    features: bool

    @property
    def commutes(self) -> bool:
        """Whether layers can be pooled before they are mixed, and so before the mix is known."""
        return self.pool != "max" or self.layer is not None

    def check_depth(self, depth: int) -> None:
        if (self.layer or 0) > depth:
            raise InputError(f"layer is {self.layer}, and the encoder has layers 0 to {depth}")


class Embedded(NamedTuple):
    """One row a segment, or with dropout `passes` rows a segment, one after the other."""

    layers: Tensor  # [rows, source | translation | reference, layers still to mix, width]
    scalars: Tensor  # [rows, features]
    unmatched: Tensor  # [rows, features]
    truncated: Tensor  # [rows]


class Passes(NamedTuple):
    """How to run the encoder. `number` counts dropout passes, and 0 means no dropout."""

    number: int = 0
    seed: int = 0
    batch_size: int | None = None


class _Text(NamedTuple):
    layers: Tensor  # [passes, layers, width]
    tokens: Tensor  # [passes, matched layers, tokens, width]
    opening: Tensor  # [passes, matched layers, width]: the first token, which may stand for all
    surface: features.Surface | None
    truncated: bool


def windows(segments: Sequence[Segment], passes: int = 0) -> Iterator[list[int]]:
    """Groups of segments to embed together: like in length, and never far from a shared source."""
    order = sorted(
        range(len(segments)), key=lambda i: (len(segments[i].source), segments[i].source)
    )
    window: list[int] = []
    texts: set[str] = set()
    characters, copies = 0, max(passes, 1)
    for index in order:
        window.append(index)
        for text in segments[index].texts:
            characters += 0 if text in texts else len(text)
            texts.add(text)
        if characters * copies >= _WINDOW_CHARACTERS or len(window) * copies >= _WINDOW_SEGMENTS:
            yield window
            window, texts, characters = [], set(), 0
    if window:
        yield window


@contextmanager
def seeded(device: torch.device, seed: int, *labels: object) -> Iterator[None]:
    """Draw random numbers that depend on the labels alone, and leave the caller's as they were."""
    number = xxhash.xxh3_64_intdigest(repr((seed, *labels)).encode())
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if on_cpu else [device], device_type=device.type):
        if on_cpu:  # seeding every kind of device takes longer than a head's pass
            torch.default_generator.manual_seed(number)
        else:
            torch.manual_seed(number)
        yield


def embed(
    encoder: Encoder, pooling: Pooling, segments: Sequence[Segment], passes: Passes, mix: Mix | None
) -> Embedded:
    """Embed one window. `mix` is called only where the pooling does not commute."""
    distinct = list(dict.fromkeys(text for segment in segments for text in segment.texts))
    texts = dict(zip(distinct, _embed_texts(encoder, pooling, distinct, passes, mix), strict=True))
    rows = [[texts[text] for text in segment.texts] for segment in segments]
    layers = torch.cat([torch.stack([side.layers for side in row], 1) for row in rows])
    sources, translations, *references = zip(*rows, strict=True)
    compared = [
        _compare(translations, others) for others in (sources, *references) if pooling.features
    ]
    nothing = layers.new_empty(len(layers), 0)
    scalars, unmatched = (
        torch.cat(parts, 1) for parts in zip([nothing] * 2, *compared, strict=True)
    )
    truncated = torch.tensor([any(side.truncated for side in row) for row in rows])
    return Embedded(
        layers, scalars, unmatched, truncated.repeat_interleave(len(layers) // len(rows))
    )


def _compare(translations: Sequence[_Text], others: Sequence[_Text]) -> tuple[Tensor, Tensor]:
    """The scalars and the unmatched vectors of each translation beside its other text."""
    pairs = list(zip(translations, others, strict=True))
    matched = features.match_tokens([(one.tokens, other.tokens) for one, other in pairs])
    matches, unmatched = map(torch.cat, zip(*matched, strict=True))
    openings = [torch.cat([text.opening for text in side]) for side in (translations, others)]
    surfaces = matches.new_tensor(
        [
            features.compare_surfaces(a.surface, b.surface)
            for a, b in pairs
            if a.surface and b.surface
        ]
    ).repeat_interleave(len(matches) // len(pairs), 0)
    return torch.cat(
        [matches, torch.cosine_similarity(openings[0], openings[1], dim=-1), surfaces], 1
    ), unmatched


def _embed_texts(
    encoder: Encoder, pooling: Pooling, texts: list[str], passes: Passes, mix: Mix | None
) -> Iterator[_Text]:
    sentences = encoder.tokenize(texts)
    ids = [sentence.encoding.ids for sentence in sentences]
    if passes.number:
        encoded = [_encode_with_dropout(encoder, pooling, row, passes, mix) for row in ids]
    else:
        encoded = _encode(encoder, pooling, ids, passes.batch_size, mix)
    for text, (encoding, truncated), (layers, tokens) in zip(
        texts, sentences, encoded, strict=True
    ):
        surface, opening = None, tokens
        if pooling.features:
            words = [at for at, special in enumerate(encoding.special_tokens_mask) if not special]
            span = slice(words[0], words[-1] + 1) if words else slice(0, 1)
            surface = features.surface_of(text[: encoder.max_characters], encoding.ids[span])
            tokens, opening = tokens[:, :, span], tokens[:, :, 0]
        yield _Text(layers, tokens, opening, surface, truncated)


def _encode(
    encoder: Encoder, pooling: Pooling, ids: list[list[int]], size: int | None, mix: Mix | None
) -> list[tuple[Tensor, Tensor]]:
    """For each sentence, its pooled layers and the states of its tokens, as one pass."""

    def encode_batch(batch: list[int]) -> list[tuple[int, tuple[Tensor, Tensor]]]:
        states, mask = encoder([ids[index] for index in batch])
        matched = [states[layer].detach() for layer in features.match_layers(encoder.depth)]
        tokens = torch.stack(matched, 1) if pooling.features else mask.new_empty(len(batch), 0)
        pooled = _pool(states, mask, pooling, mix)
        return list(zip(batch, zip(pooled[:, None], tokens[:, None], strict=True), strict=True))

    batches = encoder.batches([len(row) for row in ids], size)
    encoded = dict(chain.from_iterable(encoder.map_batches(encode_batch, batches)))
    return [encoded[index] for index in range(len(ids))]


def _encode_with_dropout(
    encoder: Encoder, pooling: Pooling, ids: list[int], passes: Passes, mix: Mix | None
) -> tuple[Tensor, Tensor]:
    """A sentence's passes are batched together and seeded by the sentence, not by its company."""
    with seeded(encoder.device, passes.seed, ids):
        copies = _encode(encoder, pooling, [ids] * passes.number, None, mix)
    layers, tokens = map(torch.cat, zip(*copies, strict=True))
    return layers, tokens


def _pool(states: Sequence[Tensor], mask: Tensor, pooling: Pooling, mix: Mix | None) -> Tensor:
    """[sentences, layers, width], with one layer if it is a chosen one or is mixed already."""
    shares = (mask / mask.sum(1, keepdim=True))[:, None]
    layers = []
    for state in states if pooling.layer is None else [states[pooling.layer]]:
        average = shares @ state
        kept = {"avg": average, "cls": state[:, :1], "max": state}[pooling.pool]
        if pooling.layer_norm and pooling.layer is None:
            mean = average.mean(2, keepdim=True)
            square = shares @ state.norm(dim=2, keepdim=True).square() / state.shape[2]
            kept = (kept - mean) * ((square - mean.square()).clamp(min=0) + 1e-12).rsqrt()
        layers.append(kept)
    if pooling.pool != "max":
        return torch.cat(layers, 1)
    tokens = mix(torch.stack(layers, 2)) if mix and not pooling.commutes else layers[0]
    return tokens.masked_fill(~mask[..., None], -torch.inf).amax(1, keepdim=True)
