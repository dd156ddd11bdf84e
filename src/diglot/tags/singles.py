"""Where the marks go that stand alone: each to the gap that its neighbours' links point at."""

import numpy as np

from diglot.core.arrays import Bools, Float32s, Float64s
from diglot.tags.items import ItemRow

_NEIGHBOURS = 6  # of the mark in the source, on each side
_FADING = 0.1  # of a neighbour's weight, for each linked word between it and the mark
# The pull of a left neighbour's translation on the gaps before it, after it, and one word on.
_LEFT_PULL = np.array([0.4, 1.0, 0.6])
# That of a right neighbour's on the gaps two words before it, one word before it, and next to it.
_RIGHT_PULL = np.array([0.2, 0.4, 0.9])
_SAME_SIGN = 0.7
_SAME_SPACING = 0.5
_SAME_START = 0.7  # the end gets nothing, since many languages put a verb there
_HOLE = 1.0  # for empty quotation marks or brackets
_RULE = 1e4  # outweighs all evidence


def place_singles(
    source: ItemRow, target: ItemRow, links: Float32s, twins: dict[int, int]
) -> dict[int, int]:
    """The target's gap for each unpaired mark that it lacks."""
    marks = [at for at, item in enumerate(source.items) if item.is_mark and at not in source.paired]
    present = np.array([not item.is_mark or at in twins for at, item in enumerate(source.items)])
    scores = {
        at: _gap_scores(source, target, links, present, at) for at in marks if at not in twins
    }
    gaps = {at: int(score.argmax()) for at, score in scores.items()}
    # A program fills `%s` and `%d` by their order, and lone tags pair up with other segments'.
    ordered = [
        at
        for at in marks
        if (source.items[at].is_unnumbered or (source.items[at].kind != "alone" and at in scores))
        and (at in scores or target.items[twins[at]].is_unnumbered)
    ]
    return gaps | _in_order(ordered, scores, twins, len(target))


def _gap_scores(
    source: ItemRow, target: ItemRow, links: Float32s, present: Bools, at: int
) -> Float64s:
    lefts, rights = np.flatnonzero(present[:at])[::-1], at + 1 + np.flatnonzero(present[at + 1 :])
    scores = np.zeros(len(target))
    for neighbours, pull, shift in ((lefts, _LEFT_PULL, 0), (rights, _RIGHT_PULL, 2)):
        rows = links[neighbours[:_NEIGHBOURS]]
        linked = rows.sum(axis=1).clip(max=1)
        mass = _FADING ** (np.cumsum(linked) - linked) @ rows
        scores += np.convolve(mass, pull)[shift : shift + len(target)]

    ours, theirs = source.gaps, target.gaps
    for sign, signs in ((ours.left[at], theirs.left), (ours.right[at + 1], theirs.right)):
        scores += _SAME_SIGN * (sign not in ("w", "")) * (signs == sign)
    scores += _SAME_START * (ours.left[at] == "") * (theirs.left == "")
    if source.visible[at]:
        scores += _HOLE * theirs.hollow
    if ours.spaced[at] == ours.spaced[at + 1]:
        scores += _SAME_SPACING * (theirs.spaced == ours.spaced[at])
    if not source.visible[at] and "" in (ours.left[at], ours.right[at]):
        scores += _RULE * ((theirs.right if ours.left[at] else theirs.left) == "")
    scores[0] = -np.inf
    return scores


def _in_order(
    marks: list[int], scores: dict[int, Float64s], twins: dict[int, int], gaps: int
) -> dict[int, int]:
    """The best gaps that keep the marks in order, among those that the target has."""
    totals, best = [], np.zeros(gaps)
    for at in marks:
        if at in scores:
            totals.append((at, best + scores[at]))
            best = np.maximum.accumulate(totals[-1][1])
        else:
            totals.append((at, best))
            best = best[twins[at]] + 10 * _RULE * (np.arange(gaps) > twins[at])
    chosen, last = {}, gaps - 1
    for at, total in reversed(totals):
        if at in scores:
            last = chosen[at] = int(total[: last + 1].argmax())
        else:
            last = twins[at]
    return chosen
