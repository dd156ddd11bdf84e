"""Work as map and reduce over shards.

Shards are cut by the data alone and results come back in order, so no result depends on the number
of threads.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from queue import Empty, SimpleQueue
from typing import TypeVar

import numpy as np

from diglot.core.arrays import Array
from diglot.core.runtime.threads import thread_count

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Tally = TypeVar("Tally")


def cut_shards(costs: Array, shard_cost: int) -> list[tuple[int, int]]:
    """Cut items into consecutive (start, stop) ranges that each cost about `shard_cost`."""
    spent = np.cumsum(costs, dtype=np.int64) - costs
    starts = np.flatnonzero(np.diff(spent // shard_cost, prepend=-1))
    return list(pairwise([*starts.tolist(), len(costs)]))


def map_shards(
    function: Callable[[Shard], Result], shards: Iterable[Shard], threads: int | None = None
) -> Iterator[Result]:
    """Yield `function(shard)` for each shard, in order, reading only a few shards ahead."""
    workers = thread_count(threads)
    if workers == 1 or (isinstance(shards, list | range) and len(shards) == 1):
        yield from map(function, shards)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for shard in shards:
            pending.append(pool.submit(function, shard))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def tally_shards(
    add: Callable[[Shard, Tally], object],
    shards: Iterable[Shard],
    new_tally: Callable[[], Tally],
    threads: int | None = None,
) -> list[Tally]:
    """Call `add(shard, tally)` for each shard, with one tally a thread, and return the tallies.

    Which shard meets which tally is chance, so tallies must hold integers, whose sum is exact.
    """
    idle: SimpleQueue[Tally] = SimpleQueue()

    def run(shard: Shard) -> None:
        try:
            tally = idle.get_nowait()
        except Empty:
            tally = new_tally()
        add(shard, tally)
        idle.put(tally)

    for _ in map_shards(run, shards, threads):
        pass
    return [idle.get() for _ in range(idle.qsize())] or [new_tally()]
