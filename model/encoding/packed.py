"""Reading a whole batch as one sequence, by our own attention in place of the transformer's."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from model.core.errors import InputError
from model.encoding.layouts import Block, JointLayout, Layout, SharedLayout
from model.encoding.packing import Batch

# Architectures with absolute positions and plain attention, and their first position.
FIRST_POSITION = {"bert": 0, "distilbert": 0, "electra": 0, "roberta": 2, "xlm-roberta": 2}
# What a transformer may hand to its attention, and that does not change it.
_HARMLESS = {"position_ids", "output_hidden_states", "use_cache"}


class PackedReading:
    def __init__(self, name: str, config: Any, tokenizer: Any, encoding: str) -> None:
        self.layout: type[Layout] = SharedLayout if encoding == "shared" else JointLayout
        self.options: dict[str, Any] = {"attn_implementation": "packed"}
        self.first_position = FIRST_POSITION[config.model_type]
        self.max_positions = config.max_position_embeddings - self.first_position

    def prepare(self, model: Any) -> Any:
        model.pooler = None
        return model

    def __call__(
        self, transformer: Any, batch: Batch, inputs: dict[str, Tensor], every_layer: bool
    ) -> list[Tensor]:
        """From inputs [L] to vectors [L, H]."""
        inputs = inputs | {"position_ids": batch.positions + self.first_position}
        sequence = {name: values[None] for name, values in inputs.items()}
        output = transformer(**sequence, packs=batch.packs, output_hidden_states=every_layer)
        return [state.squeeze(0) for state in output.hidden_states or [output.last_hidden_state]]

    def embed(self, transformer: Any, batch: Batch, inputs: dict[str, Tensor]) -> Tensor:
        """What the first layer is given: [L, H]."""
        inputs = inputs | {"position_ids": batch.positions + self.first_position}
        states = transformer.embeddings(**{name: values[None] for name, values in inputs.items()})
        return getattr(transformer, "embeddings_project", nn.Identity())(states)[0]  # ELECTRA's


def through(layers: Iterable[nn.Module], states: Tensor, batch: Batch) -> Tensor:
    """Run some of a packed transformer's layers on states [L, H]."""
    states = states[None]
    for layer in layers:
        states = layer(states, packs=batch.packs)
    return states[0]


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
    **others: Any,
) -> tuple[Tensor, None]:
    """Attention block by block: it costs the sum of the blocks, not the sequence squared."""
    given = others | {"attention_mask": attention_mask}
    if asked := [
        k for k, v in given.items() if k not in _HARMLESS and v is not None and v is not False
    ]:
        raise InputError(f"the encoder's attention needs {asked[0]}, which packs do not have")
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
