"""The state of one pass over a message, which the reader of each sign adds to."""

import re
from dataclasses import dataclass, field

from diglot.text.messages.message import Argument, Branch, Family, Fault, Part, Selector, Span
from diglot.text.messages.syntaxes import Syntax


@dataclass
class OpenChoice:
    argument: str
    kind: str  # "plural", "select", "selectordinal", Java's "choice", or "fluent"
    head: Span
    outer_braces: int
    keys: list[str] = field(default_factory=list)
    has_default: bool = False


class Scan:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text = text
        self.syntax = syntax
        self.limit = len(text)  # no part reaches over a code
        self.is_in_tag = False
        self.position = 0  # the end of what has been read
        self.parts: list[Part] = []
        self.branches: list[Branch] = []
        self.faults: list[Fault] = []
        self.doubts: list[Fault] = []  # faults if the message turns out to use their family
        self.closings: dict[int, Part] = {}  # of Markdown and reST, found with their openings
        self.choices: list[OpenChoice] = []
        self.branch_start: tuple[tuple[Selector, ...], int] | None = ((), 0)
        self.open_braces: list[int] = []  # those that are text
        self._ordered: dict[Family, int] = {}
        self._found: dict[re.Pattern[str], set[str]] = {}

    def match(self, pattern: re.Pattern[str], at: int) -> re.Match[str] | None:
        return pattern.match(self.text, at, self.limit)

    def found(self, pattern: re.Pattern[str]) -> set[str]:
        """All matches in the message. It is searched once, which keeps the time linear."""
        if pattern not in self._found:
            self._found[pattern] = set(pattern.findall(self.text))
        return self._found[pattern]

    def uses(self, family: Family, sign: re.Pattern[str]) -> bool:
        """Whether a family is declared or in the source or, in a source, shows by a sure sign."""
        if family in self.syntax.used:
            return True
        is_open = not self.syntax.is_translation and family not in self.syntax.ruled_out
        return is_open and bool(self.found(sign))

    def add(self, part: Part) -> bool:
        """True, so that a reader can return it."""
        self.parts.append(part)
        self.position = part.end
        return True

    def add_placeholder(self, family: Family, name: str, span: Span) -> bool:
        return self.add(Part("placeholder", *span, family, "", (Argument(family, name, "", span),)))

    def next_by_order(self, family: Family, first: int) -> str:
        self._ordered[family] = number = self._ordered.get(family, first - 1) + 1
        return str(number)
