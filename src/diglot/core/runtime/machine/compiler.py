"""A kernel and its argument types into one object file.

Left alone, Numba optimises and emits every function that a kernel calls, and then does both again
for each caller. Here it only writes LLVM's code, and the whole is optimised once.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from graphlib import TopologicalSorter
from pkgutil import resolve_name
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import nrtdynmod, rtsys
from numpy.lib.format import descr_to_dtype

from diglot.core.runtime.machine.boundary import build_entry
from diglot.core.runtime.machine.loading import Code
from diglot.core.runtime.machine.signatures import Signature
from diglot.core.runtime.machine.sources import KernelSource


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile a function again for each constant that it is called with."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)


@cache
def dispatcher_of(kernel: KernelSource) -> Any:
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    options |= kernel.options
    return _Dispatcher(kernel.function, targetoptions={"error_model": "numpy", **options})


def compile_kernel(kernel: KernelSource, signature: Signature, name: str) -> Code:
    with global_compiler_lock, _without_collection():
        module, constants = _optimised(kernel, signature, name)
        return Code(name, _codegen()._tm.emit_object(module), constants)


def assembly(kernel: KernelSource, signature: Signature) -> str:
    """For reading what the processor will run."""
    with global_compiler_lock:
        return str(_codegen()._tm.emit_assembly(_optimised(kernel, signature, "entry")[0]))


def _optimised(
    kernel: KernelSource, signature: Signature, name: str
) -> tuple[Any, tuple[Any, ...]]:
    """LLVM's module, in which only the entry is public, and the constants that the entry needs."""
    dispatcher, kinds = dispatcher_of(kernel), tuple(_type_of(signature))
    with _drafting():
        dispatcher.compile(kinds)
        compiled, whole = dispatcher.overloads[kinds], _Draft(_codegen(), name)
        whole.add_linking_library(compiled.library)
        with cpu_target.target_context.push_code_library(whole):
            constants = build_entry(entry := whole.create_ir_module(name), name, compiled)
        whole.add_ir_module(entry)
    module = whole._get_module_for_linking()
    _hide_all_but(name, module)
    _prune_counts(module)
    module.link_in(_counting(), preserve=True)
    _hide_all_but(name, module)
    passes, builder = _codegen()._module_pass_manager()
    passes.run(module, builder)
    return module, constants


def _type_of(signature: Signature) -> Any:
    match signature:
        case ["array", dtype, dimensions, is_contiguous]:
            items = numba.from_dtype(descr_to_dtype(dtype))
            return numba.types.Array(items, dimensions, "C" if is_contiguous else "A")
        case [name, *items]:
            return numba.types.BaseTuple.from_types(list(map(_type_of, items)), resolve_name(name))
    return numba.from_dtype(np.dtype(signature)) if signature else numba.types.none


def _hide_all_but(name: str, module: Any) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "external" if value.name == name else "internal"


def _prune_counts(module: Any) -> None:
    """Drop the reference counts that cancel. Numba's pass needs them as calls, in simple code."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_refprune_pass()
    passes.run(module, _codegen()._pass_builder())


@cache
def _counting() -> Any:
    """Numba's reference counts, free to be pasted in, so that for borrowed arrays they vanish."""
    module, _ = nrtdynmod.create_nrt_module(cpu_target.target_context)
    for function in module.functions:
        function.attributes.discard("noinline")
    return llvm.parse_assembly(str(module))


@cache
def _codegen() -> Any:
    cpu_target.target_context.refresh()
    return cpu_target.target_context.codegen()


@contextmanager
def _without_collection() -> Iterator[None]:
    """Numba makes a great many objects, and frees few."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _drafting() -> Iterator[None]:
    """Only under Numba's lock, so that a program's own use of Numba is not touched."""
    codegen = _codegen()
    codegen._library_class = _Draft
    try:
        yield
    finally:
        del codegen._library_class


class _Draft(JITCodeLibrary):  # type: ignore[misc]
    """One function's code as Numba wrote it. It can be linked into another, but not run."""

    @property
    def codegen(self) -> Any:
        return _NoEngine(self._codegen)

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        order: TopologicalSorter[Any] = TopologicalSorter({self: ()})
        waiting, seen = [self], {self}
        for caller in waiting:
            for callee in set(caller._linking_libraries) - {rtsys.library, caller}:
                order.add(callee, caller)
                waiting += [callee] * (isinstance(callee, _Draft) and callee not in seen)
                seen.add(callee)
        module = self._own_code.clone()
        for library in list(order.static_order())[1:]:
            is_draft = isinstance(library, _Draft)
            code = library._own_code if is_draft else library._get_module_for_linking()
            module.link_in(code, preserve=True)
        return module

    @cached_property
    def _own_code(self) -> Any:
        return super()._get_module_for_linking()


class _NoEngine:
    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass
