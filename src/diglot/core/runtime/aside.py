"""Plain Python work in a second process, so that it takes another core.

multiprocessing would import the user's script again, or fork a process that has threads.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Protocol, Self, TypeVar

WORTH_A_PROCESS = 10_000  # pairs; for fewer, starting it takes longer than it saves

_Result = TypeVar("_Result")

_WORKER = """import gc, pickle, sys
gc.set_threshold(1 << 20)
while True:
    sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)()))
    sys.stdout.buffer.flush()"""


class Start(Protocol):
    """Takes work, and gives a function that returns its result."""

    def __call__(self, work: Callable[[], _Result]) -> Callable[[], _Result]: ...


def here(work: Callable[[], _Result]) -> Callable[[], _Result]:
    return work


class Aside:
    """The process starts with the first task, and takes one after another."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._courier = ThreadPoolExecutor(1)  # it waits on the pipes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
        self._courier.shutdown(cancel_futures=True)
        if self._process:
            with suppress(OSError), self._process:  # which closes the pipes, and waits
                pass

    def start(self, work: Callable[[], _Result]) -> Callable[[], _Result]:
        """Gives a function that waits for the result. If the process fails, that does the work."""
        self._process = process = self._process or python_process(_WORKER)

        def exchange(task: bytes) -> _Result:
            assert process.stdin
            assert process.stdout
            process.stdin.write(task)
            process.stdin.flush()
            value: _Result = pickle.load(process.stdout)
            return value

        answer = self._courier.submit(exchange, pickle.dumps(work))
        return lambda: work() if answer.exception() else answer.result()


def python_process(program: str) -> "subprocess.Popen[bytes]":
    """It imports what this process would, and talks through pipes."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
