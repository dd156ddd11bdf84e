"""`diglot warm`."""

from diglot.cli.options import Threads


def warm(threads: Threads = None) -> None:
    """Compile now, so that no later run has to."""
    from diglot.core.runtime.machine.ahead import warm

    print(warm(threads=threads))
