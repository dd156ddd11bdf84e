"""How many planted faults the audit catches, and its time beside eflomal's.

python -m benchmarks.audit.planted [faults] [speed]
"""

import random
import sys

import diglot
from benchmarks.audit.faults import caught, first_half, plant, words_of
from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    measure,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)

SEED = 2026  # not among those that the network was trained with


def memory(name: str) -> list[tuple[str, str]]:
    return [(pair.source, pair.target) for pair in diglot.read_corpus(unpacked(name))]


def shuffled(target: str, rng: random.Random) -> str:
    words = words_of(target)
    pieces, end = [], 0
    for word, other in zip(words, rng.sample(words, len(words)), strict=True):
        pieces += target[end : word.start], other.text
        end = word.end
    return "".join(pieces) + target[end:]


def mashed(target: str, rng: random.Random) -> str:
    letters = [character for character in target if character.isalpha()]
    return "".join(rng.choice(letters) if c.isalpha() else c for c in target)


def shares(pairs: list[tuple[str, str]], edits: dict, kinds: list[str]) -> list[str]:
    planted = plant(pairs, SEED, edits)
    found = caught(planted, [finding.risk for finding in diglot.audit(planted.pairs).findings])
    return [f"{100 * found[kind]:.1f}" for kind in kinds]


def faults() -> None:
    rows = []
    for name in ("en-de", "en-ja"):
        pairs = memory(f"memory/{name}.tsv")
        usual = shares(pairs, {"half": first_half}, ["random", "next row", "half"])
        garbled = shares(pairs, {"shuffled": shuffled, "mashed": mashed}, ["shuffled", "mashed"])
        rows.append([name, *usual, *garbled])
    header = ["Random target", "Next row's", "First half", "Shuffled words", "Random letters"]
    print_table(["Caught, %", *header], rows)


def speed() -> None:
    corpus, tokens = unpacked("memory/en-de.tsv"), OUTPUT / "en-de.tokens"
    with tokens.open("w") as stream:
        for pair in memory("memory/en-de.tsv"):
            sides = (" ".join(token.text for token in diglot.tokenize(side)) for side in pair)
            print(" ||| ".join(side.lower().replace("|||", "|") for side in sides), file=stream)
    eflomal = peer_environment("eflomal", "eflomal==2.0.0") / "eflomal-align"
    links = ["-f", OUTPUT / "en-de.forward", "-r", OUTPUT / "en-de.reverse", "--overwrite"]
    audit = [*DIGLOT, "audit", corpus, "-o", OUTPUT / "audit.html", "-o", OUTPUT / "audit.jsonl"]
    measure(audit)  # fills the kernel cache
    costs = {
        "eflomal, aligning tokenised text": measure([eflomal, "-i", tokens, *links]),
        "`diglot audit`, from raw text to two reports": measure(audit),
    }
    rows = [[name, f"{c.seconds:.1f} s", f"{c.megabytes:.0f} MB"] for name, c in costs.items()]
    print_table(["en-de", "Wall time", "Peak memory"], rows)


if __name__ == "__main__":
    print_machine()
    for part in sys.argv[1:] or ("faults", "speed"):
        {"faults": faults, "speed": speed}[part]()
