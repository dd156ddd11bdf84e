"""`diglot demo`: a first run, on the French catalogs of JupyterLab."""

from pathlib import Path
from typing import Annotated

import typer

from diglot.core.errors import import_extra
from diglot.core.progress import log

_WORDS = ["file", "notebook", "kernel", "cell", "open", "close", "running", "settings"]
_GRIDS = 6


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the model and the report.")
    ] = Path("demo-output"),
) -> None:
    """Train on real translation catalogs, show what was learned, and write a report."""
    catalogs = import_extra("jupyterlab_language_pack_fr_FR", "demo").__path__[0]
    from diglot.align.drawing import Grid
    from diglot.core.files import open_output
    from diglot.core.pages import render
    from diglot.corpus.reading import read_corpus
    from diglot.memory.model import TranslationModel

    pairs = list(read_corpus(*sorted(Path(catalogs).rglob("*.mo"))))
    model = TranslationModel.train(pairs)
    output.mkdir(parents=True, exist_ok=True)
    model.save(output / "en-fr.model")

    lexicon = {word: model.aligner.translations(word, k=3) for word in _WORDS}
    print()
    for word, translations in lexicon.items():
        print(f"{word:>10}  " + ", ".join(f"{t.word} {t.probability:.2f}" for t in translations))

    sentences = [pair for pair in pairs if 7 <= len(pair.source.split()) <= 9]
    grids = [
        Grid.of(alignment, f"Score {alignment.score:.2f}")
        for alignment in model.aligner.align(sentences[:: len(sentences) // _GRIDS][:_GRIDS])
    ]
    print(f"\n{grids[0].text()}")

    report = output / "report.html"
    values = {"pairs": len(pairs), "lexicon": lexicon, "grids": grids}
    with open_output(report) as stream:
        stream.write(render("cli/templates/demo.html", title="diglot demo", **values).encode())
    log.info(f"Open {report}, or try: diglot lexicon {output / 'en-fr.model'} window")
