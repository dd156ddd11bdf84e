"""What happens when the reader of standard output or standard error leaves, as `head` does.

Messages are dropped, and the command goes on. So are results, if the command has more to give.
If it has not, it stops with `BrokenPipeError`.
"""

import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

from diglot.core.errors import InputError
from diglot.core.printing import for_terminal

_NO_READER = {
    errno.EPIPE,
    errno.EBADF,
    errno.ECONNRESET,
    *([errno.EINVAL] if os.name == "nt" else []),
}

_has_more_to_give = False


def outlive_reader(wanted: bool = True) -> None:
    """For a command that also gives a file, a gate's status or a server."""
    global _has_more_to_give
    _has_more_to_give = wanted


def guard_standard_streams() -> None:
    sys.stdin = sys.stdin or _stand_in("r")
    out, err = (stream or _stand_in("w") for stream in (sys.stdout, sys.stderr))
    sys.stdout = _guarded(out, _on_failed_result, encoding="utf-8", newline="\n")
    sys.stderr = _guarded(err, lambda _: None, encoding=err.encoding, errors="backslashreplace")


def _stand_in(mode: str) -> Any:
    """For a closed stream, whose number a file would take. It is empty, and cannot be written."""
    return os.fdopen(os.open(os.devnull, os.O_RDONLY), mode)


def _guarded(stream: Any, on_failure: Callable[[OSError], None], **options: Any) -> TextIO:
    buffering = {"line_buffering": stream.line_buffering or stream.write_through}
    return io.TextIOWrapper(_Outlet(stream, on_failure), **buffering, **options)


def _on_failed_result(error: OSError) -> None:
    if error.errno not in _NO_READER:
        raise InputError(f"standard output: cannot be written: {error.strerror}") from error
    if not _has_more_to_give:
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error


class _Outlet(io.BufferedIOBase):
    """The bytes of a text stream. Once a failure is forgiven, all that follows is dropped."""

    def __init__(self, stream: TextIO, on_failure: Callable[[OSError], None]) -> None:
        self._stream, self._on_failure, self._is_lost = stream, on_failure, False
        self.name, self._bytes = stream.name, stream.buffer
        # Results hold users' text, and no codes of ours. Progress bars are on standard error.
        self._escapes = stream is sys.stdout and stream.isatty()
        if isinstance(self._bytes, io.RawIOBase):  # under python -u; it may write only a part
            self._bytes = io.BufferedWriter(self._bytes)

    def write(self, data: Any) -> int:
        self._attempt(self._bytes.write, for_terminal(bytes(data)) if self._escapes else data)
        return memoryview(data).nbytes

    def flush(self) -> None:
        self._attempt(self._bytes.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        if not self._is_lost:
            try:
                action(*arguments)
            except OSError as error:
                self._on_failure(error)
                self._is_lost = True

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()
