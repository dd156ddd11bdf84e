"""Planting faults in a translation memory."""

import random
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import diglot

UNTOUCHED = "untouched"
LEAST_WORDS = 4


class Planted(NamedTuple):
    pairs: list[tuple[str, str]]
    kinds: list[str]
    is_long: list[bool]  # with LEAST_WORDS words on both sides, before any fault


def words_of(text: str) -> list[diglot.Token]:
    return [token for token in diglot.tokenize(text) if any(c.isalnum() for c in token.text)]


def first_half(target: str, rng: random.Random) -> str:
    words = words_of(target)
    return target[: words[len(words) // 2 - 1].end]


@cache
def word_count(text: str) -> int:
    return len(words_of(text))


def plant(
    pairs: list[tuple[str, str]],
    seed: int,
    edits: Mapping[str, Callable[[str, random.Random], str]],
    share: float = 0.04,
    least_words: int = LEAST_WORDS,
) -> Planted:
    """Corrupt a share of the long pairs, in equal parts by each edit and by borrowing the target of
    a random row or of the next. A row that lends its target goes, or it would give the fault away.
    """
    rng = random.Random(seed)
    sizes = [min(map(word_count, pair)) for pair in pairs]
    eligible = [row for row, size in enumerate(sizes) if size >= least_words]
    names = ["random", "next row", *edits]
    chosen = rng.sample(eligible, round(share * len(eligible)))
    taken, lent = set(chosen), set()
    targets, kinds = [target for _, target in pairs], [UNTOUCHED] * len(pairs)
    for number, row in enumerate(chosen):
        kind = names[number % len(names)]
        if kind in edits:
            target = edits[kind](pairs[row][1], rng)
        else:
            lender = rng.choice(eligible) if kind == "random" else row + 1
            if lender in taken or lender == len(pairs) or pairs[lender][0] == pairs[row][0]:
                continue  # another translation of the same source is no fault
            target = pairs[lender][1]
            if target != pairs[row][1]:
                lent.add(lender)
                taken.add(lender)
        if target != pairs[row][1]:
            targets[row], kinds[row] = target, kind
    rows = [row for row in range(len(pairs)) if row not in lent]
    return Planted(
        [(pairs[row][0], targets[row]) for row in rows],
        [kinds[row] for row in rows],
        [sizes[row] >= LEAST_WORDS for row in rows],
    )


def caught(planted: Planted, risks: list[float], false_alarms: float = 0.02) -> dict[str, float]:
    """The share of each kind above the risk that flags this share of the untouched long pairs."""
    by_kind: dict[str, list[float]] = {}
    for kind, is_long, risk in zip(planted.kinds, planted.is_long, risks, strict=True):
        if is_long:
            by_kind.setdefault(kind, []).append(risk)
    untouched = sorted(by_kind.pop(UNTOUCHED), reverse=True)
    threshold = untouched[int(false_alarms * len(untouched))]
    return {k: sum(r > threshold for r in own) / len(own) for k, own in sorted(by_kind.items())}
