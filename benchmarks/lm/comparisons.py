"""The comparisons of Schmelzeisen (2015), as tables and as output/lm_comparisons.png.

Savings by order, query time by algorithm, order and k, the weighted sum against the recursion, and
size and query time by the share of the corpus. Takes about two minutes.
"""

import time
from collections import defaultdict
from itertools import product

import numba
import numpy as np

from benchmarks.harness import OUTPUT, print_machine, print_table
from benchmarks.lm.queries import oanc, query_microseconds, windows
from diglot import LanguageModel
from diglot.core.plots import log_scale, panels
from diglot.lm.index import ABSENT, find_word
from diglot.lm.packed import float_at, number_at
from diglot.lm.search.lists import uniform_share, weighted_lists, word_probability

ALGORITHMS = {"threshold": "Threshold", "nra": "NRA", "scan": "scan"}
QUERIES = 300
ROUNDS = 4

SAVINGS = ("Keystroke savings, k = 1", "order")
BY_ORDER = ("Median query (µs), k = 3", "order")
BY_K = ("Median query (µs), order 5", "k")
PROBABILITY = ("One probability (µs)", "order")
SIZE = ("Index size (MB), order 5", "share of the corpus")
BY_SHARE = ("Median query (µs), order 5, k = 3", "share of the corpus")
PANELS = [SAVINGS, BY_ORDER, BY_K, PROBABILITY, SIZE, BY_SHARE]

Results = dict[tuple[str, str], dict[tuple[str, str], dict[float, float]]]  # panel, line, x

# Like the library's own inner loops, the recursion pays for no reference counts.
recursive_kernel = numba.njit(_nrt=False)


@recursive_kernel
def newest_distance(index, table):
    return table.span - index.tables[table.parent].span


@recursive_kernel
def entry_at(index, table, ngram, position):
    if table == 0:
        return np.int64(ngram[position])
    own = index.tables[table]
    parent = entry_at(index, own.parent, ngram, position - newest_distance(index, own))
    if parent == ABSENT:
        return ABSENT
    context = parent + own.context_shift
    start, stop = number_at(index.starts, context), number_at(index.starts, context + 1)
    return find_word(index.words, start, stop, ngram[position])


@recursive_kernel
def by_definition(index, table, ngram):
    """P(the last word | the others) at one node, which looks up its own context."""
    if table == 0:
        return float_at(index.alphas, ngram[-1]) + float_at(index.backoffs, 0) * uniform_share(
            index
        )
    below = 0.0
    for lower in range(table):
        if index.skips[table, lower]:
            below += index.skips[table, lower] * by_definition(index, lower, ngram)
    own = index.tables[table]
    parent = entry_at(index, own.parent, ngram, len(ngram) - 1 - newest_distance(index, own))
    if parent == ABSENT:
        return below
    context = parent + own.context_shift
    start, stop = number_at(index.starts, context), number_at(index.starts, context + 1)
    entry = find_word(index.words, start, stop, ngram[-1])
    alpha = 0.0 if entry == ABSENT else float_at(index.alphas, entry)
    return alpha + float_at(index.backoffs, context) * below


@numba.njit
def total_by_recursion(index, histories, words):
    total, ngram = 0.0, np.empty(histories.shape[1] + 1, np.int32)
    for row in range(len(histories)):
        for place in range(histories.shape[1]):
            ngram[place] = histories[row, place]
        for word in words:
            ngram[-1] = word
            total += by_definition(index, len(index.tables) - 1, ngram)
    return total


@numba.njit
def total_by_weighted_sum(index, histories, words):
    total = 0.0
    for row in range(len(histories)):
        lists = weighted_lists(index, histories[row])
        for word in words:
            total += word_probability(index, lists, np.int64(word))
    return total


