"""`Aligner`, the public face of the engine."""

from collections.abc import Iterator
from typing import Protocol, Self

from diglot.align.alignment import Alignment, alignments_of
from diglot.align.answers import decoded, parts_of, write_answers
from diglot.align.bitext import MAX_TOKENS, BitextReader
from diglot.align.em.parameters import Round
from diglot.align.encoder.similarity import Guidance
from diglot.align.lexicon import Lexicon, Translation
from diglot.align.model import AlignmentModel, Decoding, Training
from diglot.align.options import (
    DIRECTIONS,
    LEAST_PROBABILITY,
    Direction,
    Heuristic,
    Method,
    OneWay,
    Subwords,
    TableFormat,
)
from diglot.align.storage import KIND, from_bundle, load_alignment_model, to_bundle
from diglot.align.words import WHOLE
from diglot.core.arrays import Float64s
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, open_output
from diglot.core.outputs import ModelOutput, check_outputs
from diglot.core.progress import counted, log
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.core.store import Bundle, save_bundle, save_or_rescue
from diglot.corpus.outputs import inputs_of
from diglot.corpus.reading import Pairs
from diglot.text.word_rules import CURRENT


class Aligner:
    """A word aligner. It never changes once trained, so threads can share it.

    *Pairs* are what `read_corpus` returns, or any iterable of (source, target) strings. In the
    forward direction each target word picks a source word; in the reverse, the other way round.

    >>> pairs = [("the house", "la maison"), ("the flower", "la fleur"), ("a flower", "une fleur")]
    >>> Aligner.train(pairs).align_pair("a house", "une maison").links
    [(0, 0), (1, 1)]
    """

    def __init__(self, model: AlignmentModel) -> None:
        """Not for direct use: see `train` and `load`."""
        self._model = model
        self._lexicons: dict[int, Lexicon] = {}

    def __repr__(self) -> str:
        model = self._model
        source, target = (len(side.level(WHOLE).vocabulary) for side in model.words)
        ways = "both directions" if model.direction == "both" else model.direction
        text = "raw" if model.tokenize else "tokenised"
        words = f"{source:,} source and {counted(target, 'target word')}"
        return f"<Aligner: {model.method}, {ways}, {text} text, {words}>"

    def __getstate__(self) -> Bundle:
        return to_bundle(self._model)

    def __setstate__(self, bundle: Bundle) -> None:
        Aligner.__init__(self, from_bundle(bundle))

    @classmethod
    def train(
        cls,
        pairs: Pairs,
        *,
        method: Method = "joint",
        direction: Direction = "both",
        rounds: int | None = None,
        ibm1_rounds: int | None = None,
        prune: float | None = None,
        encoder: str | None = None,
        encoder_sample: int | None = None,
        tokenize: bool = False,
        subwords: Subwords | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> Self:
        """Learn from pairs.

        rounds: of EM with the method's own model.
        ibm1_rounds: of EM with IBM 1 before those.
        prune: count no link with a smaller posterior, which makes the model smaller.
        encoder: a multilingual encoder, by Hugging Face name or folder, that guides training.
        encoder_sample: the most pairs that it reads; 5,000 by default.
        tokenize: split text with `diglot.tokenize`, not at whitespace. The model remembers this.
        subwords: the text is in "sentencepiece" or "bpe" pieces; learn the words that they spell.
        memory, temp_dir, scheduler: see docs/large-corpora.md.
        """
        training = Training(method, direction, rounds, ibm1_rounds, prune)
        guidance = Guidance(encoder, encoder_sample, method)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            bitext = BitextReader(pairs, place, tokenize, subwords=subwords).whole()
            return cls(training.run(guidance.for_training(bitext)))

    def adapt(
        self,
        pairs: Pairs,
        *,
        rounds: int | None = None,
        ibm1_rounds: int | None = None,
        prune: float | None = None,
        encoder: str | None = None,
        encoder_sample: int | None = None,
        tokenize: bool | None = None,
        subwords: Subwords | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> Self:
        """A new aligner that has also learned from these pairs, their new words included.

        The old text is not needed. The options are those of `train`; `tokenize` defaults to its.
        """
        base = self._model
        training = Training(base.method, base.direction, rounds, ibm1_rounds, prune)
        guidance = Guidance(encoder, encoder_sample, base.method)
        tokenize = base.tokenize if tokenize is None else tokenize
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            bitext = BitextReader(pairs, place, tokenize, base.rules, subwords=subwords).whole()
            return type(self)(training.run(guidance.for_training(bitext), base))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved aligner, or the one inside a `TranslationModel`."""
        return cls(load_alignment_model(path))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model as a folder. `path` holds the old model or the new one throughout.

        force: replace a model of another kind too.
        """
        save_bundle(to_bundle(self._model), path, force=force)

    @property
    def method(self) -> Method:
        """The kind of model that was trained, such as "joint" or "ibm1"."""
        return self._model.method

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The rounds of training, each with its log-likelihood."""
        return self._model.rounds

    def align(
        self,
        pairs: Pairs,
        *,
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        tokenize: bool | None = None,
        subwords: Subwords | None = None,
        encoder: str | None = None,
        threads: int | None = None,
    ) -> list[Alignment]:
        """One alignment for each pair, in order. `direction` and `tokenize` default to training's.

        Both directions are joined by the heuristic `symmetrize`, or by a `threshold` on their mean
        posterior. By default `joint` uses a threshold, and other methods grow-diag-final-and.
        An `encoder` reads every pair, and its similarities count beside the model's own.
        With `subwords`, words are aligned, and the tokens and links are those of their pieces.
        """
        return list(
            self.stream(
                pairs,
                at_once=False,
                direction=direction,
                symmetrize=symmetrize,
                threshold=threshold,
                tokenize=tokenize,
                subwords=subwords,
                encoder=encoder,
                threads=threads,
            )
        )

    def stream(
        self,
        pairs: Pairs,
        *,
        at_once: bool | None = None,
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        tokenize: bool | None = None,
        subwords: Subwords | None = None,
        encoder: str | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> Iterator[Alignment]:
        """`align` as the pairs are read, so that they need neither fit in memory nor end.

        at_once: answer each pair before waiting for the next, as `--stream` does. That is the
            default for an iterator. Otherwise some thousands are read at a time, which is faster.
        """
        model, wanted = self._model, Decoding(direction, symmetrize, threshold)
        model.ways_for(wanted)
        guidance = Guidance(encoder, method=self.method)
        tokenize = model.tokenize if tokenize is None else tokenize
        if at_once is None:
            at_once = isinstance(pairs, Iterator) and scheduler is None
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            reader = BitextReader(pairs, place, tokenize, model.rules, True, subwords)
            for bitext in map(guidance.for_all, parts_of(reader, at_once=at_once)):
                yield from alignments_of(bitext, decoded(model, bitext, wanted))

    def write_links(
        self,
        pairs: Pairs,
        path: PathLike,
        *,
        json: bool = False,
        at_once: bool = False,
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        tokenize: bool = False,
        subwords: Subwords | None = None,
        encoder: str | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> None:
        """`align` into a file, or "-", as a line of i-j links for each pair. It makes no objects.

        json: write JSON lines with tokens, confidences and scores, as `tokenize` does too unless
            the links are over `subwords`.
        at_once: write each pair's line before waiting for the next.
        """
        model, wanted = (
            model_of(self, tokenize=tokenize),
            Decoding(direction, symmetrize, threshold),
        )
        json = json or (tokenize and not subwords)
        model.ways_for(wanted)
        check_outputs(path, inputs=inputs_of(pairs))
        guidance = Guidance(encoder, method=self.method)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            reader = BitextReader(pairs, place, tokenize, model.rules, json, subwords)
            parts = parts_of(reader, at_once=True) if at_once else [reader.whole()]
            write_answers(model, map(guidance.for_all, parts), wanted, path)

    @classmethod
    def train_and_write_links(
        cls,
        pairs: Pairs,
        path: PathLike,
        *,
        save: PathLike | None = None,
        base: "Aligner | None" = None,
        json: bool = False,
        method: Method = "joint",
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        rounds: int | None = None,
        ibm1_rounds: int | None = None,
        prune: float | None = None,
        tokenize: bool = False,
        subwords: Subwords | None = None,
        encoder_sample: int | None = None,
        encoder: str | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
        force: bool = False,
    ) -> Self:
        """`train` and `write_links` with one reading of the pairs, as `diglot align` does it.

        save: a folder for the model, which is written before the links are.
        base: an aligner to `adapt`, whose method is then used.
        force: let it replace a model of another kind too.
        """
        wanted = Decoding(direction, symmetrize, threshold)
        json = json or (tokenize and not subwords)
        old, rules = None, CURRENT
        if base:
            if method not in ("joint", base.method):
                raise InputError(f"a model of the method {base.method} cannot become {method}")
            old = model_of(base, tokenize=tokenize)
            old.ways_for(wanted)
            method, direction, rules = old.method, old.direction, old.rules
        training = Training(method, direction or "both", rounds, ibm1_rounds, prune)
        wanted.check(method)
        guidance = Guidance(encoder, encoder_sample, method)
        model = [ModelOutput(save, KIND, force)] if save else []
        check_outputs(path, *model, inputs=inputs_of(pairs))
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            bitext = BitextReader(pairs, place, tokenize, rules, json, subwords).whole()
            bitext = guidance.for_training(bitext)
            aligner = cls(training.run(bitext, old))
            if save:
                save_or_rescue(aligner, save, force=force)
            write_answers(aligner._model, [bitext], wanted, path)
        return aligner

    def align_pair(self, source: str, target: str, *, encoder: str | None = None) -> Alignment:
        """`align` for one pair."""
        return self.align([(source, target)], encoder=encoder, threads=1)[0]

    def translations(
        self, word: str | None, k: int | None = 10, *, direction: OneWay | None = None
    ) -> list[Translation]:
        """The k likeliest translations of a source word or, in reverse, of a target word.

        None is the NULL word. An unknown word has no translations.
        """
        return self._lexicon(direction).translations(word, k)

    def probability(
        self, word: str, given: str | None, *, direction: OneWay | None = None
    ) -> float:
        """t(word | given). Forward, `given` is a source word; None is the NULL word."""
        return self._lexicon(direction).probability(word, given)

    def lexicon(
        self, *, direction: OneWay | None = None, min_probability: float = LEAST_PROBABILITY
    ) -> Iterator[tuple[str, list[Translation]]]:
        """Each word with its translations, the most frequent word first."""
        return self._lexicon(direction).rows(min_probability)

    def export_lexicon(
        self,
        path: PathLike,
        *,
        format: TableFormat = "tsv",
        direction: OneWay | None = None,
        min_probability: float = LEAST_PROBABILITY,
    ) -> None:
        """Write the lexical table as TSV, as fast_align's table, or as a shortlist for Marian."""
        with open_output(path) as stream:
            self._lexicon(direction).export(stream, format, min_probability)

    def alignment_table(
        self, source_length: int, target_length: int, *, direction: OneWay | None = None
    ) -> Float64s:
        """Where words look for their links in a pair of these lengths. Each row sums to 1.

        Forward, column 0 is NULL and column i + 1 is source word i. Row j is target word j or, for
        an HMM, the word after a link to source word j - 1; row 0 is then the sentence's start.
        """
        lengths = source_length, target_length
        if not 1 <= min(lengths) <= max(lengths) <= MAX_TOKENS:
            raise InputError(f"lengths must be from 1 to {MAX_TOKENS:,}, not {lengths}")
        way = self._way(direction)
        return self._model.parameters_of(way).positions[way].table(lengths[way], lengths[1 - way])

    def _way(self, direction: OneWay | None) -> int:
        """The direction asked for or else, if it was trained, forward."""
        if direction is None:
            return int(self._model.direction == "reverse")
        check_choice("direction", direction, DIRECTIONS[:2])
        return DIRECTIONS.index(direction)

    def _lexicon(self, direction: OneWay | None) -> Lexicon:
        way = self._way(direction)
        if way not in self._lexicons:
            self._lexicons[way] = Lexicon(self._model, way)
        return self._lexicons[way]


class HasAligner(Protocol):
    """As a `TranslationModel` has."""

    @property
    def aligner(self) -> Aligner: ...


def model_of(given: Aligner | HasAligner, *, tokenize: bool = True) -> AlignmentModel:
    """For a job that takes either, and will split its text so."""
    if not isinstance(aligner := getattr(given, "aligner", given), Aligner):
        raise InputError(f"expected a TranslationModel or an Aligner, and got {str(given)[:80]}")
    if aligner._model.tokenize and not tokenize:
        log.info("The model learned from raw text; if this text is raw too, add --tokenize.")
    return aligner._model
