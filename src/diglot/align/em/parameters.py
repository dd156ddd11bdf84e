"""What training has learned after a round, and its form in a checkpoint."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

import numpy as np

from diglot.align.em.counts import PairCounts, added, summed
from diglot.align.em.jumps import HmmPositions
from diglot.align.em.positions import DiagonalPositions, Ibm1Positions, Ibm2Positions, Positions
from diglot.align.em.translation import Smoothing
from diglot.align.words import WHOLE, Words
from diglot.core.arrays import Array, Int64s

POSITION_MODELS: dict[str, Any] = {
    m.name: m for m in (Ibm1Positions, DiagonalPositions, Ibm2Positions, HmmPositions)
}


@dataclass(frozen=True)
class Round:
    """One round of EM. The log-likelihood is that of the parameters that the round began with."""

    model: str
    direction: str
    number: int
    log_likelihood: float
    tokens: int


@dataclass(frozen=True)
class Parameters:
    """One table of counts, with a position model for each direction that it serves."""

    counts: PairCounts
    null_counts: tuple[Int64s, Int64s]  # of source words, and of target words
    smoothing: Smoothing
    positions: dict[int, Positions]
    seen: tuple[Int64s, Int64s]  # each word's frequency in the pairs that were counted

    def renumbered(self, old: tuple[Words, Words], new: tuple[Words, Words]) -> "Parameters":
        """In terms of the `new` words, which include the `old` ones."""
        levels = [side.level(WHOLE) for side in new]
        ids = [
            level.vocabulary.find(side.level(WHOLE).vocabulary.column)
            for level, side in zip(levels, old, strict=True)
        ]

        def moved(counts: tuple[Int64s, Int64s]) -> tuple[Int64s, Int64s]:
            return levels[0].sums(ids[0], counts[0][:-1]), levels[1].sums(ids[1], counts[1][:-1])

        counts = self.counts.renumbered(*ids)
        return replace(
            self, counts=counts, null_counts=moved(self.null_counts), seen=moved(self.seen)
        )

    def plus(self, new: "Parameters") -> "Parameters":
        """With what a new text has taught, in terms of the same words."""
        seen = added(self.seen, new.seen)
        share = sum(map(np.sum, new.seen)) / sum(map(np.sum, seen))
        return Parameters(
            summed(self.counts, new.counts),
            added(self.null_counts, new.null_counts),
            self.smoothing,
            {way: own.towards(new.positions[way], share) for way, own in self.positions.items()},
            seen,
        )


def smoothing_of(settings: Mapping[str, Any]) -> Smoothing:
    """From JSON, which has no tuples."""
    values: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in settings.items()}
    return Smoothing(**values)


def to_state(parameters: Parameters, rounds: Sequence[Round]) -> dict[str, Array]:
    settings = {
        "smoothing": asdict(parameters.smoothing),
        "positions": [(way, model.name) for way, model in parameters.positions.items()],
        "rounds": [astuple(one) for one in rounds],
    }
    state = {"settings": np.array(json.dumps(settings)), **parameters.counts._asdict()}
    for side in (0, 1):
        state |= {f"null{side}": parameters.null_counts[side], f"seen{side}": parameters.seen[side]}
    for way, model in parameters.positions.items():
        state |= {f"{way}{name}": array for name, array in model.to_arrays().items()}
    return state


def from_state(state: Mapping[str, Array]) -> tuple[Parameters, list[Round]]:
    settings = json.loads(state["settings"].item())
    positions = {
        way: POSITION_MODELS[name].from_arrays({k[1:]: state[k] for k in state if k[0] == str(way)})
        for way, name in settings["positions"]
    }
    parameters = Parameters(
        PairCounts(*(state[name] for name in PairCounts._fields)),
        (state["null0"], state["null1"]),
        smoothing_of(settings["smoothing"]),
        positions,
        (state["seen0"], state["seen1"]),
    )
    return parameters, [Round(*one) for one in settings["rounds"]]
