"""Single marks put into a target, with the spaces that they need."""

from collections import defaultdict
from itertools import pairwise

from diglot.tags.items import Item, ItemRow
from diglot.text.scripts import UNSPACED

_NO_SPACE_AFTER = "([{¿¡„‚/-"
_NO_SPACE_BEFORE = ")]}.,:;!?…/-"


def with_singles(
    source: ItemRow, target: ItemRow, gaps: dict[int, int]
) -> tuple[ItemRow, list[int], dict[int, int]]:
    """The target with each mark in its gap, the new places of its items, and those of the marks."""
    runs = defaultdict(list)
    for at in sorted(gaps):
        runs[gaps[at]].append(at)
    row: list[Item] = []
    visible, moved, placed = [], [], {}
    for index, item in enumerate(target.items):
        for at in runs.get(index, ()):
            placed[at] = len(row)
            row.append(source.items[at]._replace(before=""))
            visible.append(source.visible[at])
        moved.append(len(row))
        row.append(item)
        visible.append(target.visible[index])

    needs = _needs(source, row, visible, {place: at for at, place in placed.items()})
    for run in runs.values():
        _share_space(source, row, run, placed[run[0]], needs)
    for between in dict.fromkeys(needs.values()):
        if not any(row[place].before for place in between):
            place = next(place for place in between if row[place].kind != "close")
            row[place] = row[place]._replace(before=" ")
    closings = {moved[opening]: moved[closing] for opening, closing in target.closings.items()}
    return ItemRow(row, closings), moved, placed


def _needs(
    source: ItemRow, row: list[Item], visible: list[bool], origins: dict[int, int]
) -> dict[int, range]:
    """For each gap that lies between two words that need a space, all the gaps between those."""
    needs: dict[int, range] = {}
    for left, right in pairwise(place for place, seen in enumerate(visible) if seen):
        if any(
            _wants_space(source, origins[mark], row[other], other == left)
            for mark, other in ((left, right), (right, left))
            if mark in origins
        ):
            between = range(left + 1, right + 1)
            needs |= dict.fromkeys(between, between)
    return needs


def _wants_space(source: ItemRow, at: int, neighbour: Item, on_left: bool) -> bool:
    letter = "w" if neighbour.is_mark else neighbour.text[-1:] if on_left else neighbour.text[:1]
    if not letter or UNSPACED.match(letter):
        return False
    gap = at + (not on_left)
    sign = (source.gaps.left if on_left else source.gaps.right)[gap]
    if neighbour.is_mark or any(map(str.isalnum, neighbour.text)):
        return bool(source.gaps.spaced[gap] or sign != "w")
    clings = letter in (_NO_SPACE_AFTER if on_left else _NO_SPACE_BEFORE)
    return bool(source.gaps.spaced[gap] and sign and not clings)


def _share_space(
    source: ItemRow, row: list[Item], run: list[int], first: int, needs: dict[int, range]
) -> None:
    """Move a gap's white space, which lies after its run of new marks, to where it fits best."""
    last = first + len(run)
    space = row[last].before
    fits = {last: (last in needs, bool(source.items[run[-1] + 1].before))}
    for place, at in enumerate(run, first):
        mark = source.items[at]
        fits[place] = place in needs, bool(mark.before) or mark.kind == "open"
    best = max(
        sorted(fits), key=lambda place: (*fits[place], place == last and not any(fits[last]))
    )
    if best != last:
        # Two spaces are the hole that the mark left.
        kept = " " if space == "  " and any(fits[last]) else ""
        row[best] = row[best]._replace(before=space.removesuffix(kept))
        row[last] = row[last]._replace(before=kept)
