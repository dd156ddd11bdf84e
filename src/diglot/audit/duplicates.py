"""Copies of a pair that has passed. A flagged pair does not stand for its copies."""

import re
from typing import Literal, TypeAlias

from xxhash import xxh3_64_intdigest

from diglot.audit.findings import Finding, judged
from diglot.audit.reasons import Reason
from diglot.corpus.pairs import Pair
from diglot.text.folding import wording_of

Dedupe: TypeAlias = Literal["exact", "near"]

_DIGITS = re.compile(r"\d+")


class Duplicates:
    """It keeps a hash and a line number for each distinct pair, about 100 bytes."""

    def __init__(self, dedupe: Dedupe | None) -> None:
        self._dedupe = dedupe
        self._passed: dict[int, int | None] = {}

    def marked(self, findings: list[Finding], threshold: float) -> list[Finding]:
        return [self._marked(one, threshold) for one in findings] if self._dedupe else findings

    def _marked(self, finding: Finding, threshold: float) -> Finding:
        pair = finding.pair
        if finding.flagged or not pair.source.strip():
            return finding
        if (key := self._key(pair)) not in self._passed:
            self._passed[key] = pair.line
            return finding
        if pair.form and self._passed[key] == pair.line:
            return finding  # a language with one form has it for both sources
        where = f", from line {self._passed[key]}" * bool(self._passed[key])
        nearly = "nearly " * (self._dedupe == "near")
        reason = Reason("duplicate", f"{nearly}the same as an earlier pair{where}", 1.0)
        return judged(finding, (reason, *finding.reasons), threshold)

    def _key(self, pair: Pair) -> int:
        """A context, or a plural's form, makes another pair of the same texts."""
        texts = [pair.source.strip(), pair.target.strip()]
        if self._dedupe == "near":
            texts = [_DIGITS.sub("0", wording_of(text)) or text for text in texts]
        sense = pair.context or "", str(pair.form.position if pair.form else "")
        return xxh3_64_intdigest("\0".join([*texts, *sense]).encode(errors="surrogatepass"))
