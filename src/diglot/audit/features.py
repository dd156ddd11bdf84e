"""A pair as the numbers from which the network judges its meaning.

None of them names a word or a language, so that one network serves every memory.
"""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from diglot.audit.fluency import Fluency
from diglot.audit.sides import Side
from diglot.core.arrays import Array, Float32s, Float64s
from diglot.core.columns import matches
from diglot.text.access_keys import has_access_key
from diglot.text.folding import is_markup

_USUAL_SPREAD, _USUAL_SPREAD_PAIRS = 0.9, 50  # the prior for the spread of length ratios

_SENTENCE_END = r"^[.!?…。！？؟।]+$"
_COLON = "^[:：]$"
_OPENING, _CLOSING = r"^[\p{Ps}]$", r"^[\p{Pe}]$"


def pair_features(sides: tuple[Side, Side], fluency: tuple[Fluency, Fluency]) -> Float32s:
    """[pairs, features]. The last four come from the language models."""
    columns = _length_features(*sides)
    for side in sides:
        columns += _link_features(side) + _form_features(side)
    for side, (gains, endings) in zip(sides, fluency, strict=True):
        columns += endings, np.clip(side.sums(gains) / np.maximum(side.lengths, 1), -1, 2)
    return np.stack(columns, axis=1, dtype=np.float32)


def length_ratios(source: Side, target: Side) -> Float64s:
    """The logarithm of each target's length over the length that its source would lead to."""
    letters = [side.sums(side.letters) + 2 for side in (source, target)]
    return np.asarray(np.log(letters[1] / letters[0] * _letters(source) / _letters(target)))


def _letters(side: Side) -> float:
    """In the training text."""
    spellings, frequencies = side.known_words.spellings
    return float(np.from_dlpack(pc.utf8_length(spellings.column)) @ frequencies[:-1])


def _length_features(source: Side, target: Side) -> list[Array]:
    ratios = length_ratios(source, target)
    # The spread shrinks with the root of the length (Gale and Church 1993).
    scaled = ratios * np.sqrt(source.lengths)
    deviations = np.abs(scaled[source.lengths > 0])
    found = np.median(deviations) * 1.5 if len(deviations) else _USUAL_SPREAD
    spread = np.average([found, _USUAL_SPREAD], weights=[len(ratios), _USUAL_SPREAD_PAIRS])
    tokens = (target.lengths + 1) / (source.lengths + 1)
    tokens *= source.known_words.tokens / target.known_words.tokens
    # Literal tokens are as long in any language, so they are left out of a third measure.
    words = [side.sums(side.letters * side.is_word) + 2 for side in (source, target)]
    word_ratios = np.log(words[1] / words[0] * _letters(source) / _letters(target))
    return [ratios, np.arcsinh(scaled / spread), np.log(tokens), word_ratios]


def _link_features(side: Side) -> list[Array]:
    lengths = np.maximum(side.lengths, 1)
    place = (np.arange(len(side.ids)) - side.offsets[side.owners] + 0.5) / lengths[side.owners]
    surprise, is_word, ratios = side.surprise, side.is_word, side.evidence.ratios
    words = side.sums(is_word) + 0.5
    evidence = np.log(np.clip(ratios, 1e-3, 1e4)) * is_word
    worst = np.zeros(len(lengths))
    np.maximum.at(worst, side.owners, surprise * is_word)
    unknown = (side.others == 0) & (ratios < 20) & is_word
    expected = side.sums(side.reliability * is_word)
    return [
        np.log(lengths),
        np.log1p(side.sums(surprise * is_word)),
        np.log1p(side.sums(surprise * ~is_word)),
        side.sums(surprise * is_word) / words,
        worst,
        np.log1p(side.sums(surprise * (place > 0.6))),
        np.log1p(side.sums(surprise * (place < 0.4))),
        side.sums(side.support * is_word) / words,
        side.sums(side.support * side.letters) / (side.sums(side.letters) + 1),
        side.sums(side.evidence.confidences * is_word) / words,
        side.sums(side.evidence.confidences * (2 * place - 1)) / lengths,
        side.sums(evidence) / words,
        np.log1p(side.sums(np.maximum(-evidence, 0))),
        np.log1p(side.sums(is_word * (ratios < 3) * side.reliability**2)),
        side.sums(unknown) / words,
        expected / words,
    ]


def _is_literal(token: str) -> bool:
    return token[0].isdigit() or (len(token) > 1 and is_markup(token))


def _form_features(side: Side) -> list[Array]:
    def flags(pattern: str) -> Array:
        return matches(side.vocabulary.column, pattern)[side.ids]

    def tested(test: Callable[[str], bool]) -> Array:
        return np.array(list(map(test, side.vocabulary.words)), bool)[side.ids]

    is_last = np.diff(side.owners, append=-1) != 0
    unclosed = side.sums(flags(_OPENING)) - side.sums(flags(_CLOSING))
    lost_literals = tested(_is_literal) * (side.evidence.confidences < 0.5)
    return [
        side.sums(flags(_SENTENCE_END) & is_last),
        side.sums(side.is_word & is_last),
        np.clip(unclosed, -1, 1),
        np.log1p(side.sums(lost_literals)),
        side.sums(tested(has_access_key)) > 0,
        side.sums(flags(_COLON) & is_last),
        side.sums(side.surprise * is_last),
        side.sums(np.log1p(side.others) * is_last) / np.log1p(side.known_words.tokens),
    ]
