"""Segments to score, and tables of segments that people have scored."""

import math
import os
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import xxhash

from diglot.core.arrays import Float64s
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.corpus.tables.delimited import read_table
from diglot.text.languages import primary_language

Data: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Mapping[str, Any]]
"""A table's path, several paths, or rows in memory with the same column names."""
_SCRIPT_SAMPLE = 500  # characters
_SUMMARY_LABEL = re.compile(
    r"(?i)(grand |sub)?(totals?|sum|average|avg|mean|median|overall|count|std|min|max)( score)?\W*"
)


class Segment(NamedTuple):
    source: str
    translation: str
    reference: str | None = None

    @property
    def texts(self) -> tuple[str, ...]:
        return (
            self.source,
            self.translation,
            *([] if self.reference is None else [self.reference]),
        )

    @property
    def scripts(self) -> str:
        """Those of the source and the translation, as in "CYRILLIC>LATIN"."""
        return f"{_main_script(self.source)}>{_main_script(self.translation)}"

    def digest(self) -> int:
        return xxhash.xxh3_64_intdigest("\0".join(self.texts).encode())


def _main_script(text: str) -> str:
    letters = filter(str.isalpha, text[:_SCRIPT_SAMPLE])
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    return max(scripts, key=scripts.__getitem__, default="")


@dataclass(frozen=True)
class Labelled:
    segments: list[Segment]
    scores: Float64s
    spreads: Float64s  # the raters' standard deviation, or NaN
    predictions: Float64s  # another model's score (column f1), or NaN
    pairs: list[str]  # the language pair (column lp), or ""

    def __len__(self) -> int:
        return len(self.segments)

    def take(self, rows: Iterable[int]) -> "Labelled":
        rows = list(rows)
        return Labelled(
            [self.segments[row] for row in rows],
            self.scores[rows],
            self.spreads[rows],
            self.predictions[rows],
            [self.pairs[row] for row in rows],
        )

    def split(self, share: float) -> tuple["Labelled", "Labelled"]:
        """The rest, and about `share` of the rows. Translations of one source stay together."""
        sources = {segment.source for segment in self.segments}
        if len(sources) < 2:
            raise InputError("there is only one source sentence, so none can be held out")
        shuffled = sorted(sources, key=lambda source: xxhash.xxh3_64_intdigest(source.encode()))
        held = set(shuffled[: math.ceil(len(sources) * share)])
        is_held = np.array([segment.source in held for segment in self.segments])
        return self.take(np.flatnonzero(~is_held)), self.take(np.flatnonzero(is_held))


def read_labelled(
    data: Data, *, reference: bool, spread: bool = False, encoding: str = "utf-8"
) -> Labelled:
    """Read COMET's columns. `reference` and `spread` say whether those are needed."""
    required = ["src", "mt", "score", *["ref"] * reference]
    optional = ["lp", "f1", *["std", "z_scores"] * spread]
    segments, numbers, pairs = [], [], []
    for place, row in _rows(data, required, optional, encoding):
        try:
            segments.append(_segment(row, reference))
            prediction = read_number(row["f1"], "f1") if "f1" in row else math.nan
            score = read_number(row["score"], "score")
            numbers.append((score, _spread(row) if spread else math.nan, prediction))
            pairs.append("" if _is_blank(row.get("lp")) else language_pair(row["lp"]))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not segments:
        raise InputError("the labelled data has no rows")
    scores, spreads, predictions = np.array(numbers).T.copy()
    return Labelled(segments, scores, spreads, predictions, pairs)


def language_code(tag: str) -> str:
    """The language alone: "pt" for "PT_br"."""
    return primary_language(tag)


def language_pair(name: object) -> str:
    """Each of "EN_DE", "en > de" and "en-US_de-DE" gives "en-de"."""
    parts = re.findall(r"[^\W_]+", str(name).casefold())
    return "-".join(parts[::2] if len(parts) == 4 else parts)


def clean_text(text: object, name: str) -> str:
    """A sentence as the models read it: without white space at its ends, as in COMET."""
    if not isinstance(text, str):
        raise InputError(f"{name} must be text, and is {text!r:.60}")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{name} holds half of a surrogate pair") from None
    return text.strip()


def _rows(
    data: Data, required: Sequence[str], optional: Sequence[str], encoding: str
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    items: Iterable[Any] = [data] if isinstance(data, str | os.PathLike) else data
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            for line, row in _refusing_totals(item, read_table(item, required, optional, encoding)):
                yield f"{display_name(item)}, line {line}", row
        elif not isinstance(item, Mapping):
            raise InputError(f"row {number}: expected a path or a mapping, and got {item!r:.60}")
        elif missing := [column for column in required if column not in item]:
            raise InputError(f"row {number}: no column named {', '.join(missing)}")
        else:
            yield f"row {number}", item


def _refusing_totals(
    path: PathLike, rows: Iterable[tuple[int, dict[str, str]]]
) -> Iterator[tuple[int, dict[str, str]]]:
    """A system may give no translation, so an empty `mt` alone does not tell a sheet's total."""
    total, count = 0.0, 0
    for line, row in rows:
        yield line, row  # first, so that the score is known to be a number
        score = read_number(row["score"], "score")
        if _is_blank(row["mt"]):
            is_summary = count > 1 and any(
                math.isclose(score, figure, rel_tol=1e-3)
                for figure in (total, total / count)
                if figure
            )
            if is_summary or _SUMMARY_LABEL.fullmatch(row["src"].strip()):
                cause = f"{row['src'][:60]!r} has no mt, and looks like a total; remove the row"
                raise InputError.at(display_name(path), line, cause)
        total, count = total + score, count + 1


def _segment(row: Mapping[str, Any], reference: bool) -> Segment:
    source, translation = clean_text(row["src"], "src"), clean_text(row["mt"], "mt")
    if not source:
        raise InputError("src is empty; remove the row if it holds a total or a note")
    if reference and _is_blank(row["ref"]):
        raise InputError("the reference (ref) is missing, and this model needs one")
    return Segment(source, translation, clean_text(row["ref"], "ref") if reference else None)


def _is_blank(cell: object) -> bool:
    return cell is None or cell != cell or not str(cell).strip()  # NaN is pandas' empty cell


def read_number(cell: object, column: str) -> float:
    text = str(cell).strip().replace("\N{MINUS SIGN}", "-")
    try:
        number = float(text.replace(",", "."))  # no scale of scores reaches the thousands
    except ValueError:
        number = math.nan
    if not abs(number) < 1e15:
        raise InputError(f"{column} {str(cell)[:60]!r} is not a number")
    return number


def _spread(row: Mapping[str, Any]) -> float:
    if not _is_blank(row.get("std")):
        if (spread := read_number(row["std"], "std")) < 0:
            raise InputError(f"std is {spread}, and a standard deviation cannot be negative")
        return spread
    cell = row.get("z_scores")
    if isinstance(cell, str):
        cell = re.findall(r"[^\s\[\]();]+" if ";" in cell else r"[^\s\[\](),]+", cell)
    if not isinstance(cell, Iterable) or not (
        ratings := [read_number(z, "z_scores") for z in cell]
    ):
        raise InputError(
            "the loss kl needs the raters' spread: a column std, or each rater's score in z_scores"
        )
    return statistics.stdev(ratings) if len(ratings) > 1 else 0.0
