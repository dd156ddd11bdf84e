"""Count the words of open-source code into src/diglot/vocab/code_words.tsv.

    python -m benchmarks.vocab.code_words

Needs the apt-get and dpkg of Debian 12. All sources are under permissive licences. A word is kept
if several of them use it, or if it is English and often written in two. None is Java, so the JDK
stays a fair test of what a user's own code adds.
"""

import logging
from collections import Counter, defaultdict

from benchmarks.harness import ROOT
from benchmarks.vocab.data import debian_package
from diglot.vocab.reading.counting import count_chunks
from diglot.vocab.reading.sources import Tree
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.lexicon import english_usage, usage_in
from diglot.vocab.strings import Counts

PACKAGES = {
    "golang-1.19-src": "*.go",
    "libpython3.11-stdlib": "*.py",
    "llvm-14-dev": "*.h",
    "node-typescript": "*.d.ts",
    "postgresql-server-dev-15": "*.h",
}
LEAST_SOURCES = 2
LEAST_SHARE = 50  # in 10**8
LONGEST_WORD = 20


def shares_in(folder, glob):
    """Each file counts once for each chunk in it, so that no table of data weighs much."""
    left_out = {"testdata", "vendor"}
    paths = [p for p in sorted(folder.rglob(glob)) if p.is_file() and not left_out & {*p.parts}]
    counts = [count_chunks([document.text]) for document in Tree(paths)]
    chunks = Counts.join([Counts.tally(file.strings) for file in counts])
    usage = usage_in(chunks, current_alphabet())
    return zip(usage.words.texts(), usage.alone, usage.apart, strict=True)


def main():
    logging.disable(logging.WARNING)
    sources = [(debian_package(name), glob) for name, glob in PACKAGES.items()]
    alone, apart, seen = defaultdict(float), defaultdict(float), Counter()
    for source in sources:
        for word, by_itself, in_two in shares_in(*source):
            alone[word] += 1e8 * by_itself / len(sources)
            apart[word] += 1e8 * in_two / len(sources)
            seen[word] += by_itself > 0
    english = set(english_usage().words.texts())
    lines = ["word\talone\tapart\n"]
    for word in sorted(alone):
        shared = seen[word] >= LEAST_SOURCES and alone[word] >= LEAST_SHARE
        often_apart = word in english and apart[word] >= LEAST_SHARE
        if (shared or often_apart) and word.isascii() and len(word) <= LONGEST_WORD:
            lines.append(f"{word}\t{alone[word]:.0f}\t{apart[word]:.0f}\n")
    (ROOT / "src" / "diglot" / "vocab" / "splitting" / "code_words.tsv").write_text("".join(lines))
    print(f"{len(lines) - 1:,} words")


if __name__ == "__main__":
    main()
