"""A trained alignment model: how it is made, and how it is applied to a bitext."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from diglot.align.bitext import Bitext, Chunk, Shard
from diglot.align.em.parameters import Parameters, Round
from diglot.align.em.positions import normalize
from diglot.align.em.training import PAIR_BYTES, Trainer, schedule_for
from diglot.align.em.translation import TranslationTable
from diglot.align.encoder.guide import Guide
from diglot.align.encoder.selection import reselected
from diglot.align.grids import Grids
from diglot.align.links.decoding import Decoded, agreed_links, best_links, merge_scores, rate_links
from diglot.align.links.symmetrization import symmetrize_links
from diglot.align.options import (
    DIRECTIONS,
    FORWARD,
    HEURISTICS,
    METHODS,
    REVERSE,
    TEXTBOOK_METHODS,
    Direction,
    Heuristic,
    Method,
    ways_of,
)
from diglot.align.words import WHOLE, Forms, Words
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import progress
from diglot.core.runtime.shards import map_shards
from diglot.text.word_rules import WordRules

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
    rules: WordRules
    words: tuple[Words, Words]
    parameters: tuple[Parameters, ...]  # `joint` has one for both directions; others one for each
    rounds: tuple[Round, ...]
    threshold: float = _THRESHOLD

    def parameters_of(self, way: int) -> Parameters:
        for parameters in self.parameters:
            if way in parameters.positions:
                return parameters
        raise InputError(f"this model was trained only in the {self.direction} direction")

    def ways_for(self, wanted: Decoding) -> tuple[int, ...]:
        """The directions that give these links. It refuses links that the model cannot give."""
        wanted.check(self.method)
        joining = wanted.symmetrize or wanted.threshold
        ways = ways_of(wanted.direction or ("both" if joining else self.direction))
        if self.method == "merge":
            ways = ways[:1]
        for way in ways:
            self.parameters_of(way)
        return ways

    def decode(self, bitext: Bitext, wanted: Decoding) -> Iterator[Decoded]:
        """Yield the links of each shard, in order. A pair's links depend on no other pair."""
        ways, joining = self.ways_for(wanted), wanted.symmetrize or wanted.threshold
        if self.method == "joint" and not joining:
            wanted = replace(wanted, threshold=self.threshold)
        place = bitext.place
        place.require(bitext.working_bytes + self.size, "aligning with this model")
        decoder = _Decoder(Scorer(self, bitext), ways, wanted, is_default=not joining)
        with ExitStack() as stack:
            advance = stack.enter_context(progress("Aligning", bitext.shard_count))
            results: Iterable[Decoded]
            if place.cluster:
                start = stack.enter_context(place.cluster.share(decoder.over_chunk))
                results = chain.from_iterable(place.cluster.in_order(map(start, bitext.chunks)))
            else:
                numbers = range(bitext.shard_count)
                results = map_shards(lambda n: decoder(n, bitext.shard(n)), numbers, place.threads)
            for decoded in results:
                yield decoded
                advance(1)

    @property
    def size(self) -> int:
        """The most memory that its counts and tables take."""
        return PAIR_BYTES * max(len(part.counts.keys) for part in self.parameters)

    @cached_property
    def tables(self) -> list[TranslationTable]:
        return [
            TranslationTable(self.words, part.counts, part.null_counts, part.seen, part.smoothing)
            for part in self.parameters
        ]


class Scorer:
    """A model made ready for the words of one bitext. It holds only arrays, so it travels well."""

    def __init__(self, model: AlignmentModel, bitext: Bitext) -> None:
        forms = _forms(model.words, bitext)
        self.guide = Guide.of(bitext, forms)
        self.is_merge = model.method == "merge"
        self.lookups = [table.lookup(forms) for table in model.tables]
        self.positions = {w: p for part in model.parameters for w, p in part.positions.items()}
        self._unigrams = [f.words.unigram[f.ids(WHOLE)] for f in forms if self.is_merge]

    def translation_grids(self, shard: Shard) -> tuple[Grids, Grids]:
        filled = [lookup.grids(shard) for lookup in self.lookups]
        return filled[0][FORWARD], filled[-1][REVERSE]

    def posteriors(self, number: int, shard: Shard, ways: tuple[int, ...]) -> tuple[Grids, Grids]:
        """Both grids of the shard with this number. Those in `ways` hold posteriors."""
        grids = self.translation_grids(shard)
        if self.guide:
            self.guide.blend(number, shard, grids)
        for way in ways:
            if self.is_merge:
                sides = list(zip(shard, self._unigrams, strict=True))
                merge_scores(grids[way], grids[1 - way], sides[1 - way], sides[way])
                normalize(grids[way])
            else:
                self.positions[way].to_posteriors(grids[way], None)
        return grids


