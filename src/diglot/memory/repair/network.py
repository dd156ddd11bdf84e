"""The small network that foresees the word edits that an edit saves.

scripts/repair_network.py fits it, and docs/model-cards.md tells on what.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s
from diglot.core.runtime.kernels import kernel

WEIGHTS = Path(__file__).with_suffix(".npz")


class Network(NamedTuple):
    """Each layer is [inputs + 1, outputs], with the bias last."""

    first: Float32s
    second: Float32s
    last: Float32s


@cache
def shipped() -> Network:
    with np.load(WEIGHTS) as stored:
        return Network(*(stored[layer] for layer in Network._fields))


@kernel
def foresee(network: Network, rows: Float32s) -> Float32s:
    """Half of the inputs are 0, so this beats a matrix product, and it starts no threads."""
    first, second, last = network
    lower, upper = np.empty(first.shape[1], np.float32), np.empty(second.shape[1], np.float32)
    scores = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        for unit in range(len(lower)):
            lower[unit] = first[-1, unit]
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            if value != 0:
                for unit in range(len(lower)):
                    lower[unit] += value * first[feature, unit]
        for unit in range(len(upper)):
            upper[unit] = second[-1, unit]
        for below in range(len(lower)):
            value = lower[below]
            if value > 0:
                for unit in range(len(upper)):
                    upper[unit] += value * second[below, unit]
        score = last[-1, 0]
        for unit in range(len(upper)):
            score += max(upper[unit], np.float32(0)) * last[unit, 0]
        scores[row] = score
    return scores
