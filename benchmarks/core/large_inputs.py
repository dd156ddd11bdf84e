"""Large synthetic corpora, made of copies of real ones in which the vocabulary keeps growing."""

import random
from collections import Counter
from pathlib import Path

from benchmarks.harness import OUTPUT, unpacked

COPIES = 10
COMMON_WORDS = 10_000  # of both sides; all rarer words are new in each copy
TOKENS = 100_000_000


def many_pairs() -> Path:
    """Ten copies of `hansards`. A copy's rare words get a letter of its own in front."""
    path = OUTPUT / "data" / "synthetic-pairs.txt"
    if not path.exists():
        lines, words = _read(unpacked("align/hansards.txt"))
        with (draft := path.with_suffix(".partial")).open("w") as stream:
            for copy in range(COPIES):
                _write(stream, lines, _renamed(words, copy))
        draft.rename(path)
    return path


def much_text() -> Path:
    """Copies of `oanc.train`. In each, words also change places with words about as frequent, so
    that most long n-grams are new.
    """
    path = OUTPUT / "data" / "synthetic-text.txt"
    if not path.exists():
        lines, words = _read(unpacked("lm/oanc.train.txt"))
        with (draft := path.with_suffix(".partial")).open("w") as stream:
            for copy in range(-(-TOKENS // sum(map(len, lines)))):
                spellings = _renamed(words, copy)
                for rank in range(100, COMMON_WORDS, 10) if copy else ():
                    group = words[rank : rank + 10]
                    spellings |= zip(group, random.Random(copy).sample(group, 10), strict=True)
                _write(stream, lines, spellings)
        draft.rename(path)
    return path


def _read(path: Path) -> tuple[list[list[str]], list[str]]:
    """The lines, and the words from the most frequent down."""
    with path.open() as stream:
        lines = [line.split() for line in stream]
    return lines, [word for word, _ in Counter(w for line in lines for w in line).most_common()]


def _renamed(words: list[str], copy: int) -> dict[str, str]:
    return {word: chr(ord("α") + copy) + word for word in words[COMMON_WORDS:] if copy}


def _write(stream, lines: list[list[str]], spellings: dict[str, str]) -> None:
    stream.writelines(" ".join(map(spellings.get, line, line)) + "\n" for line in lines)
