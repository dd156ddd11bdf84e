"""Targets that are not proper text of their language: untranslated or garbled."""

from collections.abc import Sequence

import numpy as np

from diglot.align.bitext import MAX_TOKENS
from diglot.align.words import WHOLE
from diglot.audit.learned.fluency import Fluency
from diglot.audit.learned.sides import Side, Sides
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.arrays import Float64s
from diglot.text.tokenizer import Token

_LEAST_RUN = 4  # copied words in a row, within a translation; fewer are usually a quotation
_LEAST_PROSE = 0.7  # of the words of a copied stretch
_ODD_SPELLING = 1.9  # times the usual cost of a letter


def skipped_doubts(source: Side, target: Side) -> Doubts:
    """The pairs that have text on both sides, and yet no links."""
    for pair in np.flatnonzero(source.lengths == 0).tolist():
        if source.texts[pair].strip() and target.texts[pair].strip():
            message = f"a side has over {MAX_TOKENS:,} tokens, so the words were not compared"
            yield pair, Reason("unchecked", message, 0.5)


def untranslated_doubts(target: Side) -> Doubts:
    """Words that were copied from the source though the memory translates them elsewhere."""
    copied = target.copied
    weights = -np.log1p(-_translated_shares(target)) * (copied & target.is_word)
    all_runs = np.cumsum((target.is_word & ~copied) | (target.places == 0))
    longest = target.maxima(np.bincount(all_runs, copied & target.is_word)[all_runs])
    is_long = (longest >= _LEAST_RUN) | ((longest > 1) & (longest == target.sums(target.is_word)))
    for pair in np.flatnonzero(is_long & (target.sums(weights) > 2)).tolist():
        span, text, tokens = target.span(pair), target.texts[pair], target.tokens(pair)
        is_copy = copied[span] | ~target.is_word[span]
        is_prose = np.array([_is_prose(token, text) for token in tokens]) & copied[span]
        runs = np.cumsum(~is_copy)
        totals, words = (np.bincount(runs, values * is_prose) for values in (weights[span], 1))
        best = totals.argmax()
        in_run = is_copy & (runs == best)
        if words[best] < _LEAST_PROSE * np.count_nonzero(in_run & target.is_word[span]):
            continue  # a command line or code
        spans = target.stretches(pair, in_run)
        if is_copy.all():
            risk = -0.9 * np.expm1(-totals[best] * (words[best] - 0.9) / 20)
            message = "the target is a copy of the source"
        else:
            risk = -0.7 * np.expm1(-totals[best] * (words[best] - _LEAST_RUN + 1) / 50)
            message = f"{quoted(target.quotes(pair, spans))} is still in the source language"
        if risk > 0.1:
            yield pair, Reason("untranslated", message, float(risk), (), spans)


def _is_prose(token: Token, text: str) -> bool:
    """A word that stands free, unlike those of "--dry-run", "<file>" or "NOT NULL"."""
    before, after = text[max(token.start - 1, 0) : token.start], text[token.end : token.end + 1]
    is_word = token.text.replace("'", "").isalpha() and not token.text[1:].isupper()
    return is_word and not before.strip("(~ \n\t") and not after.strip(").,:;!?… \n\t")


def _translated_shares(target: Side) -> Float64s:
    """For each target token that is also a source word: how often that word is not copied."""
    background = target.background
    source_words, copies = background.model.words[0].level(WHOLE), background.copy_links[0]
    word = source_words.vocabulary.find(target.folded_column)[target.ids]
    elsewhere = np.maximum(source_words.frequencies[word] - target.copies, 0)
    translated = np.clip(source_words.frequencies[word] - copies[word], 0, elsewhere)
    return np.asarray(np.minimum((translated + 0.5) / (elsewhere + 1), 0.95))


def garbled_doubts(sides: Sides, fluency: Sequence[Fluency]) -> Doubts:
    target, copied = sides[1], sides[1].copied
    excess = np.maximum(fluency[1].spellings - _ODD_SPELLING, 0) * fluency[1].usual_cost
    oddness = excess * (target.letters + 1) * ~copied * (target.others == 0)
    shares = target.sums((oddness > 0) * target.letters) / (target.sums(target.letters) + 1)
    risks = 0.9 * (1 - np.exp(-target.sums(oddness) * shares / 8))
    for pair in np.flatnonzero(risks > 0.1).tolist():
        spans = target.stretches(pair, oddness[target.span(pair)] > 0)
        message = f"{quoted(target.quotes(pair, spans))} is unlike the words of this language"
        yield pair, Reason("garbled", message, float(risks[pair]), (), spans)

    # Context makes the words of ordinary text likelier, and those of scrambled text less likely.
    gains = [side.sums(own.gains) for side, own in zip(sides, fluency, strict=True)]
    losses = -target.sums(fluency[1].gains * ~copied)
    is_scrambled = (losses > 0.25 * target.lengths) & (gains[0] > 0)
    risks = 0.7 * (1 - np.exp(-np.maximum(losses - 3, 0) / 1.2)) * is_scrambled
    for pair in np.flatnonzero(risks > 0.1).tolist():
        spans = target.stretches(pair, fluency[1].gains[target.span(pair)] < -0.5)
        message = "the words are in an order that this language does not use elsewhere"
        yield pair, Reason("garbled", message, float(risks[pair]), (), spans)
