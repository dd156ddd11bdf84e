from collections import Counter

import numpy as np
import pytest
from align import oracle

from diglot.align.bitext import Shard, read_bitext
from diglot.align.em.counts import ONE, PairCounter, PairCounts
from diglot.align.em.jumps import BAND, HmmPositions
from diglot.align.em.positions import DiagonalPositions
from diglot.align.em.sparse import read_cells, sparse_matrix
from diglot.align.grids import blank_grids
from diglot.align.words import Forms, Words
from diglot.core.runtime.kernels import kernel
from diglot.core.runtime.lanes import LANES, store
from diglot.core.runtime.workplace import Workplace
from diglot.core.tokens import Sentences
from diglot.text.word_rules import CURRENT


def grids_of(emissions):
    lengths = emissions.shape[1] - 1, len(emissions)
    shard = Shard(*(Sentences(np.zeros(n, np.int32), np.array([0, n])) for n in lengths))
    grids = blank_grids(shard)[0]
    rows = grids.cells.reshape(len(emissions), -1)
    rows[:] = 0
    rows[:, : emissions.shape[1]] = emissions
    return grids, rows[:, : emissions.shape[1]]


@pytest.mark.parametrize("given", [1, 2, 9, 15, 16, 17, 31, 32, 50])
@pytest.mark.parametrize("emitted", [1, 8, 21])
def test_banded_forward_backward_matches_the_dense_one(given, emitted):
    rng = np.random.default_rng([given, emitted])
    jumps = HmmPositions(0.1, np.append(rng.uniform(0.05, 1, 2 * BAND + 1), 0.05))
    emissions = rng.lognormal(0, 3, (emitted, given + 1))
    posteriors, likelihood, flows = oracle.hmm(emissions, jumps)
    (grids, rows), tally = grids_of(emissions), jumps.new_tally()
    assert jumps.to_posteriors(grids, tally) == pytest.approx(likelihood, abs=1e-3)
    np.testing.assert_allclose(rows, posteriors, atol=1e-5)
    made = [np.trace(flows, jump) for jump in range(-BAND, BAND + 1)]
    np.testing.assert_allclose(tally[0] / ONE, [*made, flows.sum() - sum(made)], atol=1e-4)


def test_the_diagonal_kernel_matches_its_table():
    emissions = np.random.default_rng(0).lognormal(0, 2, (7, 20))
    grids, rows = grids_of(emissions)
    weights = emissions * DiagonalPositions(5.0).table(19, 7)
    assert DiagonalPositions(5.0).to_posteriors(grids, None) == pytest.approx(
        np.log(weights.sum(1)).sum(), 1e-5
    )
    np.testing.assert_allclose(rows, weights / weights.sum(1, keepdims=True), atol=1e-6)


@kernel
def read_all(matrix, columns, cells):
    for row in range(len(cells) // len(columns)):
        for lane in range(0, len(columns), LANES):
            store(cells, row * len(columns) + lane, read_cells(matrix, row, columns, lane))


def test_the_sparse_matrix_matches_a_dense_one():
    rng = np.random.default_rng(1)
    dense = rng.random((40, 320), np.float32) * (
        rng.random((40, 320)) < np.linspace(0, 1, 40)[:, None] ** 3
    )
    rows, columns = rng.permutation(np.argwhere(dense)).T.astype(np.int32, order="C")
    matrix = sparse_matrix(dense.shape, rows, columns, dense[rows, columns])
    order, cells = rng.permutation(320).astype(np.int32), np.empty(dense.size, np.float32)
    read_all(matrix, order, cells)
    np.testing.assert_array_equal(cells.reshape(dense.shape), dense[:, order])


def test_the_pair_counter_matches_a_counter():
    rng = np.random.default_rng(2)
    counter, sums, peaks = PairCounter(), Counter(), Counter()
    for _ in range(5):
        keys = rng.integers(90, size=3000) << 32 | rng.integers(90, size=3000)
        counts = rng.integers(ONE, size=3000)
        counter.add(PairCounts(keys, counts, counts))
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            sums[key] += count
            peaks[key] = max(peaks[key], count)
    found = np.column_stack(counter.result().sorted()).tolist()
    assert found == [[key, sums[key], peaks[key]] for key in sorted(sums)]


def test_signatures_share_more_bits_the_more_alike_words_are():
    side, _ = read_bitext(
        [("Président president presidente banana", "x")], Workplace(1), tokenize=False
    ).sides
    signatures = Forms(Words.learn(side, fold=CURRENT.fold_column), side.vocabulary).signatures
    shared = np.bitwise_count(signatures & signatures[0]).sum(axis=1)
    assert shared[0] == shared[1] == shared[2] >= 8
    assert shared[3] <= 2
