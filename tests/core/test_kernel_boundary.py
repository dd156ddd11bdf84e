"""What passes between Python and a kernel, beside what plain Python gives."""

import gc
import subprocess
import sys
import weakref
from typing import NamedTuple

import numpy as np
import pytest

from diglot.core.runtime.kernels import kernel


class Pack(NamedTuple):
    values: object
    more: object


@kernel
def echo(value):
    return value


@kernel
def weighted(values):
    total = 0.0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            total += values[row, column] * (10 * row + column)
    return total


@kernel
def made(size):
    return Pack(np.ones(size, np.int32), [(number, 0.5) for number in range(size)])


@kernel
def item(values, index):
    return values[index]


def test_numbers_and_tuples_come_back_as_they_went():
    values = [1, -(2**63), 1.5, True, None, np.uint64(2**64 - 1), np.float32(0.25), np.int8(-3)]
    values += [(1, 2), (1, 2, 3), (1.0, 2), Pack(1, (2.0, False))]
    for value in values * 2:  # the second time, each meets the entries of all the others first
        plain = value.item() if isinstance(value, np.generic) else value
        assert repr(echo(value)) == repr(plain)


def test_an_array_finds_the_code_for_its_type_and_layout(tmp_path):
    grid = np.arange(24.0).reshape(4, 6)
    np.save(tmp_path / "grid.npy", grid)
    mapped = np.load(tmp_path / "grid.npy", mmap_mode="r")
    for values in [grid, grid.astype(np.int32), grid.T, grid[::-1, ::2], mapped, grid[:0]] * 2:
        assert weighted(values) == weighted.function(values)


def test_results_own_their_memory_and_arguments_are_let_go():
    values = np.arange(5)
    kept, view = weakref.ref(values), echo(Pack(values, 1)).values
    del values
    gc.collect()
    assert (kept(), view.tolist()) == (None, [0, 1, 2, 3, 4])
    ones, pairs = made(2)
    assert (ones.tolist(), ones.dtype, pairs) == ([1, 1], np.int32, [(0, 0.5), (1, 0.5)])


def test_errors_reach_python():
    with pytest.raises(IndexError):
        item(np.zeros(2), 2)
    with pytest.raises(MemoryError):
        made(2**58)
    with pytest.raises(OverflowError):
        item(np.zeros(2), 2**64)
    with pytest.raises(TypeError, match="cannot take str"):
        item(np.zeros(2), "1")


def test_a_programs_own_use_of_numba_is_unharmed(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(
        "import numpy as np\nfrom diglot.core.runtime.kernels import kernel\n"
        "def count(n):\n    return np.zeros(n, np.int32).size\n"
        "ours = kernel(count)\nfirst = ours(3)\nimport numba\nprint(first, numba.njit(count)(4))\n"
    )
    monkeypatch.setenv("DIGLOT_CACHE", str(tmp_path))
    for _ in ("compiled", "loaded before Numba"):
        assert subprocess.check_output([sys.executable, tmp_path / "own.py"]).split() == [
            b"3",
            b"4",
        ]
