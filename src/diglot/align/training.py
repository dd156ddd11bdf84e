"""Expectation maximisation, for every method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Bitext, Shard
from diglot.align.counts import NO_COUNTS, ONE, PairCounter, PairCounts
from diglot.align.expectation import Counting, Expectation, Tally, no_null_counts, sum_tallies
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


class _Stage(NamedTuple):
    smoothing: Smoothing
    counting: Counting
    leave_out: bool = True


# Chosen on the development sets alone, and the same for every language pair.
_EXACT = _Stage(Smoothing((WHOLE,), (1e-9,), null_strength=1e-9), Counting(WHOLE, 0), False)
_STEMS = _Stage(
    Smoothing((4,), (2,), null_strength=1e9, likeness=1),
    Counting(4, least_share=0.1, geometric_mean=True),
)
_BACKOFF = _Stage(
    Smoothing((3, 5, WHOLE), (0.5, 2, 2), null_strength=3e4, likeness=1, novelty=0.8, unlinked=0.6),
    Counting(WHOLE, least_share=0.02),
)
_LARGE_CORPUS = 500_000  # tokens; from here on, fewer rounds do as well
_WHOLE_ROUNDS = 2  # the last rounds, which read all of the corpus
_GROWTH = 3  # of the sample, from one round to the next
_SAMPLE_SHARDS = 32  # the least that a round reads: about half a million tokens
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
    seen: tuple[Int64s, Int64s]  # each word's frequency in the pairs that were counted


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
    first, later = (10, 5) if method == "ibm2" else (4, 4) if tokens >= _LARGE_CORPUS else (5, 6)
    return Schedule(method, first if ibm1_rounds is None else ibm1_rounds, rounds or later)


def _sample(shards: list[Shard], rounds_left: int) -> list[Shard]:
    """Early rounds settle only the frequent words, which a part of a large corpus does as well."""
    stride = _GROWTH ** max(rounds_left + 1 - _WHOLE_ROUNDS, 0)
    return shards[:: max(min(stride, len(shards) // _SAMPLE_SHARDS), 1)]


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
        parameters = Parameters(
            NO_COUNTS,
            no_null_counts(self._words),
            first.smoothing,
            uniform,
            no_null_counts(self._words),
        )
        samples = [
            self._bitext.shards if textbook else _sample(self._bitext.shards, rounds_left)
            for rounds_left in reversed(range(ibm1_rounds + later_rounds))
        ]
        with progress("Training", sum(map(len, samples))) as advance:
            for done, shards in enumerate(samples):
                if done == ibm1_rounds:
                    positions = {way: self._later_positions(method, way) for way in ways}
                    parameters = replace(parameters, positions=positions)
                stage, before = (first, 0) if done < ibm1_rounds else (later, ibm1_rounds)
                parameters = self._round(parameters, stage, done - before + 1, shards, advance)
        return replace(parameters, counts=parameters.counts.sorted())

    def _later_positions(self, method: Method, way: int) -> Positions:
        if method == "ibm2":
            return LengthTable.uniform(self._bitext.lengths[way], self._bitext.lengths[1 - way])
        return Diagonal() if method == "diagonal" else Jumps()

    def _round(
        self,
        old: Parameters,
        stage: _Stage,
        number: int,
        shards: list[Shard],
        advance: Callable[[float], None],
    ) -> Parameters:
        """Count under the old parameters, for the table of this stage."""
        table = TranslationTable(
            self._words,
            old.counts,
            old.null_counts,
            old.seen,
            old.smoothing,
            stage.leave_out,
            self._threads,
        )
        expectation = Expectation(
            table,
            table.factors(self._forms),
            old.positions,
            self._forms,
            stage.counting,
            PairCounter(len(old.counts.keys)),
        )
        has_jumps = any(isinstance(model, Jumps) for model in old.positions.values())
        sampling = max(len(shards) // _JUMP_SHARDS, 1) if has_jumps else 1

        def add(index: int, tally: Tally) -> None:
            expectation.add(shards[index], tally, count_positions=index % sampling == 0)
            advance(1)

        indices = range(len(shards))
        tally = sum_tallies(tally_shards(add, indices, expectation.new_tally, self._threads))
        seen = self._frequencies(shards)
        positions = {}
        for way, model in old.positions.items():
            self._record(model.name, way, number, tally.likelihoods[way], seen[1 - way])
            positions[way] = model.reestimated(tally.positions[way])
        return Parameters(
            expectation.counter.result(), tally.null_counts, stage.smoothing, positions, seen
        )

    def _frequencies(self, shards: list[Shard]) -> tuple[Int64s, Int64s]:
        if len(shards) == len(self._bitext.shards):
            return self._words[0].level(WHOLE).frequencies, self._words[1].level(WHOLE).frequencies
        source, target = (
            forms.frequencies(shard[side] for shard in shards)
            for side, forms in enumerate(self._forms)
        )
        return source, target

    def _record(
        self, model: str, way: int, number: int, ratio_likelihood: int, seen: Int64s
    ) -> None:
        tokens = int(seen.sum())
        of_unigrams = float((seen * np.log(unigram(self._words[1 - way]))).sum())
        likelihood = ratio_likelihood / ONE + of_unigrams
        self.rounds.append(Round(model, DIRECTIONS[way], number, likelihood, tokens))
        log.info(
            f"{model} round {number}, {DIRECTIONS[way]}: log-likelihood {likelihood:,.1f} "
            f"({likelihood / tokens:.4f} a token, over {tokens:,})"
        )
