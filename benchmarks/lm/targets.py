"""5-gram models of the Open American National Corpus, beside KenLM. Takes about two minutes."""

import lzma
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, DIGLOT, OUTPUT, measure, print_machine, print_table
from benchmarks.lm.kenlm_programs import ask_module, module_command, program
from benchmarks.lm.queries import oanc, query_microseconds, windows
from diglot import LanguageModel

SMALL = DATA / "lm" / "small.txt"
RUNS = 3
SCANS = 100
TURNS = 5

Rows = Iterator[list[object]]  # what is measured, diglot, KenLM, the target, and whether it holds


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
    yield ["Largest log10 difference from `small.lmplz.arpa`", f"{gap:.0e}", "", "1e-4", gap < 1e-4]

    model = LanguageModel.train(SMALL, order=4, prune=[0, 0, 1])
    model.export_arpa(arpa)
    lmplz = [program("lmplz"), *"-o 4 -S 100M --prune 0 0 1 --text".split(), SMALL]
    gap = largest_difference(arpa, subprocess.run(lmplz, check=True, capture_output=True).stdout)
    yield ["The same, pruned with 0,0,1", f"{gap:.0e}", "", "", None]
    own = model.score(oanc("windows")).log10_probability
    peer = ask_module("score", arpa, oanc("windows"))["log10_probability"]
    yield ["log10 P of a text under that export", f"{own:,.1f}", f"{peer:,.1f}", "", None]


def megabytes(model: Path) -> float:
    return sum(file.stat().st_size for file in [model, *model.glob("*")] if file.is_file()) / 1e6


def building(folder: Path) -> Rows:
    arpa, build = folder / "kenlm.arpa", [*DIGLOT, "lm", "build"]
    counting = measure([program("lmplz"), "-o", 5, "-S", "2G", "-T", folder], oanc("train"), arpa)
    packing = measure([program("build_binary"), arpa, folder / "kenlm"])
    arpa.unlink()
    peer, peer_memory = (
        counting.seconds + packing.seconds,
        max(counting.megabytes, packing.megabytes),
    )
    own = measure([*build, oanc("train"), "-o", folder / "mkn"], runs=RUNS)
    speed = peer / own.seconds
    yield [
        "MKN, text to saved model",
        f"{own.seconds:.1f} s ({speed:.1f}× faster)",
        f"{counting.seconds:.1f} s + {packing.seconds:.1f} s",
        "5×",
        speed >= 5,
    ]
    memory = own.megabytes
    yield ["Its peak memory", f"{memory:,.0f} MB", f"{peer_memory:,.0f} MB", "1 GB", memory <= 1e3]
    size, peer_size = megabytes(folder / "mkn"), megabytes(folder / "kenlm")
    yield ["MKN on disk", f"{size:,.0f} MB", f"{peer_size:,.0f} MB", "400 MB", size <= 400]

    own = measure([*build, oanc("train"), "-o", folder / "glm", "--smoothing", "glm"])
    yield [
        "GLM, text to saved model",
        f"{own.seconds:.1f} s, {own.megabytes:,.0f} MB",
        "",
        "",
        None,
    ]
    size = megabytes(folder / "glm")
    yield ["GLM on disk", f"{size:,.0f} MB", "", "2.5 GB", size <= 2500]


def scoring(folder: Path, mkn: LanguageModel, glm: LanguageModel) -> Rows:
    test = oanc("test")
    own, general = mkn.score(test), glm.score(test)
    for name, label, peer in (
        ("perplexity", "perplexity", 161.4545),
        ("perplexity_without_oov", "perplexity without unknown words", 150.3810),
    ):
        value, lower = getattr(own, name), getattr(general, name)
        yield [f"MKN {label}", f"{value:.4f}", f"{peer:.4f}", "0.01%", abs(value / peer - 1) < 1e-4]
        gain = 1 - lower / value
        yield [f"GLM {label}", f"{lower:.2f} ({gain:.1%} under MKN)", "", "3%", gain >= 0.03]

    def seconds(threads: int | None) -> float:
        start = time.perf_counter()
        mkn.score(test, threads=threads)
        return time.perf_counter() - start

    job = ("score", folder / "kenlm", test)
    rounds = [(seconds(None), seconds(1), ask_module(*job)["seconds"]) for _ in range(RUNS)]
    both, one, peer = map(statistics.median, zip(*rounds, strict=True))
    yield ["Scoring `oanc.test`", f"{both:.2f} s", f"{peer:.2f} s", "no slower", both <= peer]
    yield ["The same on one thread", f"{one:.2f} s", f"{peer:.2f} s", "", None]
    whole = measure([*DIGLOT, "lm", "score", folder / "mkn", test], runs=RUNS).seconds
    peer = measure(module_command(*job), runs=RUNS).seconds
    yield ["The same with start-up and loading", f"{whole:.2f} s", f"{peer:.2f} s", "", None]


def predicting(folder: Path, mkn: LanguageModel, glm: LanguageModel) -> Rows:
    queries = windows()
    (folder / "vocabulary").write_text("\n".join(mkn.vocabulary), encoding="utf-8")
    scans, agreed, timings = [], 0, defaultdict(list)
    # The two take turns, so that a change in the machine's speed falls on both.
    for batch in (queries[turn::TURNS] for turn in range(TURNS)):
        histories = [" ".join(window[:-1]) for window in batch[: SCANS // TURNS]]
        (folder / "histories").write_text("\n".join(histories), encoding="utf-8")
        scan = ask_module("scan", folder / "kenlm", folder / "vocabulary", folder / "histories")
        scans += scan["seconds"]
        for model, typed in product((mkn, glm), range(4)):
            timings[model, typed].append(query_microseconds(model, batch[typed::4], typed, k=3))
        for history, answer in zip(histories, scan["answers"], strict=True):
            agreed += [word for word, _ in mkn.predict(history)] == answer
    peer = statistics.median(scans) * 1e6
    for model, target in ((mkn, 4000), (glm, 500)):
        name = model.smoothing.upper()
        times = [np.concatenate(timings[model, typed]) for typed in range(4)]
        median = np.median(times[0])
        own = f"{median:.1f} µs ({peer / median:,.0f}× faster)"
        label = f"{name} `predict(k=3)`, median"
        yield [label, own, f"{peer / 1e3:.0f} ms", f"{target:,}×", peer / median >= target]
        tails = [np.percentile(each, 99) / np.median(each) for each in times]
        own = ", ".join(f"{tail:.1f}×" for tail in tails)
        label = "Its 99th percentile over the median, with 0, 1, 2 and 3 characters typed"
        yield [label, own, "", "10×", max(tails) <= 10]
    yield ["Top three words that equal KenLM's scan", f"{agreed} of {SCANS}", "", "", None]
    for model in (mkn, glm):
        mean = model.savings(queries, k=1, last_word=True).mean
        label = f"{model.smoothing.upper()} keystroke savings, k = 1"
        yield [label, f"{mean:.4f}", "", "0.52", mean >= 0.52]


def main() -> None:
    print_machine()
    OUTPUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OUTPUT) as name:
        folder = Path(name)
        rows = [*small_files(folder), *building(folder)]  # the first also compiles the kernels
        models = [LanguageModel.load(folder / smoothing) for smoothing in ("mkn", "glm")]
        rows += [*predicting(folder, *models), *scoring(folder, *models)]
    verdicts = {True: "met", False: "MISSED", None: ""}
    print_table(
        ["", "diglot", "KenLM", "Target", ""], [[*row[:-1], verdicts[row[-1]]] for row in rows]
    )


if __name__ == "__main__":
    main()
