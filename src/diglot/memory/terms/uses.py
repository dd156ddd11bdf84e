"""Each use of a possible term in a memory, with the words that translate it there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import TypeAlias

from diglot.align.alignment import Alignment
from diglot.memory.terms.forms import JAPANESE_ENDING
from diglot.memory.terms.word_kinds import Kind, Language
from diglot.text.tokenizer import Token

Phrase: TypeAlias = tuple[int, ...]  # the ids of its folded words

MOST_WORDS = 4

_MOST_TARGET_TOKENS = 7
_NEARLY_ALWAYS = 0.75
_ARTICLE_SHARE = 0.01  # of the tokens; so common a word is never added to a translation
_HYPHENS = {"-", "‐", "‑", "・"}


@dataclass(slots=True)
class Uses:
    """Of one source phrase. It is `free` on a side where no content word adjoins it."""

    total: int = 0
    free_starts: int = 0
    free_ends: int = 0
    unlinked: int = 0
    translations: Counter[Phrase] = field(default_factory=Counter)
    # A translation with the word beside it, where that translates nothing else.
    widened: Counter[tuple[Phrase, Phrase]] = field(default_factory=Counter)
    alone: Counter[Phrase] = field(default_factory=Counter)  # where it is all of the source

    def plus(self, other: "Uses") -> "Uses":
        return Uses(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))


class Survey:
    """`spellings` has, for each side, how each phrase is written."""

    def __init__(self, languages: tuple[Language, Language], least: int) -> None:
        self.languages = languages
        self.uses: defaultdict[Phrase, Uses] = defaultdict(Uses)
        self.spellings: list[defaultdict[Phrase, Counter[str]]] = [
            defaultdict(Counter) for _ in "st"
        ]
        self.first_in_target: Counter[Phrase] = Counter()
        self._kinds = [side.kinds.tolist() for side in languages]
        self._is_article = (
            languages[1].counts > _ARTICLE_SHARE * len(languages[1].text.ids)
        ).tolist()
        self.lone_words: set[int] = set()  # those that are all of some target
        self._is_rare = (languages[0].counts < least).tolist()

    def add(self, alignments: Iterable[Alignment]) -> None:
        """Those of all the pairs of the languages' text, in order."""
        for number, one in enumerate(alignments):
            if not one.links:
                continue
            source, target = (
                _Row(text, tokens, ids[offsets[number] : offsets[number + 1]].tolist(), kinds)
                for text, tokens, (_, (ids, offsets), *_), kinds in zip(
                    (one.pair.source, one.pair.target),
                    (one.source, one.target),
                    self.languages,
                    self._kinds,
                    strict=True,
                )
            )
            if (
                len(words := [w for w, kind in zip(target.ids, target.kinds, strict=True) if kind])
                == 1
            ):
                self.lone_words.update(words)
            for i, j in one.links:
                source.partners[i].append(j)
                target.partners[j].append(i)
            for first, stop in self._candidates(source):
                self._note(source, target, first, stop)
        for uses in self.uses.values():
            self._complete(uses)

    def _candidates(self, row: "_Row") -> Iterator[tuple[int, int]]:
        """Runs of words with a content word at each end. In English only "of" may lie between."""
        language = self.languages[0]
        for first in range(len(row.ids)):
            if row.kinds[first] < Kind.CONTENT or row.is_continued(first):
                continue
            words = 0
            for last in range(first, len(row.ids)):
                if row.is_hyphen(last):
                    continue
                if last > first and last in row.breaks:
                    break
                words, word, kind = words + 1, row.ids[last], row.kinds[last]
                if kind == Kind.SIGN or words > MOST_WORDS or self._is_rare[word]:
                    break
                is_joined = row.is_hyphen(last - 1) or row.is_hyphen(last + 1)
                if kind == Kind.FUNCTION and not is_joined:
                    if language.is_english and language.words[word] != "of":
                        break
                elif not row.is_hyphen(last + 1):
                    yield first, last + 1

    def _note(self, source: "_Row", target: "_Row", first: int, stop: int) -> None:
        phrase = tuple(source.ids[first:stop])
        uses = self.uses[phrase]
        uses.total += 1
        uses.free_starts += first in source.breaks or not source.is_content(first - 1)
        uses.free_ends += stop in source.breaks or not source.is_content(stop)
        linked = [j for own in source.partners[first:stop] for j in own if target.is_content(j)]
        if not linked:
            uses.unlinked += 1
            return
        start, end = min(linked), max(linked) + 1
        if end - start > _MOST_TARGET_TOKENS or not target.is_whole(start, end):
            uses.unlinked += not (target.is_hyphen(start - 1) or target.is_hyphen(end))
            return
        # A compound that translates a neighbour too says nothing of this phrase.
        others = (i for own in target.partners[start:end] for i in own if not first <= i < stop)
        if any(map(source.is_content, others)):
            return
        # So does one beside a word with no link, which it may well translate.
        if any(source.is_content(at) and not source.partners[at] for at in (first - 1, stop)):
            return
        if not (source.partners[first] and source.partners[stop - 1]):
            uses.unlinked += 1
            return
        translation = tuple(target.ids[start:end])
        uses.translations[translation] += 1
        if source.opens(first) and not any(source.kinds[stop:]):
            uses.alone[translation] += 1
        self.first_in_target[translation] += target.opens(start)
        self.spellings[0][phrase].update(source.spelling(first, stop))
        self.spellings[1][translation].update(target.spelling(start, end))
        for beside, wider in ((start - 1, (start - 1, end)), (end, (start, end + 1))):
            is_spare = target.is_spare(beside, first, stop)
            if is_spare and not self._is_article[target.ids[beside]] and target.is_whole(*wider):
                longer = tuple(target.ids[slice(*wider)])
                uses.widened[translation, longer] += 1
                self.spellings[1][longer].update(target.spelling(*wider))

    def _complete(self, uses: Uses) -> None:
        """A word that nearly always adjoins a translation is part of it, though it has no link."""
        for (phrase, longer), count in uses.widened.most_common():
            if count >= max(_NEARLY_ALWAYS * uses.translations[phrase], 3):
                for counts in (uses.translations, uses.alone):
                    if phrase in counts:
                        counts[longer] += counts.pop(phrase)
        uses.widened.clear()


