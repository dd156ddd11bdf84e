"""The HMM's position model (Vogel, Ney and Tillmann 1996; NULL states as in Och and Ney 2003).

State 0 lies before the sentence and state i + 1 is given word i. A word that goes to NULL leaves
the state as it is. Jumps of up to BAND states have weights of their own and all longer ones share
one, so a step of forward-backward is a short convolution plus a sum: linear in the length.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from diglot.align.em.counts import ONE
from diglot.align.grids import Grids, aligned_buffers, row_width, row_widths
from diglot.core.arrays import Array, Float32s, Float64s
from diglot.core.runtime.kernels import bare_kernel
from diglot.core.runtime.lanes import LANES, load, splat, store, total

BAND = 8
_TAPS = 2 * BAND + 1
_MARGIN = LANES  # zeros on both sides of a row, for the convolution to read


def _first_weights() -> Float64s:
    return np.append(np.exp(-0.6 * np.abs(np.arange(-BAND, BAND + 1) - 1)) + 0.01, 0.012)


@dataclass(frozen=True)
class HmmPositions:
    """The HMM: where a word links depends on where the word before it did.

        p(a_j = i | a_j-1 = k) = (1 - null) w(i - k) / sum over i' of w(i' - k)
        forward_j(i) = t(word j | word i) sum over k of forward_j-1(k) p(i | k)

    `weights` are w of the jumps -BAND to BAND, then that of any longer jump.
    """

    null: float = 0.07
    weights: Float64s = field(default_factory=_first_weights)

    name = "hmm"

    def new_tally(self) -> Array:
        """How often each jump was made, and how often the current weights expected it."""
        return np.zeros((2, _TAPS + 1), np.int64)

    def to_posteriors(self, grids: Grids, tally: Array | None) -> float:
        weights = self.weights.astype(np.float32)
        steps = _Steps(weights[:-1] - weights[-1], weights[-1], np.float32(self.null))
        jumps = np.zeros((2, _TAPS + 1))
        likelihood = _forward_backward(grids, steps, _work_for(grids), tally is not None, jumps)
        if tally is not None:
            tally += (jumps * ONE).astype(np.int64)
        return likelihood

    def reestimated(self, tally: Array) -> "HmmPositions":
        # Plain counts would punish the jumps that short sentences have no room for.
        made, expected = tally / ONE
        weights = self.weights * (made + 1) / (expected + 1)
        weights /= weights.max()
        # The kernel adds the band to the tail, and must never subtract.
        tail = max(weights[-1], 1e-6)
        return replace(self, weights=np.append(np.maximum(weights[:-1], tail), tail))

    def towards(self, other: "HmmPositions", share: float) -> "HmmPositions":
        ours, theirs = (model.weights / model.weights.sum() for model in (self, other))
        weights = (1 - share) * ours + share * theirs
        return replace(self, weights=weights / weights.max())

    def table(self, given: int, emitted: int) -> Float64s:
        jumps = np.arange(given) - np.arange(-1, given)[:, None]
        moves = self.weights[np.where(np.abs(jumps) <= BAND, jumps + BAND, -1)]
        moves *= (1 - self.null) / moves.sum(axis=1, keepdims=True)
        return np.column_stack([np.full(given + 1, self.null), moves])

    def to_arrays(self) -> dict[str, Array]:
        return {"null": np.array([self.null]), "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "HmmPositions":
        return cls(float(arrays["null"][0]), arrays["weights"])


class _Steps(NamedTuple):
    band: Float32s  # each weight's excess over the tail
    tail: np.float32
    null: np.float32


class _Work(NamedTuple):
    """Scratch rows for one pair."""

    states: Float32s  # forward or backward probabilities of the current word
    spread: Float32s  # the convolution's input, between margins
    leave: Float32s  # for each state, (1 - null) over the sum of its jumps' weights
    visits: Float32s  # expected jumps out of each state
    arrived: Float32s  # a grid: the forward probability of reaching each word by a jump
    departed: Float32s  # a grid: the input of each forward convolution
    scales: Float32s  # one for each emitted word
    made: Float32s  # lanes for each jump of the band


def _work_for(grids: Grids) -> _Work:
    row, words = row_widths(int(grids.given.max())), int(grids.emitted.max())
    grid = int((grids.starts[1:] - grids.starts[:-1]).max())
    sizes = row, row + 2 * _MARGIN, row, row, grid, grid, words, _TAPS * LANES
    return _Work(*aligned_buffers(*sizes))


@bare_kernel
def _forward_backward(
    grids: Grids, steps: _Steps, work: _Work, counting: bool, tally: Float64s
) -> float:
    """Turn the grids into posteriors, and return their log-likelihood."""
    likelihood = 0.0
    for pair in range(len(grids.given)):
        if grids.given[pair]:
            _prepare(grids.given[pair], steps, work)
            likelihood += _forward(grids, pair, steps, work)
            _finish(grids.given[pair], steps, work)
            _backward(grids, pair, steps, work, counting)
            if counting:
                _count_jumps(grids.given[pair], steps, work, tally)
    return likelihood


@bare_kernel
def _convolve(spread: Float32s, lane: int, band: Float32s, sign: int) -> Any:
    """For each state, the sum over jumps of the jump's weight times `spread` a jump away."""
    centre = _MARGIN + lane
    # Two sums, so that each addition need not wait for the one before.
    near, far = load(spread, centre) * band[BAND], splat(0)
    for jump in range(1, BAND + 1):
        near += load(spread, centre + sign * jump) * band[BAND + jump]
        far += load(spread, centre - sign * jump) * band[BAND - jump]
    return near + far


