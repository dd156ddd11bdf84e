"""Word edits that repair saves on near matches, and how fast it is.

python -m benchmarks.memory.repair [--dev] [en-de] [en-ja] [uk] [sv] ...
"""

import sys
import time
import zlib
from collections.abc import Container

import diglot
from benchmarks.audit import real_memories
from benchmarks.harness import print_machine, print_table, unpacked

# A source falls into one of twenty parts. The weights are fitted on the translations of FITTING.
REPORT, DEV, FITTING = (0,), (1,), (2, 3, 4)
MEMORIES = "en-de", "en-ja", "uk", "sv", "it", "cs"
SIZE = 30_000  # pairs of a Debian memory
LEAST = 0.6


def pairs_of(name, size=SIZE):
    if "-" not in name:
        return real_memories.memory(name, size)
    return [(p.source, p.target) for p in diglot.read_corpus(unpacked(f"memory/{name}.tsv"))]


def split(pairs, parts: Container[int]):
    """The memory, and one pair for each source that is held out of it."""
    held = {source: target for source, target in pairs if zlib.crc32(source.encode()) % 20 in parts}
    return [pair for pair in pairs if pair[0] not in held], list(held.items())


def word_edits(ours, theirs):
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    while ours and theirs and ours[0] == theirs[0]:
        ours, theirs = ours[1:], theirs[1:]
    row = list(range(len(theirs) + 1))
    for i, word in enumerate(ours):
        above, row = row, [i + 1]
        for j, other in enumerate(theirs):
            row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def edits(text, reference):
    """Of tokens as they are written, so case and punctuation count."""
    return word_edits(*([token.text for token in diglot.tokenize(t)] for t in (text, reference)))


def near_matches(model, held_out):
    """(source, reference, the best match's translation)"""
    for source, reference in held_out:
        for match in model.matches(source, 1, min_similarity=LEAST):
            if match.similarity < 1:
                yield source, reference, match.pair.target


def row(model, held_out):
    sources, references, matched = zip(*near_matches(model, held_out), strict=True)
    for source in sources[:20]:  # loads the kernels
        model.translate(source, min_similarity=LEAST)
    start = time.process_time()
    found = [model.translate(source, min_similarity=LEAST) for source in sources]
    speed = len(sources) / (time.process_time() - start)
    # Where every repair would break a placeholder, the translator is left with the match.
    repaired = [one.text if one else old for one, old in zip(found, matched, strict=True)]
    before, after = (list(map(edits, texts, references)) for texts in (matched, repaired))
    exact = [sum(map(str.__eq__, texts, references)) for texts in (matched, repaired)]
    return [
        f"{len(sources):,}",
        f"{sum(before):,} → {sum(after):,}",
        f"{1 - sum(after) / sum(before):.1%}",
        f"{exact[0]} → {exact[1]}",
        f"{sum(map(int.__lt__, after, before)) / len(sources):.0%}",
        f"{sum(map(int.__gt__, after, before)) / len(sources):.1%}",
        f"{speed:,.0f}",
    ]


HEADER = ["Memory", "Near matches", "Word edits", "Saved", "Exact", "Better", "Worse", "A second"]

if __name__ == "__main__":
    print_machine()
    rows = []
    for name in [word for word in sys.argv[1:] if word != "--dev"] or MEMORIES:
        memory, held_out = split(pairs_of(name), DEV if "--dev" in sys.argv else REPORT)
        rows.append([name, *row(diglot.TranslationModel.train(memory), held_out)])
    print_table(HEADER, rows)
