"""What every benchmark shares: where the data is, how a process is timed, how a table looks."""

import compileall
import lzma
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("DIGLOT_DATA", ROOT.parent / "shared" / "data"))
OUTPUT = ROOT / "benchmarks" / "output"
RELEASE = "87f30a6"
DIGLOT = [sys.executable, "-m", "diglot", "--quiet"]

# A child's peak memory starts from its parent's, so a bare interpreter starts the command.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # peak resident memory, in millions of bytes


def unpacked(name: str) -> Path:
    """A plain copy of the file `name`.xz of the data folder, so that no tool pays for xz."""
    plain = OUTPUT / "data" / name
    if not plain.exists():
        plain.parent.mkdir(parents=True, exist_ok=True)
        plain.write_bytes(lzma.decompress((DATA / f"{name}.xz").read_bytes()))
    return plain


def peer_environment(name: str, *requirements: str) -> Path:
    """The `bin` folder of a virtual environment that holds a peer, made on first use."""
    folder = OUTPUT / "peers" / name
    if not (folder / "installed").exists():
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def released(extra: str = "") -> Path:
    """The `bin` folder of an environment with the first release, installed from git."""
    origin = f"git+file://localhost{ROOT}@{RELEASE}"
    if extra:
        return peer_environment(f"release-{extra}", f"diglot[{extra}] @ {origin}", "torch==2.13.0")
    return peer_environment("release", origin)


def current(extra: str = "") -> Path:
    """The same for this tree, so that neither pays for what only the tests install."""
    if extra:
        return peer_environment(f"current-{extra}", "-e", f"{ROOT}[{extra}]", "torch==2.13.0")
    return peer_environment("current", "-e", str(ROOT))


def in_turns(commands: list[list[object]], runs: int) -> list[Cost]:
    """Each command's median, after a run that fills its kernel cache. Turns even out any drift."""
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip does for a peer
    rounds = [[measure(command) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)
    ]


def measure(
    command: list[object], stdin: Path | None = None, stdout: Path | None = None, runs: int = 1
) -> Cost:
    """Run a whole process. Times are the median of `runs`; memory is the largest."""
    costs = [_run(command, stdin, stdout) for _ in range(runs)]
    seconds, cpu_seconds, megabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), statistics.median(cpu_seconds), max(megabytes))


def _run(command: list[object], stdin: Path | None, stdout: Path | None) -> Cost:
    with (
        Path(stdin or os.devnull).open("rb") as source,
        Path(stdout or os.devnull).open("wb") as sink,
        tempfile.NamedTemporaryFile("r") as usage,
    ):
        launch = [sys.executable, "-SI", "-c", _LAUNCHER, usage.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(launch, stdin=source, stdout=sink, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
        cpu_seconds, kibibytes = map(float, usage.read().split())
    return Cost(seconds, cpu_seconds, kibibytes * 1024 / 1e6)


def print_machine() -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")


def print_table(header: list[str], rows: list[list[object]]) -> None:
    """Print a Markdown table, ready for docs/benchmarks.md."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
