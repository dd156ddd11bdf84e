"""From interned sentences to a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from diglot.core.arrays import Float64s, Int32s, Int64s, offsets_of
from diglot.core.columns import take
from diglot.core.errors import InputError, check_choice
from diglot.core.hashes import text_hashes
from diglot.core.progress import counted, log
from diglot.core.runtime.stash import Stash
from diglot.core.runtime.workplace import Workplace
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned, Vocabulary
from diglot.lm.building.counting import MAX_TOKENS, Plan
from diglot.lm.building.packing import pack
from diglot.lm.building.partitions import (
    BUCKET_TOKENS,
    bucket_bytes,
    count_in_memory,
    count_on_disk,
    fits_in_memory,
)
from diglot.lm.building.reading import WORD_BYTES
from diglot.lm.building.skips import PRIOR_BASE, fit_skips, geometric_skips
from diglot.lm.building.smoothing import FALLBACK_DISCOUNTS, estimate_discounts, smooth
from diglot.lm.index import MAX_ORDER, Index, chain_patterns, chain_skips
from diglot.lm.ngrams import Ngrams, freeze
from diglot.lm.scoring import token_log10s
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
from diglot.text.word_rules import CURRENT, SETTING

_Blocks: TypeAlias = Callable[[], Iterable[Interned]]  # each call goes through the text again

_ORDERS = {"mkn": range(1, MAX_ORDER + 1), "glm": range(2, 6)}
_HELD_OUT_TOKENS = 100_000
_MIN_HELD_OUT_STEP = 10
_PACKED_SHARE = 0.1  # of the memory limit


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
    text: TokenStore,
    recipe: Recipe,
    place: Workplace,
    held_out: TokenStore | None = None,
    *,
    warn: bool = True,
) -> Ngrams:
    """Train on one sentence or more. A literal marker counts as an unknown word, wherever it is.

    warn: say so if the text is too small for its own discounts.
    """
    if (size := text.tokens + 2 * len(text)) > MAX_TOKENS:
        raise InputError(f"the text has {size:,} tokens and markers; the limit is {MAX_TOKENS:,}")
    skips = _fit_on_own_lines(text, recipe, place) if held_out is None else recipe.unfitted_skips
    vocabulary, index, fallbacks = _build(text.vocabulary, text.blocks, recipe, skips, place)
    if fallbacks and warn:
        log.warning(
            f"Too little or too regular text to estimate the discounts of {', '.join(fallbacks)}; "
            "using 0.5, 1 and 1.5 there."
        )
    if held_out is not None:
        index = index._replace(skips=_fit(vocabulary, index, held_out.whole()))
    packed = pack(index, place.stash(_PACKED_SHARE), place.threads)
    return Ngrams(vocabulary, packed, asdict(recipe) | {SETTING: CURRENT.version})


class HeldOutModels:
    """Models of a text that each lack one fold of it. A sentence's words decide its fold."""

    def __init__(self, text: Interned, recipe: Recipe, folds: int, threads: int | None) -> None:
        self._folds, place = folds, Workplace(threads)
        fold_of = self._fold_of(text)

        def without(fold: int) -> tuple[Vocabulary, Index]:
            rest = [select_sentences(text, fold_of != fold)]
            words, index, _ = _build(
                text.vocabulary, rest.copy, recipe, recipe.unfitted_skips, place
            )
            return words, freeze(index)

        self._models = list(map(without, range(folds)))

    def log10s(self, text: Interned) -> Float64s:
        """log10 P of each token of any text, under a model that never saw its sentence.

        The tokens are those of `encode`: START (which gets 0), the words and END of each sentence.
        """
        fold_of = self._fold_of(text)
        fold_of_token = np.repeat(fold_of, np.diff(text.sentences.offsets) + 2)
        log10s = np.empty(len(fold_of_token))
        for fold in np.unique(fold_of):
            vocabulary, index = self._models[fold]
            tokens = encode(vocabulary, select_sentences(text, fold_of == fold)).ids
            log10s[fold_of_token == fold] = token_log10s(index, tokens)
        return log10s

    def _fold_of(self, text: Interned) -> Int64s:
        ids, offsets = text.sentences
        hashes = (text_hashes(text.vocabulary.column) % self._folds).astype(np.int64)
        return np.asarray(np.diff(offsets_of(hashes[ids])[offsets]) % self._folds)


