"""Confirmed pairs as a store."""

from collections.abc import Sequence

from diglot.align.aligner import Aligner
from diglot.align.links.arrays import Link, links_from_lists
from diglot.core.tokens import intern_tokens
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import corpus_batches
from diglot.memory.stored_pairs import StoredPairs


class ConfirmedPairs:
    """Aligns each pair once, however often the store is built again."""

    def __init__(self, aligner: Aligner) -> None:
        self._aligner = aligner
        self._aligned: dict[tuple[str, str], tuple[list[str], list[str], list[Link]]] = {}

    def indexed(self, pairs: Sequence[Pair]) -> StoredPairs:
        """The newest pair comes first, and so wins ties."""
        pairs = pairs[::-1]
        texts = [(pair.source, pair.target) for pair in pairs]
        if new := [both for both in dict.fromkeys(texts) if both not in self._aligned]:
            for both, found in zip(new, self._aligner.align(new, threads=1), strict=True):
                source, target = ([t.text for t in side] for side in (found.source, found.target))
                self._aligned[both] = source, target, found.links
        sources, targets, links = zip(*(self._aligned[both] for both in texts), strict=True)
        tokens = [intern_tokens(sources), intern_tokens(targets)]
        return StoredPairs.build(corpus_batches(pairs), tokens, links_from_lists(links))
