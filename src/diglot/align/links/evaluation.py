"""Precision, recall and the alignment error rate (Och and Ney 2003)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from diglot.align.links.arrays import Link, Links, links_from_lists
from diglot.align.links.files import Gold
from diglot.align.options import AVERAGES, Average
from diglot.core.arrays import Array
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted


@dataclass(frozen=True)
class AlignmentScore:
    """Fractions from 0 to 1, over the first `pairs` pairs."""

    precision: float
    recall: float
    aer: float
    pairs: int


def alignment_error(
    links: Iterable[Iterable[Link]],
    sure: Iterable[Iterable[Link]],
    possible: Iterable[Iterable[Link]] | None = None,
    *,
    average: Average = "corpus",
) -> AlignmentScore:
    """Score links against gold links, which may cover only the first pairs.

    Sure links count as possible ones whether or not `possible` repeats them.
    """
    return score_links(links_from_lists(links), gold_from_lists(sure, possible), average)


def gold_from_lists(
    sure: Iterable[Iterable[Link]], possible: Iterable[Iterable[Link]] | None
) -> Gold:
    certain = [list(pair) for pair in sure]
    allowed = certain if possible is None else [list(pair) for pair in possible]
    if len(allowed) != len(certain):
        raise InputError(f"sure links for {len(certain)} pairs, but possible for {len(allowed)}")
    either = [[*one, *other] for one, other in zip(certain, allowed, strict=True)]
    return Gold(links_from_lists(certain), links_from_lists(either))


def score_links(links: Links, gold: Gold, average: Average = "corpus") -> AlignmentScore:
    check_choice("average", average, AVERAGES)
    if not len(gold.possible.keys):
        raise InputError("there are no gold links to score against")
    pairs = gold.sure.pairs
    if pairs != links.pairs:  # so blank lines at the gold's end are no pairs
        pairs = int(gold.possible.owners()[-1]) + 1
        gold = Gold(*(kind.window(0, pairs) for kind in gold))
    if links.pairs < pairs:
        raise InputError(
            f"the gold links cover {counted(pairs, 'pair')}, but there are links for only "
            f"{links.pairs:,}; the gold comes first"
        )
    links = links.window(0, pairs)
    keys, owners = links.corpus_keys(), links.owners()
    hits = [
        np.bincount(owners[np.isin(keys, kind.corpus_keys())], minlength=pairs) for kind in gold
    ]
    counts = np.array([np.diff(links.offsets), np.diff(gold.sure.offsets), *hits])
    if average == "corpus":
        counts = counts.sum(axis=1, keepdims=True)
    guessed, sure, sure_hits, possible_hits = counts
    # Guessing nothing is right only where there is nothing to find.
    nothing_to_find = (sure == 0).astype(float)
    return AlignmentScore(
        precision=_mean_ratio(possible_hits, guessed, nothing_to_find),
        recall=_mean_ratio(sure_hits, sure, nothing_to_find),
        aer=1 - _mean_ratio(sure_hits + possible_hits, guessed + sure, nothing_to_find),
        pairs=pairs,
    )


def _mean_ratio(hits: Array, totals: Array, if_empty: Array) -> float:
    return float(np.where(totals > 0, hits / np.maximum(totals, 1), if_empty).mean())
