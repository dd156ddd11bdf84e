"""Where the process starts. It imports nothing slow before it can answer Ctrl-C."""

import gc
import os
import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # While the commands load, there is nothing to tidy up.
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    gc.set_threshold(1_000_000)  # imports make a great many objects, and free none
    from diglot.cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()