@bare_kernel
def _prepare(given: int, steps: _Steps, work: _Work) -> None:
    width = row_width(given)
    for lane in range(0, width + 2 * _MARGIN, LANES):
        store(work.spread, lane, splat(0))
    for state in range(1, given + 1):
        work.spread[_MARGIN + state] = 1
    for lane in range(0, width, LANES):
        store(work.leave, lane, _convolve(work.spread, lane, steps.band, 1) + steps.tail * given)
        store(work.states, lane, splat(0))
        store(work.visits, lane, splat(0))
    for state in range(width):
        work.leave[state] = (np.float32(1) - steps.null) / work.leave[state]
    for lane in range(0, _TAPS * LANES, LANES):
        store(work.made, lane, splat(0))
    work.states[0] = 1


@bare_kernel
def _forward(grids: Grids, pair: int, steps: _Steps, work: _Work) -> float:
    """Each word is scaled by the sum before it, so that no step waits for its own division."""
    width = row_width(grids.given[pair])
    likelihood, product = 0.0, 1.0
    for word in range(grids.emitted[pair]):
        row, kept = grids.starts[pair] + word * width, word * width
        mass, leaving = splat(0), splat(0)
        for lane in range(0, width, LANES):
            departed = load(work.states, lane) * load(work.leave, lane)
            store(work.spread, _MARGIN + lane, departed)
            store(work.departed, kept + lane, departed)
            mass += load(work.states, lane)
            leaving += departed
        work.scales[word] = scale = np.float32(1) / total(mass)
        far, stay = steps.tail * total(leaving), steps.null * grids.cells[row] * scale
        for lane in range(0, width, LANES):
            reached = _convolve(work.spread, lane, steps.band, -1) + far
            arrived = reached * (_word_cells(grids.cells, row, lane) * scale)
            store(work.arrived, kept + lane, arrived)
            store(work.states, lane, arrived + load(work.states, lane) * stay)
        product *= scale
        if word & 7 == 7:
            likelihood, product = likelihood - np.log(product), 1.0
    mass = splat(0)
    for lane in range(0, width, LANES):
        mass += load(work.states, lane)
    return float(likelihood + np.log(total(mass) / product))


_WORD_LANES = np.arange(2 * LANES, dtype=np.float32).clip(0, 1)


@bare_kernel
def _word_cells(cells: Float32s, row: int, lane: int) -> Any:
    """A row's cells with NULL's set to zero."""
    return load(cells, row + lane) * load(_WORD_LANES, min(lane, LANES))


@bare_kernel
def _finish(given: int, steps: _Steps, work: _Work) -> None:
    """Start the backward pass from the jump to just past the sentence's end."""
    mass = np.float32(0)
    for state in range(given + 1):
        jump = given + 1 - state
        weight = steps.tail + (steps.band[BAND + jump] if jump <= BAND else np.float32(0))
        mass += work.states[state] * weight * work.leave[state]
        work.states[state] = weight * work.leave[state]
    for lane in range(0, row_width(given), LANES):
        store(work.states, lane, load(work.states, lane) * (np.float32(1) / mass))


@bare_kernel
def _backward(grids: Grids, pair: int, steps: _Steps, work: _Work, counting: bool) -> None:
    width = row_width(grids.given[pair])
    for word in range(grids.emitted[pair] - 1, -1, -1):
        row, kept = grids.starts[pair] + word * width, word * width
        scale = work.scales[word]
        stay = steps.null * grids.cells[row] * scale
        linked, entering = splat(0), splat(0)
        for lane in range(0, width, LANES):
            entered = load(work.states, lane) * (_word_cells(grids.cells, row, lane) * scale)
            posterior = load(work.states, lane) * load(work.arrived, kept + lane)
            store(work.spread, _MARGIN + lane, entered)
            store(grids.cells, row + lane, posterior)
            entering += entered
            linked += posterior
        grids.cells[row] = max(np.float32(1) - total(linked), np.float32(0))
        far = steps.tail * total(entering)
        for lane in range(0, width, LANES):
            onward = _convolve(work.spread, lane, steps.band, 1) + far
            states = onward * load(work.leave, lane) + load(work.states, lane) * stay
            store(work.states, lane, states)
            if counting:
                departed = load(work.departed, kept + lane)
                store(work.visits, lane, load(work.visits, lane) + departed * onward)
                for tap in range(_TAPS):
                    made = departed * load(work.spread, _MARGIN + lane + tap - BAND)
                    store(work.made, tap * LANES, load(work.made, tap * LANES) + made)


@bare_kernel
def _count_jumps(given: int, steps: _Steps, work: _Work, tally: Float64s) -> None:
    jumps = made = expected = 0.0
    for state in range(given + 1):
        jumps += work.visits[state]
    for tap in range(_TAPS):
        weight, chances = steps.band[tap] + steps.tail, 0.0
        for state in range(max(1 + BAND - tap, 0), min(given + BAND - tap, given) + 1):
            chances += work.visits[state] * work.leave[state]
        tap_made = weight * total(load(work.made, tap * LANES))
        tap_expected = weight * chances / (1 - steps.null)
        tally[0, tap] += tap_made
        tally[1, tap] += tap_expected
        made, expected = made + tap_made, expected + tap_expected
    tally[0, _TAPS] += max(jumps - made, 0.0)
    tally[1, _TAPS] += max(jumps - expected, 0.0)
