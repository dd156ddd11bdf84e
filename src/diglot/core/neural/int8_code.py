"""Machine code that rounds rows to bytes and multiplies them, generated for this processor.

The usual 8-bit product widens every sum to 32 bits, and with AVX2 alone that can leave it no faster
than float32. Here a 16-bit lane adds up 64 products before it is widened. That is exact, because
rounding keeps each such run of a row short enough: |a · w| ≤ ‖a‖ ‖w‖ < 2¹⁵. Processors that have a
dot-product instruction use it on the same bytes, and get the same integers.
"""

import ctypes
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from llvmlite import binding, ir

BLOCK = 128  # inputs between two widenings: two lanes' runs, which take turns two at a time
QUAD = 4  # inputs that one instruction takes for each output
TILE_ROWS = 6

_ROUNDER = 1.5 * 2**23  # added to a float32, it leaves the nearest whole number in the lowest bits

# Φ(x) ≈ 1/2 + x · P(x²), by least squares up to this size of x. GELU is then off by 2e-4 at most.
_PHI_REACH = 4.0
_PHI = 2.2253042e-8, -1.5713404e-6, 4.7416994e-5, -8.0896644e-4, 8.7500727e-3, -0.0645351, 0.3978751

_BYTE, _SHORT, _INT, _INDEX = map(ir.IntType, (8, 16, 32, 64))
_FLOAT = ir.FloatType()
_ADDRESS = _BYTE.as_pointer()


class Instructions(NamedTuple):
    """One way to multiply. A tile of TILE_ROWS × `vectors` sums fills the registers."""

    capability: str  # what the processor needs, as PyTorch names it
    features: str  # and as LLVM does
    intrinsic: str
    lanes: int  # outputs in a vector
    vectors: int
    offset: int  # added to each input, where the instruction takes it unsigned
    is_narrow: bool = False  # its sums have 16 bits

    @property
    def tile_columns(self) -> int:
        return self.lanes * self.vectors


PLAIN = Instructions("", "", "", 4, 2, 0)
INSTRUCTIONS = (  # the fastest first
    Instructions("avx512_vnni", "+avx512vnni,+avx512bw", "x86.avx512.vpdpbusd.512", 16, 4, 128),
    Instructions("avx_vnni", "+avxvnni", "x86.avx512.vpdpbusd.256", 8, 2, 128),
    Instructions("avx512_bw", "+avx512bw", "x86.avx512.pmaddubs.w.512", 16, 4, 128, is_narrow=True),
    Instructions("avx2", "+avx2", "x86.avx2.pmadd.ub.sw", 8, 2, 128, is_narrow=True),
    Instructions("dot", "+dotprod", "aarch64.neon.sdot.v4i32.v16i8", 4, 4, 0),
)


class Routines(NamedTuple):
    """They take arrays by address, check nothing, and release the GIL."""

    round_rows: Callable[..., None]
    multiply: Callable[..., None]
    engine: Any  # owns their code


@cache
def routines(way: Instructions) -> Routines:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    machine = target.create_target_machine(features=way.features, opt=3, jit=True)
    module = generate(way)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
    engine.finalize_object()

    def function(name: str) -> Callable[..., None]:
        kinds = [
            ctypes.c_void_p if argument.type == _ADDRESS else ctypes.c_int64
            for argument in module.get_global(name).args
        ]
        return ctypes.CFUNCTYPE(None, *kinds)(engine.get_function_address(name))

    return Routines(function("round_rows"), function("multiply"), engine)


def generate(way: Instructions) -> Any:
    module = ir.Module()
    _round_rows(_Writer(module, "round_rows", addresses=3, numbers=5))
    _multiply(_Writer(module, "multiply", addresses=6, numbers=4), way)
    return module