class _Row:
    """One side of a pair."""

    def __init__(self, text: str, tokens: list[Token], ids: list[int], kinds: list[int]) -> None:
        self._text, self._tokens, self.ids = text, tokens, ids
        self.kinds = [kinds[word] for word in ids]
        self.partners: list[list[int]] = [[] for _ in ids]
        # The words that start a line or a column.
        self.breaks = {
            at
            for at in range(1, len(ids))
            if text[tokens[at - 1].end : tokens[at].start] not in ("", " ", "\xa0")
        }
        self._hyphens = {
            at
            for at in range(1, len(ids) - 1)
            if tokens[at].text in _HYPHENS
            and tokens[at - 1].end + 1 == tokens[at + 1].start
            and tokens[at - 1].text not in _HYPHENS
        }

    def is_hyphen(self, at: int) -> bool:
        """One that joins its neighbours."""
        return at in self._hyphens

    def is_continued(self, at: int) -> bool:
        """As after a hyphen, or in `--help`."""
        before = self._tokens[at - 1]
        return at > 0 and before.text in _HYPHENS and before.end == self._tokens[at].start

    def is_spare(self, at: int, first: int, stop: int) -> bool:
        """A word with no link but to these words. Japanese particles and endings are not."""
        return (
            0 <= at < len(self.ids)
            and all(first <= partner < stop for partner in self.partners[at])
            and not JAPANESE_ENDING.fullmatch(self._tokens[at].text)
        )

    def is_content(self, at: int) -> bool:
        return 0 <= at < len(self.ids) and self.kinds[at] >= Kind.CONTENT

    def is_whole(self, first: int, stop: int) -> bool:
        """Whether it has only words, and no hyphen joins it to others."""
        if (
            self.is_continued(first)
            or self.is_hyphen(stop)
            or self.breaks.intersection(range(first + 1, stop))
        ):
            return False
        return all(self.kinds[at] or self.is_hyphen(at) for at in range(first, stop))

    def opens(self, at: int) -> bool:
        return not any(self.kinds[:at])

    def spelling(self, first: int, stop: int) -> dict[str, int]:
        """With its weight, since a capital at the start of a segment tells little."""
        text = self._text[self._tokens[first].start : self._tokens[stop - 1].end]
        return {" ".join(text.split()): 1 if self.opens(first) else 20}
