"""A model's two towers on a CPU, doing no more work than they must.

They differ from open_clip's own `forward` in four ways. The matrix products are those of products.py, while
residuals and layer norms stay in float32. The last block computes only the token that is pooled. Attention in
bfloat16 is two plain products. And where a text's attention is causal, its padding is cut off first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .products import MakeProduct, Product, float32_product

Tower = Callable[[Tensor], Tensor]


def image_tower(visual: Any, product: MakeProduct) -> Tower:
    """From normalised pixels (picture, row, column, channel) to embeddings (picture, dimension)."""
    return _timm_image_tower(visual.trunk, product) if hasattr(visual, "trunk") else _clip_image_tower(visual, product)


def text_tower(network: Any, product: MakeProduct) -> Tower:
    """From padded tokens (text, token) to embeddings (text, dimension)."""
    causal = not hasattr(network, "text")  # CLIP's is; SigLIP's, which is a module of its own, is not
    text = network if causal else network.text
    blocks = [_clip_block(layer, product) for layer in text.transformer.resblocks]

    def encode(tokens: Tensor) -> Tensor:
        # CLIP pools at its end-of-text token, which has the highest id, and SigLIP at the last place.
        ends = tokens.argmax(dim=1) if causal else torch.full((len(tokens),), tokens.shape[1] - 1)
        length = int(ends.max()) + 1
        x = text.token_embedding.weight[tokens[:, :length]] + text.positional_embedding[:length]
        x = _norm(_transform(x, blocks, ends, causal), text.ln_final)
        embeddings: Tensor = x @ text.text_projection if causal else text.text_projection(x)
        return embeddings

    return encode


def _clip_image_tower(visual: Any, product: MakeProduct) -> Tower:
    blocks = [_clip_block(layer, product) for layer in visual.transformer.resblocks]

    def encode(pixels: Tensor) -> Tensor:
        patches = _embed_patches(pixels, visual.conv1)  # (picture, patch, width)
        x = torch.cat([visual.class_embedding.expand(len(pixels), 1, -1), patches], dim=1)
        x = _norm(x + visual.positional_embedding, visual.ln_pre)
        x = _transform(x, blocks, pooled=torch.zeros(len(pixels), dtype=torch.long))  # (picture, width)
        return torch.matmul(_norm(x, visual.ln_post), visual.proj)

    return encode


def _timm_image_tower(trunk: Any, product: MakeProduct) -> Tower:
    blocks = [_timm_block(layer, product) for layer in trunk.blocks]

    def encode(pixels: Tensor) -> Tensor:
        x = _embed_patches(pixels, trunk.patch_embed.proj) + trunk.pos_embed  # (picture, patch, width)
        x = _norm(_transform(x, blocks), trunk.norm)
        with torch.autocast("cpu", torch.bfloat16, enabled=product is not float32_product):
            pooled: Tensor = trunk.attn_pool(x)
        return pooled

    return encode


def _embed_patches(pixels: Tensor, convolution: Any) -> Tensor:
    """A convolution whose stride is its size is one product, of each patch's pixels in a row."""
    size = convolution.weight.shape[-1]
    across = pixels.shape[1] // size
    patches = pixels.reshape(-1, across, size, across, size, 3).permute(0, 1, 3, 5, 2, 4)
    rows = patches.reshape(len(pixels), across * across, 3 * size * size)
    return float32_product(convolution.weight.flatten(1), convolution.bias, "none")(rows)


@dataclass(frozen=True)
class _Block:
    """One transformer layer, under the same names whichever library built it."""

    heads: int
    attention_norm: Any
    query_key_value: Product
    attention_out: Product
    mlp_norm: Any
    widen: Product  # and the activation
    narrow: Product


def _clip_block(layer: Any, product: MakeProduct) -> _Block:
    attention, mlp = layer.attn, layer.mlp
    return _Block(
        heads=attention.num_heads,
        attention_norm=layer.ln_1,
        query_key_value=product(attention.in_proj_weight, attention.in_proj_bias, "none"),
        attention_out=product(attention.out_proj.weight, attention.out_proj.bias, "none"),
        mlp_norm=layer.ln_2,
        widen=product(mlp.c_fc.weight, mlp.c_fc.bias, "gelu" if isinstance(mlp.gelu, torch.nn.GELU) else "quick_gelu"),
        narrow=product(mlp.c_proj.weight, mlp.c_proj.bias, "none"),
    )


def _timm_block(layer: Any, product: MakeProduct) -> _Block:
    attention, mlp = layer.attn, layer.mlp
    return _Block(
        heads=attention.num_heads,
        attention_norm=layer.norm1,
        query_key_value=product(attention.qkv.weight, attention.qkv.bias, "none"),
        attention_out=product(attention.proj.weight, attention.proj.bias, "none"),
        mlp_norm=layer.norm2,
        widen=product(mlp.fc1.weight, mlp.fc1.bias, "gelu"),
        narrow=product(mlp.fc2.weight, mlp.fc2.bias, "none"),
    )


def _transform(x: Tensor, blocks: Sequence[_Block], pooled: Tensor | None = None, causal: bool = False) -> Tensor:
    """Run every block on (row, token, width). With `pooled`, return only each row's token at that place."""
    rows = torch.arange(len(x))
    for block in blocks:
        attended = _attend(block, _norm(x, block.attention_norm), causal)
        if pooled is not None and block is blocks[-1]:
            x, attended = x[rows, pooled], attended[rows, pooled]
        x += block.attention_out(attended)
        x += block.narrow(block.widen(_norm(x, block.mlp_norm)))
    return x


def _attend(block: _Block, x: Tensor, causal: bool) -> Tensor:
    parts = block.query_key_value(x).unflatten(2, (3, block.heads, -1))
    query, key, value = parts.permute(2, 0, 3, 1, 4)  # each (row, head, token, width / heads)
    if query.dtype == torch.bfloat16 and not causal:  # twice as fast as torch's fused attention at these lengths
        likeness = (query * query.shape[-1] ** -0.5) @ key.contiguous().transpose(2, 3)
        mixed = likeness.softmax(dim=-1) @ value
    else:
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=causal)
    return torch.flatten(mixed.transpose(1, 2), 2)


def _norm(x: Tensor, layer: Any) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], layer.weight, layer.bias, layer.eps)
