"""Synthetic corpora larger than the memory limit, and a Dask cluster of two workers.

python -m benchmarks.core.large [pairs] [text] [cluster] [limits]
"""

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import distributed
import psutil

import diglot
from benchmarks.core.large_inputs import many_pairs, much_text
from benchmarks.harness import DIGLOT, OUTPUT, Cost, measure, print_machine, print_table, unpacked
from benchmarks.lm.kenlm_programs import program
from diglot.core.runtime import cluster as transport

LINKS, TEMP = OUTPUT / "large.links", OUTPUT / "temp"
HEADER = ["", "Wall time", "Peak memory", "Output's hash"]


def digest(path: Path) -> str:
    """A model's manifest holds the checksums of its arrays."""
    with (path / "manifest.json" if path.is_dir() else path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:8]


def row(label: str, cost: Cost, output: Path | None = None) -> list:
    shown = f"{cost.seconds:.1f} s", f"{cost.megabytes:,.0f} MB"
    return [label, *shown, digest(output) if output else ""]


def align(label: str, corpus: Path, *options: object, runs: int = 1) -> list:
    command = [*DIGLOT, "align", corpus, "--temp-dir", TEMP, *options]
    return row(label, measure(command, stdout=LINKS, runs=runs), LINKS)


def pairs() -> None:
    hansards, corpus = unpacked("align/hansards.txt"), many_pairs()
    align("", hansards)  # fills the kernel cache
    rows = [
        align("`hansards`", hansards, runs=3),
        align("2.6M pairs, in memory", corpus),
        align("2.6M pairs, `--memory 1G`", corpus, "--memory", "1G"),
    ]
    print_table(HEADER, rows)


def text() -> None:
    corpus, model, arpa = much_text(), OUTPUT / "large.lm", OUTPUT / "large.arpa"
    build = [*DIGLOT, "lm", "build", "-o", model, "--temp-dir", TEMP]
    measure([*build, unpacked("lm/oanc.train.txt"), "--memory", "700M"])  # fills the kernel cache
    rows = [row("diglot, `--memory 2G`", measure([*build, corpus, "--memory", "2G"]), model)]
    rows.append(row("diglot, in memory", measure([*build, corpus]), model))
    shutil.rmtree(model)
    lmplz = [program("lmplz"), "-o", 5, "-S", "2G", "-T", TEMP]
    rows.append(row("`lmplz -S 2G`", measure(lmplz, stdin=corpus, stdout=arpa)))
    arpa.unlink()
    print_table(HEADER, rows)


def limits() -> None:
    """The other commands, each a little above the least that it accepts."""
    hansards, rows = unpacked("align/hansards.txt"), []
    for command, corpus, name, limit in (
        ("audit", hansards, "large.jsonl", "1100M"),
        ("train", hansards, "large.model", "1300M"),
        ("vocab learn", much_text(), "large.codec", "1400M"),
    ):
        run = [*DIGLOT, *command.split(), corpus, "-o", OUTPUT / name, "--temp-dir", TEMP]
        rows.append(row(f"`{command} --memory {limit}`", measure([*run, "--memory", limit]))[:3])
    print_table(HEADER[:3], rows)


def disturbed(command: list, after: str, kill: Callable[[subprocess.Popen], None]) -> str:
    """Run `command`, and call `kill` a second after the line `after`. Returns what it logged."""
    loud = [str(word) for word in command if word != "--quiet"]
    with (
        LINKS.open("wb") as links,
        subprocess.Popen(loud, stdout=links, stderr=subprocess.PIPE, text=True) as process,
    ):
        log = ""
        for line in process.stderr:
            log += line
            if after in line and log.count(after) == 1:
                time.sleep(1)
                kill(process)
    return log


def traffic(corpus: Path, client: distributed.Client) -> None:
    """What the client writes for the workers, and what the workers send each other."""
    write, sizes = transport.Cluster._write, {}

    def weighed(self: transport.Cluster, value: object) -> Path:
        path = write(self, value)
        sizes.setdefault(type(value).__name__, []).append(path.stat().st_size)
        return path

    def received() -> int:
        totals = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        return sum(totals.values())

    transport.Cluster._write, before = weighed, received()
    diglot.Aligner.train(diglot.read_corpus(corpus), scheduler=client, temp_dir=TEMP)
    transport.Cluster._write = write
    rows = [["Shards, once", sum(sizes["Chunk"])], ["The largest table", max(sizes["method"])]]
    rows.append(["Counts sent by workers, in all rounds", received() - before])
    print_table(["Moved", "MB"], [[name, f"{size / 1e6:,.0f}"] for name, size in rows])


def cluster() -> None:
    corpus = many_pairs()
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs="ERROR",
        ) as local,
        distributed.Client(local) as client,
    ):
        remote = "--scheduler", local.scheduler_address
        align("", unpacked("align/hansards.txt"), *remote)  # the workers load their kernels
        rows = [align("Two threads", corpus, "--threads", 2), align("Two workers", corpus, *remote)]
        traffic(corpus, client)

        command = [*DIGLOT, "align", corpus, "--temp-dir", TEMP, *remote]
        worker = psutil.Process(min(client.run(lambda: psutil.Process().pid).values()))
        disturbed(command, "hmm round 2,", lambda _: worker.kill())
        assert not worker.is_running()
        rows.append(["A worker killed in mid-round", "", "", digest(LINKS)])

        disturbed(command, "hmm round 3,", subprocess.Popen.kill)
        assert "Resuming" in disturbed(command, "never", print)
        rows.append(["The client killed, and run again", "", "", digest(LINKS)])
    print_table(HEADER, rows)
    assert not list(TEMP.iterdir())


if __name__ == "__main__":
    print_machine()
    TEMP.mkdir(parents=True, exist_ok=True)
    parts = {"pairs": pairs, "text": text, "cluster": cluster, "limits": limits}
    for part in sys.argv[1:] or parts:
        parts[part]()
