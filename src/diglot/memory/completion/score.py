"""The score of completion, and its exact top k.

    p(w | source, typed) = P(w | typed) · exp(weights · features(w)) / Z

P is the n-gram model. Only a source's *candidates* have features: its own words, their rows in the
glossary, and the words of the closest matches. All are scored. Any other word has P(w) / Z, so the
best of those come from the n-gram lists, by the Threshold Algorithm.
"""

import math
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import Index, find_word, int64
from diglot.lm.packed import PLAIN_WIDTH, Words, word_at
from diglot.lm.search.heap import drain, offer, worst_score
from diglot.lm.search.lists import narrow, weighted_lists, word_probability
from diglot.lm.search.trie import open_cursors, read_next
from diglot.lm.words import END, UNK

# By the name under which each is saved, with the weights that fitting starts from and is drawn to.
FEATURES = {
    "candidate": 0.0,
    "n-gram probability": 0.0,
    "frequency": 0.0,
    "often unlinked": 1.0,
    "in the source": 0.0,
    "unknown": 0.0,
    "typed before": 0.0,
    "next, against frequency": 0.5,
    "next, against the n-grams": 0.2,
    "next": 0.0,
    "untranslated, against frequency": 0.2,
    "untranslated": 0.0,
    "anywhere, against frequency": 0.0,
    "leading, against frequency": 0.2,
    "in a match": 0.5,
    "next in a match, against the n-grams": 0.2,
    "next in a close match": 1.0,
    "next in a followed match": 1.0,
    "end": 3.0,
    "end, with words untranslated": -2.0,
}
FEATURE_COUNT = len(FEATURES)
(
    _CANDIDATE, _PROBABILITY, _FREQUENCY, _OFTEN_UNLINKED, _IN_SOURCE, _UNKNOWN, _TYPED_BEFORE,
    _NEXT_BY_FREQUENCY, _NEXT_BY_NGRAMS, _NEXT, _UNTRANSLATED_BY_FREQUENCY, _UNTRANSLATED,
    _ANYWHERE_BY_FREQUENCY, _LEADING_BY_FREQUENCY, _IN_MATCH, _NEXT_IN_MATCH, _NEXT_IN_CLOSE_MATCH,
    _NEXT_IN_FOLLOWED_MATCH, _END, _END_TOO_EARLY,
) = range(FEATURE_COUNT)  # fmt: skip

FREQUENCY, UNLINKED, CAPITAL = range(3)  # a word's traits, each a share
ANY_CASE, LOWER_CASE, UPPER_CASE = range(3)
NOT_A_CANDIDATE = -1

_NULL_SHARE = 0.3
_REVISIT = 0.1  # the attention that is left for a source word once it is translated
_MISMATCH = 0.03
_CHANCE = 0.05


class Candidates(NamedTuple):
    """What a source says about its candidates, which are numbered in order of spelling."""

    ids: Int32s  # in the n-gram model
    copied: Float64s  # 1 for the source's own words
    starts: Int64s  # a candidate's first cell
    positions: Int32s  # by cell: a source word
    shares: Float64s  # [cells, 2]: the candidate translates that word, or leads its translation
    needs: Float64s  # by source word: the chance that it has a translation
    match_starts: Int64s
    match_words: Int32s  # the matches' translations end to end, each closed by the sentence's end
    match_trust: Float64s  # by word: low if it translates what this source lacks
    match_ranks: Float64s  # [matches, 2]: similarity, prior


@kernel
def follow_source(
    evidence: Candidates, typed: Int32s, traits: Float32s, jumps: Float64s
) -> tuple[Float64s, Float64s]:
    """Run an HMM over the typed words. For each source word: is it next, is it untranslated?"""
    length = len(evidence.needs)
    state, attention, open_ = np.zeros(length + 1), np.zeros(length), np.ones(length)
    state[0] = 1.0  # before the sentence
    _attend(state, open_, jumps, attention)
    for word in typed:
        if word == NOT_A_CANDIDATE:
            continue
        known = evidence.ids[word]
        null = _NULL_SHARE * traits[known, FREQUENCY] * traits[known, UNLINKED] + 1e-12
        total = null
        for cell in range(evidence.starts[word], evidence.starts[word + 1]):
            total += attention[evidence.positions[cell]] * evidence.shares[cell, 0]
        for i in range(length + 1):
            state[i] *= null / total
        for cell in range(evidence.starts[word], evidence.starts[word + 1]):
            i = evidence.positions[cell]
            posterior = attention[i] * evidence.shares[cell, 0] / total
            state[i + 1] += posterior
            open_[i] *= 1 - posterior
        _attend(state, open_, jumps, attention)
    return attention, open_


