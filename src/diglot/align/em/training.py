"""Expectation maximisation, for every method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from diglot.align.bitext import Bitext
from diglot.align.em.counts import NO_COUNTS, ONE, PairCounter
from diglot.align.em.expectation import Counting, Expectation, Sums, add_sums, zero_counts
from diglot.align.em.extrapolation import Sample
from diglot.align.em.jumps import HmmPositions
from diglot.align.em.parameters import Parameters, Round, from_state, to_state
from diglot.align.em.positions import DiagonalPositions, Ibm1Positions, Ibm2Positions, Positions
from diglot.align.em.translation import Smoothing, TranslationTable
from diglot.align.encoder.guide import Guide
from diglot.align.options import DIRECTIONS, TEXTBOOK_METHODS, Method
from diglot.align.words import WHOLE, Forms
from diglot.core.arrays import Int64s
from diglot.core.columns import release_memory
from diglot.core.errors import InputError
from diglot.core.progress import log, progress

PAIR_BYTES = 165  # of memory for each word pair, at the peak of a round
MAX_ROUNDS = 1000


class _Stage(NamedTuple):
    smoothing: Smoothing
    counting: Counting
    leave_out: bool = True


# Chosen on the development sets alone, and the same for every language pair.
_EXACT = _Stage(
    Smoothing((WHOLE,), (1e-9,), null_strength=1e-9), Counting(WHOLE, 0), leave_out=False
)
_STEMS = _Stage(
    Smoothing((4,), (2,), null_strength=1e9, likeness=1),
    Counting(4, least_share=0.1, geometric_mean=True),
)
_BACKOFF = _Stage(
    Smoothing((3, 5, WHOLE), (0.5, 2, 2), null_strength=3e4, likeness=1, novelty=0.8, unlinked=0.6),
    Counting(WHOLE, least_share=0.02),
)
_LARGE_CORPUS = 500_000  # tokens; from here on, fewer rounds do as well
_MOST_PRUNED = 0.5
_PAIR_GROWTH = 0.7  # distinct pairs grow with about this power of the text
_WHOLE_ROUNDS = 2  # the last rounds, which read all of the corpus
_GROWTH = 3  # of the sample, from one round to the next
_SAMPLE_SHARDS = 32  # the least that a round reads: about half a million tokens
_JUMP_SHARDS = 24  # so few weights are settled by a sample


class Schedule(NamedTuple):
    method: Method
    ibm1_rounds: int
    later_rounds: int
    prune: float = 0


def schedule_for(
    method: Method, tokens: int, rounds: int | None, ibm1_rounds: int | None, prune: float | None
) -> Schedule:
    """`rounds` are those of the method's own model, and `ibm1_rounds` those that lead up to it."""
    for name, number, least in (("rounds", rounds, 1), ("IBM 1 rounds", ibm1_rounds, 0)):
        if number is not None and not least <= number <= MAX_ROUNDS:
            raise InputError(f"{name} must be from {least} to {MAX_ROUNDS:,}, not {number}")
    if prune is not None and method in TEXTBOOK_METHODS:
        raise InputError(f"{method} counts every link, and cannot be pruned")
    if prune is not None and not 0 <= prune <= _MOST_PRUNED:
        raise InputError(f"prune must be from 0 to {_MOST_PRUNED}, not {prune}")
    if method in ("ibm1", "merge"):
        if ibm1_rounds is not None:
            raise InputError(f"{method} has only one kind of round; set it with --rounds")
        return Schedule(method, rounds or 10, 0)
    first, later = (10, 5) if method == "ibm2" else (4, 4) if tokens >= _LARGE_CORPUS else (5, 6)
    first = first if ibm1_rounds is None else ibm1_rounds
    return Schedule(method, first, rounds or later, prune or 0)


