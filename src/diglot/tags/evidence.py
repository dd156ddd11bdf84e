"""How strongly each item of a source is linked to each item of its target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diglot.align.bitext import Bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.grids import Grids, word_cells
from diglot.align.model import AlignmentModel, Scorer
from diglot.align.options import FORWARD, ways_of
from diglot.core.arrays import Float32s
from diglot.core.progress import counted, log
from diglot.core.runtime.workplace import Workplace
from diglot.core.token_store import TokenStore
from diglot.core.tokens import intern_tokens
from diglot.tags.items import ItemRow

_FEW_PAIRS = 1000
_DIAGONAL = 0.01  # the weight of the same relative position, which decides where nothing is linked
_AGREEMENT = 0.5  # how far a link is lowered to the less sure of its two directions


@dataclass(frozen=True)
class Sides:
    source: ItemRow
    target: ItemRow

    @cached_property
    def aligned(self) -> tuple[list[int], list[int]]:
        """The items that the aligner sees: words, and placeholders that both sides have."""
        sides = self.source, self.target
        shared = {item.text for item in self.source.items} & {i.text for i in self.target.items}
        source, target = (
            [
                index
                for index, item in enumerate(side.items)
                if item.text and side.visible[index] and (not item.is_mark or item.text in shared)
            ]
            for side in sides
        )
        return source, target

    def words(self, side: int) -> list[str]:
        items = (self.source, self.target)[side].items
        return [items[index].text for index in self.aligned[side]]


def item_links(
    pairs: Sequence[Sides], model: AlignmentModel | None, guidance: Guidance, place: Workplace
) -> Iterator[Float32s]:
    """For each pair, the posteriors as [source item, target item]."""
    worded = [pair for pair in pairs if all(pair.aligned)]
    posteriors = _posteriors(worded, model, guidance, place) if model else None
    for pair in pairs:
        rows, columns = (
            np.linspace(0, 1, len(side), dtype=np.float32) for side in (pair.source, pair.target)
        )
        links: Float32s = 1 / (1 + np.abs(rows[:, None] - columns) * len(columns)) ** 2
        links *= _DIAGONAL
        if posteriors and all(pair.aligned):
            links[np.ix_(*pair.aligned)] += next(posteriors)
        yield links


def _posteriors(
    pairs: Sequence[Sides], model: AlignmentModel, guidance: Guidance, place: Workplace
) -> Iterator[Float32s]:
    source, target = (
        TokenStore.of([intern_tokens([pair.words(side) for pair in pairs])]) for side in (0, 1)
    )
    bitext = guidance.for_all(
        Bitext((source, target), "the corpus", tokenized=True, place=place, rules=model.rules)
    )
    scorer, ways = Scorer(model, bitext), posterior_ways(model)
    for number, shard in enumerate(bitext.shards()):
        grids = scorer.posteriors(number, shard, ways)
        for pair in range(len(shard.source.offsets) - 1):
            yield agreed(np.array([by_source(grids[way], way, pair) for way in ways]))


def agreed(posteriors: Float32s) -> Float32s:
    """One grid from that of each direction."""
    mean, least = posteriors.mean(axis=0), posteriors.min(axis=0)
    return np.asarray((1 - _AGREEMENT) * mean + _AGREEMENT * least)


def posterior_ways(model: AlignmentModel) -> tuple[int, ...]:
    return ways_of(model.direction)[: 1 if model.method == "merge" else 2]


def warn_of_few_pairs(pairs: int, guidance: Guidance, placed: str) -> None:
    """For a job that learns from its own pairs."""
    if pairs < _FEW_PAIRS and not guidance.encoder:
        log.warning(
            f"{counted(pairs, 'pair')} cannot teach much; "
            f"a model of a larger memory would place {placed} better"
        )


def by_source(grids: Grids, way: int, pair: int) -> Float32s:
    grid = word_cells(grids, pair)
    return grid.T if way == FORWARD else grid
