"""The alignment grid, for a terminal or as HTML or SVG."""

from collections.abc import Iterable, Mapping, Sequence

from rich.cells import cell_len

from diglot.align.links.arrays import Link
from diglot.align.options import PICTURE_FORMATS, PictureFormat
from diglot.core.errors import InputError, check_choice
from diglot.core.printing import printable

_LONGEST_LABEL = 40
_LETTER_PIXELS = 8
_LEGEND_PIXELS = 240


class Grid:
    """One pair's tokens and links, checked against each other, with its size in pixels."""

    cell = 20

    def __init__(
        self,
        title: str,
        source: Sequence[str],
        target: Sequence[str],
        guessed: Mapping[Link, float | None],
        sure: Iterable[Link] = (),
        possible: Iterable[Link] = (),
    ) -> None:
        self.title = title
        self.source, self.target = [list(map(_label, side)) for side in (source, target)]
        self.guessed = guessed
        self.sure = {(i, j) for i, j in sure}
        self.possible = self.sure | {(i, j) for i, j in possible}
        for i, j in (*guessed, *self.possible):
            if not (0 <= i < len(source) and 0 <= j < len(target)):
                raise InputError(
                    f"{title or 'the pair'} has {len(source)} source and {len(target)} target "
                    f"tokens, so it cannot have the link {i}-{j}; are the links for other text?"
                )
        label_pixels = _LETTER_PIXELS * _widest(self.target)
        self.left = _LETTER_PIXELS * _widest(self.source) + 12
        self.top = label_pixels * 7 // 8 + 34
        right = self.left + self.cell * len(target) + label_pixels // 2 + 4
        self.width = max(right, _LETTER_PIXELS * len(title), _LEGEND_PIXELS * bool(self.possible))
        self.height = self.top + self.cell * (len(source) + 2 * bool(self.possible)) + 8

    def text(self) -> str:
        margin = _widest(self.source)
        lines = [printable(self.title)] if self.title else []
        for i, word in enumerate(self.source):
            marks = "".join(self._mark((i, j)) for j in range(len(self.target)))
            lines.append(f"{' ' * (margin - cell_len(word))}{word} {marks}".rstrip())
        for j in reversed(range(len(self.target))):
            lines.append(f"{' ' * margin} {' │ ' * j} └ {self.target[j]}")
        if self.possible:
            lines.append("● guessed   [ ] sure   ( ) possible")
        return "\n".join(lines) + "\n"

    def _mark(self, link: Link) -> str:
        left, right = "[]" if link in self.sure else "()" if link in self.possible else "  "
        return left + ("●" if link in self.guessed else "·" if left == " " else " ") + right


def draw_alignment(
    source: Sequence[str],
    target: Sequence[str],
    links: Iterable[Link],
    *,
    sure: Iterable[Link] = (),
    possible: Iterable[Link] = (),
    format: PictureFormat = "text",
) -> str:
    """Draw the links between two lists of tokens, and any gold links, as text, HTML or SVG."""
    tokens = [side.split() if isinstance(side, str) else side for side in (source, target)]
    guessed = dict.fromkeys((i, j) for i, j in links)
    return draw_grids([Grid("", tokens[0], tokens[1], guessed, sure, possible)], format)


def draw_grids(grids: Sequence[Grid], format: PictureFormat) -> str:
    check_choice("picture format", format, PICTURE_FORMATS)
    if format == "text":
        return "\n".join(grid.text() for grid in grids)
    from diglot.core.pages import render

    return render(f"align/pictures/templates/grids.{format}", title="Word alignments", grids=grids)


def _label(token: str) -> str:
    return printable(token if len(token) <= _LONGEST_LABEL else token[: _LONGEST_LABEL - 1] + "…")


def _widest(words: Sequence[str]) -> int:
    return max(map(cell_len, words), default=0)
