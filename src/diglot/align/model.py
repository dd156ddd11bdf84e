"""A trained alignment model: how it is made, and how it is applied to a bitext."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from diglot.align.bitext import Bitext, Shard
from diglot.align.decoding import Decoded, agreed_links, best_links, merge_scores, rate_links
from diglot.align.grids import Grids
from diglot.align.options import (
    DIRECTIONS,
    FORWARD,
    HEURISTICS,
    METHODS,
    REVERSE,
    Direction,
    Heuristic,
    Method,
    ways_of,
)
from diglot.align.positions import normalize
from diglot.align.symmetrization import symmetrize_links
from diglot.align.training import TEXTBOOK_METHODS, Parameters, Round, Trainer, schedule_for
from diglot.align.translation import TranslationTable, unigram
from diglot.align.words import WHOLE, Forms, Words
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import progress
from diglot.core.shards import map_shards

_THRESHOLD = 0.6


@dataclass(frozen=True)
class Decoding:
    """Which links are wanted. What is None takes the model's default."""

    direction: Direction | None = None
    symmetrize: Heuristic | None = None
    threshold: float | None = None

    def check(self, method: Method) -> None:
        check_choice("direction", self.direction or "both", DIRECTIONS)
        if self.symmetrize is not None:
            check_choice("heuristic", self.symmetrize, HEURISTICS)
            if method == "merge":
                raise InputError("merge already joins both directions, and cannot be symmetrised")
        if self.threshold is not None:
            if not 0 < self.threshold < 1:
                raise InputError(f"the threshold must be between 0 and 1, not {self.threshold}")
            if self.symmetrize or method == "merge":
                raise InputError("a threshold goes with neither --symmetrize nor merge")
        if (self.symmetrize or self.threshold) and self.direction in ("forward", "reverse"):
            raise InputError("--symmetrize and --threshold need --direction both")


@dataclass(frozen=True)
class AlignmentModel:
    method: Method
    direction: Direction
    tokenize: bool
    words: tuple[Words, Words]
    parameters: tuple[Parameters, ...]  # `joint` has one for both directions; others one for each
    rounds: tuple[Round, ...]
    threshold: float = _THRESHOLD

    def parameters_of(self, way: int) -> Parameters:
        for parameters in self.parameters:
            if way in parameters.positions:
                return parameters
        raise InputError(f"this model was trained only in the {self.direction} direction")

    def decode(self, bitext: Bitext, wanted: Decoding, threads: int | None) -> Iterator[Decoded]:
        """Yield the links of each shard, in order. A pair's links depend on no other pair."""
        wanted.check(self.method)
        joining = wanted.symmetrize or wanted.threshold
        ways = ways_of(wanted.direction or ("both" if joining else self.direction))
        if self.method == "merge":
            ways = ways[:1]
        for way in ways:
            self.parameters_of(way)
        grids_of = Scorer(self, bitext)

        def decode_shard(shard: Shard) -> Decoded:
            grids = grids_of.posteriors(shard, ways)
            if len(ways) == 1:
                links = best_links(grids[ways[0]], ways[0], ties_to_last=self.method != "merge")
            elif wanted.threshold or (self.method == "joint" and not wanted.symmetrize):
                links = agreed_links(grids, wanted.threshold or self.threshold)
            else:
                forward, reverse = (best_links(grids[way], way) for way in ways)
                heuristic = wanted.symmetrize or "grow-diag-final-and"
                links = symmetrize_links(forward, reverse, heuristic, threads=1)
            return rate_links(links, grids, ways)

        with progress("Aligning", len(bitext.shards)) as advance:
            for decoded in map_shards(decode_shard, bitext.shards, threads):
                yield decoded
                advance(1)

    @cached_property
    def tables(self) -> list[TranslationTable]:
        return [
            TranslationTable(self.words, part.counts, part.null_counts, part.seen, part.smoothing)
            for part in self.parameters
        ]


class Scorer:
    """A model made ready for the words of one bitext."""

    def __init__(self, model: AlignmentModel, bitext: Bitext) -> None:
        self._model = model
        self.forms = _forms(model.words, bitext)
        self.factors = [table.factors(self.forms) for table in model.tables]

    def translation_grids(self, shard: Shard) -> tuple[Grids, Grids]:
        tables = self._model.tables
        filled = [table.grids(shard, f) for table, f in zip(tables, self.factors, strict=True)]
        return filled[0][FORWARD], filled[-1][REVERSE]

    def posteriors(self, shard: Shard, ways: tuple[int, ...]) -> tuple[Grids, Grids]:
        """Forward and reverse grids, of which those in `ways` hold posteriors."""
        grids = self.translation_grids(shard)
        for way in ways:
            if self._model.method == "merge":
                sides = [
                    (text, unigram(forms.words)[forms.ids(WHOLE)])
                    for text, forms in zip(shard, self.forms, strict=True)
                ]
                merge_scores(grids[way], grids[1 - way], sides[1 - way], sides[way])
                normalize(grids[way])
            else:
                self._model.parameters_of(way).positions[way].to_posteriors(grids[way], None)
        return grids


@dataclass(frozen=True)
class Training:
    """How a model is trained."""

    method: Method = "joint"
    direction: Direction = "both"
    rounds: int | None = None
    ibm1_rounds: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("direction", self.direction, DIRECTIONS)
        schedule_for(self.method, 0, self.rounds, self.ibm1_rounds)

    def run(self, bitext: Bitext, threads: int | None) -> AlignmentModel:
        if not bitext.lengths[0].any():
            raise InputError(f"{bitext.name}: nothing to learn from ({bitext.summary()})")
        fold = self.method not in TEXTBOOK_METHODS
        source, target = map_shards(lambda side: Words.learn(side, fold), bitext.sides, threads)
        trainer = Trainer(bitext, _forms((source, target), bitext), threads)
        tokens = source.tokens + target.tokens
        schedule = schedule_for(self.method, tokens, self.rounds, self.ibm1_rounds)
        ways = ways_of("both" if self.method in ("joint", "merge") else self.direction)
        groups = [ways] if self.method == "joint" else [(way,) for way in ways]
        parameters = tuple(trainer.train(schedule, group) for group in groups)
        rounds = tuple(trainer.rounds)
        return AlignmentModel(
            self.method, self.direction, bitext.tokenized, (source, target), parameters, rounds
        )


def _forms(words: tuple[Words, Words], bitext: Bitext) -> tuple[Forms, Forms]:
    return Forms(words[0], bitext.sides[0].vocabulary), Forms(words[1], bitext.sides[1].vocabulary)
