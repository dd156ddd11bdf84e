"""The peer of `phrases.py`, run in NLTK's environment: CORPUS LINKS [TABLE].

NLTK only extracts. Given TABLE, the pairs are also counted, scored and written, in plain Python.
"""

import gc
import sys
from collections import Counter, defaultdict
from math import prod
from pathlib import Path

from nltk.translate.phrase_based import phrase_extraction

LONGEST = 7


def aligned(corpus, links):
    with Path(corpus).open() as lines, Path(links).open() as link_lines:
        for line, own in zip(lines, link_lines, strict=True):
            yield *line.split("|||"), [tuple(map(int, link.split("-"))) for link in own.split()]


def events(source, target, links):
    linked = [{link[side] for link in links} for side in (0, 1)]
    yield from ((source[i], target[j]) for i, j in links)
    yield from ((word, None) for i, word in enumerate(source) if i not in linked[0])
    yield from ((None, word) for j, word in enumerate(target) if j not in linked[1])


def write_table(corpus, links_file, table):
    words, totals = Counter(), (Counter(), Counter())
    for source, target, links in aligned(corpus, links_file):
        words.update(events(source.split(), target.split(), links))
    for (source, target), count in words.items():
        totals[0][source] += count
        totals[1][target] += count

    found, sources, targets = defaultdict(Counter), Counter(), Counter()
    for source, target, links in aligned(corpus, links_file):
        for (a, b), (c, d), ours, theirs in phrase_extraction(source, target, links, LONGEST):
            inside = tuple([(i - a, j - c) for i, j in links if a <= i < b])
            # NLTK lets a target grow past the limit, or cuts it short of its links.
            if d - c <= LONGEST and all(j < d - c for _, j in inside):
                found[f"{ours} ||| {theirs} |||"][inside] += 1
                sources[ours] += 1
                targets[theirs] += 1

    def weight(given, emitted, links, side):
        shares = []
        for j, word in enumerate(emitted):
            others = [given[link[side]] for link in links if link[1 - side] == j] or [None]
            counts = (words[(word, o) if side else (o, word)] / totals[side][o] for o in others)
            shares.append(sum(counts) / len(others))
        return prod(shares)

    with Path(table).open("w") as out:
        for key in sorted(found):
            ours, theirs = key[:-4].split(" ||| ")
            source, target, count = ours.split(), theirs.split(), found[key].total()
            links = max(found[key], key=found[key].get)
            inverse, direct = weight(target, source, links, 1), weight(source, target, links, 0)
            scores = f"{count / targets[theirs]:g} {inverse:g} {count / sources[ours]:g} {direct:g}"
            inside = " ".join([f"{i}-{j}" for i, j in links])
            out.write(
                f"{key} {scores} ||| {inside} ||| {targets[theirs]} {sources[ours]} {count}\n"
            )


if __name__ == "__main__":
    gc.disable()  # it would walk the growing table again and again
    if len(sys.argv) > 3:
        write_table(*sys.argv[1:])
    else:
        print(sum(len(phrase_extraction(*pair, LONGEST)) for pair in aligned(*sys.argv[1:])))
