"""`diglot phrases` beside NLTK's extractor, from the same links.

python -m benchmarks.align.phrases [CORPUS...]
"""

import filecmp
import sys
from itertools import zip_longest
from math import isclose
from pathlib import Path

from benchmarks.align.peers import corpus
from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    measure,
    peer_environment,
    print_machine,
    print_table,
)

LINKS, OURS, BOUNDED, THEIRS = (
    OUTPUT / f"phrases.{name}" for name in ("links", "diglot", "bounded", "nltk")
)
LIMIT = "500M"


def comparison() -> list[int]:
    """Lines; those that differ; and those that chose other links, as equally common ones may."""
    lines = wrong = other_links = 0
    with OURS.open() as ours, THEIRS.open() as theirs:
        for own, peer in zip_longest(ours, theirs):
            lines += 1
            if own == peer:
                continue
            if not (own and peer):
                wrong += 1
                continue
            a, b = own.split(" ||| "), peer.split(" ||| ")
            step = 1 if a[3] == b[3] else 2  # lexical weights follow the links
            scores = ([*map(float, fields[2].split()[::step])] for fields in (a, b))
            is_close = all(isclose(*both, rel_tol=2e-5) for both in zip(*scores, strict=True))
            wrong += not (is_close and a[:2] == b[:2] and a[4] == b[4])
            other_links += step - 1
    return [lines, wrong, other_links]


def compare(name: str) -> None:
    text = corpus(name)
    measure([*DIGLOT, "align", text, "--symmetrize", "grow-diag-final-and"], stdout=LINKS)
    python = peer_environment("nltk", "nltk==3.9.1") / "python"
    nltk = [python, Path(__file__).with_name("nltk_phrases.py"), text, LINKS]
    own = [*DIGLOT, "phrases", text, "--links", LINKS]
    measure(own, stdout=OURS)  # fills the kernel cache
    extracting, scoring = measure(nltk), measure([*nltk, THEIRS])
    costs = {
        "NLTK, extracting only": extracting,
        "NLTK, then scoring in Python": scoring,
        "diglot": measure(own, stdout=OURS, runs=3),
        f"diglot, `--memory {LIMIT}`": measure([*own, "--memory", LIMIT], stdout=BOUNDED),
    }
    rows = [
        [
            label,
            f"{cost.seconds:.1f} s",
            f"{cost.cpu_seconds:.1f} s",
            *(f"{peer.seconds / cost.seconds:.1f}×" for peer in (extracting, scoring)),
            f"{cost.megabytes:,.0f} MB",
        ]
        for label, cost in costs.items()
    ]
    header = ["Wall time", "CPU time", "Beside extracting", "Beside the table", "Peak memory"]
    print_table([f"`{name}`", *header], rows)
    counts = [f"{count:,}" for count in comparison()]
    header = ["Lines", "Unlike NLTK's", "With other links", "The same bytes under the limit"]
    print_table(header, [[*counts, filecmp.cmp(OURS, BOUNDED, shallow=False)]])
    for table in (OURS, BOUNDED, THEIRS):
        table.unlink()


if __name__ == "__main__":
    print_machine()
    for name in sys.argv[1:] or ["hansards", "comtrans-de-en"]:
        compare(name)
