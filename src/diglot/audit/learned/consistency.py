"""One source that is translated in several ways, anywhere in the corpus."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from diglot.align.bitext import Bitext
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.arrays import Array, Int64s
from diglot.core.columns import column_of, matches, take
from diglot.core.hashes import occurrences, text_hashes
from diglot.corpus.pairs import Batch, Pair
from diglot.text.folding import wording_of

_LEAST_RISK, _MOST_RISK = 0.03, 0.13


class Consistency:
    """Doubts every way but the commonest. A context tells the senses of a source apart.

    Unless it `counts`, its reasons have no risk, so that no pair's risk depends on another.
    """

    def __init__(self, bitext: Bitext, *, counts: bool) -> None:
        self._counts = counts
        sources = np.concatenate([_source_hashes(batch) for batch in bitext.batches()])
        numbers = np.flatnonzero((occurrences(sources, np.sort(sources)) > 1) & (sources != 0))
        sources = sources[numbers]
        ways = sources ^ np.concatenate([_way_hashes(*one) for one in _rows(bitext, numbers)])
        uses = occurrences(ways, np.sort(ways))
        order = np.lexsort((numbers, -uses, sources))
        usual = order[np.searchsorted(sources[order], sources)]
        is_odd = ways != ways[usual]
        # Of each pair that is translated in an unusual way:
        self._numbers = numbers[is_odd]
        self._usual, self._usual_uses = numbers[usual[is_odd]], uses[usual[is_odd]]
        self._all_uses = occurrences(sources[is_odd], sources[order])
        examples = np.unique(self._usual)
        texts = (
            f"{quoted([batch.target[row].as_py()])} in {batch.place(row)}"
            for batch, rows in _rows(bitext, examples)
            for row in rows.tolist()
        )
        self._examples = dict(zip(examples.tolist(), texts, strict=True))

    def doubts(self, pairs: Sequence[Pair], numbers: Int64s) -> Doubts:
        """`numbers` are the places of these pairs in the corpus."""
        starts, stops = (np.searchsorted(self._numbers, numbers, end) for end in ("left", "right"))
        for index in np.flatnonzero(starts < stops).tolist():
            pair, odd = pairs[index], starts[index]
            uses = int(self._usual_uses[odd])
            message = f"the same source is {self._examples[self._usual[odd]]}"
            message += f" and {uses - 1:,} more" * (uses > 1)
            # A lone word often has several senses, and a sentence seldom has.
            certainty = min(len(pair.source.strip()) / 40, 1) * uses / int(self._all_uses[odd])
            risk = _LEAST_RISK + (_MOST_RISK - _LEAST_RISK) * certainty
            whole = ((0, len(pair.target)),)
            yield index, Reason("inconsistent", message, risk * self._counts, (), whole)


def _source_hashes(batch: Batch) -> Array:
    """0 for a pair with a blank side. Each form of a plural is a source of its own."""
    senses = zip(batch.column("context"), batch.column("form"), strict=True)
    contexts = column_of(
        [f"{context or ''}\0{form.position if form else ''}" for context, form in senses]
    )
    hashes = text_hashes(pc.utf8_trim_whitespace(batch.source), contexts)
    return np.asarray(hashes * (matches(batch.source, r"\S") & matches(batch.target, r"\S")))


def _way_hashes(batch: Batch, rows: Int64s) -> Array:
    return text_hashes(column_of(list(map(wording_of, take(batch.target, rows).to_pylist()))))


def _rows(bitext: Bitext, numbers: Int64s) -> Iterator[tuple[Batch, Int64s]]:
    """Each batch, with the rows that it has of these pairs. `numbers` rise."""
    first = 0
    for batch in bitext.batches():
        start, stop = np.searchsorted(numbers, [first, first + len(batch.lines)])
        yield batch, numbers[start:stop] - first
        first += len(batch.lines)
