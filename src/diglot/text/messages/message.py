"""What the parser makes of a string. Every span counts the characters of that string."""

from typing import Literal, NamedTuple, TypeAlias

from diglot.text.access_keys import ACCESS_KEY, INNER_ACCESS_KEY
from diglot.text.codes import Code, CodeKind, shown

Span: TypeAlias = tuple[int, int]

# "open", "close" and "alone" are tags or codes. A "variable" is a word in brackets, as in
# "--output <file>". An "escape" spells a character, as `%%` and `&amp;` do. A "choice" is a piece
# of the syntax around plural or select branches.
PartKind: TypeAlias = CodeKind | Literal["placeholder", "variable", "escape", "choice"]

Family: TypeAlias = Literal[
    "printf",  # %s, %1$d, %(name)s, %<name>s, %#@name@
    "strftime",  # %Y
    "qt",  # %1, %L1, %n
    "percent name",  # %name%, %NAME, %name, %{name}
    "braces",  # {name}, {0:d}, {n, plural, ...}, { $name }
    "mustache",  # {{name}}
    "dollar",  # $name, ${name}, $(NAME), $t(key)
    "dollar number",  # $1
    "xml",
    "markdown",
    "rst",
    "phrase",  # {1>, <1}
    "code",
]


class Argument(NamedTuple):
    """One use of a value that a program fills in."""

    family: Family
    name: str  # or its number, which the parser supplies where only the order tells it
    type: str  # equal for conversions that take the same value, as %d and %i; "" takes any
    span: Span
    is_by_order: bool = False  # as in %s and {}
    selects: bool = False  # it chooses a branch, and is not shown

    @property
    def key(self) -> tuple[Family, str]:
        return self.family, self.name


class Part(NamedTuple):
    """Anything in a message that is not its text. A code takes up no characters."""

    kind: PartKind
    start: int
    end: int
    family: Family
    name: str = ""  # what an opening shares with its closing
    arguments: tuple[Argument, ...] = ()  # a tag's are those in its attributes
    attributes: tuple[tuple[str, str], ...] = ()
    code: Code | None = None


class Selector(NamedTuple):
    """`{count, plural, one {...}}` has the argument "count", the kind "plural", the key "one"."""

    argument: str
    kind: str
    key: str


class Branch(NamedTuple):
    """A stretch between the parts of choices, with the selectors that lead to it."""

    path: tuple[Selector, ...]
    start: int
    end: int


class Fault(NamedTuple):
    """What would stop the program that formats the message."""

    family: Family
    cause: str
    span: Span


class Message(NamedTuple):
    """`parts` are in order and never overlap. Without a choice, there are no `branches`."""

    text: str
    parts: tuple[Part, ...] = ()
    branches: tuple[Branch, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def arguments(self) -> list[Argument]:
        return [argument for part in self.parts for argument in part.arguments]

    @property
    def tags(self) -> list[Part]:
        """Those in the text, less comments."""
        return [
            part
            for part in self.parts
            if part.kind in ("open", "close", "alone") and not part.code and part.name != "!--"
        ]

    @property
    def is_nested(self) -> bool:
        """Whether its tags close in the order that they must. One that never closes is let be."""
        tags, open_ = self.tags, []
        closed = {tag.name for tag in tags if tag.kind == "close"}
        for tag in tags:
            if tag.kind == "open" and tag.name in closed:
                open_.append(tag.name)
            elif tag.kind == "close" and (not open_ or open_.pop() != tag.name):
                return False
        return True

    @property
    def prose(self) -> list[Span]:
        """The stretches of text between the parts. Some are empty."""
        starts = [0, *(part.end for part in self.parts)]
        return list(zip(starts, [*(p.start for p in self.parts), len(self.text)], strict=True))

    @property
    def access_key(self) -> Span | None:
        """The mark of a menu's access key, with its letter. Several marks make a name instead."""
        text = self.text
        marks = [
            at
            for span in self.prose
            for at in (mark.start() for mark in ACCESS_KEY.finditer(text, *span))
            if not text[at - 1 : at].isalnum() or INNER_ACCESS_KEY.match(text, at)
        ]
        return (marks[0], marks[0] + 2) if len(marks) == 1 else None

    def markup(self, part: Part) -> str:
        """A part as it is written."""
        return shown(part.code) if part.code else self.text[part.start : part.end]
