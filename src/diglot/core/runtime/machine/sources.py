"""What the compiler is given."""

from collections.abc import Callable
from typing import Any


class KernelSource:
    """A function, and Numba's options for it."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function, self.options = function, options
        self.name = f"{function.__module__}:{function.__qualname__}"
