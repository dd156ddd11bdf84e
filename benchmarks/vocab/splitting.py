"""Identifier splitting on Ludiso and INTT: exact match, ignoring case.

    python -m benchmarks.vocab.splitting

The odd lines are those that the weights were tuned on.
"""

import subprocess

import diglot
from benchmarks.harness import print_table
from benchmarks.vocab.data import (
    IDENTIFIER_SETS,
    exact_match,
    gold_splits,
    jdk_folder,
    peer_command,
)


def words_of_tokens(codec):
    return lambda names: [[*filter(str.isalnum, codec.encode(name))] for name in names]


def main():
    plain = {"bpe": False, "numbers": False, "keywords": False}
    conventions = words_of_tokens(diglot.Codec.train(["x"], same_case="off", **plain))
    jdk = diglot.Codec.train(jdk_folder(), same_case="original", **plain)

    def wordsegment(names):
        lines = "".join(" ".join(words) + "\n" for words in conventions(names))
        found = subprocess.check_output(peer_command("split_wordsegment"), input=lines, text=True)
        return [line.split() for line in found.splitlines()]

    splitters = {
        "Conventions only": conventions,
        "`--same-case original`, with the JDK's counts": words_of_tokens(jdk),
        "Conventions, then wordsegment": wordsegment,
        "`diglot vocab split`": diglot.split_identifiers,
        "The same, with a codec of the JDK": lambda n: diglot.split_identifiers(n, codec=jdk),
    }
    halves = {
        f"{name}, {half} lines": gold_splits(name)[first::2]
        for name in IDENTIFIER_SETS
        for first, half in enumerate(("odd", "even"))
    }

    def accuracy(split, gold):
        return f"{exact_match(split([identifier for identifier, _ in gold]), gold):.1%}"

    print_table(
        ["", *(f"{name} ({len(gold):,})" for name, gold in halves.items())],
        [
            [name, *(accuracy(split, gold) for gold in halves.values())]
            for name, split in splitters.items()
        ],
    )


if __name__ == "__main__":
    main()
