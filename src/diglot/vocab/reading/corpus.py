"""Reading a training corpus: filtering it, counting it, and keeping account of what went."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from diglot.core.progress import counted, progress
from diglot.core.runtime.workplace import Workplace
from diglot.vocab.languages import PLAIN_TEXT, keywords_of, language_of
from diglot.vocab.reading.counting import add_counts, count_chunks
from diglot.vocab.reading.sources import Document, in_shards
from diglot.vocab.settings import NonEnglish
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.non_english import filter_text, foreign_words
from diglot.vocab.strings import Counts

# A language with less of the corpus, such as that of a build script, lends it no keywords.
LANGUAGE_SHARE = 0.01

_CHUNK_BYTES, _CHARACTER_BYTES = 100, 40  # of memory, while a codec is learned


@dataclass(frozen=True)
class Removal:
    """What a lossy step took from the training text.

    `tokens` are original tokens for files and blocks, and words for the other steps.
    """

    tokens: int
    files: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()  # those with no file left

    def __str__(self) -> str:
        files, projects = len(self.files), len(self.projects)
        return ", ".join(
            map(counted, (files, projects, self.tokens), ("file", "whole project", "token"))
        )


class DocumentLanguages:
    """The language of each document, and how much of a corpus is in each."""

    def __init__(self, given: str | None) -> None:
        self._given = given
        self._sizes: Counter[str] = Counter()

    def watch(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self._sizes[language_for(document, self._given)] += len(document.text)
            yield document

    @property
    def main(self) -> str:
        return self._sizes.most_common(1)[0][0] if self._sizes else self._given or PLAIN_TEXT

    def keywords(self) -> set[str]:
        least = LANGUAGE_SHARE * self._sizes.total()
        common = {self.main, *(name for name, size in self._sizes.items() if size >= least)}
        return {word for name in common for word in keywords_of(name)}


def language_for(document: Document, given: str | None) -> str:
    return given or language_of(document.name) or PLAIN_TEXT


class CountedCorpus(NamedTuple):
    chunks: Counts
    languages: DocumentLanguages
    removed: dict[str, Removal]


class _Fate(NamedTuple):
    name: str
    project: str
    dropped: bool
    tokens_lost: int


_Counted: TypeAlias = tuple[Counts, list[_Fate]]


def count_corpus(
    documents: Iterable[Document],
    rules: NonEnglish,
    language: str | None,
    place: Workplace,
    listed: Counts | None = None,
) -> CountedCorpus:
    """`listed` has chunks that were counted elsewhere."""
    if rules.words or rules.blocks or rules.files:
        foreign_words()  # fails early without the extra, and loads once before threads ask for it
    languages = DocumentLanguages(language)
    count = partial(_filter_and_count, rules=rules, language=language)
    shards = in_shards(languages.watch(documents))
    with progress("Counting words"):
        chunks, fates = place.reduce(count, shards, partial(_add_up, memory=place.memory))
    if listed is not None:
        chunks, _ = _add_up([(chunks, []), (listed, [])], place.memory)
    return CountedCorpus(chunks, languages, _removals(fates, rules))


def _add_up(shards: Iterable[_Counted], memory: int) -> _Counted:
    fates: list[_Fate] = []

    def counts() -> Iterator[Counts]:
        for shard_counts, shard_fates in shards:
            fates.extend(shard_fates)
            yield shard_counts

    def check(chunks: Counts) -> None:
        size = _CHUNK_BYTES * chunks.strings.size + _CHARACTER_BYTES * len(chunks.strings.points)
        what = f"learning from {chunks.strings.size:,} distinct words or more"
        Workplace(1, memory).require(size, what, "choose fewer files with --include")

    return add_counts(counts(), check), fates


def _filter_and_count(shard: list[Document], rules: NonEnglish, language: str | None) -> _Counted:
    texts, fates = [], []
    for document in shard:
        kept = filter_text(
            document.text, language_for(document, language), rules, current_alphabet()
        )
        texts.append(kept.text)
        fates.append(_Fate(document.name, document.project, kept.dropped, kept.tokens))
    return count_chunks(texts), fates


def _removals(fates: list[_Fate], rules: NonEnglish) -> dict[str, Removal]:
    dropped = [fate for fate in fates if fate.dropped]
    left = [fate for fate in fates if not fate.dropped]
    removed = {}
    if rules.files:
        vanished = {fate.project for fate in dropped} - {fate.project for fate in left}
        removed["non-English files"] = Removal(
            sum(fate.tokens_lost for fate in dropped),
            tuple(dict.fromkeys(fate.name for fate in dropped)),
            tuple(sorted(vanished)),
        )
    if rules.blocks:
        removed["non-English blocks"] = Removal(sum(fate.tokens_lost for fate in left))
    return removed
