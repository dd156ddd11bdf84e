"""One pass over a corpus: it is held to one language pair, and what is left out is counted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, format_suffix
from diglot.corpus.formats import Contents, open_contents
from diglot.corpus.pairs import Languages
from diglot.corpus.units import OTHER_LANGUAGES, Request, Unit
from diglot.text.languages import is_undetermined, normal_tag, primary_language, written_language


class Selection:
    def __init__(
        self,
        files: Sequence[PathLike],
        wanted: Languages,
        encoding: str,
        say: Callable[[str], None],
    ) -> None:
        self.skipped: Counter[str] = Counter()
        self._files = files
        self._wanted = wanted
        self._encoding = encoding
        self._say = say
        self._taken: tuple[set[str], set[str]] = set(), set()
        self._others: set[str] = set()
        self._has_pairs = False

    def __iter__(self) -> Iterator[tuple[PathLike, Contents]]:
        """Each file. Its contents must be used up before the next one is asked for."""
        for index, file in enumerate(self._files):
            contents = self._open(file)
            self._has_pairs |= bool(contents.batches)
            yield file, contents._replace(units=self._selected(iter(contents.units), index))
        self._finish()

    def _open(self, file: PathLike) -> Contents:
        request = Request(display_name(file), self._wanted, self._say)
        return open_contents(file, request, self._encoding)

    def _selected(self, units: Iterator[Unit], index: int) -> Iterator[Unit]:
        """A file's units, with those of other languages emptied of their pairs."""
        # The reader of a lone TMX file has taken the nearest variant that each unit has.
        any_region = len(self._files) == 1 and format_suffix(self._files[0]) == ".tmx"
        admitted: dict[Languages, bool] = {}
        for unit in units:
            if unit.pairs:
                if unit.languages not in admitted:
                    admitted[unit.languages] = self._admit(unit.languages, any_region)
                    self._refuse_mix(units, index)
                if not admitted[unit.languages]:
                    unit = Unit(unit.span, (), skipped=[OTHER_LANGUAGES] * len(unit.pairs))
            if unit.skipped:
                self.skipped.update(unit.skipped)
                self._others.update(unit.other_languages)
            yield unit

    def _admit(self, declared: Languages, any_region: bool) -> bool:
        tags = ["" if is_undetermined(tag) else normal_tag(tag or "") for tag in declared]
        source, target = (normal_tag(tag or "") for tag in self._wanted)
        # Whoever asks for pt-BR does not want pt-PT, but will not mind en-GB beside en-US.
        if not (_fits(tags[0], source, True) and _fits(tags[1], target, any_region)):
            self._others.add(f"{tags[0]} to {tags[1]}" if all(tags) else "".join(tags))
            return False
        for taken, tag in zip(self._taken, tags, strict=True):
            taken.update([tag] if tag else [])
        self._has_pairs = True
        return True

    def _refuse_mix(self, rest: Iterator[Unit], index: int) -> None:
        for side, taken in zip(("source", "target"), self._taken, strict=True):
            if len(set(map(written_language, taken))) < 2:
                continue
            with suppress(InputError):  # it only looks ahead, to list all that can be chosen
                later = (self._open(file).units for file in self._files[index + 1 :])
                firsts = (islice((u for u in units if u.pairs), 1) for units in later)
                for unit in chain(rest, chain.from_iterable(firsts)):
                    self._admit(unit.languages, any_region=False)
            raise InputError(
                f"{display_name(self._files[index])}: the corpus has several {side} languages "
                f"({', '.join(sorted(taken))}); choose one with --{side}-lang"
            )

    def _finish(self) -> None:
        if self._others and not self._has_pairs:
            name = display_name(self._files[0]) + (" and others" if self._files[1:] else "")
            found = ", ".join(sorted(set(map(normal_tag, self._others)) - {""}))
            raise InputError(f"{name}: no pairs in the languages asked for; found {found}")
        if len(self._taken[1]) > 1:
            self._say(f"Read {', '.join(sorted(self._taken[1]))} as one target language.")
        if self.skipped:
            reasons = ", ".join(f"{reason}: {n:,}" for reason, n in self.skipped.most_common())
            self._say(f"Skipped {self.skipped.total():,} ({reasons}).")


def _fits(tag: str, wanted: str, any_region: bool) -> bool:
    if not tag or not wanted:
        return True
    parts, wanted_parts = set(tag.split("-")[1:]), set(wanted.split("-")[1:])
    same_region = parts <= wanted_parts or wanted_parts <= parts
    language = written_language if parts and wanted_parts else primary_language
    return language(tag) == language(wanted) and (same_region or any_region)
