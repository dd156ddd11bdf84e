"""A model and a review log of text that the formats split and fold in different ways.

format1-words was written by `write` under release 87f30a6, and its log by that release's server.
"""

import json
import sys
from pathlib import Path

import diglot

PAIRS = [
    ("_Open the %name% file", "Ά_νοιγμα του αρχείου %name%"),
    ("Open the road", "Άνοιγμα ΟΔΟΣ"),
    ("the road of max_wal_size", "η οδος του max_wal_size"),
    ("{n, plural, one {# file} other {# files}}", "{n, plural, one {# αρχείο} other {# αρχεία}}"),
    ("E&xit **now** l’eau 30", "Έ&ξοδος **τώρα** l’eau 40"),
] * 2
QUERIES = ["Open the %name% file", "the road", "{n, plural, one {# road}}", "Exit now max_wal_size"]


def answers(path):
    model, language = diglot.TranslationModel.load(path), diglot.LanguageModel.load(path)
    found = []
    for text in QUERIES:
        found += [
            (m.pair.line, m.similarity, m.target_spans)
            for m in model.matches(text, min_similarity=0.1)
        ]
        found += [(one.word, round(one.score, 3)) for one in model.complete(text, "Ά")]
        found += [model.aligner.align_pair(text, PAIRS[0][1]).links, language.split(text)]
    for word in ("open", "ΟΔΟΣ", "οδος", "file", "max_wal_size", "l'"):
        found += [(group.translation, group.count) for group in model.concordance(word).groups]
        found += [one.word for one in model.aligner.translations(word, 2, direction="reverse")]
    return json.loads(json.dumps(found))


def write(folder):
    diglot.TranslationModel.train(PAIRS).save(folder / "model")
    (folder / "answers.json").write_text(json.dumps(answers(folder / "model")) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
