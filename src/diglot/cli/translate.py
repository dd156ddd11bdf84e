"""`diglot translate` and `diglot analyze`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AsJson
from diglot.cli.paths import READS, READS_CORPUS, Arguments, Writes
from diglot.core.files import PathLike
from diglot.core.outputs import FolderOutput, Output
from diglot.core.printing import json_text, printable
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.corpus.reading import Corpus
    from diglot.translate.analysis import Volume

_Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE", help="Files or folders to translate.", show_default=False),
    READS_CORPUS,
]
_Model = Annotated[
    str, typer.Option("--model", metavar="MODEL", help="A model from diglot train."), READS
]


def _like_the_files(path: PathLike, given: Arguments) -> list[Output]:
    """Two parallel files may give either, which the library checks."""
    files = given["files"] or []
    is_folder = len(files) > 1 or any(Path(one).is_dir() for one in files)
    return [FolderOutput(path) if is_folder else Output(path)] if files else []


def translate(
    model: _Model,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="OUT", help="The file, filled; for several, a new folder."
        ),
        Writes(_like_the_files),
    ],
    files: _Files = None,
    min_similarity: Annotated[
        float, typer.Option(metavar="S", help="The worst match to use, from 0 to 1.")
    ] = 0.6,
    unmarked: Annotated[
        bool,
        typer.Option("--unmarked", help="Write guesses even if the format cannot mark them."),
    ] = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Fill a file's untranslated units from the memory."""
    from diglot.memory.model import TranslationModel
    from diglot.translate.pretranslation import translate_corpus

    corpus, loaded = _open(files, reading), TranslationModel.load(model)
    done = translate_corpus(
        corpus, loaded, output, min_similarity=min_similarity, unmarked=unmarked
    )
    for guess in done.unmarked:
        log.warning(f"{guess.pair.place}: not marked for review: {guess.provenance.note}")
    if done.withheld:
        log.warning(
            f"the file has no way to ask for a review, so near or doubtful matches were left out "
            f"({counted(done.withheld, 'unit')}); --unmarked writes and lists them"
        )
    log.info(str(done))


def analyze(
    model: _Model,
    files: _Files = None,
    translated: Annotated[
        bool, typer.Option("--translated", help="Also match the segments that are translated.")
    ] = False,
    as_json: AsJson = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Count segments and words by match band, for a quote."""
    from diglot.memory.model import TranslationModel
    from diglot.translate import analysis

    corpus, loaded = _open(files, reading), TranslationModel.load(model)
    result = analysis.analyze(corpus, loaded, translated=translated)
    if as_json:
        print(json_text(asdict(result) | _record(result.bands, result.total)))
        return
    sections = result.files | {"All files": result.bands} if len(result.files) > 1 else result.files
    has_characters = bool(result.total.characters)
    tables = (_table(*section, has_characters=has_characters) for section in sections.items())
    print("\n\n".join(tables) or "No segments.")
    if result.total.segments and result.bands["translated"] == result.total:
        log.info("All is translated already; --translated matches it all the same.")


def _open(files: list[str] | None, reading: ReadingOptions) -> "Corpus":
    """A file of keys that does not exist yet is made from its source."""
    from diglot.corpus.formats import keyed_format_of
    from diglot.corpus.keyed.naming import language_of_path, origin_of

    target = files[0] if files and len(files) == 1 else reading.target
    if target and not Path(target).exists() and keyed_format_of(target):
        origin = origin_of(target, reading.source_lang)
        if source := reading.source or (origin and str(origin.source)):
            language = reading.target_lang or language_of_path(target)
            return reading._replace(source=None, target=None, target_lang=language).open([source])
    return reading.open(files)


def _record(bands: dict[str, "Volume"], total: "Volume") -> dict[str, object]:
    return {"bands": {band: asdict(one) for band, one in bands.items()}, "total": asdict(total)}


def _table(name: str, bands: dict[str, "Volume"], *, has_characters: bool) -> str:
    from diglot.translate.analysis import Volume

    columns = ["segments", "words", "characters"][: 2 + has_characters]
    lines = [printable(name), " " * 14 + "".join(f"{column:>11}" for column in columns)]
    for band, volume in (bands | {"total": sum(bands.values(), Volume())}).items():
        if volume.segments or band not in ("translated", "locked"):
            lines.append(f"  {band:12}" + "".join(f"{getattr(volume, c):11,}" for c in columns))
    return "\n".join(lines)
