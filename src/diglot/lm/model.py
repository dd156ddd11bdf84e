"""`LanguageModel`, the public face of the engine."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property, partial
from operator import index as as_integer
from typing import TypeVar

import numpy as np

from diglot.core.arrays import Int32s
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.progress import counted, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.core.store import load_bundle, save_bundle
from diglot.core.tokens import Sentences
from diglot.lm.building.training import Recipe, train_ngrams
from diglot.lm.ngrams import KIND, VERSION, Ngrams
from diglot.lm.savings import Savings, word_savings
from diglot.lm.scoring import Score, SentenceScore, one_sentence_score, sentence_scores, total_score
from diglot.lm.search.explain import Explanation, explain_join
from diglot.lm.search.explain import Prediction as Prediction
from diglot.lm.search.joins import JOINS, NO_TRACE, Answer
from diglot.lm.search.lists import ngram_probabilities
from diglot.lm.text import (
    Sentence,
    Text,
    intern_shard,
    name_of,
    note_blank_lines,
    read_shards,
    read_whole,
    split_at_ascii_spaces,
    split_sentence,
)
from diglot.lm.words import END, FIRST_WORD, MARKERS, START, UNK, encode, prefix_range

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

    def __init__(self, ngrams: Ngrams) -> None:
        """Not for direct use: see `train`, `load` and `import_arpa`."""
        self._ngrams = ngrams
        plain = split_at_ascii_spaces if ngrams.settings.get("ascii_spaces") else None
        self._split = ngrams.rules.split if ngrams.settings["tokenize"] else plain
        # No Random Access adds up bounds, which needs a model that adds up its lists.
        self._joins = JOINS if ngrams.index.interpolated else JOINS | {"nra": JOINS["threshold"]}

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
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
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
        return cls(Ngrams.from_bundle(load_bundle(path, KIND, VERSION)))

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
        """Write an ARPA file. The format cannot hold a GLM."""
        from diglot.lm.arpa.exporting import export_arpa

        export_arpa(self._ngrams, path, threads)

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return self._ngrams.order

    @property
    def smoothing(self) -> str:
        """One of "mkn", "glm" and, for an imported model, "arpa"."""
        return str(self._ngrams.settings["smoothing"])

    @property
    def vocabulary(self) -> list[str]:
        """The words that can be suggested, sorted. A new list at each call."""
        return self._ngrams.vocabulary.words[FIRST_WORD:]

    @property
    def ngram_counts(self) -> list[int]:
        """The number of n-grams of each order. Markers count, and so do a GLM's skip n-grams."""
        tables = self._ngrams.index.tables
        orders = np.array([int(pattern).bit_length() for pattern in tables["pattern"]])
        return [int(tables["size"][orders == order].sum()) for order in range(self.order)]

    def __repr__(self) -> str:
        words = counted(len(self._ngrams.vocabulary) - FIRST_WORD, "word")
        return f"<LanguageModel: {self.smoothing}, order {self.order}, {words}>"

    def split(self, text: str) -> list[str]:
        """The words of a string, as this model splits it."""
        return list(split_sentence(text, self._split))

    def probability(self, word: str, history: Sentence = ()) -> float:
        """P(word | the sentence so far). "</s>" asks for the sentence's end."""
        word_id = self._ngrams.vocabulary.ids.get(word, UNK)
        if word_id == START:
            return 0.0
        history_ids = self._ngrams.history_ids(split_sentence(history, self._split))
        ngram = np.array([[*history_ids, word_id]], np.int32)
        return float(ngram_probabilities(self._ngrams.index, ngram)[0])

    def predict(
        self, history: Sentence = (), prefix: str = "", k: int = 3, *, algorithm: str = "threshold"
    ) -> list[Prediction]:
        """The k likeliest next words that start with `prefix`, best first.

        Ties go to the word that sorts first. The algorithms "threshold", "nra" and "scan" differ
        only in speed.
        """
        join, history_ids, first, stop, k = self._query(history, prefix, k, algorithm)
        if not k:
            return []
        words = self._words
        ranked = join(self._ngrams.index, history_ids, first, stop, k, NO_TRACE)[0]
        new = tuple.__new__  # in half the time of `Prediction(...)`
        return [new(Prediction, (words[word], probability)) for word, probability in ranked]

    def explain(
        self, history: Sentence = (), prefix: str = "", k: int = 3, *, algorithm: str = "threshold"
    ) -> Explanation:
        """`predict`, with the lists, weights, thresholds and accesses that led to its answer."""
        return explain_join(self._ngrams, *self._query(history, prefix, k, algorithm))

    def score(self, text: Text, *, encoding: str = "utf-8", threads: int | None = None) -> Score:
        """The log probability and perplexity of a whole text, which is read as a stream."""

        def score_shard(sentences: Sentences) -> tuple[Score, int]:
            blank_lines = int(np.count_nonzero(np.diff(sentences.offsets) == 2))
            return total_score(self._ngrams.index, sentences), blank_lines

        with progress("Scoring"):
            shards = list(self._map(score_shard, text, encoding, threads))
        if not shards:
            raise InputError(f"{name_of(text)} has no lines to score")
        scores, blank_lines = zip(*shards, strict=True)
        note_blank_lines(sum(blank_lines), text)
        return Score(*map(sum, zip(*map(astuple, scores), strict=True)))

    def score_sentences(
        self, text: Text, *, encoding: str = "utf-8", threads: int | None = None
    ) -> Iterator[SentenceScore]:
        """The log probability of each sentence of a text, and of each of its words."""
        score_shard = partial(sentence_scores, self._ngrams.index)
        for scores in self._map(score_shard, text, encoding, threads):
            yield from scores

    def score_sentence(self, sentence: Sentence) -> SentenceScore:
        """`score_sentences` for one sentence."""
        words = list(split_sentence(sentence, self._split))
        first, stop = words[:1] == [MARKERS[START]], len(words) - (words[-1:] == [MARKERS[END]])
        tokens = np.array([START, *self._ngrams.word_ids(words[first:stop]), END], np.int32)
        return one_sentence_score(self._ngrams.index, tokens)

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
        _check_k(k)
        sums, words, oov = [], 0, 0
        with progress("Typing"):
            for savings, unknown in self._map(
                lambda sentences: word_savings(self._ngrams, sentences, k, last_word),
                text,
                encoding,
                threads,
            ):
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
    ) -> Iterator[_Result]:
        vocabulary = self._ngrams.vocabulary
        return map_shards(
            lambda shard: function(encode(vocabulary, intern_shard(shard, self._split))),
            read_shards(text, encoding),
            threads,
        )

    @cached_property
    def _words(self) -> list[str]:
        """Spellings by id. The first prediction makes them, and readies the model for the rest."""
        self._ngrams.page_in()
        return self._ngrams.vocabulary.words

    def _query(
        self, history: Sentence, prefix: str, k: int, algorithm: str
    ) -> tuple[Callable[..., Answer], Int32s, int, int, int]:
        check_choice("algorithm", algorithm, self._joins)
        first, stop = prefix_range(self._words, prefix)
        history_ids = self._ngrams.history_ids(split_sentence(history, self._split))
        return self._joins[algorithm], history_ids, first, stop, min(_check_k(k), stop - first)


def _check_k(k: int) -> int:
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}")
    return as_integer(k)
