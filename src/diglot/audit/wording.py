"""Targets that are not proper text of their language: untranslated or garbled."""

import numpy as np

from diglot.align.bitext import MAX_TOKENS
from diglot.align.words import WHOLE
from diglot.audit.background import Background
from diglot.audit.fluency import Fluency
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.audit.sides import Side
from diglot.core.arrays import Bools, Float64s
from diglot.core.columns import matches
from diglot.core.tokens import Vocabulary, intern_tokens
from diglot.lm.building.training import Recipe, held_out_log10s
from diglot.text.tokenizer import Token

_LEAST_RUN = 4  # copied words in a row, within a translation; fewer are usually a quotation
_LEAST_PROSE = 0.7  # of the words of a copied stretch
_LEAST_SPELLINGS = 300
_LONGEST_SPELLING = 60


def skipped_doubts(source: Side, target: Side) -> Doubts:
    """The pairs that have text on both sides, and yet no links."""
    for pair in np.flatnonzero(source.lengths == 0).tolist():
        if source.texts[pair].strip() and target.texts[pair].strip():
            message = f"a side has over {MAX_TOKENS:,} tokens, so the words were not compared"
            yield pair, Reason("unchecked", message, 0.5)


def copied_tokens(source: Side, target: Side) -> Bools:
    """Which target tokens also stand in their source, in any case."""
    same = Vocabulary(source.known_words.folded(source.vocabulary.column))
    source_forms = same.find(same.column)[source.ids]
    target_forms = same.find(target.known_words.folded(target.vocabulary.column))[target.ids]
    is_there = np.isin(target.owners << 32 | target_forms, source.owners << 32 | source_forms)
    return np.asarray(is_there & (target_forms >= 0))


def untranslated_doubts(background: Background, target: Side, copied: Bools) -> Doubts:
    """Words that were copied from the source though the memory translates them elsewhere."""
    weights = -np.log1p(-_translated_shares(background, target)) * (copied & target.is_word)
    for pair in np.flatnonzero(target.sums(weights) > 2).tolist():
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


def _translated_shares(background: Background, target: Side) -> Float64s:
    """For each target token that is also a source word: how often that word is not copied."""
    source_words, copies = background.model.words[0].level(WHOLE), background.copy_links
    word = source_words.vocabulary.find(target.known_words.folded(target.vocabulary.column))[
        target.ids
    ]
    elsewhere = np.maximum(source_words.frequencies[word] - target.copies, 0)
    translated = np.clip(source_words.frequencies[word] - copies[word], 0, elsewhere)
    return np.asarray(np.minimum((translated + 0.5) / (elsewhere + 1), 0.95))


def garbled_doubts(
    sides: tuple[Side, Side], fluency: tuple[Fluency, Fluency], copied: Bools, threads: int | None
) -> Doubts:
    target = sides[1]
    oddness = _odd_spellings(target, threads) * ~copied * (target.others == 0)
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
    risks = 0.7 * (1 - np.exp(-np.maximum(losses - 3, 0) / 3)) * is_scrambled
    for pair in np.flatnonzero(risks > 0.1).tolist():
        spans = target.stretches(pair, fluency[1].gains[target.span(pair)] < -0.5)
        message = "the words are in an order that this language does not use elsewhere"
        yield pair, Reason("garbled", message, float(risks[pair]), (), spans)


def _odd_spellings(side: Side, threads: int | None) -> Float64s:
    """For each token, how far its letters fall below a model of the other words' letters."""
    is_word = np.flatnonzero(matches(side.vocabulary.column, rf"^\pL{{4,{_LONGEST_SPELLING}}}$"))
    oddness = np.zeros(len(side.vocabulary))
    if len(is_word) >= _LEAST_SPELLINGS:
        letters = intern_tokens([side.folded[word] for word in is_word.tolist()])
        log10s = held_out_log10s(letters, Recipe(order=3), folds=3, threads=threads)
        offsets = letters.sentences.offsets
        lengths = np.diff(offsets) + 1
        costs = -np.add.reduceat(log10s, offsets[:-1] + 2 * np.arange(len(is_word)))
        oddness[is_word] = np.maximum(costs - 1.9 * np.median(costs / lengths) * lengths, 0)
    return np.asarray(oddness[side.ids])
