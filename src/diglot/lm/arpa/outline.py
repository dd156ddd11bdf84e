"""The header and the headings of an ARPA file. Every refusal names its line."""

import re
from collections.abc import Iterator

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.lm.arpa.runs import HEADING, Run
from diglot.lm.index import MAX_ORDER

_COUNT_LINE = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.IGNORECASE | re.ASCII)


class Outline:
    """Reads the header, and then each section on request. Text above `\\data\\` is free."""

    def __init__(self, runs: Iterator[Run], name: str) -> None:
        self.name = name
        self.sizes: list[int] = []
        self._runs = runs
        self._heading: str | None = ""  # the last one read; None at the file's end
        self._line = 1  # the last one read
        while self._heading is not None and self._heading.lower() != "\\data\\":
            for _ in self.section():
                pass
        if self._heading is None:
            raise self._refusal("no \\data\\ line; this is no ARPA file")
        for line, text in self._filled_lines():
            self._add_size(text, line)
        if self._heading and not self.sizes:
            raise self._refusal(f"expected 'ngram 1=COUNT', not {self._heading[:60]}")
        self.close_section(0, 0)

    def section(self) -> Iterator[Run]:
        """The lines up to the next heading."""
        for run in self._runs:
            self._line = run.first_line + run.lines - 1
            if HEADING.match(run.text):
                self._heading = run.text.strip().decode()
                return
            yield run
        self._heading = None

    def close_section(self, order: int, size: int) -> None:
        """Check what a section held, and what follows it. The header has the order 0."""
        if self._heading is None:
            raise self._refusal("the file ends before \\end\\, so it was cut off")
        if order and size != self.sizes[order - 1]:
            found, promised = counted(size, f"{order}-gram"), self.sizes[order - 1]
            raise self._refusal(f"the section above has {found}, and the header says {promised:,}")
        is_last = order == len(self.sizes)
        expected = "\\end\\" if is_last else f"\\{order + 1}-grams:"
        if self._heading.lower() != expected:
            raise self._refusal(f"expected {expected}, not {self._heading[:60]}")
        if is_last and ((more := next(self._filled_lines(), None)) or self._heading):
            raise InputError.at(self.name, more[0] if more else self._line, "text after \\end\\")

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        for run in self.section():
            for line, text in enumerate(run.text.split(b"\n"), run.first_line):
                if text.strip():
                    yield line, text.strip().decode()

    def _add_size(self, text: str, line: int) -> None:
        count, order = _COUNT_LINE.fullmatch(text), len(self.sizes) + 1
        if not count or int(count[1]) != order:
            cause = f"expected 'ngram {order}=COUNT', not {text[:60]!r}"
            raise InputError.at(self.name, line, cause)
        if order > MAX_ORDER:
            raise InputError.at(self.name, line, f"the highest order is {MAX_ORDER}")
        self.sizes.append(int(count[2]))

    def _refusal(self, cause: str) -> InputError:
        return InputError.at(self.name, self._line, cause)
