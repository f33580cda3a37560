"""A linear layer's product on a CPU, at each precision. Nearly all of the scorer's time is spent here."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional

Activation = Literal["none", "gelu", "quick_gelu"]
Product = Callable[[Tensor], Tensor]  # from (..., inputs) to (..., outputs)
MakeProduct = Callable[[Tensor, Tensor, Activation], Product]  # from a layer's weight (outputs, inputs) and bias

_QUICK_GELU = 1.702  # OpenAI's activation is x · sigmoid(1.702 x), which is silu(1.702 x) / 1.702
# On AMD's AVX-512 processors, oneDNN's float32 products are twice as fast as those of torch's default BLAS.
_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def float32_product(weight: Tensor, bias: Tensor | None, activation: Activation) -> Product:
    def product(x: Tensor) -> Tensor:
        if _ONEDNN and torch.backends.mkldnn.enabled:
            y = functional.linear(x.to_mkldnn(), weight, bias).to_dense()
        else:
            y = functional.linear(x, weight, bias)
        if activation == "quick_gelu":
            return functional.silu(y.mul_(_QUICK_GELU), inplace=True).mul_(1 / _QUICK_GELU)
        return functional.gelu(y) if activation == "gelu" else y

    return product


def bfloat16_product(weight: Tensor, bias: Tensor, activation: Activation) -> Product:
    """As torch's own compiler does it: the weights are laid out once for oneDNN, which also applies the activation."""
    scale, fused = (_QUICK_GELU, "swish") if activation == "quick_gelu" else (1, activation)
    packed = torch.ops.mkldnn._reorder_linear_weight((scale * weight).bfloat16())
    rounded_bias = (scale * bias).bfloat16()

    def product(x: Tensor) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x.bfloat16(), packed, rounded_bias, fused, [], "none")
        return y if scale == 1 else y.mul_(1 / scale)

    return product


@cache
def fastest_product() -> MakeProduct:
    # Older releases of torch cannot say what the processor has, and then float32 is the safe choice.
    found: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    native = found.get("avx512_bf16") or found.get("amx_bf16")
    return bfloat16_product if native and _ONEDNN else float32_product
