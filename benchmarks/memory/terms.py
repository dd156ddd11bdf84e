"""The top of `diglot terms`, beside that of `diglot lexicon`, by the labels in term_labels.tsv.

python -m benchmarks.memory.terms

A row with no label is printed, and counts as not right. docs/benchmarks.md defines the labels.
"""

from collections import Counter
from itertools import islice
from pathlib import Path

import diglot
from benchmarks.harness import DIGLOT, OUTPUT, measure, print_machine, print_table, unpacked

TOP = 100
VERDICTS = "right", "no term", "form", "wrong", "unlabelled"


def by_terms(memory: Path, language: str) -> tuple[list, list[str]]:
    languages, table = ["--source-lang", "en", "--target-lang", language], OUTPUT / "terms.tsv"
    cost = measure([*DIGLOT, "terms", memory, *languages], stdout=table)
    rows = [line.split("\t")[:2] for line in table.read_text().splitlines()[1:]]
    return rows[:TOP], [f"{len(rows):,}", f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


def by_lexicon(memory: Path) -> list:
    lexicon = diglot.Aligner.train(diglot.read_corpus(memory), tokenize=True).lexicon()
    return list(islice(((word, own[0].word) for word, own in lexicon if word and own), TOP))


def main() -> None:
    lines = Path(__file__).with_name("term_labels.tsv").read_text().splitlines()[1:]
    labels = dict(line.rsplit("\t", 1) for line in lines)
    rows = []
    for language in ("de", "ja"):
        memory = unpacked(f"memory/en-{language}.tsv")
        words = by_lexicon(memory)  # first, to fill the kernel cache
        for command, top, more in (
            ("terms", *by_terms(memory, language)),
            ("lexicon", words, [""] * 3),
        ):
            keys = ["\t".join((language, *row)) for row in top]
            print(*(f"{key}\n" for key in keys if key not in labels), sep="", end="")
            counts = Counter(labels.get(key, "unlabelled") for key in keys)
            phrases = sum(" " in source for source, _ in top)
            rows.append([f"en-{language}", f"`{command}`", *(counts[v] for v in VERDICTS), phrases])
            rows[-1] += more
    header = [*map(str.capitalize, VERDICTS), "Of several words", "All terms", "Time", "Memory"]
    print_table(["Memory", "Command", *header], rows)


if __name__ == "__main__":
    print_machine()
    main()
