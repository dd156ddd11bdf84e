"""The instructions behind the names in `lanes.py`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros  # noqa: F401
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, overload, register_model

from diglot.core.runtime.lanes import LANES

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic

_INDEX = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INDEX, LANES)
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def type_of(name: str) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(globals()[name])


def _is_flat(array: Any, dtype: Any) -> bool:
    return bool(array.ndim == 1 and array.layout == "C" and array.dtype == dtype)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """The address of `array[start : start + LANES]`, for the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = arguments[1]
    if config.BOUNDSCHECK:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(order))


def _repeat(builder: Any, value: Any, vector: Any) -> Any:
    return _shuffle(builder, builder.insert_element(vector(None), value, _INDEX(0)), [0] * LANES)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + LANES]` of a flat float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _FLOATS), align=4)

    return (_lanes(array, types.intp), generate) if _is_flat(array, types.float32) else None


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, _FLOATS)
        builder.store(arguments[2], address, align=4)

    signature = types.void(array, types.intp, _lanes)
    return (signature, generate) if _is_flat(array, types.float32) else None


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeat(builder, arguments[0], _FLOATS)

    return _lanes(types.float32), generate


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for half in (8, 4, 2, 1):
            sums = builder.fadd(sums, _shuffle(builder, sums, [n ^ half for n in range(LANES)]))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_lanes), generate


@intrinsic
def positive_part(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", arguments[0], _FLOATS(None))
        return builder.select(is_positive, arguments[0], _FLOATS(None))

    return _lanes(_lanes), generate


@intrinsic
def shared_bits(_: Any, array: Any, start: Any, bits: Any) -> Any:
    """How many of `bits` are set in each of `array[start : start + LANES]`, a uint64 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.load(_address(context, builder, signature, arguments, _WORDS), align=8)
        count = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_WORDS, [_WORDS]), f"llvm.ctpop.v{LANES}i64"
        )
        counts = builder.call(count, [builder.and_(words, _repeat(builder, arguments[2], _WORDS))])
        return builder.sitofp(builder.trunc(counts, ir.VectorType(_INDEX, LANES)), _FLOATS)

    signature = _lanes(array, types.intp, types.uint64)
    return (signature, generate) if _is_flat(array, types.uint64) else None


@intrinsic
def probe_table(_: Any, keys: Any, start: Any, slots: Any, first: Any, mask: Any, step: Any) -> Any:
    """The values of `keys[start : start + LANES]` in an ordered hash table, or 0 where absent.

    The table is `slots[first : first + mask + 1]`, each an int32 key below a float32 value. A key's
    search starts at `key & mask`, and moves on by `step` for as long as it meets smaller keys.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wanted = builder.load(_address(context, builder, signature, arguments, _INTS), align=4)
        table = context.make_array(signature.args[2])(context, builder, arguments[2])
        if config.BOUNDSCHECK:
            cgutils.do_boundscheck(context, builder, builder.add(*arguments[3:5]), table.nitems)
        base = builder.gep(table.data, [arguments[3]])
        masks, steps = (_repeat(builder, builder.trunc(a, _INDEX), _INTS) for a in arguments[4:])
        probes = cgutils.alloca_once_value(builder, builder.and_(wanted, masks))
        search, done = builder.append_basic_block("search"), builder.append_basic_block("done")
        builder.branch(search)
        builder.position_at_end(search)
        places = builder.load(probes)
        entries = _gather(builder, base, places)
        found = builder.trunc(entries, _INTS)
        moving = builder.icmp_signed("<", found, wanted)
        onward = builder.and_(builder.add(places, steps), masks)
        builder.store(builder.select(moving, onward, places), probes)
        bits = builder.bitcast(moving, ir.IntType(LANES))
        builder.cbranch(builder.icmp_unsigned("!=", bits, bits.type(0)), search, done)
        builder.position_at_end(done)
        values = builder.trunc(builder.lshr(entries, _WORDS([32] * LANES)), _INTS)
        is_hit = builder.icmp_signed("==", found, wanted)
        return builder.select(is_hit, builder.bitcast(values, _FLOATS), _FLOATS(None))

    signature = _lanes(keys, types.intp, slots, types.intp, types.intp, types.intp)
    is_typed = _is_flat(keys, types.int32) and _is_flat(slots, types.int64)
    return (signature, generate) if is_typed else None


def _gather(builder: Any, base: Any, places: Any) -> Any:
    """Lane by lane, which every processor can do and which beats AVX-512's own gather."""
    entries = _WORDS(None)
    for lane in map(_INDEX, range(LANES)):
        place = builder.zext(builder.extract_element(places, lane), ir.IntType(64))
        entries = builder.insert_element(entries, builder.load(builder.gep(base, [place])), lane)
    return entries


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` of a flat array into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])

    return types.void(array, types.intp), generate


@intrinsic
def copy_bytes(_: Any, source: Any, start: Any, target: Any, to: Any) -> Any:
    """COPIED_BYTES from one flat uint8 array to another, so that a short string needs no loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        origin = _address(context, builder, signature, arguments, _BYTES)
        goal = _address(context, builder, types.void(*signature.args[2:]), arguments[2:], _BYTES)
        builder.store(builder.load(origin, align=1), goal, align=1)

    is_typed = _is_flat(source, types.uint8) and _is_flat(target, types.uint8)
    return (types.void(source, types.intp, target, types.intp), generate) if is_typed else None


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            one, other = arguments
            if right != _lanes:
                other = _repeat(builder, other, _FLOATS)
            return getattr(builder, instruction)(one, other, flags=("contract",))

        return _lanes(_lanes, _lanes if right == _lanes else types.float32), generate

    def select(left, right):  # type: ignore[no-untyped-def]  # Numba compares the annotations
        return (lambda left, right: apply(left, right)) if left == _lanes else None

    for function in operators:
        overload(function)(select)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
