"""What a pooled embedding hides: which tokens have no counterpart, and how the texts differ.

Stored heads and cached embeddings depend on every number here and on their order.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_MATCH_DEPTHS = (0, 1 / 2, 2 / 3, 5 / 6, 1)  # as shares of the encoder's depth
_UNMATCHED_DEPTH = _MATCH_DEPTHS.index(2 / 3)
_UNMATCHED_SHARPNESS = 10
_FARTHEST_JUMP = 4

SCALARS = 32 * len(_MATCH_DEPTHS) + 60
"""How many numbers one comparison of two texts gives, beside two vectors of the encoder's width."""


class Surface(NamedTuple):
    measures: list[float]
    items: list[set[Any]]


def match_layers(depth: int) -> list[int]:
    return [round(share * depth) for share in _MATCH_DEPTHS]


def match_tokens(translation: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    """Match each token to its nearest in the other text, as BERTScore does (Zhang et al. 2020).

    Both texts are [passes, layers, tokens, width]. The results are statistics of the matches, and
    for each text the mean of its tokens, weighted towards those that match worst.
    """
    texts = (translation, other)
    norms = [text.norm(dim=-1).clamp_(min=1e-9) for text in texts]
    units = [text / norm[..., None] for text, norm in zip(texts, norms, strict=True)]
    cosines = units[0] @ units[1].mT
    scalars = [functional.cosine_similarity(translation.mean(2), other.mean(2), dim=-1)]
    unmatched = []
    for text, norm, unit, table in zip(texts, norms, units, (cosines, cosines.mT), strict=True):
        scalars += [unit.mean(2).norm(dim=-1), *_match_statistics(table, norm)]
        weights = (-_UNMATCHED_SHARPNESS * table[:, _UNMATCHED_DEPTH].amax(-1)).softmax(-1)
        unmatched.append((weights[..., None] * text[:, _UNMATCHED_DEPTH]).sum(1))
    return torch.cat(scalars, 1), torch.cat(unmatched, 1)


def _match_statistics(cosines: Tensor, norms: Tensor) -> list[Tensor]:
    length, other_length = cosines.shape[-2:]
    best = cosines.amax(-1)
    ranked = best.sort(-1).values
    margins = best - cosines.mean(-1)
    # Soft partners: with an argmax, a last-digit change could flip a tie and move the score.
    partners = (50 * cosines).softmax(-1)
    mutual = (partners * (50 * cosines).softmax(-2)).sum(-1)
    places = (partners * torch.arange(other_length, device=best.device)).sum(-1)
    own_places = torch.arange(length, device=best.device)
    return [
        best.mean(-1),
        best.std(-1, correction=0),
        (best * norms).sum(-1) / norms.sum(-1),
        (1 - best).sum(-1).clamp(min=0).log1p(),
        ranked[..., 0],
        ranked[..., :3].mean(-1),
        ranked[..., length // 4],
        ranked[..., length // 2],
        best.unfold(-1, min(3, length), 1).mean(-1).amin(-1),  # the worst stretch
        margins.mean(-1),
        margins.amin(-1),
        mutual.mean(-1),
        (places.diff(dim=-1) - 1).abs().clamp(max=_FARTHEST_JUMP).sum(-1) / length,
        ((places + 0.5) / other_length - (own_places + 0.5) / length).abs().mean(-1),
    ]


def surface_of(text: str, token_ids: Sequence[int]) -> Surface:
    lower, chunks = text.lower(), text.split()
    cased_words = re.findall(r"\w+", text)
    words = [word.lower() for word in cased_words]
    measures = [
        math.log1p(len(text)),
        math.log1p(len(token_ids)),
        math.log1p(len(words)),
        _repeated_share(words),
        _repeated_share(list(pairwise(words))),
        _repeated_share(token_ids),
        sum(chunk[0].isupper() for chunk in chunks) / max(len(chunks), 1),
        math.log1p(max(map(len, words), default=0)),
        sum(map(math.log1p, token_ids)) / max(len(token_ids), 1),  # rare tokens have high numbers
        float(text[-1:].isalnum()),
    ]
    items: list[set[Any]] = [
        *({lower[i : i + n] for i in range(len(lower) - n + 1)} for n in (2, 4, 6)),
        set(words),
        set(pairwise(words)),
        {word for word in cased_words if word.islower()},
        {word for word in cased_words if word.istitle()},
        {int(digits) for digits in re.findall(r"\d{1,18}", text)},  # in any script's digits
        set(re.findall(r"[^\w\s]", text)),
    ]
    return Surface(measures, items)


def compare_surfaces(translation: Surface, other: Surface) -> list[float]:
    differences = [a - b for a, b in zip(translation.measures, other.measures, strict=True)]
    numbers = [*translation.measures, *other.measures, *differences, *map(abs, differences[:3])]
    for ours, theirs in zip(translation.items, other.items, strict=True):
        shared = len(ours & theirs)
        numbers += [(len(side) - shared) / max(len(side), 1) for side in (ours, theirs)]
        numbers.append(math.log1p(shared))
    return numbers


def _repeated_share(items: Sequence[object]) -> float:
    return 1 - len(set(items)) / len(items) if items else 0.0
