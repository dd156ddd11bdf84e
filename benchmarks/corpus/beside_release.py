"""Reading, aligning and auditing, beside the first release.

python -m benchmarks.corpus.beside_release [tmx] [align] [audit]
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import diglot
from benchmarks.harness import (
    DATA,
    OUTPUT,
    in_turns,
    measure,
    print_machine,
    print_table,
    released,
    unpacked,
)
from diglot.text.codes import Code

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


def error_rate(python, corpus):
    links = OUTPUT / "beside_release.links"
    measure([python, "-m", "diglot", "align", corpus], stdout=links)
    gold = DATA / "align" / "hansards.gold"
    return subprocess.check_output(
        [python, "-m", "diglot", "-q", "aer", gold, links], text=True
    ).split()[-1]


def main():
    pythons = [released() / "python", Path(sys.executable)]
    hansards = unpacked("align/hansards.txt")
    jobs = {
        "tmx": ("Read a TMX of 260,000 units", ["-c", READ, large_tmx()]),
        "align": ("Align `hansards`", ["-m", "diglot", "align", hansards]),
        "audit": ("Audit `en-de`", ["-m", "diglot", "audit", unpacked("memory/en-de.tsv")]),
    }
    rows = []
    for name in sys.argv[1:] or jobs:
        old, new = in_turns([[python, *jobs[name][1]] for python in pythons], runs=3)
        figures = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (old, new)]
        if name == "align":
            figures = [
                f"{own}, AER {error_rate(one, hansards)}"
                for own, one in zip(figures, pythons, strict=True)
            ]
        ratios = f"{new.seconds / old.seconds:.2f}×", f"{new.megabytes / old.megabytes:.2f}×"
        rows.append([jobs[name][0], *figures, *ratios])
    print_table(["Work", "First release", "Now", "Time", "Memory"], rows)


if __name__ == "__main__":
    print_machine()
    main()
