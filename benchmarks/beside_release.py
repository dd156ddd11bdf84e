"""Whole commands beside the first release and, where there is one, the peer. All take turns.

python -m benchmarks.beside_release [cold] [warm] [align] [audit] [lm] [quality] [tmx]
"""

import json
import shutil
import sys
from dataclasses import replace
from itertools import islice

import numpy as np

import diglot
from benchmarks.align import peers
from benchmarks.harness import (
    OUTPUT,
    current,
    in_turns,
    measure,
    print_machine,
    print_table,
    released,
    unpacked,
)
from benchmarks.lm.kenlm_programs import query_command
from benchmarks.lm.queries import oanc
from benchmarks.lm.targets import megabytes
from benchmarks.quality.accuracy import rows_of
from diglot.text.codes import Code

WORK = OUTPUT / "beside_release"
COPIES = 4
READ = "import diglot, sys; sum(1 for _ in diglot.read_corpus(sys.argv[1]))"


def large_tmx():
    """Every unit has two dates, every fifth a pair of codes, and every tenth a note."""
    if not (path := OUTPUT / "large.tmx").exists():
        pairs = [*diglot.read_corpus(unpacked("memory/en-de.tsv"))] * COPIES

        def bold(text, number):
            codes = Code(0, "open", 1, "<b>"), Code(len(text), "close", 1, "</b>")
            return codes * (number % 5 == 0)

        detailed = (
            replace(
                pair,
                source_codes=bold(pair.source, number),
                target_codes=bold(pair.target, number),
                created=f"2020-01-01T{number % 24:02}:{number % 59:02}:{number % 53:02}Z",
                changed=f"2024-05-{number % 28 + 1:02}T10:{number % 59:02}:{number % 53:02}Z",
                notes=("Checked",) * (number % 10 == 0),
            )
            for number, pair in enumerate(pairs)
        )
        diglot.write_corpus(detailed, path, source_lang="en", target_lang="de")
    return path


def both(*arguments, extra=""):
    """The release's command, and today's. "{}" in an argument tells their files apart."""
    pythons = {"release": released(extra) / "python", "now": current(extra) / "python"}
    return [
        [python, "-I", *(str(one).replace("{}", name) for one in arguments)]
        for name, python in pythons.items()
    ]


def commands(*arguments, extra=""):
    return both("-m", "diglot", "--quiet", *arguments, extra=extra)


def row(work, turns, notes=("", "", ""), runs=3):
    """`notes` may be a function, to be called after the runs."""
    old, new, *_ = costs = in_turns(turns, runs)
    cells = [
        f"{cost.seconds:.2f} s, {cost.megabytes:,.0f} MB{note}"
        for cost, note in zip(costs, notes() if callable(notes) else notes, strict=False)
    ]
    return [work, *cells[:2], f"{new.seconds / old.seconds:.2f}×", "".join(cells[2:])]


def two_lines():
    path = WORK / "two.txt"
    path.write_text("the house ||| das Haus\nthe book ||| das Buch\n")
    return path


def cold():
    script = 'rm -rf "$0" && DIGLOT_CACHE="$0" NUMBA_CACHE_DIR="$0" "$@"'
    memory = WORK / "memory.tsv"
    diglot.write_corpus(islice(diglot.read_corpus(unpacked("memory/en-de.tsv")), 2000), memory)
    jobs = [("align", "two lines", two_lines())]
    jobs += [("audit", "two lines", two_lines()), ("audit", "2,000 pairs", memory)]
    for name, size, path in jobs:
        turns = [["sh", "-c", script, WORK / "cache", *one] for one in commands(name, path)]
        yield row(f"First `{name}` of {size}, empty cache", turns)


def warm():
    yield row("`align` of two lines", commands("align", two_lines()), runs=11)


def align():
    ours = commands("align", peers.corpus("hansards"))

    def error_rates():
        peer = peers.eflomal_aer("hansards")
        for command in ours:
            measure(command, stdout=peers.LINKS)
            yield f", AER {peers.aer('hansards', peers.first_links(peers.LINKS)):.2f}"
        yield f", AER {peer:.2f} (eflomal)"

    yield row("`align` of `hansards`", [*ours, peers.eflomal("hansards")], error_rates)


def audit():
    yield row("`audit` of en-de", commands("audit", unpacked("memory/en-de.tsv")), runs=5)


def lm():
    def sizes():
        return [f"; {megabytes(WORK / f'{name}.lm'):.0f} MB on disk" for name in ("release", "now")]

    model = WORK / "{}.lm"
    yield row("`lm build` of `oanc`", commands("lm", "build", oanc("train"), "-o", model), sizes)
    turns = [*commands("lm", "score", model, oanc("test")), query_command("probing")]
    yield row("`lm score` of `oanc.test`", turns, ("", "", " (KenLM)"), runs=7)


def quality():
    rows = rows_of("mlqe-pe.test")[::7]
    for side in ("src", "mt"):
        (WORK / side).write_text("".join(f"{one[side]}\n" for one in rows))
    files = "-s", WORK / "src", "-t", WORK / "mt", "--to_json", WORK / "{}.json"

    def correlations():
        for name in ("release", "now"):
            (segments,) = json.loads((WORK / f"{name}.json").read_text()).values()
            scores = [[one["score"] for one in segments], [float(one["score"]) for one in rows]]
            yield f", Pearson {np.corrcoef(scores)[0, 1]:.3f}"

    turns = commands("quality", "score", *files, extra="neural")
    yield row(f"`quality score` of {len(rows):,} segments", turns, correlations)


def tmx():
    yield row("Reading a TMX of 260,000 units", both("-c", READ, large_tmx()))


if __name__ == "__main__":
    print_machine()
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    jobs = {job.__name__: job for job in (cold, warm, align, audit, lm, quality, tmx)}
    found = [one for name in sys.argv[1:] or jobs for one in jobs[name]()]
    print_table(["Work", "First release", "Now", "Time", "Peer"], found)