@bare_kernel
def _attend(state: Float64s, open_: Float64s, jumps: Float64s, attention: Float64s) -> None:
    """`jumps` has the weights of a band of jumps around 0; the first is that of any longer one."""
    band, total = len(jumps) // 2, 0.0
    for i in range(len(attention)):
        arriving = jumps[0]
        for origin in range(max(i + 1 - band, 0), min(i + 1 + band, len(state))):
            arriving += state[origin] * (jumps[band + i + 1 - origin] - jumps[0])
        attention[i] = arriving * (_REVISIT + open_[i])
        total += attention[i]
    for i in range(len(attention)):
        attention[i] /= total


@kernel
def _follow_matches(evidence: Candidates, typed: Int32s) -> tuple[Float64s, float]:
    """Where in which match the typist is, and how well the last word was foreseen from that."""
    words, starts = evidence.match_words, evidence.match_starts
    here, there = np.zeros(len(words)), np.zeros(len(words))
    for match in range(len(starts) - 1):
        here[starts[match]] = evidence.match_ranks[match, 1]
    foreseen = 0.5
    for word in typed:
        foreseen = total = 0.0
        for match in range(len(starts) - 1):
            first, stop = starts[match], starts[match + 1]
            anywhere = 0.0
            for j in range(first, stop):
                anywhere += here[j] * _MISMATCH * 3 / (stop - first)
                there[j] = here[j] * _MISMATCH  # an inserted word
            for j in range(first, stop - 1):
                if words[j] == word:
                    foreseen += here[j]
                    skipping = here[j - 1] * _MISMATCH * 3 if j > first else 0.0
                    there[j + 1] += here[j] + skipping + anywhere
                else:
                    there[j + 1] += here[j] * _MISMATCH / evidence.match_trust[j]
            for j in range(first, stop):
                total += there[j]
        for j in range(len(words)):
            here[j] = there[j] / total
    return here, foreseen


@kernel
def describe(
    index: Index,
    history: Int32s,
    evidence: Candidates,
    typed: Int32s,
    traits: Float32s,
    jumps: Float64s,
) -> tuple[Float64s, float, Float32s, Float64s]:
    """Each candidate's P, the P of all other words, the features, and the source's attention."""
    attention, open_ = follow_source(evidence, typed, traits, jumps)
    pointer, foreseen = _follow_matches(evidence, typed)
    size, length = len(evidence.ids), max(len(attention), 1)
    typed_before, in_match = np.zeros(size), np.zeros(size)
    next_in_match, next_in_close_match = np.zeros(size), np.zeros(size)
    for word in typed:
        if word != NOT_A_CANDIDATE:
            typed_before[word] = 1
    for match in range(len(evidence.match_starts) - 1):
        passed = 0.0
        for j in range(evidence.match_starts[match], evidence.match_starts[match + 1]):
            word, trust = evidence.match_words[j], evidence.match_trust[j]
            passed += pointer[j]
            in_match[word] += passed * trust
            next_in_match[word] += pointer[j] * trust
            next_in_close_match[word] += pointer[j] * trust * evidence.match_ranks[match, 0] ** 2
    missing = 0.0
    for i in range(len(open_)):
        missing += open_[i] * evidence.needs[i]

    lists = weighted_lists(index, history)
    probabilities, rest = np.empty(size), 1.0
    features = np.empty((size, FEATURE_COUNT), np.float32)
    for word, known in enumerate(evidence.ids):
        probability = probabilities[word] = word_probability(index, lists, int64(known))
        rest -= probability * (known != UNK)
        following = untranslated = anywhere = leading = 0.0
        for cell in range(evidence.starts[word], evidence.starts[word + 1]):
            i, share = evidence.positions[cell], evidence.shares[cell, 0]
            following += attention[i] * share
            untranslated += open_[i] * share
            anywhere += share
            leading += attention[i] * evidence.shares[cell, 1]
        chance, row = _CHANCE * traits[known, FREQUENCY], features[word]
        row[_CANDIDATE] = 1
        row[_PROBABILITY] = math.log(np.float32(probability * 1e3))
        row[_FREQUENCY] = math.log(np.float32(traits[known, FREQUENCY] * 1e3))
        row[_OFTEN_UNLINKED] = traits[known, UNLINKED]
        row[_IN_SOURCE] = evidence.copied[word]
        row[_UNKNOWN] = known == UNK
        row[_TYPED_BEFORE] = typed_before[word]
        row[_NEXT_BY_FREQUENCY] = _gain(following, chance)
        row[_NEXT_BY_NGRAMS] = _gain(following, _CHANCE * probability)
        row[_NEXT] = math.sqrt(following)
        row[_UNTRANSLATED_BY_FREQUENCY] = _gain(untranslated, chance * length)
        row[_UNTRANSLATED] = math.sqrt(min(untranslated, 1.0))
        row[_ANYWHERE_BY_FREQUENCY] = _gain(anywhere, chance * length)
        row[_LEADING_BY_FREQUENCY] = _gain(leading, chance)
        row[_IN_MATCH] = math.sqrt(min(in_match[word], 1.0))
        row[_NEXT_IN_MATCH] = _gain(next_in_match[word], _CHANCE * probability)
        row[_NEXT_IN_CLOSE_MATCH] = next_in_close_match[word]
        row[_NEXT_IN_FOLLOWED_MATCH] = next_in_match[word] * foreseen
        row[_END] = known == END
        row[_END_TOO_EARLY] = math.log1p(missing) if known == END else 0.0
    return probabilities, max(rest, 1e-9), features, attention


