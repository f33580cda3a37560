"""A linear layer's product on a CPU, at each precision. Nearly all of the scorer's time is spent here."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor], Tensor]  # from (..., inputs) to (..., outputs)
MakeProduct = Callable[[Tensor, Tensor | None], Product]  # from a layer's weight (outputs, inputs) and bias

# On AMD's AVX-512 processors, oneDNN's float32 products are twice as fast as those of torch's default BLAS.
_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def float32_product(weight: Tensor, bias: Tensor | None) -> Product:
    def product(x: Tensor) -> Tensor:
        if _ONEDNN and torch.backends.mkldnn.enabled:
            return functional.linear(x.to_mkldnn(), weight, bias).to_dense()
        return functional.linear(x, weight, bias)

    return product


def bfloat16_product(weight: Tensor, bias: Tensor | None) -> Product:
    """With the weights laid out once as oneDNN wants them, which is what torch's own compiler does."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16())
    rounded_bias = None if bias is None else bias.bfloat16()
    return lambda x: torch.ops.mkldnn._linear_pointwise(x.bfloat16(), packed, rounded_bias, "none", [], "")


@cache
def fastest_product() -> MakeProduct:
    # Older releases of torch cannot say what the processor has, and then float32 is the safe choice.
    found: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    native = found.get("avx512_bf16") or found.get("amx_bf16")
    return bfloat16_product if native and _ONEDNN else float32_product
