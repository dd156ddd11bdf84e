"""How many held-out translations come out exactly, when each word that fits is taken with Tab.

python -m benchmarks.memory.spacing [en-de] [en-ja] [CORPUS ...]
"""

import sys
from pathlib import Path

import diglot
from benchmarks.harness import print_table
from benchmarks.memory.completion import split

SENTENCES = 400


def replay(model, source, target, types_spaces):
    """The text that a typist ends with, who looks at the grey word but not at the spaces.

    After Tab, one typist types the next space and the other leaves it to the editor.
    """
    tokens, text, gaps, end = diglot.tokenize(target), "", None, 0
    ends = {len(solid(target[: token.end])): token.end for token in tokens}
    while end < len(target):
        answer = model.suggest(source, text, 1, accepted=gaps is not None)
        gaps = answer.gaps
        if answer.confident:
            (best,) = answer.suggestions
            result = text[: best.start] + best.text
            reached = ends.get(len(solid(result)), 0)
            if reached > end and solid(result) == solid(target[:reached]):
                text, end, gaps = result, reached, {}
                continue
        if gaps is not None and not types_spaces:
            end = len(target) - len(target[end:].lstrip())
        text += (gaps.get(target[end], gaps[""]) if gaps else "") + target[end]
        end, gaps = end + 1, None
    return text


def solid(text):
    return "".join(text.split())


def exact_shares(model, pairs):
    """Which of the spaces is a no-break one counts only in the last figure."""
    pairs = [(s, t) for s, t in pairs if t and t == " ".join(filter(None, t.split(" "))).strip()]
    pairs = [(s, t) for s, t in pairs if "\n" not in t][:SENTENCES]
    texts = [[replay(model, *pair, types) for pair in pairs] for types in (True, False)]
    targets = [target for _, target in pairs]
    alike = [sum(a.split() == b.split() for a, b in zip(t, targets, strict=True)) for t in texts]
    same = sum(a == b for a, b in zip(texts[0], targets, strict=True))
    return [len(pairs), *(f"{count / len(pairs):.1%}" for count in (*alike, same))]


def run(name):
    if Path(name).exists():
        pairs = [(pair.source, pair.target) for pair in diglot.read_corpus(name)]
        training, test = [pair for n, pair in enumerate(pairs) if n % 16], pairs[::16]
    else:
        training, test, _ = split(name)
    return [name, *exact_shares(diglot.TranslationModel.train(training), test)]


if __name__ == "__main__":
    header = ["Memory", "Sentences", "Spaces typed", "Spaces left out", "With the very same spaces"]
    print_table(header, list(map(run, sys.argv[1:] or ["en-de", "en-ja"])))
