"""Fit the audit's networks, and write them into the package.

    python -m scripts.audit_networks

Needs the benchmark data, Debian's apt and PyTorch. Run it again whenever the features or the
aligner change. For the benchmark, it also fits networks that each lack one ParaCrawl language.
"""

import logging
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.audit import crawls
from diglot.audit.learned.network import (
    COUPLES,
    LANGUAGE,
    LAYERS,
    MEANING,
    NEGATIONS,
    PAIRS,
    Network,
)
from diglot.core.progress import log
from scripts.audit_examples import Examples, recipes

BATCH = 1024
CRAWL_NOISE = 0.7  # there are few real examples, which a network would learn by heart

# What each label may mean. People did not tell which side is at fault, or how.
ADMITTED = {
    **dict.fromkeys(("untouched", "V", "F", "MT"), ("right",)),
    **dict.fromkeys(("random", "next row"), ("wrong",)),
    "A": MEANING,
    "E": MEANING,
    "L": (*LANGUAGE[:2], "wrong"),
}
# How often a label, or a domain, is drawn, if not once.
DRAWS = {"V": 1.5, "F": 0.3, "MT": 0.05, "E": 0.6, "next row": 2, "large memory": 3}


class Recipe(NamedTuple):
    hidden: tuple[int, int]
    steps: int
    # The share of good pairs that each family of faults may flag: of the untouched ones of four or
    # more words in the memories of 20,000.
    false_alarms: tuple[float, ...]
    boost: float = 1  # how much oftener a fault is drawn
    crawl_share: float = 0.02  # of a batch
    crawl_rarity: float = 0  # how much rarer a crawl's faults are taken to be, in log odds
    noise: float = 0.15  # added to the features, in their spreads
    decay: float = 0.1


RECIPES = {
    "pairs": (PAIRS, Recipe((160, 64), 12_000, (0.0013, 0.0004), 4, 0.08, 0.4, 0.03, 0.3)),
    "negations": (NEGATIONS, Recipe((96, 32), 12_000, (0.0023, 0.0002), boost=3)),
    "couples": (COUPLES, Recipe((48, 24), 3000, (0.0012,), boost=30)),
}


class Rows(NamedTuple):
    features: np.ndarray
    pairs: np.ndarray  # numbered through all corpora
    admitted: np.ndarray  # bool[rows, verdicts]
    draws: np.ndarray
    is_crawl: np.ndarray
    is_yardstick: np.ndarray  # of each pair: it counts for the false alarms


def rows_of(name: str, corpora: Sequence[Examples]) -> Rows:
    network, tables = RECIPES[name][0], [one.tables[name] for one in corpora]
    sizes = [len(one.labels) for one in corpora]
    firsts = np.cumsum([0, *sizes])
    pairs = np.concatenate([one.owners + n for one, n in zip(tables, firsts, strict=False)])
    labels, codes = np.unique(np.concatenate([one.labels for one in corpora]), return_inverse=True)
    meant = [ADMITTED.get(label, (label.partition(",")[0],)) for label in labels]
    admitted = np.array([[verdict in own for verdict in network.verdicts] for own in meant])
    draws = np.array([DRAWS.get(label, 1) for label in labels]) * admitted.any(axis=1)
    is_crawl = np.repeat(["crawl" in one.domain for one in corpora], sizes)
    # Small corpora have few examples, and users have many small files.
    weights = np.where(is_crawl, 1, np.repeat((3000 / np.array(sizes)) ** 0.4, sizes).clip(1, 4))
    weights *= np.repeat([DRAWS.get(one.domain, 1) for one in corpora], sizes)
    if network is not PAIRS:  # or it would learn that these faults are planted in long pairs only
        weights *= np.concatenate([one.is_long for one in corpora])
    is_yardstick = np.concatenate(
        [(c.labels == "untouched") & c.is_long & (c.domain == "memory of 20000") for c in corpora]
    )
    return Rows(
        np.concatenate([one.features for one in tables]),
        pairs,
        admitted[codes[pairs]],
        (draws[codes] * weights)[pairs],
        is_crawl[pairs],
        is_yardstick,
    )


def fit(name: str, corpora: Sequence[Examples]) -> dict[str, np.ndarray]:
    (shipped, recipe), rows = RECIPES[name], rows_of(name, corpora)
    names, network = corpora[0].tables[name].names, Network(shipped.file, shipped.families)
    if shipped is COUPLES:
        _fit_couples(network, recipe, rows, names)
    else:
        network.weights = _descend(recipe, rows)
    _calibrate(network, recipe, rows)
    return network.weights | {"features": np.array(names)}


