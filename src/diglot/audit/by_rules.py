"""The checks that need no model, and an audit by those alone. Nothing here loads Numba."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import fields
from functools import partial
from itertools import chain, starmap
from operator import attrgetter
from typing import Any

from diglot.audit.findings import Finding, judged
from diglot.audit.options import Options
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.audit.rules import rule_doubts
from diglot.audit.rules.customs import Customs
from diglot.audit.terms.glossary import Glossary
from diglot.core.runtime.aside import WORTH_A_PROCESS, Aside, here
from diglot.core.runtime.threads import thread_count
from diglot.corpus.pairs import Languages, Pair

PART_PAIRS = 20_000

_WORTH_SENDING = 200  # pairs at once
_ROW = attrgetter(*(one.name for one in fields(Pair)))

# What UTF-8 looks like when it is read as Windows-1252, and what is left of a failed decoding.
_FOLLOWER = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MISDECODED = re.compile(f"(?:[ÂÃÄÅÎÏÐÑ×ØÙ]{_FOLLOWER}|[àâ-í]{_FOLLOWER}{{2}})+|\ufffd+")
_MAY_BE_MISDECODED = re.compile(f"[Â-í\ufffd](?:{_FOLLOWER}|(?<=\ufffd))")
_AS_BYTES = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(0x80, 0xA0)}


class Rules(ExitStack):
    """The rules and the glossary. Other processes take a large job, if a core is spare.

    customs: a model's. is_busy: the caller has other work, so the rules are sent away too.
    """

    def __init__(
        self, options: Options, glossary: Glossary | None, customs: Customs | None, *, is_busy: bool
    ) -> None:
        super().__init__()
        self._glossary, self._customs, self._is_busy = glossary, customs, is_busy
        self._has_spare_core = options.memory is None and thread_count(options.threads) > 1
        self._asides = [self.enter_context(Aside()) for _ in ("rules", "terms")]
        self._seen = 0

    def doubts(self, pairs: Sequence[Pair]) -> Doubts:
        """Ask for them as late as can be."""
        self._seen += len(pairs)
        is_large = self._seen >= WORTH_A_PROCESS and len(pairs) >= _WORTH_SENDING
        for_rules, for_terms = self._asides if is_large and self._has_spare_core else (None, None)
        if for_rules and self._is_busy:
            found = for_rules.start(partial(_doubts_of_rows, list(map(_ROW, pairs)), self._customs))
        else:
            found = partial(plain_doubts, pairs, self._customs)
        terms = (
            self._glossary.doubts(pairs, for_terms.start if for_terms else here)
            if self._glossary
            else ()
        )
        return chain(_when_asked(found), terms)


def _when_asked(result: Callable[[], Iterable[tuple[int, Reason]]]) -> Doubts:
    yield from result()


def plain_doubts(pairs: Sequence[Pair], customs: Customs | None) -> list[tuple[int, Reason]]:
    return [*_text_doubts(pairs), *rule_doubts(pairs, customs)]


def _doubts_of_rows(
    rows: list[tuple[Any, ...]], customs: Customs | None
) -> list[tuple[int, Reason]]:
    """Tuples are pickled several times as fast as pairs."""
    return plain_doubts(list(starmap(Pair, rows)), customs)


def findings_by_rules(pairs: Iterable[Pair], options: Options) -> Iterator[list[Finding]]:
    """Part by part."""
    parts, threshold = _parts(pairs), options.fixed_threshold
    if not (first := next(parts, None)):
        return
    glossary = options.terms(Languages(first[0].source_lang, first[0].target_lang), first)
    with Rules(options, glossary, None, is_busy=False) as rules:
        for part in chain([first], parts):
            found: dict[int, list[Reason]] = defaultdict(list)
            for index, reason in rules.doubts(part):
                found[index].append(reason)
            findings = [Finding(pair, 0.0, False, ()) for pair in part]
            for index, reasons in found.items():
                findings[index] = judged(findings[index], reasons, threshold)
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
