"""`Aligner`, the public face of the engine."""

from collections.abc import Iterator
from typing import Self

from diglot.align.alignment import Alignment, alignments_of, json_line
from diglot.align.bitext import MAX_TOKENS, Bitext, read_bitext
from diglot.align.em.parameters import Round
from diglot.align.encoder.similarity import Guidance
from diglot.align.lexicon import Lexicon, Translation
from diglot.align.links.arrays import pharaoh
from diglot.align.model import AlignmentModel, Decoding, Training
from diglot.align.options import (
    DIRECTIONS,
    LEAST_PROBABILITY,
    Direction,
    Heuristic,
    Method,
    OneWay,
    TableFormat,
)
from diglot.align.storage import KIND, load_alignment_model, to_bundle
from diglot.core.arrays import Float64s
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, open_output
from diglot.core.outputs import ModelOutput, check_outputs
from diglot.core.progress import counted, log
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.core.store import save_bundle, save_or_rescue
from diglot.corpus.outputs import inputs_of
from diglot.corpus.reading import Pairs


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
        memory, temp_dir, scheduler: see docs/large-corpora.md.
        """
        training = Training(method, direction, rounds, ibm1_rounds, prune)
        guidance = Guidance(encoder, encoder_sample, method)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            return cls(
                training.run(guidance.for_training(read_bitext(pairs, place, tokenize=tokenize)))
            )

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
        encoder: str | None = None,
        threads: int | None = None,
    ) -> list[Alignment]:
        """One alignment for each pair, in order. `direction` and `tokenize` default to training's.

        Both directions are joined by the heuristic `symmetrize`, or by a `threshold` on their mean
        posterior. By default `joint` uses a threshold, and other methods grow-diag-final-and.
        An `encoder` reads every pair, and its similarities count beside the model's own.
        """
        wanted = Decoding(direction, symmetrize, threshold)
        return list(self._stream(pairs, wanted, tokenize, encoder, Workplace(threads)))

    def stream(
        self,
        pairs: Pairs,
        *,
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        tokenize: bool | None = None,
        encoder: str | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> Iterator[Alignment]:
        """`align` for a corpus whose alignments would not all fit in memory."""
        wanted = Decoding(direction, symmetrize, threshold)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            yield from self._stream(pairs, wanted, tokenize, encoder, place)

    def write_links(
        self,
        pairs: Pairs,
        path: PathLike,
        *,
        json: bool = False,
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        tokenize: bool = False,
        encoder: str | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> None:
        """`align` into a file, or "-", as a line of i-j links for each pair. It makes no objects.

        json: write JSON lines with tokens, confidences and scores, as `tokenize` does too.
        """
        wanted, json = Decoding(direction, symmetrize, threshold), json or tokenize
        wanted.check(self.method)
        check_outputs(path, inputs=inputs_of(pairs))
        guidance = Guidance(encoder, method=self.method)
        if self._model.tokenize and not tokenize:
            log.info("The model learned from raw text; if this text is raw too, add --tokenize.")
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            rules = self._model.rules
            bitext = read_bitext(pairs, place, tokenize=tokenize, rules=rules, keep_text=json)
            self._write(guidance.for_all(bitext), wanted, path)

    @classmethod
    def train_and_write_links(
        cls,
        pairs: Pairs,
        path: PathLike,
        *,
        save: PathLike | None = None,
        json: bool = False,
        method: Method = "joint",
        direction: Direction | None = None,
        symmetrize: Heuristic | None = None,
        threshold: float | None = None,
        rounds: int | None = None,
        ibm1_rounds: int | None = None,
        prune: float | None = None,
        tokenize: bool = False,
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
        force: let it replace a model of another kind too.
        """
        training = Training(method, direction or "both", rounds, ibm1_rounds, prune)
        wanted, json = Decoding(direction, symmetrize, threshold), json or tokenize
        wanted.check(method)
        guidance = Guidance(encoder, encoder_sample, method)
        model = [ModelOutput(save, KIND, force)] if save else []
        check_outputs(path, *model, inputs=inputs_of(pairs))
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            bitext = read_bitext(pairs, place, tokenize=tokenize, keep_text=json)
            bitext = guidance.for_training(bitext)
            aligner = cls(training.run(bitext))
            if save:
                save_or_rescue(aligner, save, force=force)
            aligner._write(bitext, wanted, path)
        return aligner

    def _write(self, bitext: Bitext, wanted: Decoding, path: PathLike) -> None:
        """As JSON if the bitext has kept its text."""
        links, results = 0, self._model.decode(bitext, wanted)
        with open_output(path) as stream:
            if bitext.text:
                for alignment in alignments_of(bitext, results):
                    stream.write(f"{json_line(alignment)}\n".encode())
                    links += len(alignment.links)
            else:
                for shard in results:
                    stream.write(pharaoh(shard.links))
                    links += len(shard.links.keys)
        log.info(f"Found {counted(links, 'link')} in {bitext.summary()}.")

    def _stream(
        self,
        pairs: Pairs,
        wanted: Decoding,
        tokenize: bool | None,
        encoder: str | None,
        place: Workplace,
    ) -> Iterator[Alignment]:
        tokenize = self._model.tokenize if tokenize is None else tokenize
        guidance = Guidance(encoder, method=self.method)
        rules = self._model.rules
        bitext = guidance.for_all(
            read_bitext(pairs, place, tokenize=tokenize, rules=rules, keep_text=True)
        )
        return alignments_of(bitext, self._model.decode(bitext, wanted))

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
