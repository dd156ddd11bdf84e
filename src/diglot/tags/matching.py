"""Which of the source's marks the target already has."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import groupby, product

import numpy as np

from diglot.core.arrays import Float32s
from diglot.tags.items import ItemRow


def _marks(segment: ItemRow) -> list[int]:
    return [
        index for index, item in enumerate(segment.items) if item.text or item.code if item.is_mark
    ]


def _exact(segment: ItemRow) -> dict[int, Hashable]:
    items = {index: segment.items[index] for index in _marks(segment)}
    return {at: (i.kind, i.text, i.code and i.code.id, i.markup) for at, i in items.items()}


def _by_markup(segment: ItemRow) -> dict[int, Hashable]:
    """A code matches the same markup as text."""
    items = {index: segment.items[index] for index in _marks(segment)}
    return {at: (item.kind, item.markup) for at, item in items.items() if item.markup}


def _by_arguments(segment: ItemRow) -> dict[int, Hashable]:
    """The second `%s` matches `%2$s`, and `%.1f` matches `%.2f`."""
    items = {index: segment.items[index].arguments for index in _marks(segment)}
    return {at: tuple(one[:3] for one in arguments) for at, arguments in items.items() if arguments}


def _by_name(segment: ItemRow) -> dict[int, Hashable]:
    """Attributes and the words in `<file>` get translated."""
    return {
        index: "variable" if item.is_variable else (item.kind, item.link)
        for index in _marks(segment)
        if (item := segment.items[index]).link
    }


def find_twins(source: ItemRow, target: ItemRow, links: Float32s | None = None) -> dict[int, int]:
    """The target's item for each mark of the source that has one.

    Where the target has only some of several equal marks, `links` tell which those are.
    """
    twins: dict[int, int] = {}
    if not (target_marks := set(_marks(target))):
        return twins
    # Whole pairs match each other first, so that no lone tag takes half of one.
    stages = (
        (set(source.closings), set(target.closings)),
        (set(_marks(source)) - set(source.closings.values()), target_marks),
    )
    for (ours, theirs), keys in product(stages, (_exact, _by_markup, _by_arguments, _by_name)):
        taken = set(twins.values())
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, key in keys(target).items():
            if index not in taken and index in theirs:
                groups[key][1].append(index)
        for index, key in keys(source).items() if groups else ():
            if index not in twins and index in ours:
                groups[key][0].append(index)
        for wanted, present in groups.values():
            if links is not None and len(wanted) > len(present) > 0:
                wanted = _nearest(source, wanted, present, links)
            for index, twin in zip(wanted, present, strict=False):
                twins[index] = twin
                if index in source.closings and twin in target.closings:
                    twins[source.closings[index]] = target.closings[twin]
    return twins


def _nearest(source: ItemRow, wanted: list[int], present: list[int], links: Float32s) -> list[int]:
    columns = np.arange(links.shape[1])
    masses = (links[at - 1 : source.closings.get(at, at) + 2].sum(axis=0) for at in wanted)
    centres = np.array([mass @ columns / mass.sum() for mass in masses])
    chosen = []
    for twin in present:
        chosen.append(int(np.abs(centres - twin).argmin()))
        centres[chosen[-1]] = np.inf
    return [wanted[choice] for choice in sorted(chosen)]


def lacking(source: ItemRow, twins: dict[int, int]) -> list[int]:
    return [index for index in _marks(source) if index not in twins]


def _unread_stars(segment: ItemRow) -> dict[str, list[list[int]]]:
    """The runs of stars that make no emphasis, as in `**bold **`, by their text."""
    runs: dict[str, list[list[int]]] = defaultdict(list)
    items = segment.items
    for is_star, group in groupby(range(len(items)), lambda at: items[at][:2] == ("word", "*")):
        if is_star:
            run = list(group)
            runs["*" * len(run)].append(run)
    return runs


def without_halves(
    source: ItemRow, target: ItemRow, twins: dict[int, int]
) -> tuple[ItemRow, dict[int, int]]:
    """Take out of the target each tag whose other half it lacks, so that both are placed anew."""
    twins, items = dict(twins), list(target.items)
    taken = target.paired | set(twins.values())
    strays = defaultdict(list)
    for index, item in enumerate(items):
        if item.kind == "close" and index not in taken:
            strays[item.link].append(index)
    stars = _unread_stars(target) if not _unread_stars(source) else {}
    for opening, closing in source.closings.items():
        if closing not in twins:
            halves = [twins.pop(opening)] if opening in twins else []
            stray = strays[source.items[closing].link]
            halves += [stray.pop()] if stray else []
            runs = [] if halves else stars.get(source.items[opening].text, [])
            for run in [runs.pop(0) for _ in runs[:2]]:
                halves += run
                if (following := items[run[-1] + 1]).before or following.kind == "edge":
                    items[run[0]] = items[run[0]]._replace(before="")
            for half in halves:
                items[half] = items[half]._replace(kind="alone", text="", part=None)
    return ItemRow(items, target.closings), twins
