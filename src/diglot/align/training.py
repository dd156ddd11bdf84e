"""Expectation maximisation, for every method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Bitext
from diglot.align.counts import NO_COUNTS, ONE, PairCounter, PairCounts
from diglot.align.expectation import Expectation, Tally, no_null_counts, sum_tallies
from diglot.align.jumps import Jumps
from diglot.align.options import DIRECTIONS, Method
from diglot.align.positions import Diagonal, LengthTable, Positions, Uniform
from diglot.align.translation import Smoothing, TranslationTable, unigram
from diglot.align.words import WHOLE, Forms
from diglot.core.arrays import Int64s
from diglot.core.errors import InputError
from diglot.core.progress import log, progress
from diglot.core.shards import tally_shards

MAX_ROUNDS = 1000
TEXTBOOK_METHODS = ("ibm1", "ibm2", "merge")

# Chosen on the development sets alone, and the same for every language pair.
_EXACT = Smoothing((WHOLE,), (1e-9,), null_strength=1e-15)
_STEMS = Smoothing((4,), (0.5,), null_strength=100, likeness=1)
_BACKOFF = Smoothing((3, 5, WHOLE), (0.5, 2, 2), null_strength=100, likeness=1)
_LEAST_SHARE = 0.1  # of a uniform guess; smaller shares of a link are not counted
_LARGE_CORPUS = 500_000  # tokens; from here on, fewer rounds do as well
_JUMP_SHARDS = 24  # so few weights are settled by a sample


@dataclass(frozen=True)
class Round:
    """One round of EM. The log-likelihood is that of the parameters that the round began with."""

    model: str
    direction: str
    number: int
    log_likelihood: float
    tokens: int


@dataclass(frozen=True)
class Parameters:
    """One table of counts, with a position model for each direction that it serves."""

    counts: PairCounts
    null_counts: tuple[Int64s, Int64s]  # of source words, and of target words
    smoothing: Smoothing
    positions: dict[int, Positions]


class Schedule(NamedTuple):
    method: Method
    ibm1_rounds: int
    later_rounds: int


def schedule_for(
    method: Method, tokens: int, rounds: int | None, ibm1_rounds: int | None
) -> Schedule:
    """`rounds` are those of the method's own model, and `ibm1_rounds` those that lead up to it."""
    for name, number, least in (("rounds", rounds, 1), ("IBM 1 rounds", ibm1_rounds, 0)):
        if number is not None and not least <= number <= MAX_ROUNDS:
            raise InputError(f"{name} must be from {least} to {MAX_ROUNDS:,}, not {number}")
    if method in ("ibm1", "merge"):
        if ibm1_rounds is not None:
            raise InputError(f"{method} has only one kind of round; set it with --rounds")
        return Schedule(method, rounds or 10, 0)
    first, later = (10, 5) if method == "ibm2" else (3, 3) if tokens >= _LARGE_CORPUS else (5, 6)
    return Schedule(method, first if ibm1_rounds is None else ibm1_rounds, rounds or later)


class Trainer:
    def __init__(self, bitext: Bitext, forms: tuple[Forms, Forms], threads: int | None) -> None:
        self.rounds: list[Round] = []
        self._bitext = bitext
        self._forms = forms
        self._words = forms[0].words, forms[1].words
        self._threads = threads

    def train(self, schedule: Schedule, ways: Sequence[int]) -> Parameters:
        """Train one direction or, given both, train them to agree on one table."""
        method, ibm1_rounds, later_rounds = schedule
        textbook = method in TEXTBOOK_METHODS
        first, later = (_EXACT, _EXACT) if textbook else (_STEMS, _BACKOFF)
        uniform: dict[int, Positions] = dict.fromkeys(ways, Uniform(has_null=method != "merge"))
        parameters = Parameters(NO_COUNTS, no_null_counts(self._words), first, uniform)
        steps = (ibm1_rounds + later_rounds) * len(self._bitext.shards)
        with progress("Training", steps) as advance:
            for number in range(1, ibm1_rounds + 1):
                parameters = self._round(parameters, first, number, advance)
            for number in range(1, later_rounds + 1):
                if number == 1:
                    positions = {way: self._later_positions(method, way) for way in ways}
                    parameters = replace(parameters, positions=positions)
                parameters = self._round(parameters, later, number, advance)
        return replace(parameters, counts=parameters.counts.sorted())

    def _later_positions(self, method: Method, way: int) -> Positions:
        if method == "ibm2":
            return LengthTable.uniform(self._bitext.lengths[way], self._bitext.lengths[1 - way])
        return Diagonal() if method == "diagonal" else Jumps()

    def _round(
        self, old: Parameters, smoothing: Smoothing, number: int, advance: Callable[[float], None]
    ) -> Parameters:
        """Count under the old parameters, at the longest level of the new smoothing."""
        exact = smoothing is _EXACT
        table = TranslationTable(
            self._words, old.counts, old.null_counts, old.smoothing, not exact, self._threads
        )
        expectation = Expectation(
            table,
            table.factors(self._forms),
            old.positions,
            self._forms,
            counted_letters=smoothing.stems[-1],
            least_share=0 if exact else _LEAST_SHARE,
            counter=PairCounter(len(old.counts.keys)),
        )
        shards = self._bitext.shards
        has_jumps = any(isinstance(model, Jumps) for model in old.positions.values())
        sampling = max(len(shards) // _JUMP_SHARDS, 1) if has_jumps else 1

        def add(index: int, tally: Tally) -> None:
            expectation.add(shards[index], tally, count_positions=index % sampling == 0)
            advance(1)

        indices = range(len(shards))
        tally = sum_tallies(tally_shards(add, indices, expectation.new_tally, self._threads))
        positions = {}
        for way, model in old.positions.items():
            self._record(model.name, way, number, tally.likelihoods[way])
            positions[way] = model.reestimated(tally.positions[way])
        return Parameters(expectation.counter.result(), tally.null_counts, smoothing, positions)

    def _record(self, model: str, way: int, number: int, ratio_likelihood: int) -> None:
        emitted = self._words[1 - way]
        of_unigrams = float((emitted.level(WHOLE).frequencies * np.log(unigram(emitted))).sum())
        likelihood = ratio_likelihood / ONE + of_unigrams
        self.rounds.append(Round(model, DIRECTIONS[way], number, likelihood, emitted.tokens))
        log.info(
            f"{model} round {number}, {DIRECTIONS[way]}: log-likelihood {likelihood:,.1f} "
            f"({likelihood / emitted.tokens:.4f} a token)"
        )