def _fit_couples(network: Network, recipe: Recipe, rows: Rows, names: list[str]) -> None:
    """Of a faulty pair's couples, only the worst is at fault: first by a guess, then as judged."""
    faulty = np.flatnonzero(rows.admitted[:, 1])
    features, listed = rows.features.copy(), names.index("listed")
    doubts = features[faulty][:, [names.index("source doubt"), names.index("target doubt")]]
    scores = doubts.prod(axis=1) + 20 * features[faulty, listed]
    # The planted opposites are listed, and many real ones are not.
    features[faulty, listed] *= rows.pairs[faulty] % 4 != 0
    for _ in range(2):
        order = faulty[np.lexsort((scores, rows.pairs[faulty]))]
        draws = rows.draws.copy()
        draws[order[:-1][np.diff(rows.pairs[order]) == 0]] = 0
        network.weights = _descend(recipe, rows._replace(features=features, draws=draws))
        scores = network.judgement(network.log_chances(rows.features[faulty])).risks


def _descend(recipe: Recipe, rows: Rows) -> dict[str, np.ndarray]:
    draws = rows.draws * np.where(rows.admitted[:, 0], 1, recipe.boost)
    if rows.is_crawl.any():
        share = draws[rows.is_crawl].sum() / draws[~rows.is_crawl].sum()
        draws[rows.is_crawl] *= recipe.crawl_share / (1 - recipe.crawl_share) / share
    rng, features = np.random.default_rng(0), rows.features
    batches = rng.choice(len(draws), (recipe.steps, BATCH), p=draws / draws.sum())
    sample = features[batches.ravel()[:300_000]].astype(np.float32)
    weights = {"mean": sample.mean(axis=0), "spread": sample.std(axis=0) + 1e-3}
    weights |= {"least": sample.min(axis=0), "most": sample.max(axis=0)}

    torch.manual_seed(0)
    sizes = features.shape[1], *recipe.hidden, rows.admitted.shape[1]
    layers = [torch.nn.Linear(*shape) for shape in pairwise(sizes)]
    model = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=recipe.steps)
    inputs, mean, spread, admitted, is_crawl = map(
        torch.from_numpy,
        (features, weights["mean"], weights["spread"], rows.admitted, rows.is_crawl[:, None]),
    )
    noise, is_fault = torch.randn(8 * BATCH, sizes[0]), torch.arange(sizes[-1]) > 0
    for batch in torch.from_numpy(batches):
        blur = noise[rng.integers(7 * BATCH) :][:BATCH]
        blur = blur * torch.where(is_crawl[batch], CRAWL_NOISE, recipe.noise)
        scores = model((inputs[batch] - mean) / spread + blur)
        scores = scores + recipe.crawl_rarity * (is_crawl[batch] & is_fault)
        optimiser.zero_grad()
        loss = scores.logsumexp(1) - scores.masked_fill(~admitted[batch], -1e4).logsumexp(1)
        loss.mean().backward()
        optimiser.step()
        schedule.step()
    for name, layer in zip(LAYERS, layers, strict=True):
        weights[name] = layer.weight.detach().numpy().T
        weights[f"{name}_bias"] = layer.bias.detach().numpy()
    return weights


def _calibrate(network: Network, recipe: Recipe, rows: Rows) -> None:
    chosen = rows.is_yardstick[rows.pairs]
    scores = network.log_chances(rows.features[chosen].astype(np.float32))
    for family, rate in zip(network.families, recipe.false_alarms, strict=True):
        columns, worst = (
            list(map(network.verdicts.index, family)),
            np.full(len(rows.is_yardstick), -99.0),
        )
        odds = np.logaddexp.reduce(scores[:, columns], axis=1) - scores[:, 0]
        np.maximum.at(worst, rows.pairs[chosen], odds)
        network.weights["last_bias"][columns] -= np.quantile(worst[rows.is_yardstick], 1 - rate)


if __name__ == "__main__":
    log.setLevel(logging.ERROR)
    torch.set_num_threads(1)
    corpora = [recipe(seed) for seed, recipe in enumerate(recipes(), 100)]
    for name, (network, _) in RECIPES.items():
        np.savez_compressed(network.file, **fit(name, corpora))
    for language in crawls.LANGUAGES:
        others = [c for c in corpora if not ("crawl" in c.domain and c.language == language)]
        np.savez_compressed(crawls.network_without(language), **fit("pairs", others))
