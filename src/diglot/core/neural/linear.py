"""The layer in which an encoder spends its time."""

import platform
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from diglot.core.neural.int8 import Int8Layer

_MKLDNN: Any = torch.backends.mkldnn
_ONEDNN = _MKLDNN.is_available() and platform.machine() in ("x86_64", "AMD64")


class Linear(nn.Linear):
    """A linear layer that is faster on a CPU when it does not learn."""

    _halved: Tensor | None = None
    _int8: Int8Layer | None = None

    def set_precision(self, precision: str) -> None:
        self._halved = self.weight.detach().bfloat16() if precision == "bfloat16" else None
        self._int8 = Int8Layer(self.weight.detach(), self.bias) if precision == "int8" else None

    def forward(self, states: Tensor, *, gelu: bool = False) -> Tensor:
        # Seeded dropout takes one batch at a time, which would leave int8 a single core.
        if self._int8 and not self.training:
            return self._int8(states, gelu=gelu)
        result = self._in_floats(states)
        return functional.gelu(result) if gelu else result

    def _in_floats(self, states: Tensor) -> Tensor:
        if states.requires_grad or self.weight.requires_grad or not states.is_cpu:
            return super().forward(states)
        if self._halved is not None:
            product = functional.linear(states.bfloat16(), self._halved).float()
            return product if self.bias is None else product.add_(self.bias)
        if not _ONEDNN:
            return super().forward(states)
        # PyTorch's default here is MKL, which is half as fast on AMD processors.
        fused: Tensor = torch.ops.mkldnn._linear_pointwise(
            states, self.weight, self.bias, "none", [], ""
        )
        return fused
