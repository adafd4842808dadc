"""The attention that reads packs, which `transformers` calls in place of its own."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from model.encoding.layouts import Block


def packed_attention(
    module: nn.Module,
    query: Tensor,  # [1, heads, L, D], as are key and value
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    packs: list[list[Block]],
    dropout: float = 0.0,
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    """Attention block by block: it costs the sum of the blocks, not the sequence squared."""
    lengths = [sum(block.size for block in pack) for pack in packs]
    queries = iter(query.split([block.size for pack in packs for block in pack], dim=2))
    outputs = [
        _attend(
            next(queries),
            keys[:, :, block.keys],
            values[:, :, block.keys],
            block.mask,
            dropout,
            scaling,
        ).transpose(1, 2)
        for pack, keys, values in zip(
            packs, key.split(lengths, dim=2), value.split(lengths, dim=2), strict=True
        )
        for block in pack
    ]
    return torch.cat(outputs, dim=1), None  # [1, L, heads, D]


def _attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float, scale: float
) -> Tensor:
    if not (query.is_cpu and query.dtype == torch.bfloat16 and query.requires_grad):
        return scaled_dot_product_attention(query, key, value, mask, dropout, scale=scale)
    # On the CPU in bf16, the fused kernel's backward pass takes three times as long as this.
    scores = (query * scale) @ key.mT  # [1, heads, queries, keys]
    if mask is not None:
        scores += torch.where(mask, 0, -torch.inf).to(scores.dtype)
    return nn.functional.dropout(scores.softmax(-1), dropout) @ value


AttentionInterface.register("packed", packed_attention)
