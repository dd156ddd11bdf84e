"""A corpus in two parts, the kept and the rejected, each in the input's own format.

A unit goes to one part as it stands, and all that lies between units goes to both.
"""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.progress import counted, log
from diglot.corpus.cutting import Cutter, LineCutter, XmlCutter
from diglot.corpus.formats import FORMATS, Contents
from diglot.corpus.outputs import check_not_input, new_folder
from diglot.corpus.pairs import Batch, Pair
from diglot.corpus.plain import SEPARATOR
from diglot.corpus.reading import Corpus
from diglot.corpus.units import Corrections, Unit


class Verdict(NamedTuple):
    keep: bool
    target: str | None = None  # a corrected translation, as plain text


@dataclass
class SplitCounts:
    """Pairs. `taken_along` are among the rejected only because they share a unit with one."""

    kept: int = 0
    rejected: int = 0
    taken_along: int = 0
    corrected: int = 0


def writes_folders(corpus: Corpus) -> bool:
    """Whether each part is a folder, as it is for anything but a single file."""
    return len(corpus._paths) != 1 or Path(corpus._paths[0]).is_dir()


def rejected_beside(kept: PathLike) -> str:
    """ "clean.rejected.tmx.gz" for "clean.tmx.gz"."""
    path, suffix = Path(kept).absolute(), format_suffix(kept)
    if os.fspath(kept) == "-":
        raise InputError("the kept pairs go to standard output, so name a file with --rejected")
    cut = path.name.lower().rfind(suffix) if suffix else len(path.name)
    return str(Path(kept).parent / f"{path.name[:cut]}.rejected{path.name[cut:]}")


def check_split(corpus: Corpus, kept: PathLike, rejected: PathLike) -> None:
    """Refuse what `split_corpus` would refuse, before the verdicts are worked out."""
    inputs = corpus._parallel or corpus._paths
    for path in inputs:
        if os.fspath(path) == "-" or not (Path(path).is_file() or Path(path).is_dir()):
            raise InputError("the corpus is read more than once, so it cannot come from a pipe")
    check_not_input(corpus, kept, rejected)
    places = {Path(path).resolve() for path in inputs}
    if len(places) < len(inputs) or any(places.intersection(place.parents) for place in places):
        raise InputError(f"{corpus}: a file is named twice")
    for part in map(Path, (kept, rejected)):
        if any(map(part.resolve().is_relative_to, places)):
            raise InputError(f"{part}: inside the input folder, it would become part of the input")
        if not part.resolve().parent.is_dir():
            raise InputError(f"{part}: cannot be written: there is no folder {part.parent}")
        if writes_folders(corpus):
            if part.name == "-" or (part.exists() and (not part.is_dir() or any(part.iterdir()))):
                raise InputError(f"{part}: several files are written; name a new or empty folder")
        elif part.is_dir() or _has_other_suffix(part, inputs[0]):
            cause = f"the parts have the input's format; name a file that ends as {inputs[0]} does"
            raise InputError(f"{part}: {cause}")


def _has_other_suffix(part: Path, original: PathLike) -> bool:
    suffix = format_suffix(part).replace(".xliff", ".xlf")
    return suffix in FORMATS and suffix != format_suffix(original).replace(".xliff", ".xlf")


def split_corpus(
    corpus: Corpus, verdicts: Iterable[Verdict | bool], kept: PathLike, rejected: PathLike
) -> SplitCounts:
    """Write both parts or neither, given one verdict for each pair, in the corpus's order.

    Units that give no pair are kept. A unit of several pairs is rejected if any of them is.
    """
    check_split(corpus, kept, rejected)
    judge = _Judge(verdicts)
    if not writes_folders(corpus):
        with open_output(kept) as good, open_output(rejected) as bad:
            for file, contents in corpus._contents():
                _split_file(file, contents, judge, (good, bad))
            judge.check_finished()
            good.flush()  # a full disk must show before either file takes its name
        return judge.counts

    inputs = [
        Path(os.path.normpath(Path(path).absolute())) for path in corpus._parallel or corpus._paths
    ]
    root = os.path.commonpath([path if len(inputs) == 1 else path.parent for path in inputs])
    with new_folder(kept) as good_folder, new_folder(rejected) as bad_folder:

        def outputs(file: PathLike, stack: ExitStack) -> list[IO[bytes]]:
            places = [folder / os.path.relpath(file, root) for folder in (good_folder, bad_folder)]
            for place in places:
                place.parent.mkdir(parents=True, exist_ok=True)
            return [stack.enter_context(open_output(place)) for place in places]

        if corpus._parallel:
            with ExitStack() as stack:
                _split_parallel(corpus, judge, [outputs(file, stack) for file in corpus._parallel])
        else:
            for file, contents in corpus._contents():
                with ExitStack() as stack:
                    _split_file(file, contents, judge, outputs(file, stack))
        judge.check_finished()
    return judge.counts


