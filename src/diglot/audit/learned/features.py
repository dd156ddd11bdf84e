"""A pair's lengths, links and form as numbers.

None of them names a word or a language, so that one network serves every memory.
"""

from collections.abc import Callable, Sequence

import numpy as np

from diglot.align.words import WHOLE
from diglot.audit.learned.fluency import Fluency
from diglot.audit.learned.sides import Features, Side, Sides, of_both
from diglot.core.arrays import Array, Float64s
from diglot.core.columns import matches, take
from diglot.text.access_keys import has_access_key
from diglot.text.folding import is_markup

_USUAL_SPREAD, _USUAL_SPREAD_PAIRS = 0.9, 50  # the prior for the spread of length ratios

_SENTENCE_END = r"^[.!?…。！？؟।]+$"
_COLON = "^[:：]$"
_OPENING, _CLOSING = r"^[\p{Ps}]$", r"^[\p{Pe}]$"


def typical_of(sides: Sides) -> dict[str, float]:
    """What the pairs of a memory are like. A crawl leaves more words in doubt than a catalog."""
    source = sides[0]
    deviations = np.abs(length_ratios(*sides) * np.sqrt(source.lengths))[source.lengths > 0]
    found = np.median(deviations) * 1.5 if len(deviations) else _USUAL_SPREAD
    spread = np.average([found, _USUAL_SPREAD], weights=[len(deviations), _USUAL_SPREAD_PAIRS])
    words = sum(side.is_word.sum() for side in sides) + 1

    def share(of: Callable[[Side], Array]) -> float:
        return float(sum(of(side) @ side.is_word.astype(float) for side in sides) / words)

    return {
        "spread of lengths": float(spread),
        "size": float(np.log(source.known_words.tokens)),
        "support": share(lambda side: side.support),
        "share of new words": share(lambda side: side.others == 0),
        "share of copied words": share(lambda side: side.copied),
    }


def pair_features(
    sides: Sides, fluency: Sequence[Fluency], lacks: Sequence[Array], typical: dict[str, float]
) -> Features:
    features = _length_features(*sides, typical["spread of lengths"])
    features |= {
        f"memory's {name}": np.full(len(sides[0].lengths), one) for name, one in typical.items()
    }
    return features | of_both(
        _link_features(side, other, rarity)
        | _match_features(side, lacks[side.number], rarity)
        | _copy_features(side, other, own)
        | _form_features(side, own)
        for side, other, own, rarity in zip(
            sides, sides[::-1], fluency, map(_rarity, sides), strict=True
        )
    )


def length_ratios(source: Side, target: Side, weights: Sequence[Array | int] = (1, 1)) -> Float64s:
    """The logarithm of each target's length over the length that its source would lead to."""
    ours, theirs = (
        s.sums(s.letters * w) + 2 for s, w in zip((source, target), weights, strict=True)
    )
    usual = source.background.letters
    return np.asarray(np.log(theirs / ours * usual[0] / usual[1]))


def _length_features(source: Side, target: Side, spread: float) -> Features:
    ratios = length_ratios(source, target)
    tokens = (target.lengths + 1) / (source.lengths + 1)
    tokens *= source.known_words.tokens / target.known_words.tokens
    loose = [side.is_word * (1 - side.support) for side in (source, target)]
    return {
        "ratio of letters": ratios,
        # The spread shrinks with the root of the length (Gale and Church 1993).
        "ratio of letters, in spreads": np.arcsinh(ratios * np.sqrt(source.lengths) / spread),
        "ratio of tokens": np.log(tokens),
        # Literal tokens are as long in any language.
        "ratio of letters in words": length_ratios(
            source, target, (source.is_word, target.is_word)
        ),
        "ratio of letters in loose words": length_ratios(source, target, loose),
    }


def _rarity(side: Side) -> Float64s:
    return np.asarray(np.log(side.known_words.tokens / (side.others + 1)).clip(0) * side.is_word)


def _link_features(side: Side, other: Side, rarity: Array) -> Features:
    lengths = np.maximum(side.lengths, 1)
    place = (side.places + 0.5) / lengths[side.owners]
    surprise, is_word, (partners, confidences, ratios, _) = (
        side.surprise,
        side.is_word,
        side.evidence,
    )
    evidence = np.log(np.clip(ratios, 1e-3, 1e4))
    shift = np.abs(place - (partners + 0.5) / np.maximum(other.lengths, 1)[side.owners])
    is_own = is_word & ~side.copied
    return {
        "length": np.log(lengths),
        "surprise at words": np.log1p(side.sums(surprise * is_word)),
        "surprise at signs": np.log1p(side.sums(surprise * ~is_word)),
        "mean surprise": side.means(surprise, is_word),
        "worst surprise": side.maxima(surprise * is_word),
        "surprise at the end": np.log1p(side.sums(surprise * (place > 0.6))),
        "surprise at the start": np.log1p(side.sums(surprise * (place < 0.4))),
        "support": side.means(side.support, is_word),
        "support by letters": side.means(side.support, side.letters, 1),
        "support of rare words": side.means(side.support, rarity**2, 10),
        "support of translated words": side.means(side.support, is_own * rarity, 3),
        "best support of a translated word": side.maxima(side.support * is_own * rarity / 8),
        "confidence": side.means(confidences, is_word),
        "tilt of confidence": side.sums(confidences * (2 * place - 1)) / lengths,
        "links off the diagonal": side.means(shift, side.support),
        "evidence": side.means(evidence, is_word),
        "evidence of translated words": side.means(evidence, is_own),
        "evidence against": np.log1p(side.sums(np.maximum(-evidence, 0) * is_word)),
        "reliable words without evidence": np.log1p(
            side.sums(is_word * (ratios < 3) * side.reliability**2)
        ),
        "share of unknown words": side.means((side.others == 0) & (ratios < 20), is_word),
        "reliability": side.means(side.reliability, is_word),
    }