def _build(
    words: Vocabulary, blocks: _Blocks, recipe: Recipe, skips: Float64s, place: Workplace
) -> tuple[Vocabulary, Index, list[str]]:
    """The model's words, its plain index, and the tables that took the fallback discounts."""
    vocabulary, new_ids, frequencies = _number_words(words, blocks, recipe)
    plan = Plan(recipe.patterns, recipe.thresholds, len(vocabulary))
    tokens = (enclose(block.sentences, new_ids).ids for block in blocks())
    size, for_words = int(frequencies.sum()), WORD_BYTES * len(words)
    room = 0.9 * place.room - for_words  # the text itself has the rest
    if fits_in_memory(size, plan, room) and not place.cluster:
        partitions = count_in_memory(np.concatenate(list(tokens)), frequencies, plan, place.threads)
        stash = Stash()
    else:
        # The completion trie stays in memory too, and is smaller than this by then.
        windows = max(int(frequencies.max()), min(2 * BUCKET_TOKENS, size), size // 25)
        needed = (for_words + bucket_bytes(windows, plan)) / 0.9
        place.require(needed, "building this language model", "lower --order")
        partitions, stash = count_on_disk(tokens, frequencies, plan, place, room), place.stash()
    counts_of_counts = np.sum([[p.counts_of_counts for p in pieces] for pieces in partitions], 0)
    estimates = [estimate_discounts(table) for table in counts_of_counts]
    discounts = [found or FALLBACK_DISCOUNTS for found in estimates]
    index = smooth(partitions, recipe.patterns, discounts, skips, stash, place.threads)
    failed = [p for p, found in zip(recipe.patterns, estimates, strict=True) if found is None]
    names = [f"{pattern.bit_length() + 1}-grams" for pattern in failed if not pattern & pattern + 1]
    if len(failed) > len(names):
        names.append(counted(len(failed) - len(names), "skip pattern"))
    return vocabulary, index, names


def _number_words(
    words: Vocabulary, blocks: _Blocks, recipe: Recipe
) -> tuple[Vocabulary, Int32s, Int64s]:
    """The model's vocabulary, the id there of each of the text's words, and each id's frequency."""
    uses, sentences = np.zeros(len(words), np.int64), 0
    for _, (ids, offsets) in blocks():
        np.add.at(uses, ids, 1)
        sentences += len(offsets) - 1
    chosen = spelling_order(words.column)
    chosen = chosen[(uses[chosen] > recipe.thresholds[0]) & ~is_marker(words.column)[chosen]]
    if recipe.max_vocabulary is not None:
        commonest = np.argsort(-uses[chosen], kind="stable")[: recipe.max_vocabulary]
        chosen = chosen[np.sort(commonest)]
    new_ids = np.full(len(words), UNK, np.int32)
    new_ids[chosen] = FIRST_WORD + np.arange(len(chosen))
    frequencies = np.append([uses[new_ids == UNK].sum(), sentences, sentences], uses[chosen])
    return with_markers(take(words.column, chosen)), new_ids, frequencies


def _fit_on_own_lines(text: TokenStore, recipe: Recipe, place: Workplace) -> Float64s:
    """Fit the skip weights on evenly spread lines, under a model of all the other lines."""
    step = max(_MIN_HELD_OUT_STEP, text.tokens // _HELD_OUT_TOKENS)
    # A bigram has one word to skip, and so nothing to fit.
    if not recipe.fits_skips or recipe.order == 2 or len(text) < step:
        return recipe.unfitted_skips

    def lines(held_out: bool) -> Iterator[Interned]:
        first = 0
        for block in text.blocks():
            numbers = np.arange(first, first := first + len(block.sentences.offsets) - 1)
            yield select_sentences(block, (numbers % step == step - 1) == held_out)

    rest = partial(lines, held_out=False)
    vocabulary, index, _ = _build(text.vocabulary, rest, recipe, recipe.unfitted_skips, place)
    return _fit(vocabulary, index, TokenStore.of(lines(held_out=True)).whole())


def _fit(vocabulary: Vocabulary, index: Index, held_out: Interned) -> Float64s:
    offsets = held_out.sentences.offsets
    step = max(1, int(offsets[-1]) // _HELD_OUT_TOKENS)
    sample = select_sentences(held_out, np.arange(len(offsets) - 1) % step == 0)
    return fit_skips(freeze(index), encode(vocabulary, sample).ids[: 3 * _HELD_OUT_TOKENS])
