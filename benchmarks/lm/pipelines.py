"""Language models between other tools: ARPA import, a CTC decoder, mixtures. About five minutes.

python -m benchmarks.lm.pipelines [import] [decode] [mix]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    in_turns,
    measure,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)
from benchmarks.lm.kenlm_programs import ask_module, oanc_model, program
from benchmarks.lm.queries import oanc, query_microseconds
from benchmarks.lm.targets import megabytes
from diglot import LanguageModel, tokenize

HELD_OUT = 2000  # lines of each domain to tune on, and as many to test on


def importing(folder: Path) -> None:
    arpa = oanc_model("arpa")  # not diglot's own export, whose sorted lines are quicker to import
    own, peer = in_turns(
        [
            [*DIGLOT, "lm", "import", arpa, "-o", folder / "imported"],
            [program("build_binary"), arpa, folder / "kenlm"],
        ],
        runs=3,
    )
    ours = LanguageModel.load(folder / "imported").score(oanc("test")).log10_probability
    theirs = ask_module("score", folder / "kenlm", oanc("test"))["log10_probability"]
    print_table(
        ["ARPA file to saved model", "diglot", "`build_binary`"],
        [
            ["Time", f"{own.seconds:.1f} s", f"{peer.seconds:.1f} s"],
            ["Processor time", f"{own.cpu_seconds:.1f} s", f"{peer.cpu_seconds:.1f} s"],
            ["Peak memory", f"{own.megabytes:,.0f} MB", f"{peer.megabytes:,.0f} MB"],
            ["On disk", *(f"{megabytes(folder / name):,.0f} MB" for name in ("imported", "kenlm"))],
            ["log10 P of `oanc.test`", f"{ours:,.0f}", f"{theirs:,.0f}"],
        ],
    )


def decoding(folder: Path) -> None:
    models = folder / "imported", oanc_model("probing")
    if not models[0].exists():
        measure([*DIGLOT, "lm", "import", oanc_model("arpa"), "-o", models[0]])
    # pyctcdecode asks for NumPy 1, and runs on 2.
    peers = peer_environment("ctc", "--no-deps", "pyctcdecode==0.5.0", "pygtrie", "ufal-kenlm")
    (packages,) = peers.parent.glob("lib/*/site-packages")
    job = [sys.executable, "-m", "benchmarks.lm.ctc", packages, *models, oanc("test")]
    found = json.loads(subprocess.run(job, check=True, stdout=subprocess.PIPE).stdout)
    own, peer = found["diglot"], found["kenlm"]
    same = sum(ours == theirs for ours, theirs in zip(own["texts"], peer["texts"], strict=True))
    count, ratio = len(own["texts"]), own["seconds"] / peer["seconds"]
    print_table(
        ["In pyctcdecode", "diglot", "KenLM"],
        [
            ["Transcripts that equal KenLM's", f"{same} of {count}", ""],
            [
                f"Right transcripts ({found['plain']['right']} with no model)",
                own["right"],
                peer["right"],
            ],
            ["Decoding", f"{own['seconds']:.1f} s ({ratio:.2f}×)", f"{peer['seconds']:.1f} s"],
            ["Scoring one word, alone", f"{own['word']:.1f} µs", f"{peer['word']:.2f} µs"],
            [
                "Scoring every word after a state",
                f"{own['every']:.1f} ms",
                f"{peer['every']:.0f} ms",
            ],
        ],
    )


def domains() -> dict[str, list[str]]:
    """Distinct English lines, tokenised and in lower case, as `hansards` is."""
    found = {}
    for name, path, most in (
        ("oanc", oanc("train"), 150_000),
        ("hansards", unpacked("align/hansards.txt"), None),
        ("en-de", unpacked("memory/en-de.tsv"), None),
    ):
        lines = path.read_text(encoding="utf-8").lower().split("\n")[:most]
        sources = (tokenize(line.split("|||")[0].split("\t")[0]) for line in lines)
        spaced = (" ".join(token.text for token in tokens) for tokens in sources if tokens)
        found[name] = list(dict.fromkeys(spaced))
    return found


def mixing(folder: Path) -> None:
    parts, tune, test = {}, [], []
    for name, lines in domains().items():
        step = len(lines) // HELD_OUT
        tune += lines[::step][:HELD_OUT]
        test += lines[1::step][:HELD_OUT]
        train = [line for number, line in enumerate(lines) if number % step > 1]
        parts[f"`{name}` alone"] = LanguageModel.train(train, order=4)
    tuned = LanguageModel.mix(parts.values(), tune=tune)
    models = parts | {"Equal weights": LanguageModel.mix(parts.values())}
    models["Tuned: " + ", ".join(f"{weight:.2f}" for weight in tuned.weights)] = tuned
    # A model pays little for a word that it lacks, so all are also compared on the same words.
    split = list(map(tuned.split, test))
    shared = [all(word in part for part in parts.values()) for s in split for word in [*s, "</s>"]]
    rows = []
    for name, model in models.items():
        score = model.score(test)
        each = [x for line in model.score_sentences(test) for x in line.token_log10_probabilities]
        common = 10 ** (-sum(x for x, kept in zip(each, shared, strict=True) if kept) / sum(shared))
        rows.append([name, f"{score.perplexity:.1f}", f"{common:.1f}", f"{score.oov:,}"])
    tuned.export_arpa(arpa := folder / "mixed.arpa")
    (text := folder / "mixed.txt").write_text("".join(" ".join(s) + "\n" for s in split), "utf-8")
    exported = 10 ** (-ask_module("score", arpa, text)["log10_probability"] / score.tokens)
    rows.append(["Its export, scored by KenLM", f"{exported:.1f}", "", ""])
    print_table(["Mixed text", "Perplexity", "On words that all know", "Unknown words"], rows)
    asked = [words[:8] for words in split[::6] if words]
    exact = sum(tuned.predict(q[:-1]) == tuned.predict(q[:-1], algorithm="scan") for q in asked)
    median = statistics.median(query_microseconds(tuned, asked))
    print(f"predict(k=3): {median:.0f} µs, and the scan's answer {exact} of {len(asked)} times.\n")


def main() -> None:
    jobs = {"import": importing, "decode": decoding, "mix": mixing}
    print_machine()
    OUTPUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OUTPUT) as folder:
        for name in sys.argv[1:] or jobs:
            jobs[name](Path(folder))


if __name__ == "__main__":
    main()
