"""Whether a target says what its source says: all of it, and no more."""

from collections.abc import Mapping

import numpy as np

from diglot.align.bitext import read_bitext
from diglot.audit.learned.features import length_ratios
from diglot.audit.learned.sides import Side, Sides, sides_of
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.arrays import Float64s
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair

_BETTER_FIT = 0.25  # of the share of words with a counterpart
_ODD_LENGTH = np.log(1.4)


def meaning_doubts(
    sides: Sides, verdicts: Mapping[int, str], risks: Float64s, place: Workplace | None
) -> Doubts:
    """`verdicts` are "wrong", "omitted" or "added", by pair. With no `place`, none is "shifted"."""
    source, target = sides
    ratios = length_ratios(source, target)
    verdicts = {pair: _refined(sides, pair, kind, ratios[pair]) for pair, kind in verdicts.items()}
    wrong = [pair for pair, kind in verdicts.items() if kind == "wrong"]
    shifts = _shifts(sides, wrong, place) if place else {}
    for pair, kind in verdicts.items():
        risk = float(risks[pair])
        lost = _unmatched(source, pair) if kind != "added" else ()
        new = _unmatched(target, pair) if kind != "omitted" else ()
        notes = []
        if pair in shifts:
            kind = "shifted"
            notes.append(f"the target fits the {'next' if shifts[pair] > 0 else 'previous'} source")
        if lost:
            notes.append(f"nothing translates {quoted(source.quotes(pair, lost))}")
        if new:
            notes.append(f"nothing in the source gives {quoted(target.quotes(pair, new))}")
        if abs(ratios[pair]) > _ODD_LENGTH:
            notes.append(f"the target has {np.exp(ratios[pair]):.0%} of the usual length")
        message = "; ".join(notes) or "other pairs confirm few of the links between these words"
        yield pair, Reason(kind, message, risk, lost, new)


def _refined(sides: Sides, pair: int, verdict: str, ratio: float) -> str:
    """A target is not simply wrong if the shorter side is all there."""
    shorter = sides[int(ratio < 0)]
    if verdict == "wrong" and abs(ratio) > _ODD_LENGTH and not _unmatched(shorter, pair):
        return "omitted" if ratio < 0 else "added"
    return verdict


def _unmatched(side: Side, pair: int) -> tuple[tuple[int, int], ...]:
    """The runs of tokens without a counterpart that hold a word that usually has one."""
    span = side.span(pair)
    is_loose = side.support[span] < 0.3
    runs = np.cumsum(~is_loose)
    surprises = np.bincount(runs, side.surprise[span] * is_loose * side.is_word[span])
    return side.stretches(pair, is_loose & (surprises[runs] > min(0.7, surprises.max() * 0.9)))


def _shifts(sides: Sides, pairs: list[int], place: Workplace) -> dict[int, int]:
    """For the pairs whose target fits a neighbour's source far better: -1 or 1, for which one."""
    source, target = sides
    background = source.background
    trials = [(p, s) for p in pairs for s in (-1, 1) if 0 <= p + s < len(source.texts)]
    texts = [Pair(source.texts[pair + step], target.texts[pair]) for pair, step in trials]
    bitext = read_bitext(texts, place, tokenize=True, rules=background.model.rules)
    fits = _fit(sides_of(background, bitext, texts, np.zeros(len(trials), np.int64)))
    own = _fit(sides)
    # A neighbour that is at least as well off with its own target is only a similar pair.
    return {
        pair: step
        for (pair, step), fit in zip(trials, fits, strict=True)
        if fit > max(own[pair], own[pair + step]) + _BETTER_FIT
    }


def _fit(sides: Sides) -> Float64s:
    supported = sum(side.sums(side.support * side.is_word) for side in sides)
    return np.asarray(supported / (sum(side.sums(side.is_word) for side in sides) + 1))
