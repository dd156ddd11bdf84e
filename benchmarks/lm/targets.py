"""5-gram models of the Open American National Corpus, beside KenLM.

python -m benchmarks.lm.targets [small] [build] [predict] [score] [glm]

`build` takes a minute, most of it KenLM's, and so does `glm`. The others take seconds, once KenLM's
models have been made.
"""

import lzma
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, DIGLOT, OUTPUT, in_turns, measure, print_machine, print_table
from benchmarks.lm.kenlm_programs import (
    ask_module,
    module_command,
    oanc_model,
    program,
    query_command,
    run_lmplz,
)
from benchmarks.lm.queries import oanc, query_microseconds, windows
from diglot import LanguageModel

SMALL = DATA / "lm" / "small.txt"
RUNS = 3
SCANS = 100
TURNS = 5

Rows = Iterator[list[object]]  # what is measured, diglot, and KenLM


def arpa_values(text: bytes) -> dict[bytes, list[float]]:
    rows = (line.split(b"\t") for line in text.splitlines() if b"\t" in line)
    return {row[1]: [float(row[0]), float([*row, 0][2])] for row in rows}


def largest_difference(ours: Path, theirs: bytes) -> float:
    own, peer = arpa_values(ours.read_bytes()), arpa_values(theirs)
    if own.keys() != peer.keys():
        return float("inf")
    return float(np.abs(np.array([own[ngram] for ngram in peer]) - list(peer.values())).max())


def small_files(folder: Path) -> Rows:
    arpa = folder / "small.arpa"
    LanguageModel.train(SMALL, order=4).export_arpa(arpa)
    reference = lzma.decompress((DATA / "lm" / "small.lmplz.arpa.xz").read_bytes())
    gap = largest_difference(arpa, reference)
    yield ["Largest log10 difference from `small.lmplz.arpa`", f"{gap:.0e}", ""]

    model = LanguageModel.train(SMALL, order=4, prune=[0, 0, 1])
    model.export_arpa(arpa)
    lmplz = [program("lmplz"), *"-o 4 -S 100M --prune 0 0 1 --text".split(), SMALL]
    gap = largest_difference(arpa, subprocess.run(lmplz, check=True, capture_output=True).stdout)
    yield ["The same, pruned with 0,0,1", f"{gap:.0e}", ""]
    own = model.score(oanc("windows")).log10_probability
    peer = ask_module("score", arpa, oanc("windows"))["log10_probability"]
    yield ["log10 P of a text under that export", f"{own:,.1f}", f"{peer:,.1f}"]


def megabytes(model: Path) -> float:
    return sum(file.stat().st_size for file in [model, *model.glob("*")] if file.is_file()) / 1e6


def build_command(folder: Path, smoothing: str) -> list[object]:
    options = ["--smoothing", smoothing, "-o", folder / smoothing]
    return [*DIGLOT, "lm", "build", oanc("train"), *options]


def built(folder: Path, smoothing: str) -> LanguageModel:
    if not (folder / smoothing).exists():
        measure(build_command(folder, smoothing))
    return LanguageModel.load(folder / smoothing)


def building(folder: Path) -> Rows:
    counting = run_lmplz(arpa := folder / "kenlm.arpa")
    packing = measure([program("build_binary"), arpa, folder / "kenlm"])
    arpa.unlink()
    (own,) = in_turns([build_command(folder, "mkn")], RUNS)
    speed = (counting.seconds + packing.seconds) / own.seconds
    yield [
        "MKN, text to saved model",
        f"{own.seconds:.1f} s ({speed:.1f}× faster)",
        f"{counting.seconds:.1f} s + {packing.seconds:.1f} s",
    ]
    peer_memory = max(counting.megabytes, packing.megabytes)
    yield ["Its peak memory", f"{own.megabytes:,.0f} MB", f"{peer_memory:,.0f} MB"]
    sizes = (f"{megabytes(oanc_model(name)):,.0f} MB as {name}" for name in ("trie", "probing"))
    yield ["MKN on disk", f"{megabytes(folder / 'mkn'):,.0f} MB", ", ".join(sizes)]


