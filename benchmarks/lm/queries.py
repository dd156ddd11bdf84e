"""The corpus and the queries that the language-model benchmarks share."""

import time
from pathlib import Path

import numpy as np

from benchmarks.harness import unpacked
from diglot import LanguageModel

_WARM_UP = 100


def oanc(part: str) -> Path:
    return unpacked(f"lm/oanc.{part}.txt")


def windows() -> list[list[str]]:
    """40,000 runs of ten test tokens: a history, and the word to predict."""
    return [line.split() for line in oanc("windows").read_text(encoding="utf-8").splitlines()]


def query_microseconds(
    model: LanguageModel, queries: list[list[str]], typed: int = 0, **options: object
) -> np.ndarray:
    """The time of one `predict` for each window, with `typed` characters of its last word given.

    Each is asked once, so its n-grams are not in the processor's cache.
    """
    asked = [(window[:-1], window[-1][:typed]) for window in queries]
    nanoseconds = []
    for history, prefix in asked:
        start = time.perf_counter_ns()
        model.predict(history, prefix, **options)
        nanoseconds.append(time.perf_counter_ns() - start)
    return np.array(nanoseconds[_WARM_UP:]) / 1e3
