"""One pass over a corpus: it is held to one language pair, and what is left out is counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.corpus.corpus_file import CorpusFile, ReadOptions, SeveralLanguagesError
from diglot.corpus.format import Format
from diglot.corpus.formats import format_of
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import NO_TARGET, OTHER_LANGUAGES, UNREADABLE, Entry
from diglot.text import languages
from diglot.text.languages import closeness, is_undetermined, normal_tag, written_language


class OpenFile(NamedTuple):
    """Its `entries`, or its format's batches, must be used up before the next is asked for."""

    file: CorpusFile
    format: Format
    entries: Iterator[Entry]

    def pairs(self) -> Iterator[Pair]:
        if self.format.batches:
            return (pair for batch in self.format.batches(self.file) for pair in batch.pairs())
        return (
            pair
            for entry in self.entries
            for pair, reason in zip(entry.pairs, entry.reasons, strict=False)
            if reason is None
        )


class Selection:
    def __init__(
        self,
        paths: Sequence[PathLike],
        opened: Callable[[PathLike], CorpusFile],
        options: ReadOptions,
        say: Callable[[str], None],
    ) -> None:
        self.skipped: Counter[str] = Counter()
        self.paths, self._opened, self._options, self._say = paths, opened, options, say
        self._taken: tuple[set[str], set[str]] = set(), set()
        self._others: set[str] = set()
        self._has_pairs = False

    def __iter__(self) -> Iterator[OpenFile]:
        for index in range(len(self.paths)):
            yield (opened := self.open(index))
            self.skipped += {UNREADABLE: opened.file.unreadable.total()}
        self.check_found()
        if len(self._taken[1]) > 1:
            self._say(merge_notice(self._taken[1]))
        if self.skipped:
            self._say(skip_notice(self.skipped))

    def open(self, index: int) -> OpenFile:
        format = format_of(file := self._opened(self.paths[index]))
        self._has_pairs |= bool(format.batches)
        return OpenFile(file, format, self._selected(format, file, index))

    def _selected(self, format: Format, file: CorpusFile, index: int) -> Iterator[Entry]:
        """A file's entries, with those of other languages emptied of their pairs."""
        # The reader of a lone TMX file has taken the nearest variant that each unit has.
        any_region = len(self.paths) == 1 and format.has_variants
        admitted: dict[Languages, bool] = {}
        entries = format.read(file)
        for entry in entries:
            if self._options.untranslated and entry.pairs and NO_TARGET in entry.reasons:
                reasons = [None if reason == NO_TARGET else reason for reason in entry.reasons]
                entry = entry._replace(reasons=reasons)
            if None in entry.reasons:
                if entry.languages not in admitted:
                    admitted[entry.languages] = self._admit(entry.languages, any_region=any_region)
                    self._refuse_mix(entries, index)
                if not admitted[entry.languages]:
                    reasons = [OTHER_LANGUAGES] * len(entry.taken)
                    entry = entry._replace(pairs=(), reasons=reasons)
            if any(entry.reasons):
                self.skipped.update(filter(None, entry.reasons))
                self._others.update(entry.other_languages)
            yield entry

    def _admit(self, declared: Languages, *, any_region: bool) -> bool:
        tags = ["" if is_undetermined(tag) else normal_tag(tag or "") for tag in declared]
        # Whoever asks for pt-BR does not want pt-PT, but will not mind en-GB beside en-US.
        if not (
            self._fits(tags[0], side=0, any_region=True)
            and self._fits(tags[1], side=1, any_region=any_region)
        ):
            self._others.add(f"{tags[0]} to {tags[1]}" if all(tags) else "".join(tags))
            return False
        for taken, tag in zip(self._taken, tags, strict=True):
            taken.update([tag] if tag else [])
        self._has_pairs = True
        return True

    def _fits(self, tag: str, *, side: int, any_region: bool) -> bool:
        if not tag or not (wanted := self._options.languages[side]):
            return True
        rank = closeness(wanted, tag)
        if rank == languages.MAYBE_SAME_SCRIPT:  # "sr" takes sr-Latn only if there is no Cyrillic
            firsts = self._first_languages if len(self.paths) > 1 else []
            rivals = [*self._taken[side], *(both[side] or "" for both in firsts)]
            return all(closeness(wanted, rival) <= rank for rival in rivals)
        return rank != languages.OTHER and (any_region or not languages.regions_differ(wanted, tag))

    @cached_property
    def _first_languages(self) -> list[Languages]:
        """Of each file that can be read ahead."""
        found: list[Languages] = []
        for file in map(self._opened, self.paths):
            with suppress(InputError):  # reported when its turn comes
                entries = format_of(file).read(file) if file.can_be_reread else ()
                found += islice((one.languages for one in entries if None in one.reasons), 1)
        return found

    def _refuse_mix(self, rest: Iterator[Entry], index: int) -> None:
        for side, taken in zip(Languages._fields, self._taken, strict=True):
            if len(taken) < 2 or (side == "target" and self._options.several_targets):
                continue
            if len(set(map(written_language, taken))) < 2:
                continue
            with suppress(InputError):  # it only looks ahead, to list all that can be chosen
                later = (entry.languages for entry in rest if None in entry.reasons)
                for declared in chain(self._first_languages, later):
                    self._admit(declared, any_region=False)
            raise SeveralLanguagesError(
                f"{display_name(self.paths[index])}: the corpus has several {side} languages "
                f"({', '.join(sorted(taken))}); choose one with --{side}-lang"
            )

    def check_found(self) -> None:
        if self._others and not self._has_pairs:
            name = display_name(self.paths[0]) + (" and others" if self.paths[1:] else "")
            found = ", ".join(
                sorted({tag.lower().replace("_", "-") for tag in self._others} - {""})
            )
            raise InputError(f"{name}: no pairs in the languages asked for; found {found}")


def merge_notice(tags: Iterable[str]) -> str:
    return f"Read {', '.join(sorted(tag.lower() for tag in tags))} as one target language."


def skip_notice(skipped: Counter[str]) -> str:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.most_common())
    return f"Skipped {skipped.total():,} ({reasons})."