@bare_kernel
def _gain(evidence: float, chance: float) -> float:
    return math.log(np.float32(1 + evidence / chance)) if evidence else 0.0


@kernel
def weigh(probabilities: Float64s, rest: float, features: Float32s, weights: Float64s) -> float:
    """Turn the candidates' P into p, in place, and return 1 / Z."""
    total = rest
    for word in range(len(probabilities)):
        exponent = 0.0
        for feature in range(FEATURE_COUNT):
            exponent += weights[feature] * features[word, feature]
        probabilities[word] *= math.exp(min(exponent, 300.0))
        total += probabilities[word]
    for word in range(len(probabilities)):
        probabilities[word] /= total
    return 1 / total


@bare_kernel
def _case_share(traits: Float32s, word: int, case: int) -> float:
    capital = float(traits[word, CAPITAL])
    return 1.0 if case == ANY_CASE else capital if case == UPPER_CASE else 1 - capital


@kernel
def top_words(
    index: Index,
    history: Int32s,
    traits: Float32s,
    ids: Int32s,
    sorted_ids: Int32s,
    scores: Float64s,
    scale: float,
    ranges: tuple[int, int, int, int],
    case: int,
    k: int,
) -> tuple[list[tuple[int, float]], list[tuple[int, float]]]:
    """The k best of a range of candidates, and of the other words in a range of n-gram ids.

    The second list may leave out words that cannot beat the first.
    """
    best = np.empty((k, 2), np.int64)
    kept = int64(0)
    for word in range(ranges[0], ranges[1]):
        if ids[word] != END:
            kept = offer(best, kept, scores[word] * _case_share(traits, ids[word], case), word)
    bar = worst_score(best) if kept == k else 0.0
    candidates = drain(best, kept)

    lists = narrow(index, weighted_lists(index, history), ranges[2], ranges[3])
    cursors = open_cursors(index, lists.terms)
    seen, scored = np.zeros(ranges[3] - ranges[2], np.bool_), Words(sorted_ids, PLAIN_WIDTH)
    kept = int64(0)
    while True:
        threshold, heaviest, largest = lists.constant, -1, -1.0
        for number, state in enumerate(cursors.states):
            share = lists.terms[number].weight * state.head
            threshold += share
            if state.size and share > largest:
                heaviest, largest = number, share
        if heaviest < 0 or bar > threshold * scale:
            return candidates, drain(best, kept)
        word = word_at(index.words, read_next(index, cursors, heaviest))
        if not seen[word - ranges[2]] and find_word(scored, 0, len(sorted_ids), word) < 0:
            score = word_probability(index, lists, word) * scale * _case_share(traits, word, case)
            kept = offer(best, kept, score, word)
            bar = max(bar, worst_score(best)) if kept == k else bar
        seen[word - ranges[2]] = True
