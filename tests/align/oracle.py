"""The models as the papers state them: slow, dense, and in float64."""

from collections import defaultdict

import numpy as np


def ibm(pairs, ibm1_rounds, ibm2_rounds=0, null=True):
    """t[given, emitted], a[given length, emitted length], and the log-likelihood of each round."""
    pairs = [([None] * null + given.split(), emitted.split()) for given, emitted in pairs]
    t = defaultdict(lambda: 1.0)
    a = {(len(g), len(e)): np.full((len(e), len(g)), 1 / len(g)) for g, e in pairs}
    likelihoods = []
    for number in range(ibm1_rounds + ibm2_rounds):
        counts, totals = defaultdict(float), defaultdict(float)
        places = {shape: np.zeros_like(table) for shape, table in a.items()}
        likelihoods.append(0)
        for given, emitted in pairs:
            shape = len(given), len(emitted)
            for j, word in enumerate(emitted):
                weights = a[shape][j] * [t[other, word] for other in given]
                likelihoods[-1] += np.log(weights.sum())
                places[shape][j] += weights / weights.sum()
                for other, share in zip(given, weights / weights.sum(), strict=True):
                    counts[other, word] += share
                    totals[other] += share
        t = {pair: count / totals[pair[0]] for pair, count in counts.items()}
        if number >= ibm1_rounds:
            half = min(table[table > 0].min() for table in places.values()) / 2
            a = {s: (c + half) / (c + half).sum(axis=1, keepdims=True) for s, c in places.items()}
    return t, a, likelihoods


def hmm(emissions, jumps):
    """Posteriors, log-likelihood, and expected moves between states.

    `emissions` is [emitted, given + 1], with NULL first.
    """
    given = emissions.shape[1] - 1
    moves = jumps.table(given, len(emissions))
    linking = [moves * np.append(0, row[1:]) for row in emissions]
    steps = [
        link + np.eye(given + 1) * jumps.null * row[0]
        for link, row in zip(linking, emissions, strict=True)
    ]
    forward = [np.eye(given + 1)[0]]
    for step in steps:
        forward.append(forward[-1] @ step)

    def weight(jump):
        return jumps.weights[jump + 8 if abs(jump) <= 8 else -1]

    sums = [sum(weight(to - state) for to in range(1, given + 1)) for state in range(given + 1)]
    backward = [np.array([weight(given + 1 - state) / sums[state] for state in range(given + 1)])]
    for step in reversed(steps):
        backward.insert(0, step @ backward[0])
    flows = np.array(
        [forward[j][:, None] * link * backward[j + 1] for j, link in enumerate(linking)]
    )
    flows /= backward[0][0]
    posteriors = flows.sum(axis=1)
    posteriors[:, 0] = 1 - posteriors.sum(axis=1)
    return posteriors, np.log(forward[-1].sum()), flows.sum(axis=0)
