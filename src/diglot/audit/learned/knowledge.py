"""All that pairs are checked against, from a saved model or from their own corpus."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from diglot.align.bitext import Bitext, read_bitext
from diglot.align.words import Forms
from diglot.audit.learned.background import Background
from diglot.audit.learned.norms import Norms, Observed
from diglot.audit.learned.sides import sides_of
from diglot.audit.rules.customs import Customs, customs_of
from diglot.core.arrays import Int64s
from diglot.core.progress import log, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Languages, Pair
from diglot.memory.model import TranslationModel
from diglot.text.identification import preload_identifier

_SAMPLE_TOKENS = 400_000  # of a model's text, on both sides
_ENOUGH_WORDS = 100


class Knowledge(NamedTuple):
    """Without `norms` and `customs`, each part of a corpus is judged by its own."""

    background: Background
    norms: Norms | None = None
    customs: Customs | None = None

    def observe(self, bitext: Bitext, pairs: Sequence[Pair], copies: Int64s) -> Observed:
        """`copies` tells how often each pair was in the model's training text."""
        sides = sides_of(self.background, bitext, pairs, copies)
        declared = Languages(pairs[0].source_lang, pairs[0].target_lang)
        threads = bitext.place.threads
        return Observed(sides, self.norms or Norms(sides, declared, threads), threads)


_OF_MODELS: WeakKeyDictionary[TranslationModel, Knowledge] = WeakKeyDictionary()


def knowledge_of(model: TranslationModel, place: Workplace) -> Knowledge:
    """From an even sample of its pairs. It is kept for as long as the model is."""
    if model not in _OF_MODELS:
        preload_identifier()
        store, background = model._store, Background(model._alignment)
        numbers = np.flatnonzero(store.copies)
        share = _SAMPLE_TOKENS / sum(len(side.sentences.ids) for side in store.sides)
        numbers = numbers[np.diff(np.ceil(np.arange(len(numbers) + 1) * share)) > 0]
        pairs = [Pair(store.text(0, number), store.text(1, number)) for number in numbers.tolist()]
        with quietly():
            bitext = read_bitext(pairs, place, tokenize=True, rules=store.rules)
        sides = sides_of(background, bitext, pairs, store.copies[numbers].astype(np.int64))
        norms = Norms(sides, model._languages, place.threads)
        _OF_MODELS[model] = Knowledge(background, norms, customs_of(pairs))
    return _OF_MODELS[model]


def warn_if_unfit(bitext: Bitext, model: TranslationModel) -> bool:
    """Whether there were enough words to tell."""
    for name, side, words in zip(
        Languages._fields, bitext.sides, model._alignment.words, strict=True
    ):
        is_new = Forms(words, side.vocabulary).frequencies == 0
        if len(is_new) >= _ENOUGH_WORDS and np.average(is_new, weights=side.frequencies) > 0.5:
            log.warning(f"The model never saw most words of the {name}; is it for this language?")
    return min(len(side.vocabulary) for side in bitext.sides) >= _ENOUGH_WORDS