def scoring(folder: Path) -> Rows:
    model, test = built(folder, "mkn"), oanc("test")

    summary = subprocess.run(
        query_command("probing"), check=True, capture_output=True, text=True
    ).stdout
    including, excluding = (float(line.split()[-1]) for line in summary.splitlines()[:2])
    score = model.score(test)
    yield ["MKN perplexity", f"{score.perplexity:.4f}", f"{including:.4f}"]
    yield [
        "The same without unknown words",
        f"{score.perplexity_without_oov:.4f}",
        f"{excluding:.4f}",
    ]

    job = ("score", oanc_model("probing"), test)
    peers = {
        "`query`": query_command("probing"),
        "`query` on its trie": query_command("trie"),
        "its Python module": module_command(*job),
    }
    own, *costs = in_turns([[*DIGLOT, "lm", "score", folder / "mkn", test], *peers.values()], TURNS)
    for name, peer in zip(peers, costs, strict=True):
        label = f"Scoring `oanc.test` as a whole process, beside {name}"
        yield [label, f"{own.seconds:.2f} s", f"{peer.seconds:.2f} s"]

    def seconds(threads: int | None) -> float:
        start = time.perf_counter()
        model.score(test, threads=threads)
        return time.perf_counter() - start

    rounds = [(seconds(None), seconds(1), ask_module(*job)["seconds"]) for _ in range(RUNS)]
    both, one, peer = map(statistics.median, zip(*rounds, strict=True))
    yield ["The same in Python, with the model loaded", f"{both:.2f} s", f"{peer:.2f} s"]
    yield ["That on one thread", f"{one:.2f} s", f"{peer:.2f} s"]


def predicting(folder: Path, smoothing: str) -> Rows:
    model, name, queries = built(folder, smoothing), smoothing.upper(), windows()
    files = folder / "vocabulary", folder / "histories"
    files[0].write_text("\n".join(model.vocabulary), encoding="utf-8")
    scans, agreed, timings = [], 0, defaultdict(list)
    # The two take turns, so that a change in the machine's speed falls on both.
    for batch in (queries[turn::TURNS] for turn in range(TURNS)):
        histories = [" ".join(window[:-1]) for window in batch[: SCANS // TURNS]]
        files[1].write_text("\n".join(histories), encoding="utf-8")
        scan = ask_module("scan", oanc_model("probing"), *files)
        scans += scan["seconds"]
        for typed in range(4):
            timings[typed].append(query_microseconds(model, batch[typed::4], typed, k=3))
        for history, answer in zip(histories, scan["answers"], strict=True):
            agreed += [word for word, _ in model.predict(history)] == answer
    times = [np.concatenate(timings[typed]) for typed in range(4)]
    median, peer = np.median(times[0]), statistics.median(scans) * 1e6
    own = f"{median:.1f} µs ({peer / median:,.0f}× faster)"
    yield [f"{name} `predict(k=3)`, median", own, f"{peer / 1e3:.0f} ms"]
    own = ", ".join(f"{np.percentile(each, 99) / np.median(each):.1f}×" for each in times)
    yield ["Its 99th percentile over the median, with 0, 1, 2 and 3 characters typed", own, ""]
    if smoothing == "mkn":
        yield ["Top three words that equal KenLM's scan", f"{agreed} of {SCANS}", ""]
    mean = model.savings(queries, k=1, last_word=True).mean
    yield [f"{name} keystroke savings, k = 1", f"{mean:.4f}", ""]


def generalized(folder: Path) -> Rows:
    mkn = built(folder, "mkn").score(oanc("test"))
    own = measure(build_command(folder, "glm"))
    yield ["GLM, text to saved model", f"{own.seconds:.1f} s, {own.megabytes:,.0f} MB", ""]
    yield ["GLM on disk", f"{megabytes(folder / 'glm'):,.0f} MB", ""]
    glm = built(folder, "glm").score(oanc("test"))
    for label, lower, value in (
        ("GLM perplexity", glm.perplexity, mkn.perplexity),
        ("The same without unknown words", glm.perplexity_without_oov, mkn.perplexity_without_oov),
    ):
        yield [label, f"{lower:.2f} ({1 - lower / value:.1%} under MKN)", ""]
    yield from predicting(folder, "glm")


def main() -> None:
    jobs = {
        "small": small_files,
        "build": building,
        "predict": partial(predicting, smoothing="mkn"),
        "score": scoring,
        "glm": generalized,
    }
    print_machine()
    OUTPUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OUTPUT) as folder:
        rows = [row for name in sys.argv[1:] or jobs for row in jobs[name](Path(folder))]
    print_table(["", "diglot", "KenLM"], rows)


if __name__ == "__main__":
    main()
