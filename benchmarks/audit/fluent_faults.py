"""Planting faults that read well: a negation lost or added, an opposite word, another language.

The lists are model-written. Sources are English.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import diglot
from benchmarks.audit.faults import LEAST_WORDS, UNTOUCHED, Planted, word_count, words_of
from benchmarks.audit.real_memories import whole_memory

Texts = tuple[str, str]
Fault = Callable[[str, str, random.Random], Texts | None]  # None if it does not apply to the pair

OPPOSITES = """enable/disable enabled/disabled minimum/maximum min/max hours/minutes minutes/seconds
day/month month/year open/close opened/closed left/right top/bottom first/last next/previous
before/after start/stop start/end add/remove added/removed insert/delete create/delete show/hide
import/export input/output read/write reading/writing increase/decrease horizontal/vertical
horizontally/vertically width/height row/column rows/columns true/false valid/invalid old/new
upper/lower above/below large/small long/short many/few more/less local/remote source/target
client/server public/private lock/unlock undo/redo load/save send/receive encrypt/decrypt
compress/decompress install/uninstall mount/unmount connect/disconnect allow/deny accept/reject
ascending/descending positive/negative foreground/background inner/outer internal/external
always/never relative/absolute required/optional signed/unsigned static/dynamic success/failure
up/down forward/backward black/white light/dark include/exclude""".split()

_NEGATION = {
    "de": "nicht ", "fr": r"(?:ne |n['’])(\w+ )pas |pas |non ", "es": "no ", "pt_BR": "não ",
    "da": "ikke ", "ru": "не ", "bg": "не ", "pl": "nie ", "hr": "ne ", "fi": "ei ", "hu": "nem ",
    "id": "tidak ", "uk": "не ", "sv": "inte ", "nl": "niet ", "it": "non ", "ro": "nu ",
    "lv": r"ne(\w{4,} )", "sk": r"nie |ne(?=[bdm][oáô]|pod)(\w+ )", "zh_CN": "不",
    "cs": r"ne(?=lze|byl|m[áoůu]|jsou|pod|smí|obsah|exist)(\w+ )", "en": "not ",
}  # fmt: skip
_NEGATED = re.compile(
    r"(?i)\b(?:not|no|cannot|never|without|un\w+|in(?:val|corr)\w+|fail\w*)\b|n't"
)
SAYS_NOT = re.compile(r"(?i)\b(?:can)?not\b|n't\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|must|should|can|could|may|has(?= been)) ")
_COMMAND = re.compile(r"(?i)(?:show|use|print|display|create|allow|check|generate|warn|save|set) ")


def _opposites() -> dict[str, list[str]]:
    found = defaultdict(list)
    for one, other in (both.split("/") for both in OPPOSITES):
        found[one].append(other)
        found[other].append(one)
    return dict(found)


_OPPOSITE_OF = _opposites()


def _cased_as(model: str, text: str) -> str:
    return text[:1].upper() + text[1:] if model[:1].isupper() else text


def without_negation(text: str, language: str, rng: random.Random) -> str | None:
    edge = "" if language == "zh_CN" else r"\b"
    found = list(re.finditer(rf"(?i){edge}(?:{_NEGATION.get(language, '(?!)')})", f"{text} "))
    if not found:
        return None
    one = rng.choice(found)
    return (
        text[: one.start()] + _cased_as(one[0], "".join(one.groups("")) + f"{text} "[one.end() :])
    )[:-1] or None


def lost_negation(language: str, says: re.Pattern[str] | None = None) -> Fault:
    """Where the source `says` so. By default anywhere, as for "failed" or "unknown" too."""

    def fault(source: str, target: str, rng: random.Random) -> Texts | None:
        new = without_negation(target, language, rng)
        return (source, new) if new and (not says or says.search(source)) else None

    return fault


def source_negated(source: str, target: str, rng: random.Random) -> Texts | None:
    """A lost negation in any language: the source changes, and the target stays."""
    if _NEGATED.search(source):
        return None
    if found := _AUXILIARY.search(source):
        return f"{source[: found.end()]}not {source[found.end() :]}".replace(
            "can not", "cannot"
        ), target
    if _COMMAND.match(source):
        return _cased_as(
            source, rng.choice(["do not ", "don't "]) + source[0].lower() + source[1:]
        ), target
    return None


def source_affirmed(source: str, target: str, rng: random.Random) -> Texts | None:
    """An added negation, likewise."""
    new = re.sub(
        r"(?i)\b(?:do not|don't) (\w)|\b(can)(?:not|'t)\b|\bnot ",
        lambda m: _cased_as(m[0], m[1] or m[2] or ""),
        source,
        count=1,
    )
    return (new, target) if new != source else None


def _with_opposites(source: str) -> list[diglot.Token]:
    """Those that stand free, unlike the word of an option, and whose opposite is not there too."""
    words = {token.text.lower(): token for token in words_of(source)}
    return [
        token
        for word, token in words.items()
        if word in _OPPOSITE_OF and not words.keys() & _OPPOSITE_OF[word]
        if source[max(token.start - 1, 0) : token.start] in " (" and token.text[1:].islower()
        if source[token.end : token.end + 1] in " .,:)"
    ]


def _put(text: str, token: diglot.Token, word: str) -> str:
    return text[: token.start] + _cased_as(token.text, word) + text[token.end :]


def opposite_in_source(source: str, target: str, rng: random.Random) -> Texts | None:
    if not (
        tokens := [
            t for t in _with_opposites(source) if t.text.lower() not in target.lower().split()
        ]
    ):
        return None
    token = rng.choice(tokens)
    return _put(source, token, rng.choice(_OPPOSITE_OF[token.text.lower()])), target


def opposite_in_target(pairs: list[Texts]) -> Fault:
    """The word that is linked to it gives way to one for its opposite, with a like ending."""
    aligner = diglot.Aligner.train(pairs, tokenize=True)

    def fault(source: str, target: str, rng: random.Random) -> Texts | None:
        if not (tokens := _with_opposites(source)):
            return None
        token, ours, theirs = rng.choice(tokens), diglot.tokenize(source), diglot.tokenize(target)
        (alignment,) = aligner.align([(source, target)])
        linked = [theirs[j] for i, j in alignment.links if ours[i] == token]
        rivals = aligner.translations(rng.choice(_OPPOSITE_OF[token.text.lower()]), k=8)
        words = [
            one.word.lower() for one in rivals if one.probability > 0.08 and one.word.isalpha()
        ]
        if (
            len(linked) != 1
            or not words
            or (old := linked[0].text.lower()) in (*words, token.text.lower())
        ):
            return None
        word = max(words, key=lambda one: (one[-2:] == old[-2:], one[-1] == old[-1]))
        return source, _put(target, linked[0], word)

    return fault


@cache
def other_language(language: str) -> Fault:
    """The same source's translation into another language, unless that is the same, or English."""
    known = dict(whole_memory(language))

    def fault(source: str, target: str, rng: random.Random) -> Texts | None:
        return None if known.get(source, source) in (source, target) else (source, known[source])

    return fault


def plant_fluent(planted: Planted, seed: int, faults: dict[str, Fault], count: int) -> Planted:
    """Each fault in up to `count` of the long pairs that are untouched so far."""
    rng, pairs, kinds = random.Random(seed), list(planted.pairs), list(planted.kinds)
    for kind, fault in faults.items():
        left = count
        for row in rng.sample(range(len(pairs)), len(pairs)):
            if (
                left
                and kinds[row] == UNTOUCHED
                and planted.is_long[row]
                and (new := fault(*pairs[row], rng))
            ):
                pairs[row], kinds[row], left = new, kind, left - 1
    return Planted(pairs, kinds, planted.is_long)


def untouched(pairs: list[Texts]) -> Planted:
    is_long = [min(map(word_count, pair)) >= LEAST_WORDS for pair in pairs]
    return Planted(pairs, [UNTOUCHED] * len(pairs), is_long)
