"""Lists of words with their counts, in place of the text that they were counted in."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_lines
from diglot.vocab.reading.sources import check_text
from diglot.vocab.settings import check_count
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.conventions import find_chunks
from diglot.vocab.strings import Counts, Strings

MAX_TOTAL = 10**15  # sums are exact up to here

WordCounts: TypeAlias = PathLike | Mapping[str, int]

_FIELD = re.compile(r"\S+", re.ASCII)
_COUNT = re.compile(r"[0-9]{1,30}")


def chunks_of_counts(given: WordCounts) -> Counts:
    """The chunks of a text that has each word on as many lines as its count."""
    if isinstance(given, str | os.PathLike):
        name, counts = display_name(given), _read_counts(given)
    elif isinstance(given, Mapping):
        name, counts = "counts", given
        for word, count in counts.items():
            check_count(f"the count of {check_text(word)!r:.80}", count)
    else:
        raise InputError(f"counts takes a path, or a mapping of words to counts, not {given!r:.80}")
    used = {f"{word}\n": int(count) for word, count in counts.items() if word and count}
    if not used:
        raise InputError(f"{name} has no word with a count above 0")
    if sum(used.values()) > MAX_TOTAL:
        raise InputError(f"{name}: the counts add up to more than the limit of {MAX_TOTAL:,}")
    chunks = find_chunks("".join(used), current_alphabet())
    weights = np.array(list(used.values()))[Strings.of(used).owners(chunks.starts)]
    return Counts.tally(chunks, weights)


def _read_counts(path: PathLike) -> Mapping[str, int]:
    """Words can be numbers too, so the first line that is not all numbers tells the columns."""
    rows = [(n, row) for n, line in enumerate(read_lines(path), 1) if (row := _FIELD.findall(line))]
    kinds = ([bool(_COUNT.fullmatch(field)) for field in row] for _, row in rows)
    column = next((0 if kind[0] else 1 for kind in kinds if not all(kind)), 1)
    counts: Counter[str] = Counter()
    for number, row in rows:
        if len(row) != 2 or not _COUNT.fullmatch(row[column]):
            shape = "a word, then its count" if column else "a count, then its word"
            cause = (
                f"expected {shape}, with a space or a tab between, not {' '.join(row)[:80]!r}; "
                "a count has only digits, and the file has no header"
            )
            raise InputError.at(display_name(path), number, cause)
        counts[row[1 - column]] += int(row[column])
    return counts
