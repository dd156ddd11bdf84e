"""Where pairs of tags go: around the stretch whose links lead most into the pair, and least out."""

import numpy as np

from diglot.core.arrays import Float32s, Float64s, Int64s
from diglot.tags.items import Item, ItemRow

_OUTSIDE = 1.0  # the cost of a link that leaves the pair, where one that enters it gains 1
_UNLINKED = -0.2  # the gain of any word
_SAME_SIGN = 0.15
_OTHER_SIGN = 0.3  # the cost of a sign at the rim of the span, where the source has a word
_SAME_SPACING = 0.3
_COPY = 1.0  # for each end of a stretch that repeats the source's words
_LONGEST_COPY = 30
_PLACEHOLDER = 10.0  # the gain of one of the pair's own, and the cost of another
_TAG = 1e5  # the same for a tag, which outweighs all else
_EMPTY = 5.0  # the cost of a pair around nothing

_TOP = -1  # in place of an opening: outside all pairs


def with_spans(
    source: ItemRow, target: ItemRow, links: Float32s, twins: dict[int, int]
) -> list[Item]:
    """The target's items, with the pairs of tags that it lacks. Outer pairs are placed first."""
    parents = _parents(source)
    depths = {_TOP: 0}
    for opening in sorted(source.closings):
        depths[opening] = depths[parents[opening]] + 1
    layout = _Layout(source, target, links, twins)
    linked = np.cumsum(links.sum(axis=1))
    lacking = [opening for opening in source.closings if opening not in twins]
    for opening in sorted(
        lacking, key=lambda o: (depths[o], linked[o] - linked[source.closings[o]])
    ):
        layout.add(opening, parents[opening])
    return layout.items()


def _parents(segment: ItemRow) -> list[int]:
    """For the gap before each item, the opening of the innermost pair around it."""
    parents, stack = [], [_TOP]
    for index in range(len(segment)):
        parents.append(stack[-1])
        if index in segment.closings:
            stack.append(index)
        elif index in segment.paired:
            stack.pop()
    return parents


class _Layout:
    """The target as it grows. Its own items keep their numbers, and the source's follow those."""

    def __init__(
        self, source: ItemRow, target: ItemRow, links: Float32s, twins: dict[int, int]
    ) -> None:
        self._source, self._target, self._twins = source, target, twins
        self._before = np.cumsum(links, axis=0)
        self._seen = np.cumsum(source.visible)
        places = [index for index, item in enumerate(target.items) if item.kind == "word"]
        self._words = places, [target.items[index].text for index in places]
        self._row = np.arange(len(target))
        self._regions = np.array(
            _parents(target)
        )  # a pair is well nested if it ends where it began
        self._foreign = target.closings.keys() - twins.values()
        # For each item that comes from the source, its place there and its weight.
        self._origins = np.append(np.zeros(len(target), np.int64), np.arange(len(source)))
        self._weights = np.append(np.zeros(len(target)), np.full(len(source), _TAG))
        for at, twin in twins.items():
            self._origins[twin] = at
            self._weights[twin] = _TAG if at in source.paired else _PLACEHOLDER

    def add(self, opening: int, parent: int) -> None:
        closing, own = self._source.closings[opening], len(self._target)
        gains = self._gains(opening, closing, parent)
        row = self._row
        sums = np.append(0, np.cumsum(gains[row]))[:-1]
        firsts, lasts = self._likeness(opening, 0), self._likeness(closing, 1)
        for first, last in self._copies(opening, closing):
            firsts[first] += _COPY
            lasts[last] += _COPY
        starts, ends = firsts[row] - sums, np.roll(lasts[row], 1) + sums

        home = _TOP if parent == _TOP else self._twins.get(parent, own + parent)
        regions = [home]
        # The words may also lie within a pair that only the target has.
        inner = int(self._regions[gains[row].argmax()])
        if inner in self._foreign and self._lies_within(inner, home):
            regions.append(inner)
        choices = (_best_span(self._gaps_of(region), starts, ends) for region in regions)
        _, start, end = max(choices)

        region = self._regions[start]
        inside = self._regions[start : end + 1]
        inside = np.where(inside == region, own + opening, inside)
        self._regions = np.concatenate([self._regions[: start + 1], inside, self._regions[end:]])
        self._row = np.insert(row, [start, end], [own + opening, own + closing])

    def items(self) -> list[Item]:
        added = [item._replace(before="") for item in self._source.items]
        everything = self._target.items + added
        items = [everything[number] for number in self._row.tolist()]
        for index in np.flatnonzero(self._row >= len(self._target))[::-1].tolist():
            if items[index].kind == "open":  # it goes after the white space
                items[index] = items[index]._replace(before=items[index + 1].before)
                items[index + 1] = items[index + 1]._replace(before="")
        return items

    def _gains(self, opening: int, closing: int, parent: int) -> Float64s:
        inside = self._before[closing] - self._before[opening]
        by_links = inside - _OUTSIDE * (self._before[-1] - inside) + _UNLINKED
        first, last = max(parent, 0), self._source.closings.get(parent, len(self._source) - 2)
        if self._seen[first] == self._seen[opening] and self._seen[closing] == self._seen[last]:
            by_links[:] = 1  # it holds all of its parent's text
        is_own = (opening < self._origins) & (self._origins < closing)
        gains: Float64s = np.where(is_own, 2, -1) * self._weights
        gains[: len(by_links)] += by_links * (self._weights[: len(by_links)] == 0)
        return gains

    def _likeness(self, tag: int, side: int) -> Float64s:
        """How like the tag's surroundings the gap is before each item or, for side 1, after it."""
        ours, theirs = self._source.gaps, self._target.gaps
        scores = _SAME_SPACING * (theirs.spaced == ours.spaced[tag])
        for sign, signs in ((ours.left[tag], theirs.left), (ours.right[tag], theirs.right)):
            scores += _SAME_SIGN * (sign != "w") * (signs == sign)
        if (ours.right, ours.left)[side][tag] == "w":
            scores -= _OTHER_SIGN * ((theirs.right, theirs.left)[side] != "w")
        return np.append(np.roll(scores, -side), np.zeros(len(self._source)))

    def _copies(self, opening: int, closing: int) -> list[tuple[int, int]]:
        """The first and the last item of each stretch that has the very words of the pair."""
        words = [i.text for i in self._source.items[opening:closing] if i.kind == "word"]
        places, texts = self._words
        return [
            (places[start], places[start + len(words) - 1])
            for start, text in enumerate(texts if 0 < len(words) <= _LONGEST_COPY else ())
            if text == words[0] and texts[start : start + len(words)] == words
        ]

    def _gaps_of(self, region: int) -> Int64s:
        return np.flatnonzero(self._regions[1:] == region) + 1

    def _lies_within(self, region: int, outer: int) -> bool:
        around = self._gaps_of(outer)
        return bool(around[0] < self._gaps_of(region)[0] < around[-1])


def _best_span(gaps: Int64s, starts: Float64s, ends: Float64s) -> tuple[float, int, int]:
    """The highest `starts[a] + ends[b]` among the gaps, with its a and b."""
    starts, ends = starts[gaps], ends[gaps]
    filled = np.append(-np.inf, np.maximum.accumulate(starts)[:-1])
    totals = np.maximum(filled, starts - _EMPTY) + ends
    end = int(totals.argmax())
    start = int(starts[:end].argmax()) if filled[end] >= starts[end] - _EMPTY else end
    return float(totals[end]), int(gaps[start]), int(gaps[end])