def _match_features(side: Side, lacks: Array, rarity: Array) -> Features:
    is_own = side.is_word & ~side.copied
    return {
        "match": side.means(side.match, is_own),
        "match of rare words": side.means(side.match, rarity**2, 10),
        "mutual evidence": side.means(np.log(side.evidence.mutuals + 1e-3) + 4, is_own),
        "lack of matches": np.log1p(side.sums(lacks * side.is_word)),
        "mean lack of a match": side.means(lacks, side.is_word),
        "worst lack of a match": side.maxima(lacks * side.is_word),
    }


def _copy_features(side: Side, other: Side, fluency: Fluency) -> Features:
    """Two pages of one template, paired by mistake, differ in their names and numbers."""
    is_lost = ~side.copied & (side.evidence.ratios < 20)
    is_number, is_capital = side.matching(r"\pN"), side.matching(r"^\p{Lu}")
    is_name = is_capital & (side.places > 0)
    is_sign = side.matching(r"^[\pP\pS]") & ~side.matching("^[,\"'„“”«»‘’-]")
    copied = side.background.copy_links[side.number][side.word_ids] - side.copies * side.copied
    copying = (copied.clip(0) / (side.others + 0.5)).clip(0, 1) * side.is_word
    known = other.known_words.level(WHOLE)
    is_theirs = (known.frequencies[known.vocabulary.find(side.folded_column)] > 0)[side.ids]
    is_odd = (fluency.spellings - 1.1).clip(0) * (side.others < 2)
    return {
        "share of copied letters": side.means(side.copied, side.is_word * side.letters, 1),
        "copied words": np.log1p(side.sums(side.copied & side.is_word)),
        "copied words that are translated elsewhere": np.log1p(
            side.sums(side.copied * side.is_word * (1 - copying) * (side.others > 1))
        ),
        "copied numbers": np.log1p(side.sums(side.copied & is_number)),
        "lost numbers": np.log1p(side.sums(~side.copied & is_number)),
        "copied names": np.log1p(side.sums(side.copied & is_name)),
        "lost names": np.log1p(side.sums(is_lost & is_name)),
        "lost new names": np.log1p(side.sums(is_lost & is_name & (side.others == 0))),
        "lost acronyms": np.log1p(side.sums(is_lost & side.matching(r"\pL\p{Lu}"))),
        "lost words that are copied elsewhere": np.log1p(side.sums(is_lost * copying)),
        "lost words that the other side has elsewhere": np.log1p(
            side.sums(is_lost & is_theirs & side.is_word & (side.letters > 3))
        ),
        "lost words of odd spelling": np.log1p(side.sums(is_lost * is_odd)),
        "lost signs": np.log1p(side.sums(~side.copied & is_sign)),
        "signs": np.log1p(side.sums(is_sign)),
        "commas": np.log1p(side.sums(side.matching("^[,，、،]$"))),
        "share of capitalised words": side.means(is_capital, side.is_word),
        "starts with a capital": side.sums(is_capital & (side.places == 0)),
    }


def _is_literal(token: str) -> bool:
    return token[0].isdigit() or (len(token) > 1 and is_markup(token))


def _form_features(side: Side, fluency: Fluency) -> Features:
    def tested(test: Callable[[str], bool], among: str) -> Array:
        found = matches(side.vocabulary.column, among)
        found[found] = list(
            map(test, take(side.vocabulary.column, np.flatnonzero(found)).to_pylist())
        )
        return found[side.ids]

    is_last, is_end = np.diff(side.owners, append=-1) != 0, side.matching(_SENTENCE_END)
    unclosed = side.sums(side.matching(_OPENING)) - side.sums(side.matching(_CLOSING))
    lost_literals = tested(_is_literal, r"^\PL") * (side.evidence.confidences < 0.5)
    return {
        "ends a sentence": side.sums(is_end & is_last),
        "ends with an ellipsis": side.sums(
            is_end & is_last & (np.roll(is_end, 1) & (side.places > 0) | side.matching("…"))
        ),
        "ends with a word": side.sums(side.is_word & is_last),
        "ends with a colon": side.sums(side.matching(_COLON) & is_last),
        "inner sentence ends": np.log1p(side.sums(is_end & ~is_last)),
        "unclosed brackets": np.clip(unclosed, -1, 1),
        "lost literals": np.log1p(side.sums(lost_literals)),
        "has an access key": side.sums(tested(has_access_key, "[_~&]")) > 0,
        "surprise at the last token": side.sums(side.surprise * is_last),
        "familiarity of the last token": side.sums(np.log1p(side.others) * is_last)
        / np.log1p(side.known_words.tokens),
        "fluency of the ending": fluency.endings,
        "fluency": np.clip(side.sums(fluency.gains) / np.maximum(side.lengths, 1), -1, 2),
    }
