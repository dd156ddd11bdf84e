"""Labels as users give them: spans by their offsets, or a BIO tag for each token."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

from diglot.text.tokenizer import Token

_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")
_OPENING, _CLOSING = "BSU", "ESLU"


class LabelledSpan(NamedTuple):
    """`text[start:end]` has this label."""

    start: int
    end: int
    label: str


def checked_span(given: object, text: str) -> LabelledSpan:
    match given:
        case [Integral() | float() as start, Integral() | float() as end, str(label)] | {
            "start": Integral() | float() as start,
            "end": Integral() | float() as end,
            "label": str(label),
        } if start % 1 == end % 1 == 0:
            span = LabelledSpan(int(start), int(end), label)
        case Integral():
            raise ValueError(f"tags must be names such as O and B-PER, not numbers such as {given}")
        case _:
            raise ValueError(f"a span is a start, an end and a label, not {str(given)[:60]}")
    if not 0 <= span.start < span.end <= len(text) or text[span.start : span.end].isspace():
        raise ValueError(
            f"the span {span.start}-{span.end} holds no text of the source, which has "
            f"{len(text):,} characters"
        )
    return span


def is_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text))


def spans_of_tags(tags: Sequence[object], tokens: Sequence[Token]) -> list[LabelledSpan]:
    """Reads IOB1, BIOES and BILOU too: a tag that cannot go on with a span starts one."""
    if len(tags) != len(tokens):
        raise ValueError(f"there are {len(tags):,} tags for the {len(tokens):,} source tokens")
    spans: list[LabelledSpan] = []
    is_open = False
    for tag, (_, start, end) in zip(tags, tokens, strict=True):
        if not (isinstance(tag, str) and (parts := _TAG.fullmatch(tag))):
            raise ValueError(f"{str(tag)[:40]!r} is not a tag such as O, B-PER or I-PER")
        if kind := parts[1]:
            label = parts[2] or ""
            goes_on = is_open and kind not in _OPENING and spans[-1].label == label
            spans.append(LabelledSpan(spans.pop().start if goes_on else start, end, label))
        is_open = bool(kind) and kind not in _CLOSING
    return spans


def tags_of_spans(spans: Sequence[LabelledSpan], tokens: Sequence[Token]) -> list[str]:
    """Where spans overlap, the longest counts."""
    tags = ["O"] * len(tokens)
    for span in sorted(spans, key=lambda one: one.start - one.end):
        own = tokens_in(span, tokens)
        if set(tags[own]) == {"O"}:
            ending = span.label and f"-{span.label}"
            tags[own] = [f"B{ending}"] + [f"I{ending}"] * (own.stop - own.start - 1)
    return tags


def tokens_in(span: LabelledSpan, tokens: Sequence[Token]) -> slice:
    """Those that it holds, in whole or in part."""
    first = bisect_right(tokens, span.start, key=lambda token: token.end)
    return slice(first, bisect_left(tokens, span.end, key=lambda token: token.start))