class _Judge:
    def __init__(self, verdicts: Iterable[Verdict | bool]) -> None:
        self.counts = SplitCounts()
        self._verdicts = (v if isinstance(v, Verdict) else Verdict(bool(v)) for v in verdicts)

    def __call__(self, pairs: Sequence[Pair]) -> tuple[bool, Corrections]:
        """Whether a unit is kept, and its new targets."""
        keeps, corrections = 0, {}
        for index, pair in enumerate(pairs):
            if (verdict := next(self._verdicts, None)) is None:
                raise InputError(f"{pair.place}: there are more pairs than verdicts")
            keeps += verdict.keep
            if verdict.target is not None and verdict.target != pair.target:
                corrections[index] = verdict.target
        self.counts.corrected += len(corrections)
        if keeps == len(pairs):
            self.counts.kept += keeps
        else:
            self.counts.rejected += len(pairs)
            self.counts.taken_along += keeps
        return keeps == len(pairs), corrections

    def check_finished(self) -> None:
        if next(self._verdicts, None) is not None:
            raise InputError("there are more verdicts than pairs")


def _split_file(
    path: PathLike, contents: Contents, judge: _Judge, outputs: Sequence[IO[bytes]]
) -> None:
    if contents.spans == "mo":
        return _split_mo(path, contents.units, judge, outputs)
    if contents.spans == "xlsx":
        return _split_xlsx(path, contents.units, judge, outputs)
    parts = _TextParts(path, contents.spans == "xml", contents.encoding, outputs)
    for unit in (
        _line_units(contents.batches, _corrected_joined) if contents.batches else contents.units
    ):
        parts.put(unit, *judge(unit.pairs))
    return parts.finish()


def _split_parallel(corpus: Corpus, judge: _Judge, outputs: Sequence[Sequence[IO[bytes]]]) -> None:
    sources, targets = (
        _TextParts(path, False, corpus._encoding, streams)
        for path, streams in zip(corpus._parallel or (), outputs, strict=True)
    )
    for unit in _line_units(corpus._batches(), _corrected_line):
        keep, corrections = judge(unit.pairs)
        sources.put(unit, keep, {})
        targets.put(unit, keep, corrections)
    sources.finish()
    targets.finish()


def _line_units(
    batches: Iterable[Batch], corrected: Callable[[Pair, str, Corrections], str]
) -> Iterator[Unit]:
    for line, pair in enumerate((pair for batch in batches for pair in batch.pairs()), 1):
        yield Unit(range(line, line + 1), [pair], corrected=partial(corrected, pair))


def _corrected_line(_pair: Pair, _text: str, corrections: Corrections) -> str:
    return re.sub(r"\r\n?|\n", " ", corrections[0]) + "\n"


def _corrected_joined(pair: Pair, text: str, corrections: Corrections) -> str:
    if SEPARATOR in corrections[0]:
        raise InputError(f"{pair.place}: the corrected target cannot hold {SEPARATOR}")
    return f"{pair.source} {SEPARATOR} {_corrected_line(pair, text, corrections)}"


class _TextParts:
    def __init__(
        self, path: PathLike, is_xml: bool, encoding: str, outputs: Sequence[IO[bytes]]
    ) -> None:
        self._cutter: Cutter = (XmlCutter if is_xml else LineCutter)(path, encoding)
        self._is_xml = is_xml
        errors = "xmlcharrefreplace" if is_xml else "strict"
        self._parts = [codecs.getwriter(encoding)(output, errors) for output in outputs]

    def put(self, unit: Unit, keep: bool, corrections: Corrections) -> None:
        before, text = self._cutter.cut(unit.span)
        if before:
            self._to_both(before)
        if corrections and unit.corrected:
            text = self._corrected(text, unit.corrected, corrections)
        try:
            self._parts[not keep].write(text)
        except UnicodeEncodeError as error:
            cause = f"the file's encoding has no {error.object[error.start]!r} for the correction"
            raise InputError(f"{unit.pairs[0].place}: {cause}") from error

    def _corrected(
        self, text: str, correct: Callable[[str, Corrections], str], corrections: Corrections
    ) -> str:
        if self._is_xml:
            element = text.lstrip()
            return text.removesuffix(element) + correct(element, corrections)
        line_end = "\r\n" if "\r\n" in text else "\r" if text.endswith("\r") else "\n"
        return correct(text.replace(line_end, "\n"), corrections).replace("\n", line_end)

    def finish(self) -> None:
        for text in self._cutter.rest():
            self._to_both(text)

    def _to_both(self, text: str) -> None:
        for part in self._parts:
            part.write(text)


def _split_mo(
    path: PathLike, units: Iterable[Unit], judge: _Judge, outputs: Sequence[IO[bytes]]
) -> None:
    from diglot.corpus.mo import mo_part

    parts: tuple[dict[int, Corrections], ...] = {}, {}
    for unit in units:
        if not unit.span:
            lost = counted(len(unit.skipped), "message")
            log.warning(f"{path}: neither part has its {lost} with formats such as %<PRIu64>")
            continue
        keep, corrections = judge(unit.pairs)
        parts[not keep][unit.span.start] = corrections
    for output, entries in zip(outputs, parts, strict=True):
        output.write(mo_part(path, entries))


def _split_xlsx(
    path: PathLike, units: Iterable[Unit], judge: _Judge, outputs: Sequence[IO[bytes]]
) -> None:
    from diglot.corpus.workbooks import xlsx_part

    parts: list[dict[tuple[str, int], dict[int, str | None]]] = [defaultdict(dict) for _ in outputs]
    for unit in units:
        keep, corrections = judge(unit.pairs)
        parts[keep][unit.target_cells][unit.span.start] = None  # the other part loses the row
        if corrections:
            parts[not keep][unit.target_cells][unit.span.start] = corrections[0]
    for output, changes in zip(outputs, parts, strict=True):
        output.write(xlsx_part(path, changes))
