"""How accuracy and time grow with the corpus."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from diglot.align.bitext import Bitext, read_bitext
from diglot.align.links.arrays import Link, join_links
from diglot.align.links.evaluation import gold_from_lists, score_links
from diglot.align.links.files import Gold
from diglot.align.model import Decoding, Training
from diglot.align.options import Method
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.plots import log_scale, panels
from diglot.core.progress import counted, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.reading import Pairs


@dataclass(frozen=True)
class CurvePoint:
    """A method trained on the first `pairs` pairs. `seconds` is the time of that training."""

    method: Method
    pairs: int
    aer: float
    precision: float
    recall: float
    seconds: float


def learning_curve(
    pairs: Pairs,
    sure: Iterable[Iterable[Link]],
    possible: Iterable[Iterable[Link]] | None = None,
    *,
    sizes: Sequence[int] | None = None,
    method: Method = "joint",
    threads: int | None = None,
) -> list[CurvePoint]:
    """Train on ever more of the pairs, and score the links of the first ones against gold links."""
    gold = gold_from_lists(sure, possible)
    return list(
        curve_points(read_bitext(pairs, Workplace(threads), tokenize=False), gold, sizes, method)
    )


def curve_points(
    bitext: Bitext, gold: Gold, sizes: Sequence[int] | None, method: Method
) -> Iterator[CurvePoint]:
    steps = [first * 10**power for power in range(2, 10) for first in (1, 3)]
    sizes = sorted(set(sizes or [*(n for n in steps if n < len(bitext)), len(bitext)]))
    if not 1 <= sizes[0] <= sizes[-1] <= len(bitext):
        raise InputError(f"sizes must be from 1 to the corpus's {counted(len(bitext), 'pair')}")
    training, judged = Training(method), bitext.select(range(gold.sure.pairs))
    with quietly():
        training.run(bitext.select(range(sizes[0])))  # so that loading the kernels is not timed
    for size in sizes:
        head, start = bitext.select(range(size)), time.perf_counter()
        with quietly():
            model = training.run(head)
        seconds = time.perf_counter() - start
        links = join_links([shard.links for shard in model.decode(judged, Decoding())])
        score = score_links(links, gold)
        yield CurvePoint(method, size, score.aer, score.precision, score.recall, seconds)


def plot_curve(points: Sequence[CurvePoint], path: PathLike) -> None:
    labels = {"aer": "AER", "seconds": "Training time (s)"}
    with panels(path, 2, 2) as all_axes:
        for axes, measure in zip(all_axes, ("aer", "precision", "recall", "seconds"), strict=True):
            for method in dict.fromkeys(point.method for point in points):
                own = [(p.pairs, getattr(p, measure)) for p in points if p.method == method]
                axes.plot(*zip(*own, strict=True), marker="o", label=method)
            axes.set(xlabel="Training pairs", ylabel=labels.get(measure, measure.capitalize()))
            log_scale(axes.xaxis)
        log_scale(all_axes[-1].yaxis)
        all_axes[0].legend()
