"""A translation that differs from the approved one of the same source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
import pyarrow.compute as pc

from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.columns import column_of
from diglot.core.hashes import text_hashes
from diglot.corpus.pairs import Pair
from diglot.memory.matches import spans_of
from diglot.memory.model import TranslationModel
from diglot.text.folding import composed, wording_of
from diglot.text.tokenizer import tokenize

_SURE, _UNSURE, _SLIGHT = 0.55, 0.3, 0.1
_SENTENCE = 4  # words; a shorter source often has several senses
_MOST_WAYS = 100  # of the approved pairs of one source that are looked at
_MOST_CHANGES = 3
_CONTEXT = 3  # tokens that are shown before a change, where a long text is cut


class Approved:
    """A model's pairs, with those confirmed since, and trusted ones."""

    def __init__(self, model: TranslationModel | None, trusted: Sequence[Pair]) -> None:
        self._store = model._store if model else None
        self._confirmed = {_key(pair.source): pair for pair in (model.confirmed if model else ())}
        self._trusted: dict[str, list[Pair]] = defaultdict(list)
        for pair in trusted:
            self._trusted[_key(pair.source)].append(pair)

    def doubts(self, pairs: Sequence[Pair], audited: int | None = None) -> Doubts:
        """The pairs after `audited` are the trusted ones, and each is held against the others."""
        if not (self._store or self._trusted):
            return
        for index, (pair, stored) in enumerate(zip(pairs, self._stored(pairs), strict=True)):
            key = _key(pair.source)
            is_trusted = audited is not None and index >= audited
            ways = [one for one in self._trusted.get(key, ()) if not (is_trusted and one is pair)]
            # A confirmation corrects what the model was trained on.
            modelled = [self._confirmed[key]] if key in self._confirmed else stored
            ways = ways[:_MOST_WAYS] + modelled
            if ways and key and pair.target.strip() and (reason := _change(pair, ways)):
                yield index, reason

    def _stored(self, pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
        if not (store := self._store):
            return ([] for _ in pairs)
        hashes, numbers = store.by_source
        asked = text_hashes(pc.utf8_trim_whitespace(column_of([pair.source for pair in pairs])))
        ends = (np.searchsorted(hashes, asked, end).tolist() for end in ("left", "right"))

        def ways(pair: Pair, start: int, stop: int) -> list[Pair]:
            found = numbers[start:stop].tolist() if start < stop else []
            if any(store.text(1, number) == pair.target for number in found):
                return [pair]
            return [store.pair(number) for number in found[:_MOST_WAYS]]

        return map(ways, pairs, *ends)


def _key(text: str) -> str:
    return composed(text.strip())


def _change(pair: Pair, ways: list[Pair]) -> Reason | None:
    ways = [one for one in ways if one.target.strip()]
    if not ways or any(_key(one.target) == _key(pair.target) for one in ways):
        return None
    alike = [one for one in ways if _sense(one) == _sense(pair)]
    if not alike and pair.form:
        return None  # another form of a plural
    words = [token.text for token in tokenize(pair.target)]
    nearest = max(alike or ways, key=lambda one: len({*words} & {*one.target.split()}))
    is_agreed = len({wording_of(one.target) for one in alike or ways}) == 1
    is_sentence = sum(token.text.isalnum() for token in tokenize(pair.source)) >= _SENTENCE
    is_same_sense = bool(alike) or not (pair.context and nearest.context)
    risk = _SURE if is_agreed and is_sentence and is_same_sense else _UNSURE
    if any(wording_of(one.target) == wording_of(pair.target) for one in ways):
        risk = _SLIGHT
    return _difference(pair, nearest, risk)


def _sense(pair: Pair) -> tuple[str, int | None]:
    return pair.context or "", pair.form.position if pair.form else None


def _difference(pair: Pair, approved: Pair, risk: float) -> Reason:
    old, new = tokenize(approved.target), tokenize(pair.target)
    before, after = ([composed(token.text) for token in tokens] for tokens in (old, new))
    steps = SequenceMatcher(None, before, after).get_opcodes()
    changes = [one for one in steps if one[0] != "equal"]
    notes = []
    for _, a, b, c, d in changes[:_MOST_CHANGES]:
        was = quoted([approved.target[old[a].start : old[b - 1].end]]) if a < b else ""
        now = quoted([pair.target[new[c].start : new[d - 1].end]]) if c < d else ""
        notes.append(
            f"{was} became {now}" if was and now else f"{was} is gone" if was else f"{now} is new"
        )
    notes += ["…"] * (len(changes) > _MOST_CHANGES)
    where = f" ({approved.place})" if approved.file else ""
    summary = ", ".join(notes) or "the spaces differ"
    first = max(changes[0][1] - _CONTEXT, 0) if changes else 0
    shown = f"…{approved.target[old[first].start :]}" if first > _CONTEXT else approved.target
    message = f"{summary}; approved is {quoted([shown])}{where}"
    spans = spans_of(new, (n for *_, c, d in changes for n in range(c, d)))
    return Reason("changed", message, risk, (), spans)
