"""Compiling on several cores. A job asks for one kernel at a time, so a plan tells what comes next.

`plan.jsonl` lists each kernel and signature with the jobs that use it, and is written by
`scripts/kernel_plan.py`. Helper processes take some of those kernels, and only fill the cache.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.aside import python_process
from diglot.core.runtime.budget import machine_memory
from diglot.core.runtime.machine.files import CodeFile, kernel_folder, say_once
from diglot.core.runtime.machine.loading import Code
from diglot.core.runtime.machine.signatures import Signature
from diglot.core.runtime.threads import thread_count

PLAN = Path(__file__).with_name("plan.jsonl")

_MEMORY_FOR_EACH = 1_000_000_000  # of the machine's; a process that compiles takes a third of it
_MOST_PROCESSES = 8  # each starts Numba anew, and one large kernel bounds the time
_IDLE_SECONDS = 10

_one_at_a_time = threading.Lock()
_helpers: list["subprocess.Popen[bytes]"] = []


class Step(NamedTuple):
    kernel: str
    jobs: list[str]
    signature: Signature


@cache
def plan() -> list[Step]:
    return [Step(*json.loads(line)) for line in PLAN.read_bytes().splitlines()]


def warm(*, threads: int | None = None) -> Path:
    """Compile all inner loops now, so that no later run waits for that. Returns their folder."""
    files = list(map(_planned_file, range(len(plan()))))
    missing = [number for number, file in enumerate(files) if not file.read()]
    with _one_at_a_time, progress("Compiling", len(missing)) as advance:
        for number in missing:
            _obtain(files[number], [later for later in missing if later > number], threads)
            if not files[number].read():
                raise InputError(f"{kernel_folder()}: compiled code cannot be saved there")
            advance(1)
    log.info(f"Compiled {counted(len(missing), 'loop')}; all {len(files)} are in {kernel_folder()}")
    return kernel_folder()


def compiled(file: CodeFile) -> Code:
    """A kernel that is not in the cache. Those that always come with it are begun too."""
    say_once("Compiling for this processor. Later runs reuse the result.")
    wanted = file.kernel.name, json.loads(json.dumps(file.signature))
    jobs = {job for step in plan() if (step.kernel, step.signature) == wanted for job in step.jobs}
    others = [number for number, step in enumerate(plan()) if jobs and jobs <= set(step.jobs)]
    with _one_at_a_time:
        return _obtain(file, others, None)


def _obtain(file: CodeFile, others: list[int], threads: int | None) -> Code:
    others = [number for number in others if _is_to_do(number, file)]
    with file.claim(wait=False) as is_ours:
        _tell_helpers(others, threads)
        if is_ours:
            return file.read() or file.compile()
    for number in others:  # sooner than wait for another process
        if code := file.read():
            return code
        _try(number)
    with file.claim(wait=True):
        return file.read() or file.compile()


@cache
def _planned_file(number: int) -> CodeFile:
    return CodeFile(resolve_name(plan()[number].kernel), plan()[number].signature)


def _is_to_do(number: int, besides: CodeFile) -> bool:
    with suppress(AttributeError, ImportError):  # while kernels are edited, the plan falls behind
        path = _planned_file(number).path
        return path != besides.path and not path.exists()
    return False


def _try(number: int) -> None:
    file = _planned_file(number)
    with file.claim(wait=False) as is_ours, suppress(Exception):  # whoever needs it gets the error
        if is_ours and not file.path.exists():
            file.compile()


def _tell_helpers(numbers: list[int], threads: int | None) -> None:
    if not os.access(kernel_folder(), os.W_OK):
        return
    room = thread_count(threads), machine_memory() // _MEMORY_FOR_EACH, _MOST_PROCESSES
    _helpers[:] = [helper for helper in _helpers if helper.poll() is None]
    with suppress(OSError):  # without them it only takes longer
        while len(_helpers) < min(*room, len(numbers) // 2) - 1:
            _helpers.append(python_process(f"from {__name__} import _help; _help()"))
        for helper in _helpers:
            assert helper.stdin
            os.write(helper.stdin.fileno(), f"{json.dumps(numbers)}\n".encode())


def _help() -> None:
    """It ends with the process that it helps, or when that has asked for nothing for a while."""
    asked: SimpleQueue[int] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            for number in json.loads(line):
                asked.put(number)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(Empty):
        while True:
            _try(asked.get(timeout=_IDLE_SECONDS))
    os._exit(0)