def _round_rows(code: "_Writer") -> None:
    """Divide each row by its own scale, the least that keeps `largest` and a run's `longest`."""
    floats, rounded, scales, rows, blocks, largest, longest, offset = code.function.args
    block, quad = ir.VectorType(_FLOAT, BLOCK), ir.VectorType(_FLOAT, QUAD)
    shift = code.repeat(code.fadd(_FLOAT(_ROUNDER), code.sitofp(offset, _FLOAT)), BLOCK)

    def round_row(row: Any) -> None:
        def start(number: Any) -> Any:
            return code.index(code.add(code.mul(row, blocks), number), BLOCK)

        def measure(number: Any, top: Any, top_run: Any) -> list[Any]:
            values = code.read(floats, start(number), block)
            squares = code.fmul(values, values)
            sums = code.fold(squares, code.fadd, QUAD)
            runs = code.fadd(sums, code.pick(sums, [1, 0, 3, 2]))
            top = code.larger(top, code.fold(squares, code.larger, QUAD))
            return [top, code.larger(top_run, runs)]

        def least_scale(squares: Any, limit: Any) -> Any:
            square = code.extract_element(code.fold(squares, code.larger, 1), _INT(0))
            return code.fdiv(
                code.invoke_named("sqrt.f32", _FLOAT, square), code.sitofp(limit, _FLOAT)
            )

        top, top_run = code.loop(blocks, measure, [quad([1e-24] * QUAD)] * 2)
        scale = code.larger(least_scale(top, largest), least_scale(top_run, longest))
        code.write(scales, row, scale)
        factor = code.repeat(code.fdiv(_FLOAT(1), scale), BLOCK)

        def round_block(number: Any) -> None:
            scaled = code.fmul(code.read(floats, start(number), block), factor)
            bits = code.bitcast(code.fadd(scaled, shift), ir.VectorType(_INT, BLOCK))
            code.write(rounded, start(number), code.trunc(bits, ir.VectorType(_BYTE, BLOCK)))

        code.loop(blocks, round_block)

    code.loop(rows, round_row)
    code.ret_void()


def _multiply(code: "_Writer", way: Instructions) -> None:
    """inputs · weights × both scales + bias, and its GELU if asked. int8.py lays out the arrays."""
    inputs, row_scales, weights, scales, bias, out, row_tiles, column_tiles, blocks, gelu = (
        code.function.args
    )
    ints, floats = ir.VectorType(_INT, way.lanes), ir.VectorType(_FLOAT, way.lanes)
    rows, vectors, quads = range(TILE_ROWS), range(way.vectors), BLOCK // QUAD
    row_quads, columns = code.index(blocks, quads), code.index(column_tiles, way.tile_columns)
    # In memory, which leaves the registers to the sums of one block.
    totals = [code.alloca(ints) for _ in range(TILE_ROWS * way.vectors)]

    def tile(column_tile: Any, row_tile: Any) -> None:
        places = [code.index(row_tile, TILE_ROWS, row) for row in rows]
        starts = [code.mul(place, row_quads) for place in places]

        def add_block(block: Any) -> None:
            first = code.index(code.add(code.mul(column_tile, blocks), block), 1 + quads)

            def line(number: Any) -> list[Any]:
                at = code.add(first, number)
                spots = (code.index(at, way.tile_columns, n * way.lanes) for n in vectors)
                return [code.read(weights, spot, ints) for spot in spots]

            def add_quad(quad: Any, *sums: Any) -> list[Any]:
                own, at = line(code.index(quad, 1, 1)), code.add(code.index(block, quads), quad)
                earlier, added = iter(sums), []
                for start in starts:
                    given = code.repeat(code.read(inputs, code.add(start, at), _INT), way.lanes)
                    added += [_add_products(code, way, next(earlier), given, one) for one in own]
                return added

            sums = code.loop(_INDEX(quads), add_quad, line(_INDEX(0)) * TILE_ROWS)
            for total, own in zip(totals, sums, strict=True):
                code.store(code.add(code.load(total), _widened(code, way, own)), total)

        for total in totals:
            code.store(ints(None), total)
        code.loop(blocks, add_block)
        with code.if_else(code.trunc(gelu, ir.IntType(1))) as (asked, not_asked):
            with asked:
                finish(column_tile, places, partial(_gelu, code))
            with not_asked:
                finish(column_tile, places, lambda values: values)

    def finish(column_tile: Any, places: list[Any], activate: Callable[[Any], Any]) -> None:
        for number, total in enumerate(totals):
            row, vector = divmod(number, way.vectors)
            column = code.index(column_tile, way.tile_columns, vector * way.lanes)
            row_scale = code.repeat(code.read(row_scales, places[row], _FLOAT), way.lanes)
            scale = code.fmul(row_scale, code.read(scales, column, floats))
            product = code.fmul(code.sitofp(code.load(total), floats), scale)
            result = activate(code.fadd(product, code.read(bias, column, floats)))
            code.write(out, code.add(code.mul(places[row], columns), column), result)

    code.loop(column_tiles, lambda column: code.loop(row_tiles, lambda row: tile(column, row)))
    code.ret_void()


