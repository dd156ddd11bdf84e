"""Fit the weights that select an encoded pair's links, on the development links alone.

python -m benchmarks.align.tune
"""

import math
from itertools import islice

import numpy as np

import diglot
from benchmarks.align.peers import LABSE, XLWA, corpus
from benchmarks.harness import DATA, print_table
from diglot.align.bitext import read_bitext
from diglot.align.encoder.selection import WEIGHTS, features
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import Scorer, Training
from diglot.core.runtime.workplace import Workplace

THRESHOLD = 0.44  # AER is lowest at about half of one minus itself
RIDGE = 0.1


def cells(name: str, place: Workplace) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each development cell's features, whether it is a sure link, and whether it may be one."""
    gold = diglot.read_links(DATA / "align" / f"{name}.dev.gold")
    first = len(diglot.read_links(DATA / "align" / f"{name}.gold")[0])
    guidance, pairs = Guidance(LABSE[1]), diglot.read_corpus(corpus(name))
    whole = read_bitext(pairs, place, tokenize=False)
    model = Training().run(guidance.for_training(whole) if name in XLWA else whole)
    own = [(pair.source, pair.target) for pair in islice(pairs, first, first + len(gold[0]))]
    bitext = guidance.for_all(read_bitext(own, place, tokenize=False))
    scorer, rows, labels = Scorer(model, bitext), [], []
    for number, shard in enumerate(bitext.shards()):
        posteriors = scorer.posteriors(number, shard, (0, 1))
        for pair, view in scorer.guide.views(number, shard, posteriors):
            rows.append(np.stack([grid.ravel() for grid in features(view)], axis=1))
            sure, possible = (set(kind[bitext.cuts[number] + pair]) for kind in gold)
            labels += [(at in sure, at in sure | possible) for at in np.ndindex(view.cosines.shape)]
    return np.concatenate(rows).astype(float), *np.array(labels).T


def fit(sets: list) -> np.ndarray:
    """Logistic regression by Newton's method, without the links that are merely possible."""
    rows, sure, possible = map(np.concatenate, zip(*sets, strict=True))
    rows, sure = rows[sure == possible], sure[sure == possible]
    weights, ridge = np.zeros(len(WEIGHTS)), RIDGE * np.eye(len(WEIGHTS))
    for _ in range(15):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + ridge
        weights -= np.linalg.solve(curvature, rows.T @ (chances - sure) + ridge @ weights)
    weights[0] -= math.log(THRESHOLD / (1 - THRESHOLD))
    return weights


def aer(links: np.ndarray, sure: np.ndarray, possible: np.ndarray) -> str:
    hits = (links & sure).sum() + (links & possible).sum()
    return f"{100 - 100 * hits / (links.sum() + sure.sum()):.2f}"


if __name__ == "__main__":
    with Workplace() as place:
        sets = {name: cells(name, place) for name in (*XLWA, "hansards")}
    table, posterior = [], list(WEIGHTS).index("posterior")
    for name, (rows, *gold) in sets.items():
        weights = fit([other for key, other in sets.items() if key != name])
        table.append([name, aer(rows[:, posterior] > 0.96, *gold), aer(rows @ weights > 0, *gold)])
    print_table(["Development AER, %", "A threshold", "Fitted on the other sets"], table)
    print(dict(zip(WEIGHTS, fit(list(sets.values())).round(2).tolist(), strict=True)))
