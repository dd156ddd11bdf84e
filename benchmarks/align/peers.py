"""Alignment accuracy, time and memory, beside eflomal.

python -m benchmarks.align.peers [accuracy] [speed] [methods] [encoder]
"""

import sys
from itertools import islice
from pathlib import Path
from statistics import mean

import diglot
from benchmarks.harness import (
    DATA,
    DIGLOT,
    OUTPUT,
    measure,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)
from diglot.align.options import HEURISTICS, METHODS

XLWA = [f"xlwa-en-{language}" for language in ("es", "hu", "nl", "ru")]
LABSE = "--encoder", "sentence-transformers/LaBSE"
LINKS, REVERSE = OUTPUT / "alignment.links", OUTPUT / "alignment.reverse"


def corpus(name: str) -> Path:
    return unpacked(f"align/{name}.txt")


def aer(name: str, links: list) -> float:
    gold = diglot.read_links(DATA / "align" / f"{name}.gold")
    return 100 * diglot.alignment_error(links, *gold).aer


def first_links(path: Path) -> list:
    """Gold links cover fewer than 500 pairs."""
    with path.open() as lines:
        return [
            [tuple(map(int, x.split("-"))) for x in line.split()] for line in islice(lines, 500)
        ]


def eflomal(name: str, *options: str) -> list:
    program = peer_environment("eflomal", "eflomal==2.0.0") / "eflomal-align"
    return [program, "-i", corpus(name), "-f", LINKS, "-r", REVERSE, "--overwrite", *options]


def eflomal_aer(name: str) -> float:
    """Of its last run, by whichever heuristic suits the test set best."""
    both = first_links(LINKS), first_links(REVERSE)
    return min(aer(name, diglot.symmetrize(*both, heuristic)) for heuristic in HEURISTICS)


def diglot_aer(name: str, *options: str) -> float:
    measure([*DIGLOT, "align", corpus(name), *options], stdout=LINKS)
    return aer(name, first_links(LINKS))


def row(label: str, aers: list[float]) -> list:
    return [label, *(f"{value:.1f}" for value in (*aers[:4], mean(aers[:4]), *aers[4:]))]


def accuracy() -> None:
    names = [*XLWA, "zh-en"]
    rows = [row("diglot", [diglot_aer(name) for name in names])]
    cut = ["--source-prefix", "4", "--target-prefix", "4"]
    for label, options in (("eflomal", []), ("eflomal, words cut to 4 letters", cut)):
        aers = []
        for name in names:
            measure(eflomal(name, *options))
            aers.append(eflomal_aer(name))
        rows.append(row(label, aers))
    print_table(["AER, %", "es", "hu", "nl", "ru", "mean", "zh-en"], rows)


def speed() -> None:
    diglot_aer(XLWA[0])  # fills the kernel cache
    rows = []
    for name in ("hansards", "comtrans-de-en"):
        peer = measure(eflomal(name))
        peer_aer = eflomal_aer(name)
        own = measure([*DIGLOT, "align", corpus(name)], stdout=LINKS, runs=3)
        own_aer = aer(name, first_links(LINKS))
        for tool, cost, error in (("eflomal", peer, peer_aer), ("diglot", own, own_aer)):
            times = f"{cost.seconds:.2f} s", f"{peer.seconds / cost.seconds:.1f}×"
            shown = f"{error:.2f}" if name == "hansards" else ""  # the other's links are automatic
            rows.append([name, tool, *times, f"{cost.megabytes:.0f} MB", shown])
    print_table(["Corpus", "Tool", "Wall time", "Speed", "Peak memory", "AER, %"], rows)


def methods() -> None:
    names = [*XLWA, "zh-en", "hansards"]
    rows = [row(f"`{m}`", [diglot_aer(name, "--method", m) for name in names]) for m in METHODS]
    print_table(["AER, %", "es", "hu", "nl", "ru", "mean", "zh-en", "hansards"], rows)
    pairs = list(islice(diglot.read_corpus(corpus("hansards")), 100_000))
    gold, sizes = diglot.read_links(DATA / "align" / "hansards.gold"), [1000, 10_000, 100_000]
    points = diglot.learning_curve(pairs, *gold, sizes=sizes, method="merge")
    print_table(["Pairs", "AER of `merge`, %"], [[p.pairs, f"{100 * p.aer:.1f}"] for p in points])


def encoder() -> None:
    names = [*XLWA, "zh-en"]
    aers = [diglot_aer(name, *LABSE) for name in names]
    print_table(["AER, %", "es", "hu", "nl", "ru", "mean", "zh-en"], [row("`--encoder`", aers)])

    model, test = OUTPUT / "hansards.aligner", OUTPUT / "hansards.test"
    with corpus("hansards").open() as lines:
        test.write_text("".join(islice(lines, 447)))
    whole = [*DIGLOT, "align", corpus("hansards")]
    cost = measure(eflomal("hansards"))
    results = [("eflomal", cost, eflomal_aer("hansards"))]
    for label, command in (
        ("No encoder", [*whole, "--save", model]),
        ("All pairs, guided by a sample", [*whole, *LABSE]),
        ("The test pairs, with `--model`", [*DIGLOT, "align", test, "--model", model, *LABSE]),
    ):
        cost = measure(command, stdout=LINKS)
        results.append((label, cost, aer("hansards", first_links(LINKS))))
    rows = [[n, f"{a:.2f}", f"{c.seconds:.1f} s", f"{c.megabytes:,.0f} MB"] for n, c, a in results]
    print_table(["`hansards`", "AER, %", "Wall time", "Peak memory"], rows)


if __name__ == "__main__":
    print_machine()
    parts = {"accuracy": accuracy, "speed": speed, "methods": methods, "encoder": encoder}
    for part in sys.argv[1:] or parts:
        parts[part]()
