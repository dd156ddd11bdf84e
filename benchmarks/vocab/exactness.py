"""How many files come back exactly, one at a time, beside sentencepiece and tiktoken.

    python -m benchmarks.vocab.exactness

Every tool learns 10,000 merges from the 20 MB slice, so most of the files are new to it.
"""

import subprocess

import diglot
from benchmarks.harness import print_table
from benchmarks.vocab.data import (
    FOLDER,
    jdk_folder,
    joined,
    peer_command,
    python_files,
    slice_files,
)
from diglot.core.runtime.shards import map_shards


def diglot_exact(codec, files):
    def comes_back(path):
        data = path.read_bytes()
        return codec.decode(codec.encode(data.decode()).ids).encode() == data

    return sum(map_shards(comes_back, files))


def peer_exact(peer, files):
    command, names = peer_command(f"exact_{peer}", FOLDER / peer), "\n".join(map(str, files))
    return int(subprocess.check_output(command, input=names, text=True))


def main():
    trees = {"JDK": sorted(jdk_folder().rglob("*.java")), "Python": python_files()}
    rows = []
    for style in ("separators", "boundaries"):
        codec = diglot.Codec.train(slice_files(), style=style)
        rows.append([f"diglot, {style}", *(f"{diglot_exact(codec, t):,}" for t in trees.values())])
    for peer in ("sentencepiece", "tiktoken"):
        text = joined("slice", slice_files())
        subprocess.run(peer_command(f"learn_{peer}", text, FOLDER / peer), check=True)
        rows.append([peer, *(f"{peer_exact(peer, files):,}" for files in trees.values())])
    print_table(["", *(f"{name}, {len(files):,} files" for name, files in trees.items())], rows)


if __name__ == "__main__":
    main()
