"""A word's translations, however it is typed, and whether it was trained on or confirmed."""

from collections import Counter
from collections.abc import Sequence

from diglot.align.aligner import Aligner
from diglot.align.lexicon import Translation
from diglot.memory.concordance import concordance
from diglot.memory.stored_pairs import StoredPairs


def look_up(
    aligner: Aligner, stores: Sequence[StoredPairs], typed: str, side: int, k: int
) -> list[Translation]:
    """What the lexicon lacks, such as several tokens or a new word, is counted from the links."""
    rules = stores[0].rules
    if not (tokens := rules.tokenize(typed)):
        return []
    inner = [token for token in tokens if len(token.text) > 1 or token.text.isalnum()] or tokens
    word = typed[inner[0].start : inner[-1].end]
    entries = aligner.translations(word, k, direction="reverse" if side else "forward")
    searched = stores[1:] if entries else stores
    found = concordance(searched, word, [side], slice(k + 1), slice(0))
    if not found.hits:
        return entries
    links = Counter({entry.word: entry.links for entry in entries})
    spellings = {rules.fold(entry.word): entry.word for entry in reversed(entries)}
    for group in found.groups:
        links[spellings.get(rules.fold(group.translation), group.translation)] += group.count
    del links[""]
    total = found.hits + (entries[0].links / entries[0].probability if entries else 0)
    return [Translation(other, count / total, count) for other, count in links.most_common(k)]
