"""A file of keys as a tree that knows where each part stands in the text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.splicing import wants_escapes
from diglot.text.messages.message import Span
from diglot.text.plural_categories import CATEGORIES

MAX_CHARACTERS = 1 << 26
MAX_DEPTH = 100

_CONFLICT = re.compile("^<{7} ", re.MULTILINE)

Place: TypeAlias = tuple[str, ...]  # the names that lead from the root to a node


@dataclass(slots=True, eq=False)
class Node:
    """A string with its key, a group of members, or neither. The items of a list are numbered."""

    start: int
    end: int
    value: Span  # a string as it is written; of a group, the empty span before its members
    text: str | None = None
    members: dict[str, "Node"] = field(default_factory=dict)
    separator: str = ""  # between its members
    is_list: bool = False
    is_fixed: bool = False  # not for translation
    notes: tuple[str, ...] = ()
    fault: str = ""  # why its platform would refuse it, though its text is clear


class Document:
    """A format's parser fills in `root`, and `language` if the file names its own."""

    def __init__(self, file: CorpusFile) -> None:
        chunks, size = [], 0
        for chunk in file.chunks():
            if (size := size + len(chunk)) > MAX_CHARACTERS:
                limit = f"{MAX_CHARACTERS:,} characters"
                raise InputError(f"{file.name}: a file of keys is longer than the limit of {limit}")
            chunks.append(chunk)
        self.file, self.text = file, "".join(chunks)
        self.first = int(self.text.startswith("\ufeff"))
        self.root = Node(self.first, self.first, (self.first, self.first))
        self.language: str | None = None
        if "<<<<<<<" in self.text and (found := _CONFLICT.search(self.text)):
            raise self.error(found.start(), "a merge conflict is not resolved")

    def find(self, place: Place) -> Node | None:
        node = self.root
        for name in place:
            if name not in node.members:
                return None
            node = node.members[name]
        return node

    def text_at(self, place: Place) -> str | None:
        return node.text if (node := self.find(place)) else None

    def add(self, group: Node, name: str, member: Node) -> None:
        if group.members.pop(name, None):
            where = f"{self.file.name}, line {self.line(member.start)}"
            self.file.say(f"{where}: the key {name!r} is repeated; the last one counts.")
        group.members[name] = member

    def end_flat(self) -> None:
        """For a format whose root is the bare run of its entries."""
        if last := next(reversed(self.root.members.values()), None):
            self.root.end = last.end
        else:
            end = len(self.text.rstrip())
            self.root = Node(end, end, (end, end))

    def frame(self, keep: Node | None = None) -> str:
        """The text without its keys, or without those after `keep`."""
        last = next(reversed(self.root.members.values()), None)
        start = keep.end if keep else self.root.value[0]
        return self.text[:start] + self.text[last.end if last else start :]

    def line(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def error(self, offset: int, cause: str) -> InputError:
        return InputError.at(self.file.name, self.line(offset), cause)

    def check_depth(self, depth: int, offset: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(offset, f"keys are nested deeper than the limit of {MAX_DEPTH}")

    def whole_characters(self, text: str, offset: int) -> str:
        """Escapes spell a character past U+FFFF in two halves."""
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError as error:
            raise self.error(offset, "a string holds half of a surrogate pair") from error

    @cached_property
    def is_in_escapes(self) -> bool:
        return wants_escapes(self.text, self.file.encoding)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n|\r(?!\n)", self.text)]


class Slot(NamedTuple):
    """One string of a key, or one plural. `forms` has a place for each category that it may have.

    A plural's translation may be one string, at `place`. Where its forms go by number,
    `numbered` gives the place of each.
    """

    name: str
    place: Place = ()
    forms: Mapping[str, Place] = {}
    numbered: Callable[[int], Place] | None = None


class Key(NamedTuple):
    """A unit. `wholes` are all the nodes that go when it is dropped."""

    name: str
    wholes: Sequence[Place]
    slots: Sequence[Slot]
    notes: tuple[str, ...] = ()


class Writing(NamedTuple):
    """How a string stood in the file, and how its source does. A new one has the source's twice."""

    old: str
    source: str
    document: Document


class Dialect(NamedTuple):
    """What a format of keys provides.

    written: a string as the file is to have it.
    syntax: what the format declares of a source's placeholders.
    copied: a piece of the source file, less what only that file can hold.
    blank: the text of a language's file that has no keys yet, given the source.
    has_escapes: it can spell what its encoding lacks.
    """

    parse: Callable[[CorpusFile], Document]
    keys: Callable[[Document], Iterator[Key]]
    written: Callable[[str, Writing], str]
    syntax: Callable[[str], tuple[str, ...]] = lambda _source: ()
    copied: Callable[[str], str] = lambda piece: piece
    blank: Callable[[Document, str | None], str] = lambda source, _language: source.frame()
    has_escapes: bool = False


def strings_under(node: Node, place: Place) -> Iterator[Place]:
    if not node.is_fixed:
        if node.text is not None:
            yield place
        for name, member in node.members.items():
            yield from strings_under(member, (*place, name))


def plain_key(node: Node, place: Place) -> Key:
    """Of all the strings in a node."""
    slots = [Slot(".".join(filter(None, one)), one) for one in strings_under(node, place)]
    return Key(".".join(place), [place], slots, node.notes)


def flat_keys(document: Document) -> Iterator[Key]:
    return (plain_key(node, (name,)) for name, node in document.root.members.items())


def declared_if(pattern: str, name: str) -> Callable[[str], tuple[str, ...]]:
    """For `Dialect.syntax`: only a string with a placeholder goes through the formatter."""
    search = re.compile(pattern).search
    return lambda source: (name,) if search(source) else ()


def plural_slot(place: Place) -> Slot:
    """Of a group whose members are named after the categories."""
    return Slot(".".join(place), place, {category: (*place, category) for category in CATEGORIES})


def nested_keys(
    group: Node, place: Place, plurals: Callable[[Node, Place], Iterator[Key]]
) -> Iterator[Key]:
    """`plurals` finds those among a group's members. A list is one key, so that it stays whole."""
    plural_at = {whole: key for key in plurals(group, place) for whole in key.wholes}
    done = set()
    for name, node in group.members.items():
        if key := plural_at.get(own := (*place, name)):
            if key.name not in done:
                done.add(key.name)
                yield key
        elif node.members and not node.is_list:
            yield from nested_keys(node, own, plurals)
        else:
            yield plain_key(node, own)
