"""Hot loops: compiled by Numba for this processor, cached, and free of the GIL.

Python gives a kernel arrays, numbers, None and tuples of those, by position, and may also get lists
back. Indexing is unchecked, read-only arrays are not protected, and division by zero gives inf.
"""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar, cast

from diglot.core.runtime.machine.sources import KernelSource

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kernel(KernelSource):
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, **options)
        self.entries: list[Callable[[tuple[Any, ...]], Any]] = []
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        for entry in self.entries:  # each checks the types itself, far faster than Python could
            if (result := entry(arguments)) is not NotImplemented:
                return result
        self.entries.append(entry := self.entry_for(arguments))
        return entry(arguments)

    def entry_for(self, arguments: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], Any]:
        from diglot.core.runtime.machine import files, loading, signatures

        file = files.CodeFile(self, signatures.signature_of(arguments))
        if not (code := file.read()):
            from diglot.core.runtime.machine.ahead import compiled

            code = compiled(file)
        return loading.load(code, signatures.pattern_of(arguments))

    def __reduce__(self) -> str:
        return self.function.__qualname__

    @property
    def _numba_type_(self) -> Any:
        """How Numba sees it from another kernel."""
        from diglot.core.runtime.machine.compiler import dispatcher_of

        return dispatcher_of(self)._numba_type_


def kernel(function: _Function) -> _Function:
    """Compile a module-level function, when it is first called."""
    return cast(_Function, Kernel(function))


def inline_kernel(function: _Function) -> _Function:
    """A `kernel` that is pasted into its callers, for small helpers of inner loops."""
    return cast(_Function, Kernel(function, forceinline=True))


def bare_kernel(function: _Function) -> _Function:
    """An `inline_kernel` that can make no array, and so counts no references to those it is given.

    Numba counts with atomic instructions, which cost a short inner loop more than its own work.
    """
    return cast(_Function, Kernel(function, forceinline=True, _nrt=False))