def _add_products(code: "_Writer", way: Instructions, sums: Any, inputs: Any, weights: Any) -> Any:
    """Each 32 bits of `sums` get the products of the four bytes in that place."""
    count = QUAD * way.lanes
    operands = [code.bitcast(one, ir.VectorType(_BYTE, count)) for one in (inputs, weights)]
    if way.is_narrow:
        shorts = ir.VectorType(_SHORT, count // 2)
        products = code.invoke_named(way.intrinsic, shorts, *operands)
        return code.bitcast(code.add(code.bitcast(sums, shorts), products), sums.type)
    if way.intrinsic.startswith("x86"):  # as words, which old and new versions of LLVM both read
        return code.invoke_named(way.intrinsic, sums.type, sums, inputs, weights)
    if way.intrinsic:
        return code.invoke_named(way.intrinsic, sums.type, sums, *operands)
    products = code.mul(*(code.sext(one, ir.VectorType(_INT, count)) for one in operands))
    for first in range(QUAD):
        sums = code.add(sums, code.pick(products, range(first, count, QUAD)))
    return sums


def _widened(code: "_Writer", way: Instructions, sums: Any) -> Any:
    if not way.is_narrow:
        return sums
    half = sums.type([16] * way.lanes)
    return code.add(code.ashr(sums, half), code.ashr(code.shl(sums, half), half))


def _gelu(code: "_Writer", values: Any) -> Any:
    def constant(number: float) -> Any:
        return values.type([number] * values.type.count)

    floor = constant(-_PHI_REACH)
    raised = code.larger(values, floor)
    near = code.fneg(code.larger(code.fneg(raised), floor))
    square, (total, *others) = code.fmul(near, near), map(constant, _PHI)
    for coefficient in others:
        total = code.fadd(code.fmul(total, square), coefficient)
    return code.fmul(raised, code.fadd(code.fmul(total, near), constant(0.5)))


class _Writer(ir.IRBuilder):  # type: ignore[misc]
    """Writes one function, which takes addresses and then whole numbers."""

    def __init__(self, module: Any, name: str, addresses: int, numbers: int) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_ADDRESS] * addresses + [_INDEX] * numbers)
        super().__init__(ir.Function(module, kind, name).append_basic_block())

    def loop(self, count: Any, body: Callable[..., Any], initial: Sequence[Any] = ()) -> Any:
        """`values = body(n, *values)` for n in range(count), which must not be empty."""
        before, inside, after = self.block, self.append_basic_block(), self.append_basic_block()
        self.branch(inside)
        self.position_at_end(inside)
        first = [_INDEX(0), *initial]
        current = [self.phi(value.type) for value in first]
        results = body(*current) or []
        following = [self.add(current[0], _INDEX(1)), *results]
        for value, start, then in zip(current, first, following, strict=True):
            value.add_incoming(start, before)
            value.add_incoming(then, self.block)
        self.cbranch(self.icmp_signed("<", following[0], count), inside, after)
        self.position_at_end(after)
        return results

    def index(self, number: Any, times: int, plus: int = 0) -> Any:
        return self.add(self.mul(number, _INDEX(times)), _INDEX(plus))

    def read(self, array: Any, index: Any, kind: Any) -> Any:
        return self.load(self._address(array, index, kind), align=1)

    def write(self, array: Any, index: Any, value: Any) -> None:
        self.store(value, self._address(array, index, value.type), align=1)

    def _address(self, array: Any, index: Any, kind: Any) -> Any:
        element = kind.element if isinstance(kind, ir.VectorType) else kind
        address = self.gep(self.bitcast(array, element.as_pointer()), [index])
        return self.bitcast(address, kind.as_pointer())

    def invoke_named(self, name: str, result: Any, *arguments: Any) -> Any:
        name, kind = f"llvm.{name}", ir.FunctionType(result, [one.type for one in arguments])
        function = self.module.globals.get(name) or ir.Function(self.module, kind, name)
        return self.call(function, arguments)

    def pick(self, vector: Any, places: Sequence[int]) -> Any:
        return self.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(list(places)))

    def repeat(self, value: Any, count: int) -> Any:
        single = self.insert_element(ir.VectorType(value.type, 1)(None), value, _INT(0))
        return self.pick(single, [0] * count)

    def fold(self, vector: Any, join: Callable[[Any, Any], Any], count: int) -> Any:
        """Join a vector's halves until it has `count` values."""
        while (size := vector.type.count) > count:
            halves = range(size // 2), range(size // 2, size)
            vector = join(*(self.pick(vector, half) for half in halves))
        return vector

    def larger(self, one: Any, other: Any) -> Any:
        return self.select(self.fcmp_ordered(">", one, other), one, other)
