"""Segment pairs: one at a time for users, and in batches of columns for the engines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import islice, repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from diglot.text.codes import Codes, moved_codes

if TYPE_CHECKING:  # pairs are read without Arrow, which is slow to load
    from diglot.core.columns import Column

BATCH_PAIRS = 1 << 14

State: TypeAlias = Literal["untranslated", "fuzzy", "translated", "approved"]
STATES: tuple[State, ...] = "untranslated", "fuzzy", "translated", "approved"


class PluralForm(NamedTuple):
    """Which form of a plural message a pair is.

    `numbers` are the first ten counts that choose it, by the catalog's formula. `singular` and
    `plural` are the message's two sources. `lacking` lists its forms that have no translation.
    `names` are those of all its forms, in a file that has categories such as "few" for them.
    It `is_surplus` if its catalog's header declares fewer forms.
    """

    position: int
    numbers: tuple[int, ...]
    singular: str
    plural: str
    lacking: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    is_surplus: bool = False

    def name_of(self, position: int) -> str:
        """As the file calls that form."""
        return self.names[position] if self.names else str(position)


class Stretch(NamedTuple):
    """Something that a file says about a part of a text, or of a code's native markup.

    It holds only for as long as that string is `within`. A "break" is a space that was put in for
    a line-break code, a "subflow" is translatable text inside a code, and a "highlight" is TMX's.
    A "fault" is in how the file spells the text, and its one attribute is the cause.
    """

    kind: Literal["break", "subflow", "highlight", "fault"]
    side: int
    within: str
    start: int
    end: int
    attributes: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Pair:
    """A source segment and its translation, with all that their file says about them.

    file, line, unit: where they come from; `unit` is the key or the id that they have there.
    context: what tells equal sources apart.
    source_codes, target_codes: the inline codes of TMX and XLIFF.

    The other fields are empty unless the file has them, and do not count when pairs are compared.

    source_lang, target_lang: BCP 47 tags.
    state: "untranslated", "fuzzy" (to be reviewed), "translated" or "approved".
    notes: the comments of developers and translators.
    created, changed: times in UTC, as in "2026-01-31T09:00:00Z".
    syntax: what is declared of the placeholders, as in ("python",) or ("no-c",).
    max_length: the most characters that the target may have.
    form: for a plural message, which of its forms this is.
    """

    source: str
    target: str
    file: str | None = None
    line: int | None = None
    unit: str | None = None
    context: str | None = None
    source_codes: Codes = ()
    target_codes: Codes = ()
    source_lang: str | None = field(default=None, compare=False, repr=False)
    target_lang: str | None = field(default=None, compare=False, repr=False)
    state: State | None = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)
    created: str | None = field(default=None, compare=False, repr=False)
    changed: str | None = field(default=None, compare=False, repr=False)
    syntax: tuple[str, ...] = field(default=(), compare=False, repr=False)
    max_length: int | None = field(default=None, compare=False, repr=False)
    form: PluralForm | None = field(default=None, compare=False, repr=False)
    _stretches: tuple[Stretch, ...] = field(default=(), compare=False, repr=False)

    @property
    def _date(self) -> str:
        """Sorts by age, with the undated as the oldest."""
        return self.changed or self.created or ""

    @property
    def place(self) -> str:
        """Where to find the pair, for messages: "menus.tsv, line 12"."""
        if not self.file:
            return f"pair {self.line}"
        parts = self.file, self.line and f"line {self.line}", self.unit and f"unit {self.unit}"
        return ", ".join(part for part in parts if part)


def with_fault(pair: Pair, cause: str) -> Pair:
    """With what is wrong in its target's quoting, if there is a cause."""
    if not cause:
        return pair
    fault = Stretch("fault", 1, pair.target, 0, len(pair.target), (("cause", cause),))
    return replace(pair, _stretches=(*pair._stretches, fault))


def with_target(pair: Pair, target: str) -> Pair:
    """With a corrected translation, in which its codes follow the words around them."""
    return replace(
        pair, target=target, target_codes=moved_codes(pair.target_codes, pair.target, target)
    )


# The fields after `line`, with their values for a pair that has none.
DETAILS: dict[str, Any] = {one.name: one.default for one in fields(Pair)[4:]}


class Languages(NamedTuple):
    """Language tags, as asked for or as a file declares them."""

    source: str | None = None
    target: str | None = None


class Batch(NamedTuple):
    """Consecutive pairs of one file. `details` has a column for each field that any of them fills.

    A field that has one value in all of them is in `shared` instead.
    """

    source: "Column"
    target: "Column"
    file: str | None
    lines: Sequence[int | None]
    details: Mapping[str, Sequence[Any]] = {}
    shared: Mapping[str, Any] = {}

    @property
    def size(self) -> int:
        """Roughly its bytes in memory."""
        each = 50 + 50 * len(self.details)
        return int(self.source.nbytes + self.target.nbytes + each * len(self.source))

    @property
    def languages(self) -> Languages:
        """Those of its first pair."""
        return Languages(*(next(iter(self.column(f"{side}_lang"))) for side in Languages._fields))

    def column(self, name: str) -> Iterable[Any]:
        usual = self.shared.get(name, DETAILS[name])
        return self.details.get(name) or repeat(usual, len(self.lines))

    def pairs(self) -> Iterator[Pair]:
        texts = self.source.to_pylist(), self.target.to_pylist()
        return map(Pair, *texts, repeat(self.file), self.lines, *map(self.column, DETAILS))

    def place(self, index: int) -> str:
        unit = next(islice(self.column("unit"), index, None))
        return Pair("", "", self.file, self.lines[index], unit).place


def batches_of(pairs: Iterable[Pair]) -> Iterator[Batch]:
    """Pack the pairs of one file."""
    from diglot.core.columns import column_of

    remaining = iter(pairs)
    while chunk := list(islice(remaining, BATCH_PAIRS)):
        details, shared = {}, {}
        for name, empty in DETAILS.items():
            values = list(map(attrgetter(name), chunk))
            if values.count(values[0]) < len(values):
                details[name] = values
            elif values[0] != empty:
                shared[name] = values[0]
        source = column_of([pair.source for pair in chunk])
        target = column_of([pair.target for pair in chunk])
        yield Batch(source, target, chunk[0].file, [pair.line for pair in chunk], details, shared)
