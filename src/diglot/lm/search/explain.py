"""One query, laid open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s
from diglot.lm.ngrams import Ngrams
from diglot.lm.packed import float_at, floats_at, word_at
from diglot.lm.search.joins import NO_TRACE, Answer
from diglot.lm.search.lists import narrow, weighted_lists

_SHOWN_READS = 30
SHOWN_WORDS = 3


class Prediction(NamedTuple):
    """A next word, with its probability after the history."""

    word: str
    probability: float


class WeightedList(NamedTuple):
    """The words that followed a context and have the prefix. None stands for a skipped word."""

    context: tuple[str | None, ...]
    weight: float
    size: int
    best: list[tuple[str, float]]  # the first few words, with their alphas


class Read(NamedTuple):
    """A sorted access. Afterwards, no word that is still unseen can score above `threshold`."""

    list_number: int
    word: str
    alpha: float
    threshold: float


@dataclass(frozen=True)
class Explanation:
    """How `predict` found its answer. `str()` of it is a report. A scan lists no `reads`."""

    predictions: list[Prediction]
    interpolated: bool
    constant: float
    lists: list[WeightedList]
    reads: list[Read]
    sorted_accesses: int
    random_accesses: int

    def __str__(self) -> str:
        lines = [
            f"P(word) = {self.constant:.4g} + the sum over the lists of weight × alpha"
            if self.interpolated
            else "P(word) = weight × alpha, in the first list that has the word",
            "",
            f"{'list':>4}  {'weight':<10} {'words':>8}  context: best words and their alphas",
        ]
        for number, (context, weight, size, best) in enumerate(self.lists):
            name = " ".join(word or "_" for word in context) or "(none)"
            heads = "  ".join(f"{word} {alpha:.4g}" for word, alpha in best)
            lines.append(f"{number:>4}  {weight:<10.4g} {size:>8,}  {name}: {heads}")
        if self.reads:
            lines += ["", f"read  list  {'alpha':<10} {'threshold':<10} word"]
        for step, (number, word, alpha, threshold) in enumerate(self.reads, 1):
            if step <= _SHOWN_READS or step == len(self.reads):
                lines.append(f"{step:>4}  {number:>4}  {alpha:<10.4g} {threshold:<10.4g} {word}")
            elif step == _SHOWN_READS + 1:
                lines.append(" ...")
        lines += [
            "",
            f"{self.sorted_accesses:,} sorted and {self.random_accesses:,} random accesses",
        ]
        lines += [f"{word}\t{probability:.6g}" for word, probability in self.predictions]
        return "\n".join(lines)


def explain_join(
    ngrams: Ngrams, join: Callable[..., Answer], history: Int32s, first: int, stop: int, k: int
) -> Explanation:
    index, words = ngrams.index, ngrams.vocabulary.words
    terms, constant = narrow(index, weighted_lists(index, history), first, stop)
    if not k:
        return Explanation([], index.interpolated, constant, [], [], 0, 0)
    _, sorted_accesses, _ = join(index, history, first, stop, k, NO_TRACE)
    trace = np.full((sorted_accesses, 2), -1.0)
    ranked, _, random_accesses = join(index, history, first, stop, k, trace)

    def shown(entry: int) -> tuple[str, float]:
        return words[word_at(index.words, entry)], float(float_at(index.alphas, entry))

    lists, reads = [], []
    for table, start, end, weight in terms.tolist():
        best = np.argsort(-floats_at(index.alphas, np.arange(start, end), 0.0), kind="stable")
        heads = [shown(start + place) for place in best[:SHOWN_WORDS].tolist()]
        context = _context(int(index.tables["pattern"][table]), [words[word] for word in history])
        lists.append(WeightedList(context, weight, end - start, heads))
    for place, threshold in trace[trace[:, 0] >= 0].tolist():
        entry = int(place)
        number = int(np.argmax(terms["start"] <= entry))
        reads.append(Read(number, *shown(entry), threshold))
    predictions = [Prediction(words[word], probability) for word, probability in ranked]
    return Explanation(
        predictions, index.interpolated, constant, lists, reads, sorted_accesses, random_accesses
    )


def _context(pattern: int, history: Sequence[str]) -> tuple[str | None, ...]:
    distances = range(pattern.bit_length(), 0, -1)
    return tuple(history[-d] if pattern >> (d - 1) & 1 else None for d in distances)
