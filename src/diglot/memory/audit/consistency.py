"""One source that is translated in several ways."""

import re
from collections import defaultdict
from collections.abc import Sequence

from diglot.corpus.pairs import Pair
from diglot.memory.audit.reasons import Doubts, Reason, quoted

# Access keys, spacing and punctuation do not make another translation.
_INCIDENTAL = re.compile(r"\([_~&]\w\)|[\W_]")
_LEAST_RISK, _MOST_RISK = 0.03, 0.13


def consistency_doubts(pairs: Sequence[Pair]) -> Doubts:
    """Every way but the commonest. A context tells the senses of a source apart."""
    by_source = defaultdict(list)
    for index, pair in enumerate(pairs):
        if pair.source.strip() and pair.target.strip():
            by_source[pair.source.strip(), pair.context].append(index)
    for (source, _), indices in by_source.items():
        if len(indices) == 1:
            continue
        ways = defaultdict(list)
        for index in indices:
            ways[_INCIDENTAL.sub("", pairs[index].target).casefold()].append(index)
        usual, *others = sorted(ways.values(), key=len, reverse=True)
        example = pairs[usual[0]]
        message = f"the same source is {quoted([example.target])} in {example.place}"
        message += f" and {len(usual) - 1:,} more" * (len(usual) > 1)
        # A lone word often has several senses, and a sentence seldom has.
        certainty = min(len(source) / 40, 1)
        for way in others:
            risk = _LEAST_RISK + (_MOST_RISK - _LEAST_RISK) * certainty * len(usual) / len(indices)
            for index in way:
                whole = ((0, len(pairs[index].target)),)
                yield index, Reason("inconsistent", message, risk, (), whole)
