"""`diglot demo`: a first run, on the French catalogs of JupyterLab."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from diglot.cli.options import Force
from diglot.cli.paths import Arguments, Writes
from diglot.core.errors import import_extra
from diglot.core.files import PathLike, open_output
from diglot.core.outputs import FolderOutput, ModelOutput, Output
from diglot.core.printing import printable
from diglot.core.progress import log, quietly

_WORDS = ["file", "notebook", "kernel", "cell", "open", "close", "running", "settings"]
_MODEL, _REPORT = "en-fr.model", "report.html"
_MEMORY, _CATALOG = "jupyterlab.tmx", "notebook.po"
_HELD_OUT = "notebook.mo"
_GRIDS = 6
_FINDINGS = 3


def _demo_files(folder: PathLike, given: Arguments) -> list[Output]:
    if Path(folder).is_dir():
        model = ModelOutput(Path(folder, _MODEL), "translation", given["force"])
        return [model, *(Output(Path(folder, name)) for name in (_REPORT, _MEMORY, _CATALOG))]
    missing = [one for one in (Path(folder), *Path(folder).parents) if not one.is_dir()]
    return [FolderOutput(missing[-1])]


def _untranslated(compiled: Path) -> str:
    import polib

    catalog, translated = polib.POFile(), polib.mofile(str(compiled))
    catalog.metadata = translated.metadata
    for entry in translated:
        texts = {name: getattr(entry, name) for name in ("msgctxt", "msgid", "msgid_plural")}
        catalog.append(polib.POEntry(**texts, msgstr_plural=dict.fromkeys(entry.msgstr_plural, "")))
    return str(catalog)


def demo(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="For the model, the report and the data."
        ),
        Writes(_demo_files),
    ] = Path("demo-output"),
    force: Force = False,
) -> None:
    """Train on real French catalogs, and audit them."""
    folder = import_extra("jupyterlab_language_pack_fr_FR", "demo").__path__[0]
    catalogs = {path.name: path for path in sorted(Path(folder).rglob("*.mo"))}
    held_out = catalogs.pop(_HELD_OUT)
    from diglot.align.alignment import grid_of
    from diglot.audit.reasons import KINDS
    from diglot.audit.reports.page import page_values
    from diglot.audit.run import audit
    from diglot.core.pages import render
    from diglot.corpus.reading import read_corpus
    from diglot.corpus.writing import write_corpus
    from diglot.memory.model import TranslationModel

    # The catalogs are known by their names alone, since the folder is of no interest.
    pairs = [
        replace(pair, file=Path(pair.file or "").name)
        for pair in read_corpus(*catalogs.values(), source_lang="en")
    ]
    with quietly():
        model = TranslationModel.train(pairs)
    output.mkdir(parents=True, exist_ok=True)
    model.save(output / _MODEL, force=force)
    write_corpus([pair for pair in pairs if not pair.form], output / _MEMORY)

    lexicon = {word: model.aligner.translations(word, k=3) for word in _WORDS}
    print()
    for word, translations in lexicon.items():
        print(f"{word:>10}  " + ", ".join(f"{t.word} {t.probability:.2f}" for t in translations))

    sentences = [pair for pair in pairs if 7 <= len(pair.source.split()) <= 9]
    grids = [
        grid_of(alignment)
        for alignment in model.aligner.align(sentences[:: len(sentences) // _GRIDS][:_GRIDS])
    ]
    print(f"\n{grids[0].text()}")

    result = audit(pairs, model=model)
    print(f"The audit flags {len(result.flagged)} of {len(pairs):,} pairs. The riskiest:")
    for finding in result.flagged[:_FINDINGS]:
        print(f"\n  {printable(finding.pair.source)}\n  {printable(finding.pair.target)}")
        print(f"  {KINDS[finding.reasons[0].kind]}: {printable(finding.reasons[0].message)}")

    report = output / _REPORT
    values = {"pairs": len(pairs), "lexicon": lexicon, "grids": grids, **page_values(result, None)}
    with open_output(report) as stream:
        stream.write(render("cli/templates/demo.html", title="diglot demo", **values).encode())
    with open_output(output / _CATALOG) as stream:
        stream.write(_untranslated(held_out).encode())
    log.info(
        f"\nThe report is {report}. To translate a catalog that the model has not seen, run\n\n"
        f"    {shlex.join([sys.argv[0], 'serve', str(output / _MODEL)])}\n\n"
        f"and open {output / _CATALOG} under Files, at http://127.0.0.1:8000/#files"
    )
