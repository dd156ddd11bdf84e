"""Cutting a run of letters where no convention marks a cut: `filesize` to `file size`."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.vocab.strings import Strings
from diglot.vocab.table import Table, extend_key, look_up

LONGEST_WORD = 20
SHORTEST_STEM = 4

# The constants of Babii, Janes and Robbes (2019), and the bounds of the search under them.
MEAN_WORD_LENGTH = 4.94
ORIGINAL_MOST_LETTERS = 48
ORIGINAL_MOST_PARTS = 12


class Costs(NamedTuple):
    """What each piece of a run costs, in nats. The cheapest way to cover the run wins."""

    table: Table
    pieces: Float32s  # (words, 3): as a word, as a prefix, as a suffix
    unknown: float  # for a piece that is in no list,
    unknown_letter: float  # and for each of its letters


class _Lattice(NamedTuple):
    """For each position, the cheapest cover of the letters before it, and its last piece."""

    costs: Float64s
    starts: Int64s
    uses: Int64s  # a column of `Costs.pieces`


AS_WORD, AS_PREFIX, AS_SUFFIX = range(3)


@kernel
def cut_by_frequency(runs: Strings, bonuses: Float64s, costs: Costs, cuts: Bools) -> Float64s:
    """Set `cuts` at each character that starts a further word, and return each run's cost.

    `runs` are in lower case. Staying whole is cheaper by the run's bonus; infinity skips the run.
    """
    longest = 0
    for run in range(len(bonuses)):
        longest = max(longest, runs.offsets[run + 1] - runs.offsets[run])
    size = longest + 1
    lattice = _Lattice(np.empty(size), np.empty(size, np.int64), np.empty(size, np.int64))
    totals = np.zeros(len(bonuses))
    for run in range(len(bonuses)):
        if bonuses[run] == np.inf:
            continue
        first = runs.offsets[run]
        end = runs.offsets[run + 1] - first
        _fill_lattice(runs.points[first : first + end], bonuses[run], costs, lattice)
        totals[run] = lattice.costs[end]
        while lattice.starts[end]:
            start = lattice.starts[end]
            cuts[first + start] = (
                lattice.uses[end] != AS_SUFFIX and lattice.uses[start] != AS_PREFIX
            )
            end = start
    return totals


@bare_kernel
def _fill_lattice(letters: Int32s, bonus: float, costs: Costs, lattice: _Lattice) -> None:
    size = len(letters)
    for end in range(size + 1):
        lattice.costs[end] = np.inf if end else 0.0
    unknown_cost, unknown_start = np.inf, 0  # the best cover that ends inside an unknown piece
    for start in range(size):
        so_far = lattice.costs[start]
        if so_far + costs.unknown < unknown_cost:
            unknown_cost, unknown_start = so_far + costs.unknown, start
        unknown_cost += costs.unknown_letter
        _relax(lattice, unknown_start, start + 1, unknown_cost, AS_WORD)
        key = 0
        for end in range(start + 1, min(size, start + LONGEST_WORD) + 1):
            key = extend_key(key, letters[end - 1])
            word = look_up(costs.table, key)
            if word < 0:
                continue
            cost = costs.pieces[word, AS_WORD] - (bonus if end - start == size else 0.0)
            _relax(lattice, start, end, so_far + cost, AS_WORD)
            if size - end >= SHORTEST_STEM:
                _relax(lattice, start, end, so_far + costs.pieces[word, AS_PREFIX], AS_PREFIX)
            if start - lattice.starts[start] >= SHORTEST_STEM and start:
                _relax(lattice, start, end, so_far + costs.pieces[word, AS_SUFFIX], AS_SUFFIX)
    _relax(lattice, 0, size, costs.unknown + size * costs.unknown_letter - bonus, AS_WORD)


@bare_kernel
def _relax(lattice: _Lattice, start: int, end: int, cost: float, use: int) -> None:
    if cost < lattice.costs[end]:
        lattice.costs[end], lattice.starts[end], lattice.uses[end] = cost, start, use


@kernel
def cut_by_original_score(
    runs: Strings, wanted: Bools, table: Table, counts: Int64s, cuts: Bools
) -> None:
    """Set `cuts` where Σ ln(count + 9)² / ln(p + 3), over n^1.8 for n parts, is highest.

    p is a part's excess over the mean word length, or five times its shortfall.
    """
    scores = np.empty((ORIGINAL_MOST_LETTERS + 1, ORIGINAL_MOST_PARTS + 1))  # by end and by parts
    starts = np.zeros(scores.shape, np.int64)
    for run in range(len(wanted)):
        first = runs.offsets[run]
        size = runs.offsets[run + 1] - first
        if not wanted[run] or size > ORIGINAL_MOST_LETTERS:
            continue
        scores.fill(-np.inf)
        scores[0, 0] = 0.0
        for start in range(size):
            key = 0
            for end in range(start + 1, size + 1):
                key = extend_key(key, runs.points[first + end - 1])
                word = look_up(table, key)
                score = _original_score(counts[word] if word >= 0 else 0, end - start)
                for parts in range(1, ORIGINAL_MOST_PARTS + 1):
                    if scores[start, parts - 1] + score > scores[end, parts]:
                        scores[end, parts] = scores[start, parts - 1] + score
                        starts[end, parts] = start
        best = 1
        for parts in range(2, ORIGINAL_MOST_PARTS + 1):
            if scores[size, parts] / parts**1.8 > scores[size, best] / best**1.8:
                best = parts
        for parts in range(best, 1, -1):
            size = starts[size, parts]
            cuts[first + size] = True


@bare_kernel
def _original_score(count: int, length: int) -> float:
    excess = length - MEAN_WORD_LENGTH
    return float(np.log(count + 9) ** 2 / np.log(max(excess, -5 * excess) + 3))
