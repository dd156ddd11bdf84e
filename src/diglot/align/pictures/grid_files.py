"""Grids to draw, from a corpus and the files of links that go with it."""

from collections.abc import Collection
from itertools import islice

from diglot.align.links.arrays import Link
from diglot.align.links.files import Gold, read_gold, read_link_file
from diglot.align.pictures.drawing import Grid
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.core.progress import counted
from diglot.corpus.reading import Corpus


def read_grids(
    corpus: Corpus,
    links_path: PathLike,
    numbers: Collection[int],
    gold_path: PathLike | None,
    one_based: bool,
) -> tuple[list[Grid], int]:
    """The grids of the pairs with these numbers, from 1, and the number of pairs that have links.

    JSON lines bring their own tokens and confidences. Links that are marked as sure or possible
    are drawn as gold links.
    """
    links, records = read_link_file(links_path, keep={number - 1 for number in numbers})
    total = links.sure.pairs
    gold = read_gold(gold_path, one_based) if gold_path else None
    is_marked = gold is None and len(links.sure.keys) < len(links.possible.keys)
    wanted = {number - 1 for number in numbers if number <= total}
    grids = []
    for index, pair in enumerate(islice(corpus, max(wanted, default=-1) + 1)):
        if index not in wanted:
            continue
        tokens = pair.source.split(), pair.target.split()
        guessed: dict[Link, float | None] = dict.fromkeys(links.possible.of_pair(index))
        if record := records.get(index):
            tokens, guessed = (record.source, record.target), guessed | record.confidences
        marks = _marks(links if is_marked else gold, index)
        grids.append(Grid(f"Pair {index + 1}", *tokens, {} if is_marked else guessed, *marks))
    if len(grids) < len(wanted) or not total:
        name = display_name(links_path)
        raise InputError(f"{name} has {counted(total, 'line')}, which does not fit {corpus}")
    return grids, total


def _marks(gold: Gold | None, pair: int) -> tuple[list[Link], list[Link]]:
    if gold is None or pair >= gold.sure.pairs:
        return [], []
    return gold.sure.of_pair(pair), gold.possible.of_pair(pair)
