"""`LanguageModel`, the public face of the engine."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property
from itertools import compress
from operator import index as as_integer
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from diglot.core.arrays import Float64s, Int32s
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.progress import counted, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.threads import thread_count
from diglot.core.store import Bundle, load_bundle, save_bundle
from diglot.core.tokens import Sentences
from diglot.lm import decoding
from diglot.lm.decoding import State
from diglot.lm.mixing.mixture import Mixture, Model, from_bundle
from diglot.lm.mixing.weights import checked_weights, tuned_weights
from diglot.lm.ngrams import KIND, VERSION, Ngrams
from diglot.lm.savings import Savings, typed_spans
from diglot.lm.scoring import Score, Scored, SentenceScore, log10s_of
from diglot.lm.search.explain import Explanation
from diglot.lm.search.explain import Prediction as Prediction
from diglot.lm.search.joins import JOINS
from diglot.lm.single import Single
from diglot.lm.text import (
    Sentence,
    Shard,
    Text,
    encode_block,
    intern_shard,
    is_piped,
    name_of,
    note_blank_lines,
    read_shards,
    split_at_ascii_spaces,
    split_sentence,
)
from diglot.lm.word_table import WordTable
from diglot.lm.words import END, FIRST_WORD, MARKERS, START, UNK, encode, prefix_range

if TYPE_CHECKING:
    from diglot.core.runtime.workplace import Memory, Scheduler

_Result = TypeVar("_Result")


class LanguageModel:
    """An n-gram model with exact top-k prediction. It never changes, so threads can share it.

    A *sentence* or *history* is a list of words, or a string that is split as the training text
    was. A *text* is the path of a file with a sentence on each line, or an iterable of sentences.
    `encoding` is that of the files, unless they start with a byte-order mark.

    >>> model = LanguageModel.train(["I love you", "I love tea", "we love you"], order=2)
    >>> [word for word, _ in model.predict("I love", k=2)]
    ['you', 'tea']
    """

    def __init__(self, ngrams: Ngrams | Mixture) -> None:
        """Not for direct use: see `train`, `load`, `import_arpa` and `mix`."""
        self._ngrams: Model = ngrams if isinstance(ngrams, Mixture) else Single.of(ngrams)
        plain = split_at_ascii_spaces if ngrams.settings.get("ascii_spaces") else None
        self._split = ngrams.rules.split if ngrams.settings["tokenize"] else plain

    @classmethod
    def train(
        cls,
        text: Text,
        *,
        order: int = 5,
        smoothing: str = "mkn",
        tokenize: bool = False,
        prune: Sequence[int] = (),
        max_vocabulary: int | None = None,
        skip_weights: str = "fitted",
        held_out: Text | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        memory: "Memory" = None,
        temp_dir: PathLike | None = None,
        scheduler: "Scheduler" = None,
    ) -> "LanguageModel":
        """Estimate a model.

        smoothing: "mkn" (Modified Kneser-Ney, orders 1 to 6) or "glm" (the Generalized Language
            Model, orders 2 to 5).
        tokenize: split strings with `diglot.tokenize`, not at whitespace.
        prune: for each order, drop the n-grams seen at most this often. The last count also serves
            the higher orders. Dropped words count as `<unk>`.
        max_vocabulary: keep this many of the commonest words. The others count as `<unk>`.
        skip_weights: "fitted" or "equal", for the GLM.
        held_out: other text to fit the skip weights on, in place of lines of `text`.
        memory, temp_dir, scheduler: see docs/large-corpora.md.
        """
        from diglot.core.runtime.workplace import Workplace
        from diglot.lm.building.reading import read_whole
        from diglot.lm.building.training import Recipe, train_ngrams

        cap = None if max_vocabulary is None else as_integer(max_vocabulary)
        counts = [as_integer(count) for count in prune]
        recipe = Recipe(as_integer(order), smoothing, bool(tokenize), counts, cap, skip_weights)
        if held_out is not None and not recipe.fits_skips:
            raise InputError("held-out text is only for fitting the skip weights of glm smoothing")
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            held = None if held_out is None else read_whole(held_out, tokenize, place, encoding)
            return cls(
                train_ngrams(read_whole(text, tokenize, place, encoding), recipe, place, held)
            )

    @classmethod
    def load(cls, path: PathLike) -> "LanguageModel":
        """Map a saved model, or the language model inside a larger one, after verifying it."""
        return cls._from_bundle(load_bundle(path, KIND, VERSION))

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> "LanguageModel":
        return cls(from_bundle(bundle))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bundle, (self._ngrams.to_bundle(),)

    @classmethod
    def mix(
        cls,
        models: Iterable["LanguageModel | PathLike"],
        *,
        weights: Iterable[float] | None = None,
        tune: Text | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> "LanguageModel":
        """Interpolate models, or saved ones: P = Σ weight × the model's P.

        weights: one for each model, in any scale. By default they are equal.
        tune: a text that the models were not trained on, to get the lowest perplexity for.
        """
        given = [models] if isinstance(models, cls | str | os.PathLike) else list(models)
        if len(given) < 2:
            raise InputError(f"a mixture needs two models or more, and got {len(given)}")
        if weights is not None and tune is not None:
            raise InputError("give either weights, or a text to tune them on")
        shares = checked_weights([1] * len(given) if weights is None else weights, len(given))
        parts = [cls._part(model) for model in given]
        mixture = Mixture(list(compress(parts, shares)), shares)
        if tune is None:
            return cls(mixture)

        def by_part(sentences: Sentences) -> tuple[Float64s, int]:
            probabilities = np.array(mixture.token_probabilities_by_part(sentences.ids, bos=True))
            known = int(np.count_nonzero(sentences.ids >= FIRST_WORD))
            return probabilities.compress(sentences.ids != START, axis=1), known

        with progress("Tuning"):
            shards = list(cls(mixture)._map(by_part, tune, encoding, threads))
            if not any(known for _, known in shards):
                raise InputError(f"{name_of(tune)} has no word that the models know, to tune on")
            return cls(Mixture(parts, tuned_weights([shard for shard, _ in shards])))

    @classmethod
    def _part(cls, model: object) -> Model:
        if not isinstance(model, LanguageModel | str | os.PathLike):
            raise InputError(f"expected a language model or its path, and got {model!r:.80}")
        return (model if isinstance(model, LanguageModel) else cls.load(model))._ngrams

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model as a folder. `path` holds the old model or the new one throughout.

        force: replace a model of another kind too.
        """
        save_bundle(self._ngrams.to_bundle(), path, force=force)

    @classmethod
    def import_arpa(
        cls,
        path: PathLike,
        *,
        tokenize: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> "LanguageModel":
        """Read an ARPA file of order 1 to 6. It may be pruned, and need not be interpolated."""
        from diglot.lm.arpa.importing import import_arpa

        return cls(import_arpa(path, bool(tokenize), encoding, threads))

    def export_arpa(self, path: PathLike, *, threads: int | None = None) -> None:
        """Write an ARPA file. The format cannot hold a GLM, and a mixture only nearly."""
        from diglot.lm.arpa.exporting import export_arpa

        export_arpa(self._ngrams, path, threads)

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return self._ngrams.order

    @property
    def smoothing(self) -> str:
        """One of "mkn", "glm", "arpa" for an imported model, and "mix"."""
        return str(self._ngrams.settings["smoothing"])

    @property
    def weights(self) -> list[float]:
        """Those of the models that were mixed, adding up to 1. Any other model has [1.0]."""
        return list(self._ngrams.settings.get("weights", [1.0]))

    @property
    def vocabulary(self) -> list[str]:
        """The words that can be suggested, sorted. A new list at each call."""
        return self._ngrams.vocabulary.words[FIRST_WORD:]

    @property
    def ngram_counts(self) -> list[int]:
        """The number of n-grams of each order. Markers count, and so do a GLM's skip n-grams.

        A mixture holds those of all its parts.
        """
        return self._ngrams.ngram_counts()

    def __repr__(self) -> str:
        kind, words = self.smoothing, counted(len(self._ngrams.vocabulary) - FIRST_WORD, "word")
        if isinstance(self._ngrams, Mixture):
            parts = self._ngrams.parts
            kind = " + ".join(f"{p.weight:.3g} {p.model.settings['smoothing']}" for p in parts)
        return f"<LanguageModel: {kind}, order {self.order}, {words}>"

    def __contains__(self, word: str) -> bool:
        """Whether the model knows a word. As in KenLM, it knows `<s>` and `</s>`, not `<unk>`."""
        return self._ngrams.vocabulary.ids.get(word, UNK) != UNK

    def split(self, text: str) -> list[str]:
        """The words of a string, as this model splits it."""
        return list(split_sentence(text, self._split))

    def probability(self, word: str, history: Sentence = ()) -> float:
        """P(word | the sentence so far). "</s>" asks for the sentence's end."""
        word_id = self._ngrams.vocabulary.ids.get(word, UNK)
        if word_id == START:
            return 0.0
        history_ids = self._ngrams.history_ids(split_sentence(history, self._split))
        return float(self._ngrams.next_probabilities(history_ids, np.array([word_id], np.int32))[0])

    def start(self, *, bos: bool = True) -> State:
        """A decoder's state at a sentence's start or, without `bos`, where nothing is known."""
        return decoding.start(self._ngrams, bos)

    def advance(self, state: State, word: str) -> tuple[float, State]:
        """The word's log10 probability, and the state after it. "</s>" ends the sentence.

        A state holds only the last words that still count, so hypotheses can be merged by it.
        """
        return decoding.advance(self._ngrams, state, word)

    def score_next(self, state: State, words: Iterable[str] | None = None) -> Float64s:
        """What `advance` scores for each of many words; by default, for all of `vocabulary`."""
        return decoding.score_next(self._ngrams, state, words)

    def predict(
        self, history: Sentence = (), prefix: str = "", k: int = 3, *, algorithm: str = "threshold"
    ) -> list[Prediction]:
        """The k likeliest next words that start with `prefix`, best first.

        Ties go to the word that sorts first. The algorithms "threshold", "nra" and "scan" differ
        only in speed.
        """
        history_ids, first, stop, k = self._query(history, prefix, k, algorithm)
        if not k:
            return []
        words = self._words
        ranked = self._ngrams.best(history_ids, first, stop, k, algorithm)
        new = tuple.__new__  # in half the time of `Prediction(...)`
        return [new(Prediction, (words[word], probability)) for word, probability in ranked]

    def explain(
        self, history: Sentence = (), prefix: str = "", k: int = 3, *, algorithm: str = "threshold"
    ) -> Explanation:
        """`predict`, with the lists, weights, thresholds and accesses that led to its answer."""
        return self._ngrams.explain(*self._query(history, prefix, k, algorithm), algorithm)

    def score(
        self,
        text: Text,
        *,
        bos: bool = True,
        eos: bool = True,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> Score:
        """The log probability and perplexity of a whole text, which is read as a stream.

        bos, eos: whether each line starts a sentence, and whether its end is scored.
        """

        def score_shard(sentences: Sentences) -> tuple[Score, int]:
            blank_lines = int(np.count_nonzero(np.diff(sentences.offsets) == 2))
            return self._scored(sentences, bos, eos).total(), blank_lines

        with progress("Scoring"):
            shards = list(self._map(score_shard, text, encoding, threads))
        if not any(score.tokens for score, _ in shards):
            raise InputError(f"{name_of(text)} has no {'words' if shards else 'lines'} to score")
        scores, blank_lines = zip(*shards, strict=True)
        note_blank_lines(sum(blank_lines), text)
        return Score(*map(sum, zip(*map(astuple, scores), strict=True)))

    def score_sentences(
        self,
        text: Text,
        *,
        bos: bool = True,
        eos: bool = True,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> Iterator[SentenceScore]:
        """The log probability of each sentence of a text, and of each of its words.

        A line from a pipe or from standard input is scored before the next is waited for.
        """
        for scores in self._map(
            lambda sentences: self._scored(sentences, bos, eos).by_sentence(),
            text,
            encoding,
            threads,
            at_once=is_piped(text),
        ):
            yield from scores

    def score_sentence(
        self, sentence: Sentence, *, bos: bool = True, eos: bool = True
    ) -> SentenceScore:
        """`score_sentences` for one sentence."""
        words = list(split_sentence(sentence, self._split))
        first, stop = words[:1] == [MARKERS[START]], len(words) - (words[-1:] == [MARKERS[END]])
        ids = [START, *self._ngrams.word_ids(words[first:stop]), END]
        probabilities = self._ngrams.token_probabilities(np.array(ids, np.int32), bool(bos))
        log10s = log10s_of(probabilities[1 : len(ids) - (not eos)])
        return SentenceScore(float(log10s.sum()), ids.count(UNK), log10s.tolist())

    def _scored(self, sentences: Sentences, bos: bool, eos: bool) -> Scored:
        probabilities = self._ngrams.token_probabilities(sentences.ids, bool(bos))
        return Scored.of(sentences, probabilities, bool(eos))

    def savings(
        self,
        text: Text,
        *,
        k: int = 3,
        last_word: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> Savings:
        """Mean keystroke savings with k suggestions, over all words or each sentence's last."""
        shown = min(_check_k(k), len(self._ngrams.vocabulary))

        def type_shard(sentences: Sentences) -> tuple[Float64s, int]:
            starts, positions = typed_spans(sentences, self.order, last_word)
            unknown = int(np.count_nonzero(sentences.ids[positions] == UNK))
            return self._ngrams.type_words(sentences.ids, starts, positions, shown), unknown

        sums, words, oov = [], 0, 0
        with progress("Typing"):
            for savings, unknown in self._map(type_shard, text, encoding, threads):
                sums.append(savings.sum())
                words, oov = words + len(savings), oov + unknown
        if not words:
            raise InputError(f"{name_of(text)} has no words to type")
        return Savings(math.fsum(sums) / words, words, oov, k)

    def _map(
        self,
        function: Callable[[Sentences], _Result],
        text: Text,
        encoding: str,
        threads: int | None,
        at_once: bool = False,
    ) -> Iterator[_Result]:
        workers = thread_count(threads)
        return map_shards(
            lambda shard: function(self._encode(shard)),
            read_shards(text, encoding, at_once),
            1 if at_once else workers,  # more threads would read ahead
        )

    def _encode(self, shard: Shard) -> Sentences:
        if isinstance(shard, str) and not self._split:
            return encode_block(self._word_table, shard)
        return encode(self._ngrams.vocabulary, intern_shard(shard, self._split))

    @cached_property
    def _word_table(self) -> WordTable:
        return WordTable.of(self._ngrams.vocabulary.column)

    @cached_property
    def _words(self) -> list[str]:
        """Spellings by id. The first prediction makes them, and readies the model for the rest."""
        self._ngrams.page_in()
        return self._ngrams.vocabulary.words

    def _query(
        self, history: Sentence, prefix: str, k: int, algorithm: str
    ) -> tuple[Int32s, int, int, int]:
        check_choice("algorithm", algorithm, JOINS)
        first, stop = prefix_range(self._words, prefix)
        history_ids = self._ngrams.history_ids(split_sentence(history, self._split))
        return history_ids, first, stop, min(_check_k(k), stop - first)


def _check_k(k: int) -> int:
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}")
    return as_integer(k)
