"""The checks that need no model, and an audit by those alone. Nothing here loads Numba."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain

from diglot.audit.findings import Finding
from diglot.audit.options import Options
from diglot.audit.reasons import Doubts, Reason, combined_risk, quoted
from diglot.audit.rules import rule_doubts
from diglot.audit.terms.glossary import Glossary
from diglot.core.runtime.threads import thread_count
from diglot.corpus.pairs import Languages, Pair

PART_PAIRS = 20_000

# What UTF-8 looks like when it is read as Windows-1252, and what is left of a failed decoding.
_FOLLOWER = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MISDECODED = re.compile(f"(?:[ÂÃÄÅÎÏÐÑ×ØÙ]{_FOLLOWER}|[àâ-í]{_FOLLOWER}{{2}})+|\ufffd+")
_MAY_BE_MISDECODED = re.compile(f"[Â-í\ufffd](?:{_FOLLOWER}|(?<=\ufffd))")
_AS_BYTES = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(0x80, 0xA0)}


@contextmanager
def doubts_by_rules(
    pairs: Sequence[Pair], glossary: Glossary | None, options: Options
) -> Iterator[Doubts]:
    """The glossary's may be found by another process, so ask for them as late as can be."""
    doubts = chain(_text_doubts(pairs), rule_doubts(pairs))
    if not glossary:
        yield doubts
        return
    is_free = options.memory is None and thread_count(options.threads) > 1
    with glossary.doubts(pairs, has_spare_core=is_free) as term_doubts:
        yield chain(doubts, term_doubts)


def findings_by_rules(pairs: Iterable[Pair], options: Options) -> Iterator[list[Finding]]:
    """Part by part."""
    glossary, threshold = None, options.fixed_threshold
    for part in _parts(pairs):
        languages = Languages(part[0].source_lang, part[0].target_lang)
        glossary = glossary or options.terms(languages, part)
        found: dict[int, list[Reason]] = defaultdict(list)
        with doubts_by_rules(part, glossary, options) as doubts:
            for index, reason in doubts:
                found[index].append(reason)
        findings = [Finding(pair, 0.0, False, ()) for pair in part]
        for index, reasons in found.items():
            reasons.sort(key=lambda reason: -reason.risk)
            risk = combined_risk(reasons)
            findings[index] = Finding(part[index], risk, risk > threshold, tuple(reasons))
        yield findings
    if glossary:
        glossary.warn_if_unused()


def _parts(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """The forms of a plural stay together."""
    part: list[Pair] = []
    for pair in pairs:
        if len(part) >= PART_PAIRS and not (pair.form and pair.line == part[-1].line):
            yield part
            part = []
        part.append(pair)
    if part:
        yield part


def _text_doubts(pairs: Sequence[Pair]) -> Doubts:
    """A side that is empty, or in a wrong encoding. A blank line is no fault."""
    for index, pair in enumerate(pairs):
        if (has_source := bool(pair.source.strip())) != bool(pair.target.strip()):
            yield (
                index,
                Reason("empty", f"the {'target' if has_source else 'source'} is empty", 1.0),
            )
        for side, text in enumerate((pair.source, pair.target)):
            if text.isascii() or not _MAY_BE_MISDECODED.search(text):
                continue
            if found := [one for one in _MISDECODED.finditer(text) if _is_misread(one[0])]:
                message = f"{quoted(one[0] for one in found)} comes of a wrong character encoding"
                spans = tuple(one.span() for one in found)
                yield (
                    index,
                    Reason("garbled", message, 0.9, *(((), spans) if side else (spans, ()))),
                )


def _is_misread(text: str) -> bool:
    if text == "×\xa0" or text[1:] == "\xa0»":  # a picture's size, or the end of a French quote
        return False
    with suppress(UnicodeError):
        return "\ufffd" in text or bool(text.translate(_AS_BYTES).encode("latin-1").decode())
    return False
