"""`--adapt` beside eflomal's priors, `--subwords` beside aligning pieces, and `--stream`.

python -m benchmarks.align.pipelines [adapt] [growth] [subwords] [stream]
"""

import subprocess
import sys
import time
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mean, median

import diglot
from benchmarks.align.peers import LINKS, REVERSE, XLWA, aer, corpus, eflomal_aer, first_links
from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    in_turns,
    measure,
    peer_environment,
    print_machine,
    print_table,
)

FOLDER = OUTPUT / "pipelines"
MODEL = FOLDER / "old.aligner"
PIECES = 4000
_SENTENCEPIECE = """
import sys, sentencepiece as spm
text, model, size = sys.argv[1:]
spm.SentencePieceTrainer.train(
    input=text, model_prefix=model, vocab_size=int(size), model_type="bpe", character_coverage=1
)
codec = spm.SentencePieceProcessor(model + ".model")
for pieces in codec.encode(open(text).read().splitlines(), out_type=str):
    print(*pieces)
"""


def lines_of(name: str) -> list[str]:
    with corpus(name).open() as lines:
        return list(lines)


def written(name: str, lines: list[str]) -> Path:
    (path := FOLDER / name).write_text("".join(lines))
    return path


def aligned(*arguments: object) -> list:
    measure([*DIGLOT, "align", *arguments], stdout=LINKS)
    return first_links(LINKS)


def with_priors(name: str, old: Path, new: Path) -> float:
    programs, priors = peer_environment("eflomal", "eflomal==2.0.0"), FOLDER / "priors"
    align = [programs / "eflomal-align", "-f", LINKS, "-r", REVERSE, "--overwrite"]
    measure([*align, "-i", old])
    measure([programs / "eflomal-makepriors", "-i", old, "-f", LINKS, "-r", REVERSE, "-p", priors])
    measure([*align, "-i", new, "--priors", priors])
    return eflomal_aer(name)


def adapt() -> None:
    """The new text is a corpus's first pairs, which have the gold links. The old is the rest."""
    rows = []
    cases = [("hansards", 500), ("hansards", 20_000), ("hansards", 250_000)]
    for name, size in cases + [(name, 350) for name in XLWA]:
        lines = lines_of(name)
        new, old = written("new.txt", lines[:size]), written("old.txt", lines[size:])
        aligned(old, "--save", MODEL)
        runs = [new], [new, "--model", MODEL], [corpus(name)], [new, "--model", MODEL, "--adapt"]
        *others, both, adapted = (aer(name, aligned(*run)) for run in runs)
        errors = [f"{e:.2f}" for e in (with_priors(name, old, new), *others, both, adapted)]
        sizes = f"{len(lines) - size:,}", f"{size:,}"
        rows.append([f"`{name}`", *sizes, *errors, f"{adapted - both:+.2f}"])
    header = ["eflomal's priors", "New text alone", "Old model", "Both", "`--adapt`", "Gap"]
    print_table(["AER, %", "Old pairs", "New pairs", *header], rows)


def growth() -> None:
    lines, sizes, rows = lines_of("hansards"), (1000, 10_000, 60_000), []
    for old_size in (12_500, 50_000, 200_000):
        old = written("old.txt", lines[-old_size:])
        aligned(old, "--save", MODEL)
        new = [written(f"new{size}.txt", lines[:size]) for size in sizes]
        commands = [[*DIGLOT, "align", path, "--model", MODEL, "--adapt"] for path in new]
        commands += [[*DIGLOT, "align", new[0], *more] for more in (["--model", MODEL], [old])]
        costs = in_turns(commands, 3)
        rows.append([f"{old_size:,}", *(f"{c.seconds:.2f} ({c.cpu_seconds:.2f})" for c in costs)])
    header = [f"Adapt to {size:,}" for size in sizes] + ["Only align 1,000", "Train on 1,000 too"]
    print_table(["Wall (CPU) seconds, by old pairs", *header], rows)


def in_pieces(kind: str, lines: list[str], side: int) -> Path:
    """As the tool itself cuts one side, with a vocabulary of that side."""
    programs = peer_environment("subwords", "sentencepiece==0.2.1", "subword-nmt==0.3.8")
    text = written("side.txt", [f"{line.split('|||')[side].strip()}\n" for line in lines])
    pieces, codes = FOLDER / f"pieces{side}.txt", FOLDER / "codes"
    size = min(PIECES, len(lines))
    if kind == "bpe":
        measure([programs / "subword-nmt", "learn-bpe", "-s", size], text, codes)
        measure([programs / "subword-nmt", "apply-bpe", "-c", codes], text, pieces)
    else:
        measure([programs / "python", "-c", _SENTENCEPIECE, text, codes, size], stdout=pieces)
    return pieces


def word_numbers(kind: str, path: Path) -> list[list[int]]:
    numbers = []
    for pieces in map(str.split, path.read_text().splitlines()[:500]):
        starts = (not a.endswith("@@") if kind == "bpe" else "▁" in b for a, b in pairwise(pieces))
        numbers.append(list(accumulate(starts, initial=0)))
    return numbers


def subwords() -> None:
    names, results = ["hansards", *XLWA], {}
    for name in names:
        words = aligned(corpus(name))
        found = {"Whole words": words}
        for kind in ("sentencepiece", "bpe"):
            source, target = (in_pieces(kind, lines_of(name), side) for side in (0, 1))
            numbers = word_numbers(kind, source), word_numbers(kind, target)
            for label, options in (("As they are", []), ("`--subwords`", ["--subwords", kind])):
                links = aligned("-s", source, "-t", target, *options)
                found[f"{kind}: {label}"] = [
                    sorted({(ours[i], theirs[j]) for i, j in own})
                    for own, ours, theirs in zip(links, *numbers, strict=True)
                ]
        for label, links in found.items():
            results.setdefault(label, []).append(f"{aer(name, links):.2f}")
    rows = [[label, *errors] for label, errors in results.items()]
    print_table(["AER over words, %", "`hansards`", *(name[-2:] for name in XLWA)], rows)


def stream() -> None:
    aligned(corpus("hansards"), "--save", MODEL)
    lines, waits = lines_of("hansards")[:2001], []
    command = [*DIGLOT, "align", "-", "--model", MODEL, "--stream"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as helper:
        for line in lines:
            start = time.perf_counter()
            helper.stdin.write(line)
            helper.stdout.readline()
            waits.append(1000 * (time.perf_counter() - start))
    first, *waits = waits
    rows = [
        ["A pipe's first answer, with start-up", first],
        ["Later answers, median", median(waits)],
        ["Their 99th percentile", sorted(waits)[len(waits) * 99 // 100]],
    ]
    aligner, pairs = diglot.Aligner.load(MODEL), [line.split("|||") for line in lines]
    aligner.align(pairs[:1])
    for at_once in (True, False):
        results = aligner.stream(iter(pairs), at_once=at_once)
        times = [time.perf_counter(), *(time.perf_counter() for _ in results)]
        rows.append([f"`at_once={at_once}`, mean", 1000 * mean(b - a for a, b in pairwise(times))])
    print_table(["`hansards`", "For each pair"], [[label, f"{ms:,.2f} ms"] for label, ms in rows])


if __name__ == "__main__":
    print_machine()
    FOLDER.mkdir(parents=True, exist_ok=True)
    parts = {"adapt": adapt, "growth": growth, "subwords": subwords, "stream": stream}
    for part in sys.argv[1:] or parts:
        parts[part]()
