"""Edge spaces, access keys and end punctuation, which languages and teams treat in their own ways.

So a pair is doubted only if it departs both from its source and from what the other pairs do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from diglot.audit.reasons import Doubts, Reason
from diglot.corpus.pairs import Pair
from diglot.text.access_keys import ACCESS_KEY
from diglot.text.messages.parser import parse_message
from diglot.text.punctuation import WIDE_MARKS, end_mark

_RISK = 0.1
_USUAL = 0.85  # the share of the other pairs that makes a habit
_LEAST_EXAMPLES = 5  # for what is no sure fault without them
_LEAST_SENTENCE = 3  # words; a full stop after fewer usually ends an abbreviation


class _Custom(NamedTuple):
    """What a pair does with something that its source has, or lacks."""

    topic: str
    in_source: str
    in_target: str
    least_examples: int = 0


_Explain: TypeAlias = Callable[[Pair, _Custom, str], Reason]


Customs: TypeAlias = dict[tuple[str, str], Counter[str]]  # what targets have, by topic and source


def customs_of(pairs: Iterable[Pair]) -> Customs:
    return _counted(custom for pair in pairs for custom in _customs(pair))


def _counted(customs: Iterable[_Custom]) -> Customs:
    counts: Customs = defaultdict(Counter)
    for custom, count in Counter(customs).items():
        counts[custom.topic, custom.in_source][custom.in_target] += count
    return counts


def custom_doubts(pairs: Sequence[Pair], known: Customs | None = None) -> Doubts:
    own = [(index, custom) for index, pair in enumerate(pairs) for custom in _customs(pair)]
    counts = _counted(custom for _, custom in own) if known is None else known
    usual_of = cache(lambda one: _usual(one, counts[one.topic, one.in_source]))
    for index, custom in own:
        if custom.in_target != custom.in_source and (usual := usual_of(custom)) is not None:
            yield index, _EXPLANATIONS[custom.topic](pairs[index], custom, usual)


def _usual(custom: _Custom, counts: Counter[str]) -> str | None:
    """What the others do instead. A pair does not vouch for itself; its source has a vote."""
    others = counts - Counter([custom.in_target])
    if others.total() < custom.least_examples:
        return None
    others[custom.in_source] += 1
    usual, count = others.most_common(1)[0]
    return usual if usual != custom.in_target and count >= _USUAL * others.total() else None


def _customs(pair: Pair) -> Iterator[_Custom]:
    source, target = pair.source, pair.target
    if not (source.strip() and target.strip()):
        return
    for topic, at in (("start", 0), ("end", -1)):
        ours, theirs = _edge(source[at]), _edge(target[at])
        has_room = ours == " " and target[at] in WIDE_MARKS
        if "\n" not in (ours, theirs) and not has_room:  # line breaks have a rule of their own
            yield _Custom(topic, ours, theirs)
    ours, theirs = end_mark(source)[0], end_mark(target)[0]
    if (ours, theirs) == ("?", ";"):  # Greek's question mark is mostly typed as a semicolon
        theirs = ours
    if {ours, theirs} != {"", "."} or source.count(" ") + 1 >= _LEAST_SENTENCE:
        yield _Custom("punctuation", ours, theirs, _LEAST_EXAMPLES)
    if ACCESS_KEY.search(source) and (key := parse_message(source, (), pair.syntax).access_key):
        mark, is_inner = source[key[0]], source[: key[0]][-1:].isalnum()
        is_kept = re.search(rf"{mark}[^\W_]", target)
        if is_inner:  # or else it is a name, such as "file_name"
            yield _Custom("inner key", mark, mark if is_kept else "", _LEAST_EXAMPLES)
        else:
            yield _Custom("key", mark, mark if is_kept else "")


def _edge(character: str) -> str:
    return "\n" if character in "\r\n" else " " if character.isspace() else ""


def _explain_space(pair: Pair, custom: _Custom, usual: str) -> Reason:
    text = pair.source if usual else pair.target
    is_start = custom.topic == "start"
    span = (0, len(text) - len(text.lstrip())) if is_start else (len(text.rstrip()), len(text))
    if usual:
        message = f"add the space that the source has at its {custom.topic}"
        return Reason("spaces", message, _RISK, (span,))
    message = f"remove the space at the {custom.topic}, which the source does not have"
    return Reason("spaces", message, _RISK, (), (span,))


def _explain_mark(pair: Pair, custom: _Custom, usual: str) -> Reason:
    ours, theirs = (end_mark(text)[1] for text in (pair.source, pair.target))
    change = f"end with “{usual}”" if usual else f"remove the last “{pair.target[slice(*theirs)]}”"
    ending = f"ends with “{custom.in_source}”" if custom.in_source else "has no end mark"
    message = f"{change}, as is usual here if the source {ending}"
    spans = (ours,) if custom.in_source else (), (theirs,) if custom.in_target else ()
    return Reason("punctuation", message, _RISK, *spans)


def _explain_key(pair: Pair, custom: _Custom, usual: str) -> Reason:
    key = parse_message(pair.source, (), pair.syntax).access_key
    assert key
    return Reason("access-key", f"mark a letter as the access key with “{usual}”", _RISK, (key,))


_EXPLANATIONS: dict[str, _Explain] = {
    "start": _explain_space,
    "end": _explain_space,
    "punctuation": _explain_mark,
    "key": _explain_key,
    "inner key": _explain_key,
}
