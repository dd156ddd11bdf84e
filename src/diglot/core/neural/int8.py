"""A linear layer in 8-bit integers. Each token has its own scale, so its batch does not matter."""

import torch
from torch import Tensor
from torch.nn import functional

from diglot.core.neural.int8_code import (
    BLOCK,
    INSTRUCTIONS,
    PLAIN,
    QUAD,
    TILE_ROWS,
    Instructions,
    routines,
)

# The largest value, and the greatest length of a run. Two products fit 16 bits even with the
# inputs' offset (2 × 255 × 64). So does a run, which rounding lengthens by 4 at most (200 × 163).
_INPUT_LIMITS = 127, 196
_WEIGHT_LIMITS = 64, 159


def available() -> list[Instructions]:
    """What this processor can run, the fastest first."""
    capabilities = torch.cpu.get_capabilities()
    return [*(way for way in INSTRUCTIONS if capabilities.get(way.capability)), PLAIN]


def is_fast() -> bool:
    return available()[0] is not PLAIN


class Int8Layer:
    def __init__(
        self, weight: Tensor, bias: Tensor | None, way: Instructions | None = None
    ) -> None:
        self._way = way = way or available()[0]
        self._outputs, self._inputs = weight.shape
        rounded, self._scales = self._rounded(weight, way.tile_columns, _WEIGHT_LIMITS, 0)
        self._bias = weight.new_zeros(len(rounded))
        if bias is not None:
            self._bias[: self._outputs] = bias
        # Each block begins with what cancels the inputs' offset. A narrow sum may wrap around on
        # the way, since only its last value counts.
        runs = rounded.view(len(rounded), -1, BLOCK // QUAD, QUAD).sum(2, dtype=torch.int16)
        starts = -way.offset * torch.unflatten(runs, 2, (2, 2)).sum(3, dtype=torch.int32)
        starts = starts.short().view(torch.int32) if way.is_narrow else starts.sum(2, True).int()
        quads = torch.unflatten(rounded.view(torch.int32), 1, (-1, BLOCK // QUAD))
        blocks = torch.cat([starts, quads], 2)
        # [tile, block, start and quads, column]: the order in which they are read
        self._weights = (
            torch.unflatten(blocks, 0, (-1, way.tile_columns)).movedim(1, 3).contiguous()
        )

    def __call__(self, states: Tensor, *, gelu: bool = False) -> Tensor:
        rows = states.reshape(-1, states.shape[-1])
        rounded, scales = self._rounded(rows, TILE_ROWS, _INPUT_LIMITS, self._way.offset)
        out = scales.new_empty(rounded.shape[0], self._bias.shape[0])
        arrays = rounded, scales, self._weights, self._scales, self._bias, out
        sizes = rounded.shape[0] // TILE_ROWS, *self._weights.shape[:2]
        routines(self._way).multiply(*map(Tensor.data_ptr, arrays), *sizes, gelu)
        return out[: rows.shape[0], : self._outputs].view(*states.shape[:-1], -1)

    def _rounded(
        self, rows: Tensor, multiple: int, limits: tuple[int, int], offset: int
    ) -> tuple[Tensor, Tensor]:
        """Bytes and each row's scale, padded to whole blocks and to a `multiple` of rows."""
        count, width = rows.shape
        if width != self._inputs or not count or not rows.is_cpu:  # the machine code checks nothing
            raise ValueError(f"a layer of {self._inputs} inputs got {rows.shape} on {rows.device}")
        missing = -width % BLOCK
        rows = (functional.pad(rows, (0, missing)) if missing else rows).float().contiguous()
        scales = rows.new_zeros(count + -count % multiple)  # so the added rows' bytes count for 0
        rounded = rows.new_empty(scales.shape[0], width + missing, dtype=torch.int8)
        addresses = map(Tensor.data_ptr, (rows, rounded, scales))
        routines(self._way).round_rows(*addresses, count, rows.shape[1] // BLOCK, *limits, offset)
        return rounded, scales
