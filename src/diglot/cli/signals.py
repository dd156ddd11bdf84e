"""Ctrl-C, SIGTERM and SIGHUP all unwind a command as `KeyboardInterrupt`, so that it tidies up."""

import _thread
import os
import signal
import sys
import time
from types import FrameType
from typing import NoReturn

_HANGUP = getattr(signal, "SIGHUP", None) or signal.SIGBREAK  # type: ignore[attr-defined]
_REPEAT_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # a Ctrl-C after this long cuts short the step of tidying that is in hand


class Stopping:
    """`number` is the first signal that came, or 0. One after the work changes nothing."""

    def __init__(self) -> None:
        self.number = 0
        self.is_working = True
        self._since = 0.0

    def listen(self) -> None:
        handlers = {signal.SIGINT: self._stop, signal.SIGTERM: self._stop, _HANGUP: _as_terminate}
        for number, handler in handlers.items():
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, handler)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        if not self.is_working:
            return
        is_insistent = number == signal.SIGINT and time.monotonic() > self._since + _GRACE_SECONDS
        if not self.number:
            self.number, self._since = number, time.monotonic()
            # In a finaliser, a callback from LLVM or a library's start-up, the exception is printed
            # and dropped. So it is hidden, and raised again until it gets through.
            sys.excepthook = lambda *_: None
            sys.unraisablehook = lambda _: None
            _thread.start_new_thread(_repeat, ())
        elif _is_unwinding() and not is_insistent:
            return
        raise KeyboardInterrupt


def end_by(number: int) -> NoReturn:
    """End as a process that the signal killed, which is what a supervisor expects to see."""
    if number != signal.SIGINT and os.name == "posix":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)


def _as_terminate(number: int, frame: FrameType | None) -> None:
    """The server puts in its own handler of SIGTERM, which lets the requests in hand finish."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        handler(number, frame)


def _repeat() -> None:
    while True:
        time.sleep(_REPEAT_SECONDS)
        _thread.interrupt_main(signal.SIGTERM)


def _is_unwinding() -> bool:
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt | GeneratorExit):
        error = error.__context__
    return error is not None