@dataclass(frozen=True)
class _Decoder:
    scorer: Scorer
    ways: tuple[int, ...]
    wanted: Decoding
    is_default: bool  # no threshold or heuristic was asked for

    def __call__(self, number: int, shard: Shard) -> Decoded:
        grids, ways = self.scorer.posteriors(number, shard, self.ways), self.ways
        if len(ways) == 1:
            links = best_links(grids[ways[0]], ways[0], ties_to_last=not self.scorer.is_merge)
        elif self.wanted.threshold:
            links = agreed_links(grids, self.wanted.threshold)
            if self.is_default and (guide := self.scorer.guide):
                links = reselected(links, guide.views(number, shard, grids))
        else:
            forward, reverse = (best_links(grids[way], way) for way in ways)
            heuristic = self.wanted.symmetrize or "grow-diag-final-and"
            links = symmetrize_links(forward, reverse, heuristic, threads=1)
        return rate_links(links, grids, ways)

    def over_chunk(self, chunk: Chunk) -> list[Decoded]:
        return [self(number, shard) for number, shard in enumerate(chunk.shards, chunk.first)]


@dataclass(frozen=True)
class Training:
    """How a model is trained."""

    method: Method = "joint"
    direction: Direction = "both"
    rounds: int | None = None
    ibm1_rounds: int | None = None
    prune: float | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("direction", self.direction, DIRECTIONS)
        schedule_for(self.method, 0, self.rounds, self.ibm1_rounds, self.prune)

    def run(self, bitext: Bitext, base: AlignmentModel | None = None) -> AlignmentModel:
        """Go on from `base`, if there is one. It must have this method and direction."""
        if not bitext.tokens:
            raise InputError(f"{bitext.name}: nothing to learn from ({bitext.summary()})")
        held = base.size if base else 0
        bitext.place.require(bitext.working_bytes + held, f"aligning {bitext.name}")
        fold = None if self.method in TEXTBOOK_METHODS else bitext.rules.fold_column
        learn = partial(Words.learn, fold=fold)
        source, target = map_shards(learn, bitext.sides, bitext.place.threads)
        if base:
            source, target = base.words[0].plus(source), base.words[1].plus(target)
        forms = _forms((source, target), bitext)
        settings = self.rounds, self.ibm1_rounds, self.prune
        schedule = schedule_for(self.method, bitext.tokens, *settings)
        ways = ways_of("both" if self.method in ("joint", "merge") else self.direction)
        groups = [ways] if self.method == "joint" else [(way,) for way in ways]
        bases = [
            base.parameters_of(group[0]).renumbered(base.words, (source, target)) if base else None
            for group in groups
        ]
        trainers = list(map(partial(Trainer, bitext, forms, schedule), groups, bases))
        parameters = tuple(trainer.train() for trainer in trainers)
        rounds = tuple(one for trainer in trainers for one in trainer.rounds)
        if base:
            words, rounds = (source, target), base.rounds + rounds
            return replace(base, words=words, parameters=parameters, rounds=rounds)
        return AlignmentModel(
            self.method,
            self.direction,
            bitext.tokenized,
            bitext.rules,
            (source, target),
            parameters,
            rounds,
        )


def _forms(words: tuple[Words, Words], bitext: Bitext) -> tuple[Forms, Forms]:
    return Forms(words[0], bitext.sides[0].vocabulary), Forms(words[1], bitext.sides[1].vocabulary)
