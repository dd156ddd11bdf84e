"""The source trees and identifier sets that the vocabulary benchmarks use."""

import random
import subprocess
import sysconfig
import zipfile
from pathlib import Path

from benchmarks.harness import DATA, OUTPUT, peer_environment

FOLDER = OUTPUT / "vocab"
IDENTIFIER_SETS = ("ludiso", "intt")


def debian_package(name):
    """The files of a Debian package, which is downloaded and unpacked on first use."""
    folder = FOLDER / "debian" / name
    if not (folder / "files").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", name], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder / "files"], check=True)
    return folder / "files"


def jdk_folder():
    folder = FOLDER / "jdk"
    if not folder.exists():
        archives = debian_package("openjdk-17-source").rglob("src.zip")
        zipfile.ZipFile(next(path for path in archives if path.is_file())).extractall(folder)
    return folder


def python_files():
    """Python's own library, without the few files that are meant not to be UTF-8."""
    root = Path(sysconfig.get_path("stdlib"))
    paths = (path for path in sorted(root.rglob("*.py")) if "site-packages" not in path.parts)
    return [path for path in paths if _is_utf8(path.read_bytes())]


def _is_utf8(data):
    return data.decode(errors="replace").encode() == data


def slice_files():
    """20 MB of files in a seeded order, half of it Java and half Python."""
    chosen = []
    for files in (sorted(jdk_folder().rglob("*.java")), python_files()):
        room = 10_000_000
        for path in random.Random(1).sample(files, len(files)):
            if path.stat().st_size <= room:
                room -= path.stat().st_size
                chosen.append(path)
    return chosen


def joined(name, files):
    path = FOLDER / f"{name}.txt"
    if not path.exists():
        path.write_bytes(b"".join(file.read_bytes() for file in files))
    return path


def peer_command(*arguments):
    """Call a function of vocab_peers.py."""
    peers = peer_environment("vocab", "rustbpe", "sentencepiece", "tiktoken", "wordsegment")
    return [peers / "python", Path(__file__).with_name("peers.py"), *arguments]


def gold_splits(name):
    """(identifier, lower-case words) for each line of a set. The 1st, 3rd, ... are for tuning."""
    rows = (line.split("\t") for line in (DATA / "vocab" / f"{name}.tsv").read_text().splitlines())
    return [(identifier, words.lower().split()) for identifier, words in rows]


def exact_match(splits, gold):
    pairs = zip(splits, gold, strict=True)
    return sum(" ".join(found).lower().split() == words for found, (_, words) in pairs) / len(gold)