def probability_microseconds(model: LanguageModel, queries: list[list[str]]) -> dict[str, float]:
    """The mean over 100 words after each of 1,000 histories, at the better of two passes."""
    ngrams = model._ngrams
    histories = np.array([ngrams.history_ids(window[:-1]) for window in queries[:1000]])
    words = np.array(ngrams.word_ids([window[-1] for window in queries[:100]]), np.int32)
    times, totals = {}, []
    for name, total in 2 * [
        ("weighted sum", total_by_weighted_sum),
        ("recursion", total_by_recursion),
    ]:
        start = time.perf_counter()
        totals.append(total(ngrams.index, histories, words))
        each = (time.perf_counter() - start) * 1e6 / (len(histories) * len(words))
        times[name] = min(each, times.get(name, each))
    np.testing.assert_allclose(totals, totals[0])
    return times


def query_medians(
    model: LanguageModel, queries: list[list[str]], ks: tuple[int, ...]
) -> dict[tuple[str, int], float]:
    """By algorithm and k, the lowest median of a few rounds, each of queries not asked before."""
    batches = (queries[start : start + QUERIES] for start in range(0, len(queries), QUERIES))
    medians = defaultdict(list)
    for _, k, (algorithm, label) in product(range(ROUNDS), ks, ALGORITHMS.items()):
        times = query_microseconds(model, next(batches), k=k, algorithm=algorithm)
        medians[label, k].append(np.median(times))
    return {case: min(rounds) for case, rounds in medians.items()}


def compare(smoothing: str, results: Results) -> None:
    name, queries = smoothing.upper(), windows()
    lines = oanc("train").read_text(encoding="utf-8").splitlines()
    for order, step in [(2, 1), (3, 1), (4, 1), (5, 1), (5, 2), (5, 4), (5, 8), (5, 16)]:
        model = LanguageModel.train(lines[::step], order=order, smoothing=smoothing)
        ks = (1, 3, 10, 30, 100) if (order, step) == (5, 1) else (3,)
        for (label, k), median in query_medians(model, queries, ks).items():
            if len(ks) > 1:
                results[BY_K][name, label][k] = median
            if k == 3 and step == 1:
                results[BY_ORDER][name, label][order] = median
            if k == 3 and order == 5:
                results[BY_SHARE][name, label][1 / step] = median
        if step == 1:
            results[SAVINGS][name, ""][order] = model.savings(queries, k=1, last_word=True).mean
            for method, each in probability_microseconds(model, queries).items():
                results[PROBABILITY][name, method][order] = each
        if order == 5:
            arrays = model._ngrams.to_bundle().arrays.values()
            results[SIZE][name, ""][1 / step] = sum(array.nbytes for array in arrays) / 1e6


def tick(x: float) -> str:
    return f"1/{1 / x:.0f}" if x < 1 else f"{x:.0f}"


def report(results: Results) -> None:
    with panels(OUTPUT / "lm_comparisons.png", 2, 3) as all_axes:
        for axes, panel in zip(all_axes, PANELS, strict=True):
            (title, variable), rows = panel, []
            methods = list(dict.fromkeys(method for _, method in results[panel]))
            for (name, method), line in results[panel].items():
                xs, ys = zip(*sorted(line.items()), strict=True)
                label, style = f"{name} {method}".strip(), "o-" if name == "MKN" else "s--"
                axes.plot(xs, ys, style, color=f"C{methods.index(method)}", label=label)
                rows.append([label, *(f"{y:,.0f}" if y >= 100 else f"{y:#.3g}" for y in ys)])
            print_table([f"{title}, by {variable}", *map(tick, xs)], rows)
            if panel != SAVINGS:
                log_scale(axes.yaxis)
            if variable != "order":
                log_scale(axes.xaxis)
            axes.set_xticks(xs, map(tick, xs))
            axes.set(title=title, xlabel=variable)
            axes.legend(ncols=2, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.17))


def main() -> None:
    print_machine()
    results: Results = defaultdict(lambda: defaultdict(dict))
    for smoothing in ("mkn", "glm"):
        compare(smoothing, results)
    report(results)


if __name__ == "__main__":
    main()
