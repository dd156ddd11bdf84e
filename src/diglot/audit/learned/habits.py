"""Terms that are translated against the memory's habit."""

import unicodedata
from functools import lru_cache

import numpy as np

from diglot.align.words import WHOLE
from diglot.audit.learned.background import Background
from diglot.audit.learned.sides import Side
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.columns import take

_LEAST_USES = 20
_HABIT = 0.93  # of a word's uses
_SHORTEST_TERM = 4
_LONGEST_ENDING = 3


@lru_cache(maxsize=1 << 16)
def _bare(word: str) -> str:
    """Without accents, which inflection may change, as from "Satz" to "Sätze"."""
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")


def _root(word: str) -> str:
    """What every inflected form of a word is expected to hold."""
    bare = _bare(word)
    return bare[: max(len(bare) - _LONGEST_ENDING, min(len(bare) - 1, 4), min(len(bare), 3))]


def _letters_of(side: Side, pair: int) -> str:
    """A segment's words run together, so that a root is found inside a compound too."""
    return "".join(_bare(side.folded[word]) for word in side.ids[side.span(pair)].tolist())


def _habit_of(background: Background, word: int) -> tuple[str, float]:
    """The usual translation, and the links to any form of it."""
    if word not in background.habits:
        lexicon, known = background.lexicon, background.model.words[1].level(WHOLE).vocabulary
        cells = slice(*lexicon.starts[word : word + 2])
        forms = take(known.column, lexicon.emitted[cells]).to_pylist()
        root = _root(forms[0])
        is_alike = [root in _bare(form) for form in forms]
        background.habits[word] = forms[0], float(lexicon.links[cells][is_alike].sum())
    return background.habits[word]


def habit_doubts(source: Side, target: Side) -> Doubts:
    """A word that nearly always gets one translation, and that is linked to another one here."""
    lexicon = source.background.lexicon
    partners = target.offsets[source.owners] + source.evidence.partners
    candidates = (
        source.is_word & (source.letters >= _SHORTEST_TERM) & (source.others >= _LEAST_USES)
    )
    candidates &= (source.evidence.confidences > 0.5) & target.is_word[partners]
    firsts, stops = (lexicon.starts[source.word_ids + step] for step in (0, 1))
    candidates &= firsts < stops
    candidates[candidates] = (
        lexicon.emitted[firsts[candidates]] != target.word_ids[partners[candidates]]
    )

    tokens = np.flatnonzero(candidates)
    words, rows = np.unique(source.word_ids[tokens], return_inverse=True)
    links = np.array([_habit_of(source.background, word)[1] for word in words.tolist()])[rows]
    is_habit = links >= _HABIT * source.others[tokens]
    is_function_word = target.others[partners[tokens]] > 3 * links  # linked by mistake
    for token in tokens[is_habit & ~is_function_word].tolist():
        usual, uses = _habit_of(source.background, int(source.word_ids[token]))
        pair, partner = int(source.owners[token]), partners[token]
        if (
            target.folded[target.ids[partner]] == source.folded[source.ids[token]]  # a name
            or _root(usual) in _letters_of(target, pair)
        ):
            continue
        term = source.tokens(pair)[token - source.offsets[pair]]
        found = target.tokens(pair)[source.evidence.partners[token]]
        spelling = target.known_words.spellings_by_word[lexicon.emitted[firsts[token]]][0][0]
        message = (
            f"{quoted([term.text])} is {quoted([spelling])} in about {uses:,.0f} other places, "
            f"and {quoted([found.text])} here"
        )
        risk = 0.2 * uses / (uses + 2 * _LEAST_USES)
        yield pair, Reason("term", message, risk, (term[1:],), (found[1:],))
