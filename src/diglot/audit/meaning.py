"""Whether a target says what its source says: all of it, and no more."""

from functools import cache
from pathlib import Path

import numpy as np

from diglot.align.bitext import read_bitext
from diglot.audit.background import Background
from diglot.audit.features import length_ratios
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.audit.sides import Side, sides_of
from diglot.core.arrays import Array, Float32s, Float64s, Int64s
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair

VERDICTS = ("right", "wrong", "omitted", "added")
NETWORK = Path(__file__).with_name("network.npz")  # written by scripts/audit_network.py

_BETTER_FIT = 0.25  # of the share of words with a counterpart
_ODD_LENGTH = np.log(1.4)


def verdict_chances(features: Float32s) -> Float64s:
    """[pairs, VERDICTS], from a network that learned on planted faults."""
    weights = _network()
    values = (features - weights["mean"]) / weights["spread"]
    for layer in ("first", "second"):
        values = np.maximum(values @ weights[layer] + weights[f"{layer}_bias"], 0)
    scores = (values @ weights["last"] + weights["last_bias"]).astype(float)
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


@cache
def _network() -> dict[str, Array]:
    with np.load(NETWORK) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


def meaning_risks(chances: Float64s) -> Float64s:
    """The chance of a fault, with its odds tempered: a free translation looks like one too."""
    right, faulty = np.sqrt(chances[:, 0]), np.sqrt(chances[:, 1:].sum(axis=1))
    return np.asarray(faulty / (right + faulty))


def meaning_doubts(
    background: Background,
    sides: tuple[Side, Side],
    chances: Float64s,
    chosen: Int64s,
    place: Workplace,
) -> Doubts:
    """The likeliest fault of each chosen pair."""
    source, target = sides
    verdicts = chances[chosen, 1:].argmax(axis=1) + 1
    shifts = _shifts(background, sides, chosen[verdicts == VERDICTS.index("wrong")], place)
    ratios, risks = length_ratios(source, target), meaning_risks(chances)
    for pair, verdict in zip(chosen.tolist(), verdicts.tolist(), strict=True):
        kind, risk = VERDICTS[verdict], float(risks[pair])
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


def _unmatched(side: Side, pair: int) -> tuple[tuple[int, int], ...]:
    """The runs of tokens without a counterpart that hold a word that usually has one."""
    span = side.span(pair)
    is_loose = side.support[span] < 0.3
    runs = np.cumsum(~is_loose)
    surprises = np.bincount(runs, side.surprise[span] * is_loose * side.is_word[span])
    return side.stretches(pair, is_loose & (surprises[runs] > min(0.7, surprises.max() * 0.9)))


def _shifts(
    background: Background, sides: tuple[Side, Side], pairs: Int64s, place: Workplace
) -> dict[int, int]:
    """For the pairs whose target fits a neighbour's source far better: -1 or 1, for which one."""
    source, target = sides
    trials = [(p, s) for p in pairs.tolist() for s in (-1, 1) if 0 <= p + s < len(source.texts)]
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


def _fit(sides: tuple[Side, Side]) -> Float64s:
    supported = sum(side.sums(side.support * side.is_word) for side in sides)
    return np.asarray(supported / (sum(side.sums(side.is_word) for side in sides) + 1))
