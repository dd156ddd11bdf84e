"""Keystroke savings of completion beside its parts, and the time of one keystroke.

python -m benchmarks.memory.completion [hansards] [en-de] [en-ja]
"""

import statistics
import sys
import time
from functools import cache

import diglot
from benchmarks.harness import OUTPUT, print_machine, print_table, unpacked
from diglot.text.tokenizer import locate

K = 3
HANSARDS_TEST, HANSARDS_TRAINING = slice(447), slice(484, None)
HELD_OUT_STEP = 100  # lines 1, 101, ... of a memory; lines 51, 151, ... served for tuning


def split(name):
    """Training pairs, test pairs, and how a translation falls into words."""
    if name == "hansards":
        corpus = diglot.read_corpus(unpacked("align/hansards.txt"))
        pairs = [(pair.source, pair.target) for pair in corpus]
        return pairs[HANSARDS_TRAINING], pairs[HANSARDS_TEST], lambda t: locate(t.split(), t)
    corpus = diglot.read_corpus(unpacked(f"memory/{name}.tsv"))
    pairs = [(pair.source, pair.target) for pair in corpus]
    training = [pair for number, pair in enumerate(pairs) if number % HELD_OUT_STEP]
    return training, pairs[::HELD_OUT_STEP], diglot.tokenize


def type_out(pairs, words_of, suggest):
    """Type each word that holds a letter until it is offered, spelt and cased as it should be.

    Returns the mean savings, and each keystroke as (source, typed, history, prefix).
    """
    savings, keystrokes = [], []
    for source, target in pairs:
        tokens = words_of(target)
        for position, (word, start, _) in enumerate(tokens):
            if any(letter.isalpha() for letter in word):
                history = [token.text for token in tokens[:position]]
                savings.append(0)
                for typed in range(len(word)):
                    keystrokes.append((source, target[: start + typed], history, word[:typed]))
                    if word in suggest(*keystrokes[-1]):
                        savings[-1] = 1 - typed / len(word)
                        break
    return statistics.fmean(savings), keystrokes


def from_matches(model, words_of):
    """The words of the 8 closest translations: first those that follow the last words typed, then
    those not yet typed, each by closeness and position.
    """

    @cache
    def translations(source):
        matches = model.matches(source, 8, min_similarity=0.3)
        return [[token.text for token in words_of(match.pair.target)] for match in matches]

    def suggest(source, _typed, history, prefix):
        said = ["", "", *history]
        ranked = []
        for words in translations(source):
            for older, old, word in zip(["", "", *words], ["", *words], words, strict=False):
                if word.startswith(prefix) and any(letter.isalpha() for letter in word):
                    context = (old == said[-1]) * (1 + (older == said[-2]))
                    ranked.append((-context, word in history, len(ranked), word))
        return list(dict.fromkeys(entry[-1] for entry in sorted(ranked)))[:K]

    return suggest


def time_keystrokes(path, keystrokes):
    """Replay the typing on models just loaded, in turns of 200 keystrokes: machines drift."""
    model, bare = diglot.TranslationModel.load(path), diglot.LanguageModel.load(path)
    model.complete("warm", "up")
    bare.predict()
    ours, theirs, firsts = [], [], []
    last = None
    for turn in range(0, len(keystrokes), 200):
        for source, typed, _, _ in keystrokes[turn : turn + 200]:
            ours.append(seconds(model.complete, source, typed, K))
            firsts += ours[-1:] * (source != last)
            last = source
        for _, _, history, prefix in keystrokes[turn : turn + 200]:
            theirs.append(seconds(bare.predict, history, prefix, K))
    median, bare_median = statistics.median(ours), statistics.median(theirs)
    return [
        f"{median * 1e6:.0f} µs",
        f"{bare_median * 1e6:.1f} µs",
        f"{median / bare_median:.1f}×",
        f"{statistics.median(firsts) * 1e3:.1f} ms",
    ]


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def run(name):
    training, test, words_of = split(name)
    diglot.TranslationModel.train(training[:200])  # compiles
    aligner_time = seconds(diglot.Aligner.train, training, tokenize=True)
    path = OUTPUT / f"completion-{name}.model"
    training_time = seconds(lambda: diglot.TranslationModel.train(training).save(path))
    model = diglot.TranslationModel.load(path)
    alone = diglot.LanguageModel.train([[t.text for t in words_of(t)] for _, t in training])
    systems = [
        lambda source, typed, *_: [one.word for one in model.complete(source, typed, K)],
        lambda _s, _t, history, prefix: [one.word for one in alone.predict(history, prefix, K)],
        from_matches(model, words_of),
    ]
    results = [type_out(test, words_of, system) for system in systems]
    savings = [name, f"{len(test):,}", *(f"{mean:.4f}" for mean, _ in results)]
    times = [name, *time_keystrokes(path, results[0][1])]
    return savings, [*times, f"{training_time:.1f} s", f"{aligner_time:.1f} s"]


if __name__ == "__main__":
    print_machine()
    savings, times = zip(*map(run, sys.argv[1:] or ["hansards", "en-de", "en-ja"]), strict=True)
    print_table(["Savings", "Pairs", "Completion", "5-gram alone", "Matches alone"], savings)
    header = ["Time", "Keystroke", "Bare `predict`", "Ratio", "New source", "Training", "Aligner"]
    print_table(header, times)
