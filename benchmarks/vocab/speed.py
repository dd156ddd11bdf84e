"""Learning and encoding beside sentencepiece and tiktoken, and how both grow with the input.

    python -m benchmarks.vocab.speed [peers] [scale] [extremes]

Every figure is for a whole process, with its kernels compiled.
"""

import filecmp
import random
import shutil
import string
import sys
from itertools import starmap

import numpy as np

from benchmarks.harness import DIGLOT, Cost, measure, print_machine, print_table
from benchmarks.vocab.data import FOLDER, jdk_folder, joined, peer_command, slice_files

VOCAB = [*DIGLOT, "vocab"]
CODEC, TOKENS, DECODED = (FOLDER / f"speed.{name}" for name in ("codec", "tokens", "decoded"))
JOBS = ("learn", "encode")
ROUNDS = 5


def shown(cost):
    return f"{cost.seconds:.2f} s, {cost.megabytes:,.0f} MB"


def encode_and_decode(text):
    encoding = measure([*VOCAB, "encode", CODEC, text], stdout=TOKENS)
    decoding = measure([*VOCAB, "decode", CODEC, TOKENS], stdout=DECODED)
    if not filecmp.cmp(text, DECODED, shallow=False):
        sys.exit(f"{text} did not come back exactly")
    return encoding, decoding


def warm_up():
    measure([*VOCAB, "learn", __file__, "-o", CODEC])
    encode_and_decode(__file__)


def peers():
    text = joined("slice", slice_files())
    megabytes = text.stat().st_size / 1e6
    commands = {
        "diglot": [
            [*VOCAB, "learn", text, "--language", "java", "-o", CODEC],
            [*VOCAB, "encode", CODEC, text, "-o", TOKENS],
        ]
    }
    for peer in ("sentencepiece", "tiktoken"):
        commands[peer] = [peer_command(f"{job}_{peer}", text, FOLDER / peer) for job in JOBS]
    # The tools take turns, so that a machine whose speed drifts favours none.
    rounds = [[[*map(measure, jobs)] for jobs in commands.values()] for _ in range(ROUNDS)]
    medians = np.median(rounds, axis=0)
    costs = {name: [*starmap(Cost, jobs)] for name, jobs in zip(commands, medians, strict=True)}
    print_table(
        [f"{megabytes:.1f} MB", "Learn", "Learn, CPU", "Encode", "MB/s", "MB/s of CPU"],
        [
            [name, shown(learn), f"{learn.cpu_seconds:.2f} s", shown(encode)]
            + [f"{megabytes / seconds:.1f}" for seconds in (encode.seconds, encode.cpu_seconds)]
            for name, (learn, encode) in costs.items()
        ],
    )


def scale():
    files, rows = sorted(jdk_folder().rglob("*.java")), []
    for step in (16, 4, 1):
        tree = FOLDER / f"jdk-{step}"
        if not tree.exists():
            tree.mkdir()
            for number, path in enumerate(files[::step]):
                shutil.copy(path, tree / f"{number}.java")
        text = joined(tree.name, files[::step])
        costs = measure([*VOCAB, "learn", tree, "-o", CODEC]), *encode_and_decode(text)
        size = f"{text.stat().st_size / 1e6:.0f} MB in {len(files[::step]):,} files"
        rows.append([size, *map(shown, costs)])
    print_table(["JDK sources", "Learn", "Encode", "Decode"], rows)


def extremes():
    code = joined("slice", slice_files()).read_text("utf-8")
    line = " ".join(code.split())
    letters = "".join(random.Random(1).choices(string.ascii_lowercase, k=1_000_000))
    cases = {f"One line of {size / 1e6:g} MB": line[:size] for size in (1_000_000, 10_000_000)}
    cases |= {f"One word of {size:,} letters": letters[:size] for size in (100_000, 1_000_000)}
    rows, text = [], FOLDER / "extreme.txt"
    for name, content in cases.items():
        text.write_text(content, "utf-8")
        costs = measure([*VOCAB, "learn", text, "-o", CODEC]), *encode_and_decode(text)
        rows.append([name, *map(shown, costs)])
    print_table(["Input", "Learn", "Encode", "Decode"], rows)


if __name__ == "__main__":
    print_machine()
    FOLDER.mkdir(parents=True, exist_ok=True)
    warm_up()
    for part in (peers, scale, extremes):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
