"""What a pooled embedding hides: which tokens have no counterpart, and how the texts differ.

Stored heads and cached embeddings depend on every number here and on their order.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

_MATCH_DEPTHS = (0, 1 / 2, 2 / 3, 5 / 6, 1)  # as shares of the encoder's depth
_UNMATCHED_DEPTH = _MATCH_DEPTHS.index(2 / 3)
_UNMATCHED_SHARPNESS = 10
_FARTHEST_JUMP = 4
_NO_MATCH = -1e4  # as a cosine, for padding
_GROUP_CELLS = 1 << 18

SCALARS = 32 * len(_MATCH_DEPTHS) + 60
"""How many numbers one comparison of two texts gives, beside two vectors of the encoder's width."""


class Surface(NamedTuple):
    measures: list[float]
    items: list[set[Any]]


class _Side(NamedTuple):
    """One text of a pair."""

    cosines: Tensor  # [passes, layers, its tokens, the other text's tokens]
    norms: Tensor  # [passes, layers, tokens]
    mean: Tensor  # [passes, layers, width]
    spread: Tensor  # [passes, layers]: the length of the mean of its tokens' unit vectors
    unmatched: Tensor  # [passes, width]


def match_layers(depth: int) -> list[int]:
    return [round(share * depth) for share in _MATCH_DEPTHS]


def match_tokens(pairs: Sequence[tuple[Tensor, Tensor]]) -> list[tuple[Tensor, Tensor]]:
    """Match each token to its nearest in the other text, as BERTScore does (Zhang et al. 2020).

    A pair is a translation and another text, each [passes, layers, tokens, width]. Its results are
    statistics of the matches, and for each text the mean of its tokens, weighted towards those that
    match worst.
    """
    sides = [side for pair in pairs for side in _sides(*pair)]
    statistics: dict[int, Tensor] = {}
    for group in _alike([side.cosines.shape for side in sides]):
        statistics.update(zip(group, _match_statistics([sides[n] for n in group]), strict=True))
    scalars = [torch.cat([side.spread, statistics[n]], 1) for n, side in enumerate(sides)]
    return [
        (
            torch.cat(
                [torch.cosine_similarity(one.mean, other.mean, dim=-1), *scalars[n : n + 2]], 1
            ),
            torch.cat([one.unmatched, other.unmatched], 1),
        )
        for n, one, other in zip(count(0, 2), sides[::2], sides[1::2])
    ]


def _sides(translation: Tensor, other: Tensor) -> Iterator[_Side]:
    texts = (translation, other)
    norms = [torch.linalg.vector_norm(text, dim=-1).clamp_(min=1e-9) for text in texts]
    cosines = translation @ other.mT / (norms[0][..., None] * norms[1][..., None, :])
    for text, norm, table in zip(texts, norms, (cosines, cosines.mT), strict=True):
        spread = torch.linalg.vector_norm(norm.reciprocal()[:, :, None] @ text, dim=(2, 3))
        weights = (-_UNMATCHED_SHARPNESS * table[:, _UNMATCHED_DEPTH].amax(-1)).softmax(-1)
        unmatched = (weights[:, None] @ text[:, _UNMATCHED_DEPTH])[:, 0]
        yield _Side(table, norm, text.mean(2), spread / text.shape[2], unmatched)


def _alike(shapes: Sequence[torch.Size]) -> Iterator[list[int]]:
    """Tables to work on as one, since each is too small for that to take longer than the calls."""
    groups = defaultdict(list)
    for number, shape in enumerate(shapes):
        groups[shape[:-1].numel(), 1 << shape[-1].bit_length()].append(number)
    for (rows, columns), group in groups.items():
        step = max(_GROUP_CELLS // (rows * columns), 1)
        yield from (group[start : start + step] for start in range(0, len(group), step))


def _match_statistics(sides: Sequence[_Side]) -> Tensor:
    """[sides, passes, statistics], for texts of one length. The other texts' lengths may differ."""
    norms, tables = (
        torch.stack([side.norms for side in sides]),
        [s.cosines.movedim(3, 0) for s in sides],
    )
    cosines = pad_sequence(tables, batch_first=True).movedim(1, 4).contiguous()
    length, longest = cosines.shape[-2:]
    other_length = norms.new_tensor([len(table) for table in tables]).view(-1, 1, 1, 1)
    other_places = torch.arange(longest, device=norms.device)
    means = cosines.sum(-1) / other_length
    cosines.masked_fill_(other_places >= other_length[..., None], _NO_MATCH)
    best = cosines.amax(-1)
    ranked = best.sort(-1).values
    margins = best - means
    # Soft partners: with an argmax, a last-digit change could flip a tie and move the score.
    partners = (50 * cosines).softmax(-1)
    mutual = (partners * (50 * cosines).softmax(-2)).sum(-1)
    places = (partners * other_places).sum(-1)
    own_places = torch.arange(length, device=best.device)
    statistics = [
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
    return torch.cat(statistics, 2)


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
