"""Which language words are in, by py3langid's model of byte sequences.

Its own loop is Python, and judges whole texts. Here each distinct word is scored once, so that a
caller can weigh the words of a text, and leave out names and placeholders.
"""

from contextlib import suppress
from functools import cache
from threading import Lock, Thread
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import xxhash

from diglot.core.arrays import Array, Float32s, Int32s, Int64s, UInt8s
from diglot.core.cache import cache_folder, read_cached, write_cached
from diglot.core.columns import Column, column_bytes, matches
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Sentences
from diglot.text.languages import locale_of, primary_language, written_language
from diglot.text.scripts import UNSPACED_LETTERS

IDENTIFIER_BYTES = 150_000_000  # of memory, while it loads

PLAIN_WORD = r"^_?[\pL\pM][\pL\pM'’_~&]*$"  # RE2; other tokens tell nothing of a language

_STEPS = 4  # to a nat, in the scores of words
_FINE_STEPS = 256  # in the model's weights
_WORST = -127  # one odd word cannot outweigh several ordinary ones
# A text's language is among the three likeliest of 70% of its words; in a made-up one, of 30%.
_NEAR_RANK, _NEAR_SHARE, _FEW_WORDS = 3, 0.45, 40
_SPACE = ord(" ")
_ALIASES = {"nb": "no", "fil": "tl"}
# Seldom the language of a stray segment, and often the model's guess for a name or a term.
_SELDOM = frozenset("an fo ht jv la lb lg ln mg oc om qu sa se sn st vo wa xh".split())
_loading = Lock()


class _Automaton(NamedTuple):
    rows: Array  # of `moves`, for each state
    moves: Array  # [rows, byte]
    features: Int32s  # of each state, or -1
    weights: Array  # int16[features, columns]


class Rivals(NamedTuple):
    """For each text, the lead in nats of the likeliest language but the expected one."""

    leads: Float32s
    run_leads: Float32s  # the largest lead of any language over any run of words
    suspect_leads: Float32s  # the lead of a language that the caller suspects


class Identifier:
    """A column stands for a language in one script."""

    def __init__(self) -> None:
        self.languages, arrays = _model()
        self.is_common = np.array([name not in _SELDOM for name in self.languages])
        self._automaton = _Automaton(*arrays)

    def columns_of(self, tag: str | None) -> list[int]:
        """None for a language, or a script of it, that the model does not know."""
        language = primary_language(tag or "")
        found = [
            n for n, one in enumerate(self.languages) if one == _ALIASES.get(language, language)
        ]
        is_usual = written_language(tag or "") == written_language(language)
        return found if is_usual or len(found) > 1 or language == "zh" else []

    def name_of(self, column: int) -> str:
        locale = locale_of(language := self.languages[column])
        return (locale and locale.get_language_name("en")) or language

    def scores(self, folded_words: Column) -> Array:
        """int8[words, columns]: how far each language is behind the word's likeliest."""
        text, offsets = column_bytes(pc.replace_substring(folded_words, "_", " "))
        is_spaced = ~matches(folded_words, f"^[{UNSPACED_LETTERS}]")
        scores = np.empty((len(is_spaced), len(self.languages)), np.int8)
        _score_words(self._automaton, text.copy(), offsets, is_spaced, scores)
        return scores

    def rivals(
        self, scores: Array, texts: Sentences, weights: Array, expected: list[int], suspect: int = 0
    ) -> Rivals:
        """`weights` has one for each token. A word's best score among `expected` counts."""
        is_rival = self.is_common.copy()
        is_rival[expected] = False
        found = Rivals(*np.zeros((3, len(texts.offsets) - 1), np.float32))
        usual, ids = scores[:, expected].max(axis=1), texts.ids.astype(np.int32)
        _rivals(
            scores, usual, ids, texts.offsets, weights.astype(np.float32), is_rival, suspect, found
        )
        return found

    def totals(self, scores: Array, uses: Array) -> Array:
        """The mean scores of a text with these `uses` of each word. Frequent ones count less."""
        votes = np.sqrt(uses)
        return np.asarray(np.einsum("w,wc->c", votes / (votes.sum() + 1e-9), scores))

    def knows(self, scores: Array, uses: Array) -> bool:
        """Whether a text reads as any one language."""
        best = self.totals(scores, uses).argmax()
        is_near = (scores > scores[:, best, None]).sum(axis=1) < _NEAR_RANK
        return bool(
            uses.sum() < _FEW_WORDS or np.average(is_near, weights=np.sqrt(uses)) > _NEAR_SHARE
        )

    def leads(self, scores: Array, expected: list[int]) -> Float32s:
        """[words, columns], in nats."""
        return np.asarray(
            (scores.astype(np.float32) - scores[:, expected].max(axis=1)[:, None]) / _STEPS
        )


