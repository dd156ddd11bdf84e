"""What stands between two tokens: nothing, a space, or a no-break space.

Each token has a kind, such as a word, an opening tag or a closing `"`. A memory tells the gap
between each two kinds, and also how that depends on the gap in the source. Where it is silent,
marks do what they do in most languages.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from diglot.text.folding import is_markup
from diglot.text.messages.parser import parse_message
from diglot.text.scripts import UNSPACED
from diglot.text.word_rules import WordRules

_WORD, _NUMBER, _UNSPACED_WORD, _ELISION = "word", "number", "unspaced", "elision"
_OPENING, _CLOSING, _APART = " opening", " closing", " apart"  # after a mark, in its kind
_WORDS = _WORD, _NUMBER, _UNSPACED_WORD

_STOPS = frozenset(".,;:!?…%،؛؟۔।॥։።™®°")
_JOINERS = frozenset("-/\\_@=‐‑")
_LEADERS = frozenset("¿¡#$")
_QUOTES = {mark: kin for kin in ('"“”„', "«»", "‹›", "'‘’‚", "`", "*") for mark in kin}
_APOSTROPHE = re.compile(r"(?<=[a-zA-Z\xc0-\u052f])['’](?=\w)")
_TYPED_MARKS = "".join([*_STOPS, *_JOINERS, *_QUOTES, "()[]{}<>&+|$#"])
_KEY_MARKS = "_", "~"  # they become part of the word that follows
_NO_BREAK = "\xa0", "\u202f"

_DOUBT = 0.5  # what a general finding is worth, in cases, beside a more specific one
_DOUBT_OF_MATCHES = 2.0
_LIKELY, _SURE = 0.5, 0.8  # a space that comes unasked is harder to mend than one that is missing

_Tally: TypeAlias = dict[str, float]
_Tallies: TypeAlias = dict[tuple[str | None, ...], Counter[str]]


class _Joint(NamedTuple):
    kinds: tuple[str, str]
    words: tuple[str, str]  # folded

    @property
    def outline(self) -> tuple[str, str]:
        """What is the same in a translation: its marks and its markup."""
        left, right = (
            "" if kind in _WORDS else word if is_markup(word) else kind
            for kind, word in zip(self.kinds, self.words, strict=True)
        )
        return left, right


class Spacing:
    """How some translations are spaced. With none, `spaced` says whether words stand apart.

    >>> from diglot.text.word_rules import CURRENT
    >>> french = Spacing(CURRENT, [("Ready?", "Êtes-vous prêt ?")])
    >>> french.gap("Oui", "?"), french.gap("Oui", ","), french.gap("Peut-", "être")
    (' ', '', '')
    """

    def __init__(
        self, rules: WordRules, pairs: Iterable[tuple[str, str]] = (), *, spaced: bool = True
    ) -> None:
        self.rules = rules
        self.tallies: _Tallies = defaultdict(Counter)
        words: Counter[bool] = Counter()
        for source, target in pairs:
            hints = None
            for joint, gap in _joints(target, rules):
                left, right = joint.kinds
                self.tallies[left, right][gap] += 1
                if left in _WORDS and right in _WORDS:
                    words[bool(gap)] += 1
                else:
                    hints = _hints(source, rules) if hints is None else hints
                    self.tallies[left, right, _hint(hints, joint)][gap] += 1
        self.spaced = words[True] >= words[False] if words else spaced

    def gap(self, before: str, token: str) -> str:
        """What goes between a text and its next token. `of_source` knows more."""
        return self.of_source("").gap(before, token)

    def of_source(self, source: str, matches: Sequence[str] = ()) -> "SourceSpacing":
        """For the translation of one source. `matches` are like it, the closest first."""
        return SourceSpacing(self, source, matches)


class SourceSpacing:
    def __init__(self, spacing: Spacing, source: str, matches: Sequence[str]) -> None:
        self._spacing, self._rules = spacing, spacing.rules
        self._source, self._matches = source, matches

    def gap(self, before: str, token: str, last: str | None = None) -> str:
        """What goes between a text and its next token. `last` ends the text, if that is known."""
        return self._gap(before, token, last, _LIKELY)

    def gaps(self, before: str) -> dict[str, str]:
        """What goes before a character that is typed next. "" stands for any other."""
        words = self._rules.split(before)
        unused = Counter(self._markup) - Counter(words)
        tokens = {mark: mark for mark in _TYPED_MARKS} | {"<": "</a>" if "<" in before else "<a>"}
        tokens |= {token[0]: token for token in reversed(self._markup) if token in unused}
        last = words[-1] if words else None
        usual = self._gap(before, "word", last, _SURE) if self._spacing.spaced else ""
        usual = "" if last in _KEY_MARKS else usual
        gaps = {
            first: self._gap(before, token, last, _LIKELY if is_markup(token) else _SURE)
            for first, token in tokens.items()
        }
        gaps |= dict.fromkeys((" ", "\n", "\t", *_NO_BREAK), "")
        return {"": usual} | {first: gaps[first] for first in sorted(gaps) if gaps[first] != usual}

    def _gap(self, before: str, token: str, last: str | None, least: float) -> str:
        if not before[-1:].strip():
            return ""
        joint = _joint(before, last or self._rules.split(before)[-1], token, self._rules)
        seen, of_matches = self._matched
        if (gap := seen.get(joint)) is not None:
            return gap
        left, right = joint.kinds
        tallies = self._spacing.tallies
        shares = {_usual(left, right, self._spacing.spaced): 1.0}
        if _leans_left(right) and not _leans_right(left):
            shares = _refined(shares, tallies.get((_WORD, right)))
        elif _leans_right(left) and not _leans_left(right):
            shares = _refined(shares, tallies.get((left, _WORD)))
        shares = _refined(shares, tallies.get(joint.kinds))
        if not (left in _WORDS and right in _WORDS):
            hint = _hint(self._hints, joint)
            # The source cannot know of French's space before "?", nor that Japanese has none.
            if hint is not None and (self._spacing.spaced if hint else not _leans_left(right)):
                shares = _refined(shares, {hint: 1})
            shares = _refined(shares, tallies.get((left, right, hint)))
        shares = _refined(shares, of_matches.get(joint.kinds), _DOUBT_OF_MATCHES)
        if 1 - shares.pop("", 0) <= least:
            return ""
        return max(shares, key=shares.__getitem__)

    @cached_property
    def _markup(self) -> list[str]:
        return [word for word in self._rules.split(self._source) if is_markup(word)]

    @cached_property
    def _hints(self) -> dict[tuple[str, str], str]:
        return _hints(self._source, self._rules)

    @cached_property
    def _matched(self) -> tuple[dict[_Joint, str], _Tallies]:
        seen: dict[_Joint, str] = {}
        tallies: _Tallies = defaultdict(Counter)
        for text in self._matches:
            for joint, gap in _joints(text, self._rules):
                seen.setdefault(joint, gap)
                tallies[joint.kinds][gap] += 1
        return seen, tallies


def _joints(text: str, rules: WordRules) -> Iterator[tuple[_Joint, str]]:
    for left, right in pairwise(rules.tokenize(text)):
        gap = text[left.end : right.start]
        joint = _joint(text[: left.end], left.text, right.text, rules)
        yield joint, gap if not gap or gap in _NO_BREAK else " "


def _joint(before: str, left: str, right: str, rules: WordRules) -> _Joint:
    left_kind, right_kind = _kinds(left)[1], _kinds(right)[0]
    if left in ("*", "`"):  # the start of Markdown's **, which is one token only before a word
        left = left_kind = before[len(before.rstrip(left)) :]
    if left_kind[0] in _QUOTES:
        left_kind += _OPENING if _is_quoting(before, left_kind) else _CLOSING
    elif len(left_kind) == 1 and not before[-len(left) - 1 : -len(left)].strip():
        left_kind += _APART  # a dash, as against a hyphen
    if right_kind[0] in _QUOTES:
        right_kind += _CLOSING if _is_quoting(before, right_kind) else _OPENING
    return _Joint((left_kind, right_kind), (rules.fold(left), rules.fold(right)))


@lru_cache(maxsize=1 << 14)
def _kinds(token: str) -> tuple[str, str]:
    """Of its start and of its end. A mark's kind is the mark."""
    if is_markup(token) and (parts := parse_message(token).parts):
        kind = {"open": f"tag{_OPENING}", "close": f"tag{_CLOSING}"}.get(parts[0].kind)
        return kind or parts[0].kind, kind or parts[0].kind
    if not any(letter.isalnum() for letter in token):
        is_run = token[0] in "`*"  # Markdown's ** and reStructuredText's ``
        return (token, token) if is_run else (token[0], token[-1])
    if token[0] == "]":  # the end of a Markdown link
        return "]", token[-1]
    start, end = (
        _UNSPACED_WORD if UNSPACED.match(letter) else _NUMBER if letter.isdigit() else _WORD
        for letter in (token[0], token[-1])
    )
    return start, _ELISION if token[-1] in "'’" else token[-1] if token[-1] in "`{." else end


