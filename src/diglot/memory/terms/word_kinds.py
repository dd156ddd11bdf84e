"""Which words can be part of a term: not signs, and not function words at its edges.

English has a list of function words. Another language's are those that are seldom linked to the
other side's content words. If neither side is English, use tells them.
"""

from collections.abc import Collection
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import MAX_POSITION, Links
from diglot.core.arrays import Array, Bools, Int32s, Int64s
from diglot.core.columns import matches, numbers_of
from diglot.core.tokens import Interned, Sentences, Vocabulary
from diglot.text.word_rules import WordRules

_ENGLISH = frozenset(
    """a about above across after again against all almost along already also although always am
    among an and another any anyone anything are aren't around as at be because been before behind
    being below between beyond both but by can can't cannot could couldn't did didn't do does
    doesn't doing don't done down during each either else enough even ever every everyone everything
    except few for from further had has hasn't have haven't having he her here him himself his how
    however i if in inside instead into is isn't it it's its itself just least less let many may me
    might more most mr mrs much must my near neither never no none nor not nothing now of off often
    on once one only onto or other others otherwise our out outside over own per perhaps please
    quite rather really same several shall she should since so some someone something still such
    than that the their them themselves then there therefore these they this those though three
    through thus to today together too toward towards two under unless until up upon us very via
    want was wasn't we well were what when where whether which while who whom whose why will with
    within without won't would yes yet you you're your""".split()
)
_ONLY_ENGLISH = "the", "and", "with", "not", "this", "cannot", "from", "you"
_BEFORE_VERBS = "to", "not", "cannot", "can't", "can", "must", "should", "will", "please"
_BEFORE_NOUNS = "the", "a", "an", "this", "each", "any", "no", "of", "for", "in"
_CLAUSE_ENDS = frozenset(".,;!?)。、，；！？）।،؟")
_WORD = r"^[_&~]?\pL[\pL\pM\pN_&~'’·\x{200c}\x{200d}]*$"
_LONE_LETTER = r"^[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hiragana}]$"
_ENGLISH_SHARE = 0.008  # of the tokens, at least
_NOUN_SHARE = 0.02  # of a noun's uses are as in "the file is", at least
_COMMON = 0.0003  # of the tokens
_LEAST_COMMON = 10  # occurrences


class Kind(IntEnum):
    SIGN = 0  # or a number, a placeholder or a tag
    FUNCTION = 1
    CONTENT = 2
    VERB = 3  # a content word that is known to be mostly one
    MODIFIER = 4  # or to be neither a verb nor a noun


class Language(NamedTuple):
    """One side of a memory, in folded words."""

    words: list[str]
    text: Sentences
    counts: Int64s
    kinds: Array
    is_english: bool


def languages_of(
    sides: tuple[Interned, Interned], links: Links, rules: WordRules
) -> tuple[Language, Language]:
    source, target = (_listed(side, rules) for side in sides)
    owners = links.owners()
    places = (
        source.text.offsets[owners] + (links.keys >> 16),
        target.text.offsets[owners] + (links.keys & MAX_POSITION),
    )
    if not (source.is_english or target.is_english):
        for side in (source, target):
            side.kinds[_is_common(side) & _seldom_last(side)] = Kind.FUNCTION
    for side, other, own, partners in (target, source, *places[::-1]), (source, target, *places):
        if not side.is_english:
            to_content = np.unique(own[other.kinds[other.text.ids[partners]] >= Kind.CONTENT])
            is_seldom = _counts(side, side.text.ids[to_content]) < side.counts / 2
            side.kinds[_is_common(side) & is_seldom] = Kind.FUNCTION
    return source, target


def _listed(side: Interned, rules: WordRules) -> Language:
    """With the kinds that spelling tells, and the list of English."""
    folded = rules.fold_column(side.vocabulary.column).dictionary_encode()
    words = Vocabulary(folded.dictionary)
    text = side.sentences._replace(ids=numbers_of(folded.indices)[side.sentences.ids])
    counts = np.bincount(text.ids, minlength=len(words))
    kinds = np.where(matches(words.column, _WORD), Kind.CONTENT, Kind.SIGN)
    kinds[matches(words.column, _LONE_LETTER)] = Kind.FUNCTION
    among = partial(_among, words.words)
    is_english = counts[among(_ONLY_ENGLISH)].sum() > _ENGLISH_SHARE * counts.sum()
    language = Language(words.words, text, counts, kinds, bool(is_english))
    if is_english:
        as_verbs = _counts(language, text.ids[1:][among(_BEFORE_VERBS)[text.ids[:-1]]])
        is_verb = as_verbs > 0.1 * counts + 1
        is_verb |= among({f"{words.words[verb]}s" for verb in np.flatnonzero(is_verb)})
        kinds[(kinds == Kind.CONTENT) & is_verb] = Kind.VERB
        kinds[among(_ENGLISH)] = Kind.FUNCTION
        is_head = among(_BEFORE_NOUNS)[text.ids[:-1]] & _ends_phrase(language)[1:]
        is_no_noun = _counts(language, text.ids[1:][is_head]) + 1 < _NOUN_SHARE * counts
        kinds[(kinds == Kind.CONTENT) & is_no_noun] = Kind.MODIFIER
    return language


def _ends_phrase(side: Language) -> Bools:
    """For each token, whether no content word follows it."""
    is_last = np.append(side.kinds[side.text.ids[1:]] < Kind.CONTENT, True)
    is_last[side.text.offsets[1:] - 1] = True
    return np.asarray(is_last)


def _among(words: list[str], listed: Collection[str]) -> Bools:
    return np.array([word in listed for word in words], bool)


def _counts(side: Language, ids: Int32s) -> Int64s:
    return np.bincount(ids, minlength=len(side.words))


def _is_common(side: Language) -> Bools:
    least = max(_COMMON * len(side.text.ids), _LEAST_COMMON)
    return np.asarray((side.counts >= least) & (side.kinds == Kind.CONTENT))


def _seldom_last(side: Language) -> Bools:
    """Articles, prepositions and auxiliaries hardly ever end a clause."""
    ids, offsets = side.text
    is_last = np.append(_among(side.words, _CLAUSE_ENDS)[ids[1:]], True)
    is_last[offsets[1:] - 1] = True
    return np.asarray(_counts(side, ids[is_last]) < 0.05 * side.counts)
