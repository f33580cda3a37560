"""Inference through the two towers of an open_clip model, doing no more work than it must.

It differs from the model's own `forward` in three ways. The last block computes only the token
that is pooled. Only the blocks' products run in `dtype`: pixels, residuals and layer norms
stay in float32, which keeps half precision close to the exact result. And float32 products on
an AVX-512 processor go through oneDNN, which is twice as fast as the default BLAS on AMD's.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
_QUICK_GELU = 1.702


def encode_pixels(network: Any, pixels: Tensor, dtype: torch.dtype) -> Tensor:
    """Unit embeddings of normalised pixels, laid out as (image, row, column, channel)."""
    visual = network.visual
    kernel = visual.conv1.weight
    count, patch = len(pixels), kernel.shape[-1]
    side = pixels.shape[1] // patch
    patches = pixels.reshape(count, side, patch, side, patch, 3).permute(0, 1, 3, 5, 2, 4)
    x = _linear(patches.reshape(count, side * side, -1), kernel.flatten(1), None)
    x = torch.cat([visual.class_embedding.expand(count, 1, -1), x], dim=1)
    x = _norm(x + visual.positional_embedding, visual.ln_pre)
    first = torch.zeros(count, dtype=torch.long, device=x.device)
    x = _transform(x, visual.transformer, first, dtype, causal=False)
    return functional.normalize(_norm(x, visual.ln_post) @ visual.proj)


def encode_tokens(network: Any, tokens: Tensor, dtype: torch.dtype) -> Tensor:
    """Unit embeddings of token rows. Attention is causal, so the padding is cut off first."""
    ends = tokens.argmax(dim=1)  # end-of-text has the highest id
    length = int(ends.max()) + 1
    x = network.token_embedding.weight[tokens[:, :length]] + network.positional_embedding[:length]
    x = _transform(x, network.transformer, ends, dtype, causal=True)
    return functional.normalize(_norm(x, network.ln_final) @ network.text_projection)


def _transform(x: Tensor, transformer: Any, pooled: Tensor, dtype: torch.dtype, causal: bool) -> Tensor:
    """Run every block, and return each row's token at the position `pooled`."""
    count, length, width = x.shape
    rows = torch.arange(count, device=x.device)
    for block in transformer.resblocks:
        attention, mlp = block.attn, block.mlp
        h = _linear(_norm(x, block.ln_1).to(dtype), attention.in_proj_weight, attention.in_proj_bias)
        query, key, value = h.view(count, length, 3, attention.num_heads, -1).permute(2, 0, 3, 1, 4)
        h = functional.scaled_dot_product_attention(query, key, value, is_causal=causal)
        h = h.transpose(1, 2).reshape(count, length, width)
        if block is transformer.resblocks[-1]:
            x, h = x[rows, pooled], h[rows, pooled]
        x += _linear(h, attention.out_proj.weight, attention.out_proj.bias)
        # QuickGELU(h) = SiLU(1.702 h) / 1.702, which needs no second tensor of that size.
        h = _linear(_norm(x, block.ln_2).to(dtype), mlp.c_fc.weight, mlp.c_fc.bias)
        h = functional.silu(h.mul_(_QUICK_GELU), inplace=True)
        x.add_(_linear(h, mlp.c_proj.weight, None), alpha=1 / _QUICK_GELU).add_(mlp.c_proj.bias)
    return x


def _norm(x: Tensor, layer: Any) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], layer.weight, layer.bias, layer.eps)


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    weight, bias = weight.to(x.dtype), None if bias is None else bias.to(x.dtype)
    if _ONEDNN and x.is_cpu and x.dtype == torch.float32 and torch.backends.mkldnn.enabled:
        return functional.linear(x.to_mkldnn(), weight, bias).to_dense()
    return functional.linear(x, weight, bias)
