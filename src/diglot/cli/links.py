"""The commands that take links: `aer`, `symmetrize`, `show` and `curve`."""

import sys
from dataclasses import asdict
from typing import Annotated, cast

import typer

from diglot.align.options import METHODS, Average, Heuristic, Method, PictureFormat
from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AsJson, Threads, whole_numbers
from diglot.cli.paths import READS, READS_CORPUS, WRITES
from diglot.core.errors import InputError, check_choice
from diglot.core.files import format_suffix, open_output
from diglot.core.printing import json_text
from diglot.core.progress import counted, log

_PAIRS_SHOWN = 10

OneBased = Annotated[
    bool, typer.Option("--one-based", help="The i-j links of the gold file count from 1.")
]


def aer(
    gold: Annotated[
        str,
        typer.Argument(metavar="GOLD", help="Pharaoh or NAACL links for the first pairs."),
        READS,
    ],
    links: Annotated[str, typer.Argument(metavar="LINKS", help="An aligner's links."), READS],
    average: Annotated[
        Average,
        typer.Option(case_sensitive=False, help="Sum over the corpus, or average over sentences."),
    ] = "corpus",
    one_based: OneBased = False,
    as_json: AsJson = False,
) -> None:
    """Give the precision, recall and error rate of links."""
    from diglot.align.links.evaluation import score_links
    from diglot.align.links.files import read_gold, read_guessed

    reference, guessed = read_gold(gold, one_based), read_guessed(links)
    score = score_links(guessed, reference, average)
    if guessed.pairs > score.pairs:
        log.info(f"The gold links cover the first {score.pairs:,} of {guessed.pairs:,} pairs.")
    figures = f"precision {score.precision:.4f}  recall {score.recall:.4f}  AER {score.aer:.4f}"
    print(json_text(asdict(score)) if as_json else figures)


def symmetrize(
    forward: Annotated[
        str, typer.Argument(metavar="FORWARD", help="Links of one direction."), READS
    ],
    reverse: Annotated[
        str, typer.Argument(metavar="REVERSE", help="Links of the other, also source first."), READS
    ],
    heuristic: Annotated[
        Heuristic,
        typer.Option("--symmetrize", "--heuristic", case_sensitive=False, help="How to join them."),
    ] = "grow-diag-final-and",
    threads: Threads = None,
) -> None:
    """Join the links of two directions, from any aligner."""
    from diglot.align.links.arrays import pharaoh
    from diglot.align.links.files import read_guessed
    from diglot.align.links.symmetrization import symmetrize_links

    joined = symmetrize_links(read_guessed(forward), read_guessed(reverse), heuristic, threads)
    sys.stdout.buffer.write(pharaoh(joined))


def show(
    files: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS LINKS", help="The text, and the output of diglot align."),
        READS_CORPUS,
    ],
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="Sure and possible links to mark too."), READS
    ] = None,
    pairs: Annotated[
        str | None,
        typer.Option(
            metavar="N,N-N,...", help="Which pairs, from 1.", show_default=f"1-{_PAIRS_SHOWN}"
        ),
    ] = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="A .html, .svg or .txt file."),
        WRITES,
    ] = "-",
    one_based: OneBased = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Draw alignment grids."""
    from diglot.align.pictures.drawing import draw_grids
    from diglot.align.pictures.grid_files import read_grids

    formats = {".txt": "text", ".html": "html", ".svg": "svg"}
    suffix = ".txt" if output == "-" else format_suffix(output)
    check_choice("picture format", suffix, formats)
    corpus = reading.open(files[:-1])
    numbers = whole_numbers(pairs, "--pairs") if pairs else range(1, _PAIRS_SHOWN + 1)
    grids, total = read_grids(corpus, files[-1], numbers, gold, one_based)
    if pairs and not 1 <= min(numbers) <= max(numbers) <= total:
        raise InputError(f"--pairs must be from 1 to {total:,}, the number of lines of links")
    with open_output(output) as stream:
        stream.write(draw_grids(grids, cast(PictureFormat, formats[suffix])).encode())
    if not pairs and total > len(grids):
        log.info(f"These are the first {len(grids)} of {counted(total, 'pair')}; see --pairs.")


def curve(
    files: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS GOLD", help="The text, and gold links for its first pairs."),
        READS_CORPUS,
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="The plot: .png, .svg or .pdf."),
        WRITES,
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="M,M,...", help=f"The methods to compare: {', '.join(METHODS)}.")
    ] = "joint",
    sizes: Annotated[
        str | None,
        typer.Option(metavar="N,N,...", help="Numbers of pairs.", show_default="100,300,1000,..."),
    ] = None,
    one_based: OneBased = False,
    as_json: AsJson = False,
    *,
    reading: ReadingOptions,
    threads: Threads = None,
) -> None:
    """Measure accuracy and time against the size of the corpus."""
    from diglot.align.bitext import read_bitext
    from diglot.align.curve import curve_points, plot_curve
    from diglot.align.links.files import read_gold
    from diglot.core.plots import check_plot_target
    from diglot.core.runtime.workplace import Workplace

    methods = cast(list[Method], [name.strip() for name in method.lower().split(",")])
    for name in methods:
        check_choice("method", name, METHODS)
    if output:
        check_plot_target(output)
    steps = whole_numbers(sizes, "--sizes") if sizes else None
    corpus = reading.open(files[:-1])
    gold, bitext = (
        read_gold(files[-1], one_based),
        read_bitext(corpus, Workplace(threads), tokenize=False),
    )
    points = [p for name in methods for p in curve_points(bitext, gold, steps, name)]
    if as_json:
        print(json_text([asdict(point) for point in points]))
    else:
        print("method\tpairs\tAER\tprecision\trecall\tseconds")
        for p in points:
            figures = (f"{figure:.4f}" for figure in (p.aer, p.precision, p.recall, p.seconds))
            print(p.method, p.pairs, *figures, sep="\t")
    if output:
        plot_curve(points, output)
