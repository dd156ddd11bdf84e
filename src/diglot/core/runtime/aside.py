"""Plain Python work in a second process, so that it takes another core.

multiprocessing would import the user's script again, or fork a process that has threads.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

_Result = TypeVar("_Result")

_WORKER = """import gc, pickle, sys
gc.disable()
pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)"""


@contextmanager
def aside(work: Callable[[], _Result]) -> Iterator[Callable[[], _Result]]:
    """Gives a function that waits for the result. If the process fails, that does the work here."""
    with tempfile.TemporaryFile() as task, tempfile.TemporaryFile() as answer:
        pickle.dump(work, task)
        task.seek(0)
        command = [sys.executable, "-P", "-c", _WORKER]
        paths = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = subprocess.Popen(
            command, stdin=task, stdout=answer, stderr=subprocess.DEVNULL, env=paths
        )

        def result() -> _Result:
            if process.wait():
                return work()
            answer.seek(0)
            value: _Result = pickle.load(answer)
            return value

        try:
            yield result
        finally:
            process.kill()
            process.wait()
