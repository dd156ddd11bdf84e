"""Tune the weights of identifier splitting, on the odd lines of both gold sets alone.

    python -m benchmarks.vocab.tune

Coordinate ascent from the present weights. One set of weights serves with a codec and without.
"""

import logging

from benchmarks.vocab.data import IDENTIFIER_SETS, exact_match, gold_splits, jdk_folder
from diglot.core.runtime.workplace import Workplace
from diglot.vocab.identifiers import split_with
from diglot.vocab.reading.corpus import count_corpus
from diglot.vocab.reading.sources import Tree
from diglot.vocab.settings import NonEnglish
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.lexicon import Weights, WordCosts, usage_in

# Without a codec, then with one. INTT has seven times the lines, and so less noise.
IMPORTANCE = (2, 8, 1, 4)
FINE = {"unknown_letter": 0.25, "apart": 0.5}


def accuracies(weights, own, dev):
    lexicons = WordCosts.build(None, weights), WordCosts.build(own, weights)
    return [
        exact_match(split_with(lexicon, [identifier for identifier, _ in gold]), gold)
        for lexicon in lexicons
        for gold in dev
    ]


def main():
    logging.disable(logging.WARNING)
    dev = [gold_splits(name)[::2] for name in IDENTIFIER_SETS]
    chunks = count_corpus(Tree(jdk_folder()), NonEnglish(), None, Workplace()).chunks
    own = usage_in(chunks, current_alphabet())

    def merit(weights):
        found = accuracies(weights, own, dev)
        return sum(a * b for a, b in zip(found, IMPORTANCE, strict=True)), found

    weights = Weights()
    best = merit(weights)
    for step in (2, 1, 1):
        for name in Weights._fields:
            for change in (step * FINE.get(name, 1), -step * FINE.get(name, 1)):
                while True:
                    tried = weights._replace(**{name: getattr(weights, name) + change})
                    if (found := merit(tried))[0] <= best[0]:
                        break
                    weights, best = tried, found
        print(weights, *(f"{accuracy:.2%}" for accuracy in best[1]), flush=True)


if __name__ == "__main__":
    main()
