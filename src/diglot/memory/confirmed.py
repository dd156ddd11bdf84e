"""Confirmed translations: their journal, and the stores that make them count at once."""

from bisect import insort
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from diglot.align.aligner import Aligner
from diglot.align.links.arrays import Link, links_from_lists
from diglot.core.files import PathLike
from diglot.core.journal import Journal
from diglot.core.model_files import CONFIRMATIONS
from diglot.core.tokens import intern_tokens
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import corpus_batches
from diglot.memory.completion.glossary import LinkCounts, count_links
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.folding import composed
from diglot.text.word_rules import WordRules

_RECENT_PAIRS = 256  # the store that each confirmation builds again holds at most this many
_GROWTH = 8  # so many full stores of one size become one


def open_journal(model: PathLike) -> Journal[Pair]:
    """A pair with no target withdraws all confirmations of its source before it."""
    name = f"{Path(model).resolve()}{CONFIRMATIONS}"

    def parse(entry: dict[str, Any], line: int) -> Pair | None:
        match entry:
            case {"source": str(source), "target": str(target)}:
                time = str(entry.get("time", "")).replace("+00:00", "Z")
                return Pair(source, target, name, line, changed=time or None)
        return None

    return Journal(model, CONFIRMATIONS, parse)


def not_withdrawn(entries: Sequence[Pair]) -> list[Pair]:
    ends = {composed(pair.source): at for at, pair in enumerate(entries) if not pair.target}
    if not ends:
        return list(entries)
    return [pair for at, pair in enumerate(entries) if at > ends.get(composed(pair.source), -1)]


class _Aligned(NamedTuple):
    pair: Pair
    source: list[str]
    target: list[str]
    links: list[Link]


class Indexed(NamedTuple):
    """Some consecutive confirmations, the newest first, so that it wins ties."""

    store: StoredPairs
    counts: LinkCounts


class ConfirmedIndex:
    """A few stores, the oldest first. A confirmation costs the same however many precede it.

    Each source has its last translation alone, so that a correction leaves no trace of a typo.
    `new_words` has the spelling of each word that only confirmed pairs have.
    """

    def __init__(self, aligner: Aligner, rules: WordRules, known: Collection[str]) -> None:
        self.indexed: list[Indexed] = []
        self.new_words: dict[str, str] = {}
        self.sorted_new_words: list[str] = []
        self.count = 0
        self._aligner, self._rules, self._known = aligner, rules, known
        self._runs: list[list[_Aligned]] = []
        self._sources: set[str] = set()

    def add(self, entries: Sequence[Pair]) -> None:
        """The lists are replaced and never changed, since other threads may be reading them."""
        self.count += len(entries)
        latest: dict[str, Pair] = {}  # in the order of each source's last entry
        for pair in entries:
            latest.pop(source := composed(pair.source), None)
            latest[source] = pair
        if overruled := self._sources & latest.keys():
            self._drop(overruled)
        if standing := {source: pair for source, pair in latest.items() if pair.target}:
            self._sources.update(standing)
            self._append(list(standing.values()))

    def _drop(self, sources: set[str]) -> None:
        self._sources -= sources
        runs, indexed = [], []
        for run, old in zip(self._runs, self.indexed, strict=True):
            if left := [one for one in run if composed(one.pair.source) not in sources]:
                runs.append(left)
                indexed.append(old if len(left) == len(run) else self._indexed(left[::-1]))
        self._runs, self.indexed, self.new_words, self.sorted_new_words = runs, indexed, {}, []
        self._note_words([one for run in runs for one in run])

    def _append(self, pairs: Sequence[Pair]) -> None:
        run = [
            _Aligned(pair, [t.text for t in one.source], [t.text for t in one.target], one.links)
            for pair, one in zip(pairs, self._aligner.align(pairs, threads=1), strict=True)
        ]
        self._note_words(run)
        runs = self._runs
        if runs and len(runs[-1]) < _RECENT_PAIRS:
            run = runs.pop() + run
        while len(runs) >= _GROWTH and len(run) >= _RECENT_PAIRS:
            if len(runs[-_GROWTH]) >= _GROWTH * len(run) // 2:
                break
            run = [one for older in runs[-_GROWTH:] for one in older] + run
            del runs[-_GROWTH:]
        self.indexed = [*self.indexed[: len(runs)], self._indexed(run[::-1])]
        runs.append(run)

    def _note_words(self, run: list[_Aligned]) -> None:
        added = []
        for spelling in dict.fromkeys(word for one in run for word in one.target):
            word = self._rules.fold(spelling)
            if word not in self._known and word not in self.new_words:
                self.new_words[word] = spelling
                added.append(word)
        if len(added) > _RECENT_PAIRS:
            self.sorted_new_words = sorted(self.new_words)
        elif added:
            words = list(self.sorted_new_words)
            for word in added:
                insort(words, word)
            self.sorted_new_words = words

    def _indexed(self, run: list[_Aligned]) -> Indexed:
        pairs, sources, targets, links = zip(*run, strict=True)
        tokens = [intern_tokens(sources), intern_tokens(targets)]
        store = StoredPairs.build(
            corpus_batches(pairs), tokens, links_from_lists(links), self._rules
        )
        return Indexed(store, count_links(store))
