"""Comparing vocabulary settings by what a language model then makes of held-out files.

Bits for each of a codec's own tokens would reward whatever makes more tokens, or more unknown ones.
So all bits are divided by the number of original tokens, and what no token spells is spelt in full.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from diglot.core.arrays import Float64s, Int64s
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted
from diglot.lm.model import LanguageModel
from diglot.vocab.codec import Codec
from diglot.vocab.encoding import Encoding
from diglot.vocab.languages import language_of
from diglot.vocab.markers import CC_END, MARKERS, NON_ENGLISH_BLOCK, UNK
from diglot.vocab.reading.sources import (
    Document,
    Source,
    Tree,
    check_held_out,
    choose_held_out,
    fingerprint,
)
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.conventions import original_token_starts

_ORDERS = range(1, 7)
_RARE = "<rare>"  # in place of <unk>, which the language model keeps for itself
_END = 0xFF  # ends a spelling; it is no byte of UTF-8


class FileEntropy(NamedTuple):
    """Where each original token of a held-out file starts, and its bits.

    Whitespace counts with the token before it, and merged punctuation with its first symbol.
    """

    name: str
    starts: Int64s
    bits: Float64s


@dataclass(frozen=True)
class CodeEntropy:
    """Totals over the held-out files. An original token is a word, or another visible character."""

    bits: float
    original_tokens: int
    tokens: int
    spelt_tokens: int  # unknown to the model, or replaced by a lossy step
    vocabulary: int
    lossy: tuple[str, ...]
    files: tuple[FileEntropy, ...] = field(repr=False, compare=False)

    @property
    def bits_per_original_token(self) -> float:
        """Comparable between codecs, since it does not count their own tokens."""
        return self.bits / self.original_tokens

    def to_json(self) -> dict[str, Any]:
        """The figures as plain data, as `diglot vocab entropy --json` prints them."""
        totals = vars(self) | {"files": len(self.files)}
        return {"bits_per_original_token": self.bits_per_original_token, **totals}

    def __str__(self) -> str:
        return (
            f"{self.bits_per_original_token:.3f} bits for each of "
            f"{counted(self.original_tokens, 'original token')} in "
            f"{counted(len(self.files), 'held-out file')} ({counted(self.tokens, 'token')}, "
            f"{self.spelt_tokens:,} spelt out; vocabulary {self.vocabulary:,}"
            f"{'; LOSSY' if self.lossy else ''})"
        )


def code_entropy(
    source: Source,
    *,
    order: int = 5,
    held_out: float = 0.1,
    include: Sequence[str] = (),
    **options: Any,
) -> CodeEntropy:
    """Learn a codec and an n-gram model from most files of a source, and score the others.

    `options` are those of `Codec.train`. They do not change which files are held out.
    """
    check_choice("order", order, _ORDERS)
    check_held_out(held_out)
    documents = [document for document in Tree(source, include) if document.text.strip()]
    held = choose_held_out([fingerprint(document) for document in documents], held_out)
    if not held.any():
        raise InputError("cross-entropy needs two different files or more, to hold one out")
    training = list(compress(documents, ~held))
    codec = Codec.train(training, **options)
    removed = codec.report.removed.values() if codec.report else ()
    dropped = {name for removal in removed for name in removal.files}
    training = [document for document in training if document.name not in dropped]

    def encode(document: Document) -> Encoding:
        language = options.get("language") or language_of(document.name) or "text"
        return codec.encode(document.text, language=language)

    sentences = (" ".join(_words(encode(document))) for document in training)
    model = LanguageModel.train(sentences, order=order, threads=options.get("threads"))
    scorer = _Scorer(model, training)
    files = tuple(
        scorer.score(document, encode(document)) for document in compress(documents, held)
    )
    return CodeEntropy(
        math.fsum(file.bits.sum() for file in files),
        sum(len(file.starts) for file in files),
        scorer.tokens,
        scorer.spelt_tokens,
        len(codec.vocabulary),
        codec.lossy,
        files,
    )


def _words(encoding: Encoding) -> list[str]:
    return [_RARE if token == MARKERS[UNK] else token for token in encoding]


class _Scorer:
    """Scores a file as one sentence, and spells with the byte frequencies of the training files."""

    def __init__(self, model: LanguageModel, training: list[Document]) -> None:
        self._model, self._known = model, set(model.vocabulary)
        counts = np.ones(256)
        for document in training:
            counts += np.bincount(np.frombuffer(document.text.encode(), np.uint8), minlength=256)
            counts[_END] += len(original_token_starts(document.text, current_alphabet()))
        self._byte_bits = np.log2(counts.sum() / counts)
        self.tokens = self.spelt_tokens = 0

    def score(self, document: Document, encoding: Encoding) -> FileEntropy:
        words, spans = _words(encoding), encoding.spans
        logs = self._model.score_sentence(words).token_log10_probabilities
        bits = np.array(logs) * -math.log2(10)
        unknown = np.array([word not in self._known for word in words])
        spelt = np.flatnonzero(unknown | (encoding.ids <= NON_ENGLISH_BLOCK))
        for n in spelt:
            replaced = words[n] == _RARE or UNK < encoding.ids[n] <= NON_ENGLISH_BLOCK
            bits[n] += self._spelling(document.text[slice(*spans[n])] if replaced else words[n])
        self.tokens += len(words)
        self.spelt_tokens += len(spelt)

        starts = original_token_starts(document.text, current_alphabet())
        places = np.append(spans[:, 0] - (encoding.ids == CC_END), len(document.text))
        owners = np.maximum(np.searchsorted(starts, places, "right") - 1, 0)
        by_token = np.bincount(owners, bits, len(starts)).astype(np.float64)
        return FileEntropy(document.name, starts, by_token)

    def _spelling(self, text: str) -> float:
        return float(self._byte_bits[[*text.encode(), _END]].sum())
