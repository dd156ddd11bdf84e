"""32 clients type held-out translations into `diglot serve` at once, over loopback. Linux only."""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

import diglot
from benchmarks.harness import DIGLOT, OUTPUT, print_machine, print_table, unpacked

CLIENTS = 32
HELD_OUT = 5000
MEMORY_SAMPLES = 6


def prepare(retrain):
    pairs = [(p.source, p.target) for p in diglot.read_corpus(unpacked("memory/en-de.tsv"))]
    random.Random(0).shuffle(pairs)
    model = OUTPUT / "serving.model"
    if retrain or not model.exists():
        diglot.TranslationModel.train(pairs[HELD_OUT:]).save(model)
    return model, pairs[:HELD_OUT]


def keystrokes(pairs, confirm):
    """The requests that the page makes for someone who types every character."""
    for source, target in cycle(pairs):
        yield "matches", {"source": source}
        for end in range(len(target)):
            yield "complete", {"source": source, "typed": target[:end], "continuation": True}
        if confirm:
            yield "confirm", {"source": source, "target": target}


class Load:
    """A bare HTTP client, since a library's would cost more time than the server takes."""

    def __init__(self, port, seconds, pause):
        self.port, self.pause = port, pause
        self.end = time.perf_counter() + seconds
        self.times, self.errors = [], 0

    async def client(self, requests, chance):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for route, query in requests:
            if self.pause:
                await asyncio.sleep(chance.expovariate(1 / self.pause))
            if (start := time.perf_counter()) > self.end:
                break
            body = json.dumps(query) if query else ""
            request = (
                f"{'POST' if query else 'GET'} /api/{route} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
            )
            writer.write(request.encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"content-length: (\d+)", head):
                await reader.readexactly(int(length[1]))
            self.errors += not head.startswith(b"HTTP/1.1 20")
            if route in ("complete", "info"):
                self.times.append(1000 * (time.perf_counter() - start))
        writer.close()


async def own_memory(pid, seconds):
    """Resident megabytes that are no mapped file's, at even steps."""
    samples = []
    for _ in range(MEMORY_SAMPLES):
        await asyncio.sleep(seconds / MEMORY_SAMPLES)
        kibibytes = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        samples.append(f"{int(kibibytes) * 1024 / 1e6:.0f}")
    return ", ".join(samples)


async def row(name, pid, port, seconds, pause, scripts):
    load = Load(port, seconds, pause)
    clients = (load.client(script, random.Random(n)) for n, script in enumerate(scripts))
    memory, *_ = await asyncio.gather(own_memory(pid, seconds), *clients)
    cuts = statistics.quantiles(load.times, n=100)
    rate = len(load.times) / seconds
    return [name, f"{rate:,.0f}", load.errors, f"{cuts[49]:.1f} ms", f"{cuts[98]:.1f} ms", memory]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pause", type=float, default=0.1, help="mean seconds between two keys")
    parser.add_argument("--confirm", action="store_true", help="confirm each finished translation")
    parser.add_argument("--retrain", action="store_true")
    options = parser.parse_args()
    model, pairs = prepare(options.retrain)
    typists = [keystrokes(pairs[n::CLIENTS], options.confirm) for n in range(CLIENTS)]
    idlers = [cycle([("info", None)]) for _ in range(CLIENTS)]
    with tempfile.TemporaryDirectory(dir=OUTPUT) as folder:
        # A copy has a journal of its own, so each run starts with nothing confirmed.
        diglot.TranslationModel.load(model).save(copy := Path(folder, "en-de.model"))
        command = [*DIGLOT, "serve", copy, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                where = server.pid, urlsplit(server.stdout.readline().strip()).port
                rows = [
                    asyncio.run(row("Typing", *where, options.seconds, options.pause, typists)),
                    asyncio.run(row("Empty", *where, options.seconds / 6, options.pause, idlers)),
                ]
            finally:
                server.terminate()
    print_machine()
    print_table(["", "Keys a second", "Errors", "Median", "99th percentile", "Memory, MB"], rows)


if __name__ == "__main__":
    main()
