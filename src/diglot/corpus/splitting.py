"""A corpus in two parts, the kept and the rejected, each in the input's own format."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.corpus.pairs import Pair, with_target
from diglot.corpus.reading import Corpus
from diglot.corpus.rewriting import edit_of, rewrite
from diglot.corpus.units import Edit, Entry

KEPT, _REJECTED = 0, 1


class Verdict(NamedTuple):
    """Whether to `keep` a pair. `target` is a corrected translation, as plain text."""

    keep: bool
    target: str | None = None


@dataclass
class SplitCounts:
    """Pairs. `taken_along` are among the rejected only because they share a unit with one."""

    kept: int = 0
    rejected: int = 0
    taken_along: int = 0
    corrected: int = 0


def rejected_beside(kept: PathLike) -> str:
    """ "clean.rejected.tmx.gz" for "clean.tmx.gz". Beside standard output, they are not kept."""
    path = Path(kept).resolve() if Path(kept).name in ("", "..") else Path(kept)
    suffix = format_suffix(path)
    if os.fspath(kept) == "-":
        return os.devnull
    cut = path.name.lower().rfind(suffix) if suffix else len(path.name)
    return str(path.parent / f"{path.name[:cut]}.rejected{path.name[cut:]}")


def counted_edit(entry: Entry, keeps: int, corrected: dict[int, Pair], counts: SplitCounts) -> Edit:
    """For the outputs (kept, rejected). `keeps` of the entry's pairs are to be kept."""
    taken = len(entry.taken)
    is_kept = keeps == taken and not entry.is_unreadable
    if is_kept:
        counts.kept += keeps
    else:
        counts.rejected += taken
        counts.taken_along += keeps
    return edit_of(entry, corrected, KEPT if is_kept else _REJECTED)


def split_corpus(
    corpus: Corpus, verdicts: Iterable[Verdict | bool], kept: PathLike, rejected: PathLike
) -> SplitCounts:
    """Write both parts or neither, given one verdict for each pair, in the corpus's order.

    A unit of several pairs is rejected if any of them is. Units that give no pair are kept, but
    for those that cannot be read. All that lies between units goes to both parts.
    """
    counts = SplitCounts()
    given = (one if isinstance(one, Verdict) else Verdict(bool(one)) for one in verdicts)

    def decide(entry: Entry) -> Edit:
        keeps, corrected, taken = 0, {}, entry.taken
        for position in taken:
            pair = entry.pairs[position]
            if (verdict := next(given, None)) is None:
                raise InputError(f"{pair.place}: there are more pairs than verdicts")
            keeps += verdict.keep and not entry.is_unreadable
            if verdict.target is not None:
                corrected[position] = with_target(pair, verdict.target)
        edit = counted_edit(entry, keeps, corrected, counts)
        counts.corrected += len(edit.pairs)
        return edit

    def finish() -> None:
        if next(given, None) is not None:
            raise InputError("there are more verdicts than pairs")

    rewrite(corpus, decide, [kept, rejected], finish)
    return counts
