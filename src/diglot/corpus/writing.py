"""From pairs to files. What a format cannot hold is counted, and said at the end."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO

from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.printing import json_text
from diglot.core.progress import counted, log
from diglot.corpus.inline import NOT_IN_XML
from diglot.corpus.outputs import check_not_input
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.plain import SEPARATOR
from diglot.corpus.reading import Corpus, Pairs, corpus_batches
from diglot.corpus.tables import Dialect
from diglot.corpus.units import check_length
from diglot.corpus.xml_writing import tmx_text, xliff_text
from diglot.text.languages import is_undetermined, normal_tag

_FORMATS = {
    ".tmx": "tmx",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".txt": "text",
}
_LINE_BREAK = re.compile(r"\r\n?|\n")
_BARS = re.compile(r"\|{3,}")
_NEEDS_QUOTES = re.compile(r'\A"|[\t\n]')


def write_corpus(
    pairs: Pairs,
    path: PathLike | None = None,
    *,
    source: PathLike | None = None,
    target: PathLike | None = None,
    format: str | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
) -> int:
    """Write pairs to a file, or to two line-parallel files, and return how many were written.

    `format` is "tmx", "xliff", "tsv", "jsonl" or "text" (||| lines); the suffix of `path` tells it
    by default. The languages default to the corpus's own. The file reads back equal, or a warning
    tells what had to change.
    """
    if bool(path) == bool(source) or bool(source) != bool(target) or (source and format):
        raise InputError("give either one output file, or two parallel files and no format")
    if isinstance(pairs, Corpus):
        check_not_input(pairs, *filter(None, (path, source, target)))
    elif source and target and os.path.realpath(source) == os.path.realpath(target):
        raise InputError(f"{source}: each output needs a place of its own")
    kind = _format_of(path, format) if path else "parallel"

    batches = corpus_batches(pairs)
    first = list(islice(batches, 1))
    declared = first[0].languages if first else Languages()
    asked = pairs._languages if isinstance(pairs, Corpus) else Languages()
    choices = zip((source_lang, target_lang), declared, asked, strict=True)
    writer = _Writer(Languages(*map(_first_tag, choices)))
    stream = (pair for batch in chain(first, batches) for pair in batch.pairs())
    if path:
        with open_output(path) as output:
            _write(output, writer.text(kind, stream))
    elif source and target:
        with open_output(source) as sources, open_output(target) as targets:
            for sides in writer.lines(stream):
                sources.write(f"{sides[0]}\n".encode())
                targets.write(f"{sides[1]}\n".encode())
            sources.flush()  # a full disk must show before either file takes its name
    for change, count in writer.changes.items():
        log.warning(f"{change} ({counted(count, 'pair')})")
    return writer.written


def _format_of(path: PathLike, format: str | None) -> str:
    chosen = format or ("jsonl" if os.fspath(path) == "-" else _FORMATS.get(format_suffix(path)))
    if not chosen:
        raise InputError(f"{path}: end the name in {', '.join(_FORMATS)}, or give --format")
    check_choice("format", chosen, dict.fromkeys(_FORMATS.values()))
    return chosen


def _first_tag(tags: Iterable[str | None]) -> str | None:
    return next((tag.replace("_", "-") for tag in tags if tag and not is_undetermined(tag)), None)


def _write(output: IO[bytes], texts: Iterator[str]) -> None:
    while chunk := list(islice(texts, 1024)):
        output.write("".join(chunk).encode())


class _Writer:
    def __init__(self, languages: Languages) -> None:
        self.changes: Counter[str] = Counter()
        self.written = 0
        self._languages = languages

    def text(self, kind: str, pairs: Iterable[Pair]) -> Iterator[str]:
        if kind == "text":
            return self._joined(pairs)
        if kind == "tsv":
            return self._tsv(pairs)
        if kind == "jsonl":
            return self._jsonl(pairs)
        write = tmx_text if kind == "tmx" else xliff_text
        return write(self._fit_for_xml(pairs), *self._xml_languages())

    def lines(self, pairs: Iterable[Pair]) -> Iterator[tuple[str, str]]:
        """Blank pairs stay, so that line numbers do."""
        for pair in pairs:
            self._count(pair)
            if pair.context:
                self.changes["contexts were left out; plain text has no place for them"] += 1
            sides = pair.source, pair.target
            yield self._changed(sides, _on_one_line, "line breaks became spaces")

    def _count(self, pair: Pair) -> None:
        self.written += 1
        if pair.source_codes or pair.target_codes:
            self.changes["inline codes were left out; TMX and XLIFF keep them"] += 1

    def _changed(
        self, sides: tuple[str, str], change: Callable[[str], str], notice: str
    ) -> tuple[str, str]:
        changed = change(sides[0]), change(sides[1])
        if changed != sides:
            self.changes[notice] += 1
        return changed

    def _with_text(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if pair.source.strip() or pair.target.strip():
                self._count(pair)
                yield pair
            else:
                self.changes["blank lines were left out"] += 1

    def _joined(self, pairs: Iterable[Pair]) -> Iterator[str]:
        for sides in self.lines(pairs):
            sides = self._changed(sides, str.strip, "white space around a segment was left out")
            sides = self._changed(
                sides, _without_separator, f"{SEPARATOR} in a segment became | | |"
            )
            yield f"{sides[0]} {SEPARATOR} {sides[1]}\n"

    def _jsonl(self, pairs: Iterable[Pair]) -> Iterator[str]:
        languages = dict(zip(("source_lang", "target_lang"), self._languages, strict=True))
        for pair in self._with_text(pairs):
            check_length(pair)
            details = {
                "file": pair.file,
                "line": pair.line,
                "unit": pair.unit,
                "context": pair.context,
                **languages,
            }
            known = {key: value for key, value in details.items() if value}
            yield json_text({"source": pair.source, "target": pair.target, **known}) + "\n"

    def _tsv(self, pairs: Iterable[Pair]) -> Iterator[str]:
        """Plain if that is safe, else with every cell in quotes. Only the last row tells which."""
        quoted = has_contexts = False
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
            for pair in self._with_text(pairs):
                sides = pair.source, pair.target
                cells = self._changed(sides, _without_returns, "carriage returns became line feeds")
                row = [*cells, _without_returns(pair.context or "")]
                quoted = quoted or any(map(_NEEDS_QUOTES.search, row))
                has_contexts |= bool(pair.context)
                spool.write(json_text(row) + "\n")
            spool.seek(0)
            header = ["source", "target", "context"][: 2 + has_contexts]
            dialect = Dialect("\t", quoted)
            rows = (row[: len(header)] for row in map(json.loads, spool))
            # An empty cell at its end keeps a pair from being taken for a repeated header.
            for row in chain([header], ([*row, ""] if row == header else row for row in rows)):
                yield "\t".join(dialect.cell(cell, always_quoted=True) for cell in row) + "\n"

    def _fit_for_xml(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            check_length(pair)
            source, target = (NOT_IN_XML.sub(" ", side) for side in (pair.source, pair.target))
            if not (source.strip() and target.strip()):
                self.changes["pairs with a blank side were left out"] += 1
                continue
            if (source, target) != (pair.source, pair.target):
                self.changes["control characters, which XML cannot hold, became spaces"] += 1
            self.written += 1
            yield pair

    def _xml_languages(self) -> tuple[str, str]:
        source = self._languages.source or "und"
        target = self._languages.target or ("und" if self._languages.source else "und-x-target")
        for side, tag in (("source", source), ("target", target)):
            if is_undetermined(tag):
                log.warning(
                    f'the {side} language is written as "{tag}"; name it with --{side}-lang'
                )
        if normal_tag(source) == normal_tag(target):
            log.warning(f'both sides are {source}, so the target is written as "{target}-x-target"')
            target += "-x-target"
        return source, target


def _on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text


def _without_returns(text: str) -> str:
    return _LINE_BREAK.sub("\n", text) if "\r" in text else text


def _without_separator(text: str) -> str:
    return _BARS.sub(lambda bars: " ".join(bars[0]), text) if SEPARATOR in text else text