def _stride(shards: int, rounds_left: int) -> int:
    """Early rounds settle only the frequent words, which a part of a large corpus does as well."""
    stride: int = _GROWTH ** max(rounds_left + 1 - _WHOLE_ROUNDS, 0)
    return max(min(stride, shards // _SAMPLE_SHARDS), 1)


class Trainer:
    """Trains one direction or, given both, trains them to agree on one table.

    A `base` is what an earlier text taught, in terms of the same words. Its counts stay as they
    are, and are added to this text's in every round (incremental EM; Neal and Hinton 1998).
    """

    def __init__(
        self,
        bitext: Bitext,
        forms: tuple[Forms, Forms],
        schedule: Schedule,
        ways: Sequence[int],
        base: Parameters | None = None,
    ) -> None:
        self.rounds: list[Round] = []
        self._bitext, self._place = bitext, bitext.place
        self._forms, self._guide = forms, Guide.of(bitext, forms)
        self._sample = Sample(bitext, forms) if self._guide else None
        self._words = forms[0].words, forms[1].words
        self._totals = [len(side.level(WHOLE).frequencies) for side in self._words]
        self._schedule, self._ways = schedule, ways
        self._base = base
        self._base_tables: dict[Smoothing, TranslationTable] = {}
        self._is_textbook = schedule.method in TEXTBOOK_METHODS
        pruned = _BACKOFF._replace(counting=_BACKOFF.counting._replace(prune=schedule.prune))
        self._stages = (_EXACT, _EXACT) if self._is_textbook else (_STEMS, pruned)
        uniform = Ibm1Positions(has_null=schedule.method != "merge")
        self._parameters = Parameters(
            NO_COUNTS,
            zero_counts(self._totals),
            self._stages[0].smoothing,
            dict.fromkeys(ways, uniform),
            zero_counts(self._totals),
        )

    def train(self) -> Parameters:
        _, ibm1_rounds, later_rounds, _ = self._schedule
        shards, total = self._bitext.shard_count, ibm1_rounds + later_rounds
        strides = [1 if self._is_textbook else _stride(shards, n) for n in reversed(range(total))]
        texts = [side.digest() for side in self._bitext.sides]
        if guided := self._bitext.similarities:
            texts += (xxh3_64_hexdigest(array.data) for array in (guided.pairs, guided.cells))
        if base := self._base:
            learned = [
                array for one in base.positions.values() for array in one.to_arrays().values()
            ]
            arrays = base.counts.keys, base.counts.counts, *base.null_counts, *base.seen, *learned
            texts += (xxh3_64_hexdigest(array.data) for array in arrays)
        checkpoint = self._place.checkpoint(
            texts, self._schedule, self._ways, self._stages, strides
        )
        if state := checkpoint and checkpoint.load():
            self._parameters, self.rounds = from_state(state)
            log.info(f"Resuming after round {len(self.rounds) // len(self._ways)} of {total}.")
        del state
        first = len(self.rounds) // len(self._ways)
        with progress("Training", sum(shards / stride for stride in strides[first:])) as advance:
            for done in range(first, total):
                if done == ibm1_rounds:
                    positions = {way: self._later_positions(way) for way in self._ways}
                    self._parameters = replace(self._parameters, positions=positions)
                is_later = done >= ibm1_rounds
                number = done + 1 - is_later * ibm1_rounds
                self._round(self._stages[is_later], number, strides[done], advance)
                if checkpoint:
                    checkpoint.save(lambda: to_state(self._parameters, self.rounds))
        self._base_tables.clear()
        whole = self._base.plus(self._parameters) if self._base else self._parameters
        self._parameters = replace(whole, counts=whole.counts.sorted())
        return self._parameters

    def _later_positions(self, way: int) -> Positions:
        if self._schedule.method == "ibm2":
            return Ibm2Positions.uniform(
                (both[way], both[1 - way]) for both in self._bitext.lengths()
            )
        if self._base:
            return self._base.positions[way]
        return DiagonalPositions() if self._schedule.method == "diagonal" else HmmPositions()

    def _round(
        self, stage: _Stage, number: int, stride: int, advance: Callable[[float], None]
    ) -> None:
        """Count under the old parameters, for the table of this stage."""
        expectation = self._expectation(stage, stride)
        expected_pairs = len(self._parameters.counts.keys)
        self._parameters = replace(self._parameters, counts=NO_COUNTS)  # to make room for the new
        sums = self._count(expectation, expected_pairs, advance)
        if self._sample and stage is not _STEMS:
            sums = self._sample.extrapolated(sums, expectation)
        counts, tally = sums
        if self._bitext.tokens >= _LARGE_CORPUS:
            release_memory()
        positions = {}
        for way, model in expectation.positions.items():
            self._record(model.name, way, number, tally.likelihoods[way], tally.seen[1 - way])
            positions[way] = model.reestimated(tally.positions[way])
        self._parameters = Parameters(
            counts, tally.null_counts, stage.smoothing, positions, tally.seen
        )

    def _expectation(self, stage: _Stage, stride: int) -> Expectation:
        old, (source, target) = self._parameters, self._forms
        table = TranslationTable(
            self._words,
            old.counts,
            old.null_counts,
            old.seen,
            old.smoothing,
            stage.leave_out,
            self._place.threads,
            self._base_table(old.smoothing),
        )
        has_jumps = any(isinstance(model, HmmPositions) for model in old.positions.values())
        sampled = -(-self._bitext.shard_count // stride)
        return Expectation(
            table.lookup(self._forms),
            self._guide,
            old.positions,
            (source.ids(WHOLE), target.ids(WHOLE)),
            self._totals,
            (source.ids(stage.counting.letters), target.ids(stage.counting.letters)),
            stage.counting,
            stride,
            stride * (max(sampled // _JUMP_SHARDS, 1) if has_jumps else 1),
        )

    def _base_table(self, smoothing: Smoothing) -> TranslationTable | None:
        # A textbook model has no back-off, so a link that it has never counted could not begin.
        if not (base := self._base) or (self._is_textbook and not self.rounds):
            return None
        if smoothing not in self._base_tables:
            counts, letters = base.counts, smoothing.stems[-1]
            if letters != WHOLE:
                counts = counts.merged(*(side.parents(letters) for side in self._words))
            self._base_tables[smoothing] = TranslationTable(
                self._words,
                counts,
                base.null_counts,
                base.seen,
                smoothing,
                threads=self._place.threads,
            )
        return self._base_tables[smoothing]

    def _count(
        self, expectation: Expectation, expected_pairs: int, advance: Callable[[float], None]
    ) -> Sums:
        bitext, cluster = self._bitext, self._place.cluster
        if cluster:
            with cluster.share(expectation.over_chunk) as start:
                sums = cluster.reduce(add_sums, map(start, bitext.chunks))
            self._require(len(sums.pairs.keys), 1 / expectation.stride)
            advance(bitext.shard_count / expectation.stride)
            return sums
        counter, done = PairCounter(expected_pairs), count(1)

        def watch() -> None:
            self._require(len(counter), next(done) / bitext.shard_count)
            advance(1)

        numbers = range(bitext.shard_count)
        return expectation.over(bitext.shard, numbers, counter, self._place.threads, watch)

    def _require(self, pairs: int, share_read: float) -> None:
        """Refuse as soon as the pairs so far do not fit, and tell what all of them would take."""
        held = len(self._base.counts.keys) if self._base else 0
        least, most = (
            self._bitext.working_bytes + PAIR_BYTES * (held + number)
            for number in (pairs, pairs / share_read**_PAIR_GROWTH)
        )
        advice = "shrink it with --method joint"
        if not self._is_textbook:
            advice = f"shrink it with a --prune above {self._schedule.prune:g}"
        self._place.require(least, "the alignment model", advice, most)

    def _record(
        self, model: str, way: int, number: int, ratio_likelihood: int, seen: Int64s
    ) -> None:
        tokens = int(seen.sum())
        of_unigrams = float((seen * np.log(self._words[1 - way].unigram)).sum())
        likelihood = ratio_likelihood / ONE + of_unigrams
        self.rounds.append(Round(model, DIRECTIONS[way], number, likelihood, tokens))
        measure = "log-score with the encoder" if self._guide else "log-likelihood"
        log.info(
            f"{model} round {number}, {DIRECTIONS[way]}: {measure} {likelihood:,.1f} "
            f"({likelihood / max(tokens, 1):.4f} a token, over {tokens:,})"
        )
