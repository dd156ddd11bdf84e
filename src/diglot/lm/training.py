"""From interned sentences to a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from diglot.core.arrays import Bools, Float64s, offsets_of
from diglot.core.columns import take
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted, log, progress
from diglot.core.shards import map_shards
from diglot.core.tokens import Interned, Sentences, Vocabulary
from diglot.lm import counting
from diglot.lm.counting import MAX_TOKENS, Piece, Plan, count_partition, count_words
from diglot.lm.index import MAX_ORDER, Index, chain_patterns, chain_skips
from diglot.lm.ngrams import Ngrams, freeze
from diglot.lm.scoring import token_log10s
from diglot.lm.skips import PRIOR_BASE, fit_skips, geometric_skips
from diglot.lm.smoothing import FALLBACK_DISCOUNTS, estimate_discounts, smooth
from diglot.lm.text import select_sentences
from diglot.lm.words import (
    FIRST_WORD,
    UNK,
    enclose,
    encode,
    is_marker,
    spelling_order,
    with_markers,
)

_ORDERS = {"mkn": range(1, MAX_ORDER + 1), "glm": range(2, 6)}
_HELD_OUT_TOKENS = 100_000
_MIN_HELD_OUT_STEP = 10


@dataclass(frozen=True)
class Recipe:
    """The options of `LanguageModel.train` that decide the model."""

    order: int = 5
    smoothing: str = "mkn"
    tokenize: bool = False
    prune: Sequence[int] = ()
    max_vocabulary: int | None = None
    skip_weights: str = "fitted"

    def __post_init__(self) -> None:
        check_choice("smoothing", self.smoothing, _ORDERS)
        check_choice("skip weights", self.skip_weights, ("fitted", "equal"))
        orders = _ORDERS[self.smoothing]
        if self.order not in orders:
            raise InputError(
                f"the order must be from {orders[0]} to {orders[-1]} for {self.smoothing}, "
                f"not {self.order!r}"
            )
        if len(self.prune) > self.order or any(a > b for a, b in pairwise([0, *self.prune])):
            raise InputError(
                f"prune takes up to {counted(self.order, 'count')}, one for each order, that start "
                f"at 0 or more and never fall, not {list(self.prune)}"
            )
        if self.max_vocabulary is not None and self.max_vocabulary < 1:
            raise InputError(f"the vocabulary needs 1 word or more, not {self.max_vocabulary}")
        if self.smoothing != "glm" and self.skip_weights != "fitted":
            raise InputError("only glm smoothing has skip weights")

    @property
    def fits_skips(self) -> bool:
        return self.smoothing == "glm" and self.skip_weights == "fitted"

    @property
    def patterns(self) -> list[int]:
        if self.smoothing == "mkn":
            return chain_patterns(self.order)
        return list(range(1 << (self.order - 1)))

    @property
    def thresholds(self) -> list[int]:
        """`prune` for every order."""
        given = [min(count, MAX_TOKENS) for count in self.prune] or [0]
        return given + given[-1:] * (self.order - len(given))

    @property
    def unfitted_skips(self) -> Float64s:
        if self.smoothing == "mkn":
            return chain_skips(self.order)
        return geometric_skips(self.order, PRIOR_BASE if self.fits_skips else 1.0)


def train_ngrams(
    text: Interned, recipe: Recipe, held_out: Interned | None = None, threads: int | None = None
) -> Ngrams:
    """Train on one sentence or more. A literal marker counts as an unknown word, wherever it is."""
    ids, offsets = text.sentences
    if (size := len(ids) + 2 * (len(offsets) - 1)) > MAX_TOKENS:
        raise InputError(f"the text has {size:,} tokens and markers; the limit is {MAX_TOKENS:,}")
    skips = _fit_on_own_lines(text, recipe, threads) if held_out is None else recipe.unfitted_skips
    vocabulary, sentences = _number_words(text, recipe)
    del text, ids, offsets
    partitions = _count(sentences, len(vocabulary), recipe, threads)
    del sentences
    index, fallbacks = _estimate(partitions, recipe, skips, threads)
    if fallbacks:
        log.warning(
            f"Too little or too regular text to estimate the discounts of {', '.join(fallbacks)}; "
            "using 0.5, 1 and 1.5 there."
        )
    if held_out is not None:
        index = index._replace(skips=_fit(vocabulary, index, held_out))
    return Ngrams(vocabulary, index, asdict(recipe))


def held_out_log10s(
    text: Interned, recipe: Recipe, folds: int = 5, threads: int | None = None
) -> Float64s:
    """log10 P of each token of a text, under a model of the text that never saw its sentence.

    The tokens are those of `encode`: START (which gets 0), the words and END of each sentence.
    Trains once a fold. Copies of a sentence share a fold, or they would vouch for each other.
    """
    ids, offsets = text.sentences
    hashes = np.random.default_rng(0).integers(folds, size=len(text.vocabulary))
    fold_of = np.diff(offsets_of(hashes[ids])[offsets]) % folds
    fold_of_token = np.repeat(fold_of, np.diff(offsets) + 2)
    log10s = np.empty(len(fold_of_token))
    for fold in np.unique(fold_of):
        vocabulary, index = _train_without(text, fold_of == fold, recipe, threads)
        tokens = encode(vocabulary, select_sentences(text, fold_of == fold)).ids
        log10s[fold_of_token == fold] = token_log10s(index, tokens)
    return log10s


def _number_words(text: Interned, recipe: Recipe) -> tuple[Vocabulary, Sentences]:
    """Choose the vocabulary, and put the text in its ids."""
    words = text.vocabulary.column
    frequencies = count_words(text.sentences.ids, len(words))
    frequencies[is_marker(words)] = 0
    chosen = spelling_order(words)
    chosen = chosen[frequencies[chosen] > recipe.thresholds[0]]
    if recipe.max_vocabulary is not None:
        commonest = np.argsort(-frequencies[chosen], kind="stable")[: recipe.max_vocabulary]
        chosen = chosen[np.sort(commonest)]
    new_ids = np.full(len(words), UNK, np.int32)
    new_ids[chosen] = FIRST_WORD + np.arange(len(chosen))
    return with_markers(take(words, chosen)), enclose(text.sentences, new_ids)


def _count(
    sentences: Sentences, vocabulary_size: int, recipe: Recipe, threads: int | None
) -> list[list[Piece]]:
    tokens = sentences.ids
    plan = Plan(recipe.patterns, recipe.thresholds, vocabulary_size)
    # Each partition clears an array as long as the vocabulary, so it should be no smaller.
    size = max(counting.PARTITION_TOKENS, vocabulary_size)
    partitions = list(counting.partition_text(tokens, vocabulary_size, size))
    counts = []
    with progress("Counting n-grams", len(partitions)) as advance:
        for pieces in map_shards(partial(count_partition, tokens, plan), partitions, threads):
            counts.append(pieces)
            advance(1)
    return counts


def _estimate(
    partitions: list[list[Piece]], recipe: Recipe, skips: Float64s, threads: int | None
) -> tuple[Index, list[str]]:
    """The index, and the names of the tables that had to take the fallback discounts."""
    counts_of_counts = np.sum([[p.counts_of_counts for p in pieces] for pieces in partitions], 0)
    estimates = [estimate_discounts(table) for table in counts_of_counts]
    failed = [p for p, found in zip(recipe.patterns, estimates, strict=True) if found is None]
    discounts = [found or FALLBACK_DISCOUNTS for found in estimates]
    index = smooth(partitions, recipe.patterns, discounts, skips, threads)
    names = [f"{pattern.bit_length() + 1}-grams" for pattern in failed if not pattern & pattern + 1]
    if len(failed) > len(names):
        names.append(counted(len(failed) - len(names), "skip pattern"))
    return index, names


def _fit_on_own_lines(text: Interned, recipe: Recipe, threads: int | None) -> Float64s:
    """Fit the skip weights on evenly spread lines, under a model of all the other lines."""
    ids, offsets = text.sentences
    step = max(_MIN_HELD_OUT_STEP, len(ids) // _HELD_OUT_TOKENS)
    # A bigram has one word to skip, and so nothing to fit.
    if not recipe.fits_skips or recipe.order == 2 or len(offsets) - 1 < step:
        return recipe.unfitted_skips
    is_held_out = np.arange(len(offsets) - 1) % step == step - 1
    vocabulary, index = _train_without(text, is_held_out, recipe, threads)
    return _fit(vocabulary, index, select_sentences(text, is_held_out))


def _train_without(
    text: Interned, is_held_out: Bools, recipe: Recipe, threads: int | None
) -> tuple[Vocabulary, Index]:
    vocabulary, sentences = _number_words(select_sentences(text, ~is_held_out), recipe)
    partitions = _count(sentences, len(vocabulary), recipe, threads)
    return vocabulary, freeze(_estimate(partitions, recipe, recipe.unfitted_skips, threads)[0])


def _fit(vocabulary: Vocabulary, index: Index, held_out: Interned) -> Float64s:
    offsets = held_out.sentences.offsets
    step = max(1, int(offsets[-1]) // _HELD_OUT_TOKENS)
    sample = select_sentences(held_out, np.arange(len(offsets) - 1) % step == 0)
    return fit_skips(freeze(index), encode(vocabulary, sample).ids[: 3 * _HELD_OUT_TOKENS])