def _is_quoting(text: str, mark: str) -> bool:
    """Whether a quotation with such marks is open at the text's end."""
    if mark[0] in "`*":
        return text.count(mark) % 2 == 1
    kin = _QUOTES[mark[0]]
    return sum(map((_APOSTROPHE.sub("", text) if "'" in kin else text).count, kin)) % 2 == 1


def _leans_left(kind: str) -> bool:
    is_bracket = len(kind) == 1 and unicodedata.category(kind) == "Pe"
    return is_bracket or kind in _STOPS or kind in _JOINERS or kind.endswith(_CLOSING)


def _leans_right(kind: str) -> bool:
    mark = kind.removesuffix(_APART)
    is_opener = mark in _LEADERS or (len(mark) == 1 and unicodedata.category(mark) == "Ps")
    return is_opener or kind in _JOINERS or kind == _ELISION or kind.endswith(_OPENING)


def _usual(left: str, right: str, spaced: bool) -> str:
    unspaced = [kind == _UNSPACED_WORD or bool(UNSPACED.match(kind)) for kind in (left, right)]
    is_joined = all(unspaced) if spaced else any(unspaced)
    return "" if is_joined or _leans_right(left) or _leans_left(right) else " "


def _refined(shares: _Tally, tally: Mapping[str, float] | None, doubt: float = _DOUBT) -> _Tally:
    if not tally:
        return shares
    total = sum(tally.values()) + doubt
    return {
        gap: (tally.get(gap, 0) + doubt * shares.get(gap, 0)) / total for gap in {**shares, **tally}
    }


def _hints(source: str, rules: WordRules) -> dict[tuple[str, str], str]:
    """A source's gaps, by their two tokens and by their outline."""
    hints: dict[tuple[str, str], str] = {}
    for joint, gap in _joints(source, rules):
        if joint.kinds[0] not in _WORDS or joint.kinds[1] not in _WORDS:
            hints[joint.words] = hints[joint.outline] = gap and " "
    return hints


def _hint(hints: dict[tuple[str, str], str], joint: _Joint) -> str | None:
    return hints.get(joint.words, hints.get(joint.outline))