def _model() -> tuple[list[str], tuple[Array, ...]]:
    """Its package has it compressed, which takes a second or two to undo."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    packed = MODEL_DIR / MODEL_FILE
    name = xxhash.xxh3_128_hexdigest(packed.read_bytes(), _FINE_STEPS)
    if not (model := read_cached(path := cache_folder("languages") / name)):
        weights, _, names, moves, rows, features = load_model(packed)
        kept = [column for column, name in enumerate(names) if len(name) == 2]
        fine = np.ascontiguousarray((weights[:, kept] * _FINE_STEPS).astype(np.int16))
        automaton = (
            np.asarray(rows),
            np.asarray(moves).reshape(-1, 256),
            np.array(features, np.int32),
        )
        model = [names[column] for column in kept], (*automaton, fine)
        with suppress(OSError):  # then the next run unpacks it again
            write_cached(path, model)
    return model[0], model[1]


def identifier() -> Identifier:
    with _loading:
        return _loaded()


def preload_identifier() -> None:
    """Unpacking the model, the first time, leaves the interpreter free."""
    if not _loaded.cache_info().currsize:
        Thread(target=identifier).start()


_loaded = cache(Identifier)


@kernel
def _score_words(
    model: _Automaton, text: UInt8s, offsets: Int64s, is_spaced: Array, scores: Array
) -> None:
    sums = np.empty(scores.shape[1], np.int64)
    for word in range(len(scores)):
        start, stop, state = offsets[word], offsets[word + 1], np.int64(0)
        sums[:] = 0
        for place in range(start - is_spaced[word], stop + is_spaced[word]):
            byte = text[place] if start <= place < stop else _SPACE
            state = np.int64(model.moves[model.rows[state], byte])
            if model.features[state] >= 0:
                weights = model.weights[model.features[state]]
                for column in range(len(sums)):
                    sums[column] += weights[column]
        best = sums.max()
        for column in range(len(sums)):
            scores[word, column] = max((sums[column] - best) * _STEPS // _FINE_STEPS, _WORST)


@kernel
def _rivals(
    scores: Array,
    usual: Array,
    ids: Int32s,
    offsets: Int64s,
    weights: Float32s,
    is_rival: Array,
    suspect: int,
    found: Rivals,
) -> None:
    columns, zero = scores.shape[1], np.float32(0)
    sums, runs = np.empty(columns, np.float32), np.empty(columns, np.float32)
    best_runs = np.empty(columns, np.float32)
    for text in range(len(offsets) - 1):
        for column in range(columns):
            sums[column] = runs[column] = best_runs[column] = 0
        for token in range(offsets[text], offsets[text + 1]):
            weight = weights[token] / np.float32(_STEPS)
            if weight:
                own, base = scores[ids[token]], np.float32(usual[ids[token]])
                for column in range(columns):
                    lead = (np.float32(own[column]) - base) * weight
                    sums[column] += lead
                    runs[column] = run = runs[column] + lead if runs[column] + lead > 0 else zero
                    best_runs[column] = run if run > best_runs[column] else best_runs[column]
        best, best_run = int(is_rival.argmax()), zero
        for column in range(columns):
            if is_rival[column]:
                best = column if sums[column] > sums[best] else best
                best_run = max(best_run, best_runs[column])
        found.leads[text] = sums[best]
        found.run_leads[text], found.suspect_leads[text] = best_run, sums[suspect]
