"""A word whose translation is missing, where the translation of another word stands instead.

That other word, its rival, is likely an opposite if the memory uses both in the same places and
never gives them the same translation. In English, a list tells some more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diglot.audit.learned.background import STEM
from diglot.audit.learned.company import Company
from diglot.audit.learned.sides import Features, Side, Sides, of_both
from diglot.audit.reasons import Reason, quoted
from diglot.core.arrays import Bools, Float64s, Int64s, offsets_of
from diglot.core.progress import counted
from diglot.core.runtime.kernels import kernel
from diglot.text.opposites import Senses, senses_of

_CANDIDATES = 3  # of each side of a pair
_LEAST_DOUBT = 0.04
_LEAST_DOUBTS = 0.1  # the product of a couple's two, unless it is listed
_LEAST_USES = 3  # a rarer word is taken by its stem
_LEAST_LINKS = 0.5


class _Loose(NamedTuple):
    """Tokens without a counterpart, each with the word that it usually has for one."""

    tokens: Int64s
    doubts: Float64s
    usual: Int64s
    links: Float64s
    shares: Float64s  # of its uses

    def at(self, rows: Int64s | Bools) -> "_Loose":
        tokens, doubts, usual, links, shares = self
        return _Loose(tokens[rows], doubts[rows], usual[rows], links[rows], shares[rows])


class _English(NamedTuple):
    side: int
    of_tokens: Senses
    of_words: Senses  # of the model

    def has(self, side: Side, loose: _Loose) -> Bools:
        if side.number == self.side:
            return np.asarray(self.of_tokens.is_listed[side.ids[loose.tokens]])
        return np.asarray(self.of_words.is_listed[loose.usual])


class Couples:
    """The loose words of some pairs, one of each side at a time. `features` has a row for each."""

    def __init__(
        self,
        sides: Sides,
        company: Sequence[Company],
        lacks: Sequence[Float64s],
        languages: Sequence[str],
    ) -> None:
        self._sides, english = sides, None
        if "en" in languages:
            n = languages.index("en")
            english = _English(n, senses_of(sides[n].folded_column), sides[n].background.senses(n))
        loose = _crossed(sides, [_loose(side, lacks[side.number], english) for side in sides])
        is_listed = by_prefix = np.zeros(len(loose[0].tokens), bool)
        if english:
            own = english.of_tokens.at(sides[n].ids[loose[n].tokens])
            rivals = english.of_words.at(loose[1 - n].usual)
            is_listed, by_prefix = own.oppose(rivals), own.negate(rivals)
        is_kept = np.minimum(loose[0].links, loose[1].links) > _LEAST_LINKS
        is_kept = is_listed | is_kept & (loose[0].doubts * loose[1].doubts > _LEAST_DOUBTS)
        self._loose = [own.at(is_kept) for own in loose]
        self.by_prefix = by_prefix[is_kept]
        self.owners = sides[0].owners[self._loose[0].tokens]
        self.features = of_both(self._features(side, company[side.number]) for side in sides)
        self.features |= self._link_features() | {"listed": is_listed[is_kept]}

    def _features(self, side: Side, company: Company) -> Features:
        own, other = self._loose[side.number], self._loose[1 - side.number]
        background, tokens, rivals = side.background, own.tokens, other.usual
        words, places = side.word_ids.astype(np.int64), self._sides[1 - side.number].places
        word, is_another = words[tokens], words[tokens] != rivals
        spelt = side.forms.signatures[side.ids[tokens]], background.signatures[side.number][rivals]
        common, *sizes = (np.bitwise_count(x).sum(axis=1) for x in (spelt[0] & spelt[1], *spelt))
        is_copy = background.hashes[1 - side.number][own.usual] == side.hashes[side.ids[tokens]]
        is_partner = side.evidence.partners[tokens] == places[other.tokens]

        def rest(values: Float64s) -> Float64s:
            sums = side.sums(values * side.is_word)[self.owners]
            return np.asarray(np.log1p((sums - values[tokens]).clip(0)))

        return {
            "doubt": own.doubts,
            "reliability": side.reliability[tokens],
            "share of its usual translation": own.shares,
            "links to its usual translation": np.log1p(own.links),
            "usual translation is a copy": is_copy,
            "uses": np.log1p(side.others[tokens] / side.known_words.tokens * 1e5),
            "letters": np.log(side.letters[tokens]),
            "best ratio": np.log1p(side.evidence.ratios[tokens]),
            "mutual evidence": np.log(side.evidence.mutuals[tokens] + 1e-3),
            "confidence": side.evidence.confidences[tokens],
            "link to the other": side.evidence.confidences[tokens] * is_partner,
            "distance from its neighbours' links": _distances(side, tokens, places[other.tokens]),
            "is its own rival": ~is_another,
            "frames shared with its rival": np.log1p(company.shared_frames(word, rivals)),
            "meetings with its rival": np.log1p(company.meetings(word, rivals)),
            "company like its rival's": company.likeness(word, rivals),
            "spelling like its rival's": common / np.sqrt(1.0 * sizes[0] * sizes[1] + 1),
            "rival's fit here": company.fit(side, tokens, rivals),
            "usual translation is there": _presence(words, side.offsets, self.owners, rivals),
            "surprise at the rest": rest(side.surprise),
            "other loose words": rest(1 - side.support),
        }

    def _link_features(self) -> Features:
        (source, target), (ours, theirs) = self._sides, self._loose
        between = source.background.links_between
        direct = between(source.word_ids[ours.tokens], target.word_ids[theirs.tokens])
        direct = (direct - source.copies[ours.tokens]).clip(0)
        crossed = between(theirs.usual, ours.usual)
        least = np.minimum(ours.links, theirs.links) + 1
        return {
            "links elsewhere": np.log1p(direct),
            "links between the rivals": np.log1p(crossed),
            "share of such links": np.log1p(30 * (direct + crossed) / least),
        }

    def reason(self, couple: int, risk: float) -> Reason:
        notes, spans = [], []
        for side, other, loose in zip(self._sides, self._sides[::-1], self._loose, strict=True):
            token = side.tokens(self.owners[couple])[side.places[loose.tokens[couple]]]
            note = f"has no counterpart in the {'source' if side.number else 'target'}"
            if (links := loose.links[couple]) > _LEAST_LINKS:
                usual = quoted([other.known_words.spellings_by_word[loose.usual[couple]][0][0]])
                verb = "translates" if side.number else "is"
                note = f"{verb} {usual} in {counted(round(links), 'pair')}"
            notes.append(f"{quoted([token.text])} {note}")
            spans.append((token[1:],))
        return Reason("opposite", "; ".join(notes), risk, *spans)


def _loose(side: Side, lacks: Float64s, english: _English | None) -> _Loose:
    """A few for each pair, in the order of the pairs."""
    tokens = np.flatnonzero(side.is_word & (lacks > _LEAST_DOUBT))
    is_rare, levels = side.others[tokens] < _LEAST_USES, []
    for letters, usual in side.background.usual[side.number].items():
        ids = side.forms.ids(letters)[side.ids[tokens]]
        uses = side.known_words.level(letters).frequencies[ids]
        links = (usual.links[ids] - side.copies[tokens] * (letters == STEM)).clip(0)
        levels.append((usual.words[ids], links, links / (uses + 1)))
    usually = (np.where(is_rare, stem, whole) for whole, stem in zip(*levels, strict=True))
    loose = _Loose(tokens, lacks[tokens], *usually)
    is_listed = english.has(side, loose) if english else False
    may_be_rare = is_listed & (english is not None and english.side == side.number)
    kept = np.flatnonzero((loose.links > _LEAST_LINKS) | may_be_rare)
    owners = side.owners[tokens[kept]]
    order = np.lexsort((-(loose.doubts + is_listed)[kept], owners))
    ranks = np.arange(len(order)) - np.searchsorted(owners, owners)
    return loose.at(kept[order][ranks < _CANDIDATES])


def _crossed(sides: Sides, loose: Sequence[_Loose]) -> list[_Loose]:
    """Each word of a source with each of its target."""
    ours, theirs = (side.owners[own.tokens] for side, own in zip(sides, loose, strict=True))
    starts = offsets_of(np.bincount(theirs, minlength=len(sides[0].lengths)))
    counts = np.diff(starts)[ours]
    rows = np.repeat(np.arange(len(ours)), counts)
    columns = np.arange(len(rows)) + (starts[ours] - offsets_of(counts)[:-1])[rows]
    return [loose[0].at(rows), loose[1].at(columns)]


def _distances(side: Side, tokens: Int64s, places: Int64s) -> Float64s:
    """From each place on the other side to where the links of a token's neighbours lead."""
    found = np.zeros(len(tokens))
    for step in (-1, 1):
        beside = (tokens + step).clip(0, len(side.ids) - 1)
        is_linked = (beside != tokens) & (side.owners[beside] == side.owners[tokens])
        distances = np.log1p(np.abs(side.evidence.partners[beside] - step - places))
        found += np.where(is_linked & (side.support[beside] > 0.3), distances, 0.5)
    return found


@kernel
def _presence(words: Int64s, offsets: Int64s, pairs: Int64s, wanted: Int64s) -> Float64s:
    found = np.zeros(len(pairs))
    for n, pair in enumerate(pairs):
        for token in range(offsets[pair], offsets[pair + 1]):
            found[n] = max(found[n], words[token] == wanted[n])
    return found
