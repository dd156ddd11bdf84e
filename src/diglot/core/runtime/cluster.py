"""Shard functions on Dask's workers. Needs the `cluster` extra.

Data reaches the workers through a folder that they share with the client. So the scheduler holds
only paths, and it can have a lost worker's shards read again.
"""

import os
import pickle
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias, TypeVar

import distributed
import filelock

import diglot
from diglot.core.errors import ClusterError, DiglotError, InputError
from diglot.core.progress import counted, log
from diglot.core.runtime.stash import temporary_files

Task: TypeAlias = Any  # a Dask future
Shard = TypeVar("Shard")
Result = TypeVar("Result")

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30

_FAN_IN = 4
_PREFIX, _LOCK, _IN_USE = "diglot-cluster-", "lock", "in-use"


class Cluster:
    """A connection for one job. `slots` is the number of threads over all workers."""

    def __init__(self, scheduler: Any, temp_dir: Path) -> None:
        self._numbers = count()
        with ExitStack() as stack:
            self._client: Any = scheduler
            if not isinstance(scheduler, distributed.Client):
                self._client = stack.enter_context(_connect(scheduler))
            self._name = str(scheduler if isinstance(scheduler, str) else "the Dask client")
            self._folder = stack.enter_context(_shared_folder(temp_dir))
            with self._talking():
                self.slots = self._check_workers()
            stack.callback(self._clear_workers)
            self.close = stack.pop_all().close

    def keep(self, shard: object) -> Task:
        """Put a shard on a worker, where it stays for as long as the result is held."""
        return self._call(partial(_read, self._write(shard)))

    @contextmanager
    def share(self, function: Callable[[Any], Any]) -> Iterator[Callable[[Task], Task]]:
        """Start tasks with a function that holds much data. A worker reads it once."""
        path = self._write(function)
        yield lambda kept: self._call(partial(_call_shared, path), kept)
        path.unlink()

    def submit(self, function: Callable[[Shard], object], shard: Shard) -> Task:
        return self._submit(function, shard)[0]

    def map(self, function: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        """Yield the results in order, with only a few shards under way."""
        paths: deque[Path] = deque()

        def start(shard: Shard) -> Task:
            task, path = self._submit(function, shard)
            paths.append(path)
            return task

        for result in self.in_order(map(start, shards)):
            paths.popleft().unlink()
            yield result

    def in_order(self, tasks: Iterable[Task]) -> Iterator[Any]:
        pending: deque[Task] = deque()
        for task in tasks:
            pending.append(task)
            if len(pending) > 2 * self.slots:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def reduce(
        self, combine: Callable[[Iterable[Result]], Result], tasks: Iterable[Task]
    ) -> Result:
        """Combine the results in order, as a tree on the workers. Only its root comes back."""
        join = partial(self._call, partial(_combine, combine))
        pending: list[Task] = []
        for number, task in enumerate(tasks, 1):
            pending.append(task)
            while number % _FAN_IN == 0:  # as an odometer carries
                pending[-_FAN_IN:], number = [join(*pending[-_FAN_IN:])], number // _FAN_IN
        while len(pending) != 1:
            pending[-_FAN_IN:] = [join(*pending[-_FAN_IN:])]
        result: Result = self._result(pending[0])
        return result

    def _submit(self, function: Callable[[Shard], object], shard: Shard) -> tuple[Task, Path]:
        path = self._write(partial(function, shard))
        return self._call(partial(_call_stored, path)), path

    def _write(self, value: object) -> Path:
        path = self._folder / str(next(self._numbers))
        with temporary_files(self._folder.parent), path.open("wb") as stream:
            pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)
        return path

    def _call(self, function: "partial[Any]", *tasks: Task) -> Task:
        name = f"diglot{function.func.__name__}-{self._folder.name}-{next(self._numbers)}"
        with self._talking():
            return self._client.submit(
                partial(_run, diglot.__version__, function), *tasks, key=name
            )

    def _result(self, task: Task) -> Any:
        with self._talking():
            while True:
                with suppress(TimeoutError):
                    return task.result(timeout=CONNECT_SECONDS)
                self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                raise ClusterError(f"{self._name} has had no workers for {WORKERLESS_SECONDS} s")
            time.sleep(0.1)

    def _check_workers(self) -> int:
        folder = str(self._folder)

        # Nested, so that it travels whole to a worker that lacks this module.
        def describe() -> tuple[str, bool]:
            from importlib import import_module, util

            version = import_module("diglot").__version__ if util.find_spec("diglot") else ""
            return version, os.access(folder, os.R_OK)

        self._wait_for_a_worker()
        for worker, (version, sees_folder) in self._client.run(describe).items():
            _check_version(f"the worker {worker}", version, diglot.__version__)
            if not sees_folder:
                raise ClusterError(
                    f"the worker {worker} cannot read {self._folder}; give --temp-dir a folder "
                    "that all machines have at the same path, and run the workers as the same user"
                )
        threads = self._client.nthreads()
        slots = max(sum(threads.values()), 1)
        log.info(f"Using {counted(len(threads), 'worker')} with {counted(slots, 'thread')}.")
        return slots

    def _clear_workers(self) -> None:
        with suppress(ClusterError), self._talking():
            if self._client.status == "running":
                self._client.run(_forget_shared, on_error="ignore")

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except DiglotError:
            raise
        except distributed.KilledWorker as error:
            raise ClusterError(
                f"{self._name}: workers died again and again on one task; give them more memory"
            ) from error
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise ClusterError(
                f"{self._name}: the cluster was lost ({_first_line(error)})"
            ) from error


def _connect(address: object) -> Any:
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"the scheduler must be an address or a Dask client, not {address!r}")
    try:
        client: Any = distributed.Client
        return client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"the scheduler {address} cannot be reached ({_first_line(error)})"
        ) from error


def _first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


@contextmanager
def _shared_folder(temp_dir: Path) -> Iterator[Path]:
    """A folder for this user alone, since it holds pickles. Those of killed runs go first."""
    for lock in temp_dir.glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError), filelock.FileLock(lock, blocking=False):
            if (lock.parent / _IN_USE).exists():  # or else its run has yet to take the lock
                shutil.rmtree(lock.parent, ignore_errors=True)
    with ExitStack() as stack:
        with temporary_files(temp_dir):
            made = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=temp_dir)
            folder = Path(stack.enter_context(made))
            stack.enter_context(filelock.FileLock(folder / _LOCK))
            (folder / _IN_USE).touch()
        yield folder


def _check_version(who: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        has = f"diglot {theirs}" if theirs else "no diglot"
        raise ClusterError(f"{who} has {has}, and this is diglot {ours}; install the same on both")


# What follows runs on the workers.

_reading = Lock()


def _run(version: str, function: Callable[..., Result], *arguments: object) -> Result:
    _check_version("a worker that joined later", diglot.__version__, version)
    return function(*arguments)


def _read(path: Path) -> Any:
    with path.open("rb") as stream:
        return pickle.load(stream)


_read_once = lru_cache(maxsize=1)(_read)


def _call_stored(path: Path) -> Any:
    return _read(path)()


def _call_shared(path: Path, shard: object) -> Any:
    with _reading:
        function = _read_once(path)
    return function(shard)


def _forget_shared() -> None:
    _read_once.cache_clear()


def _combine(combine: Callable[[Iterable[Result]], Result], *results: Result) -> Result:
    return combine(results)
