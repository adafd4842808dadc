"""Running a small two-way GRU over long, padded rows, where the cost is the number of steps."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def packed_states(gru: nn.GRU, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
    """[n, T, F] to [n, T, 2H], in the form that cuDNN runs fast."""
    packed = pack_padded_sequence(inputs, list(lengths), True, enforce_sorted=False)
    # Unsorted by hand, since padding would read the order back from the device.
    ranked, _ = gru(PackedSequence(packed.data, packed.batch_sizes))
    states, _ = pad_packed_sequence(ranked, True, total_length=inputs.shape[1])
    return states[packed.unsorted_indices]


def side_by_side_states(gru: nn.GRU, inputs: Tensor, mask: Tensor) -> Tensor:
    """The same inside the mask [n, T], for a CPU, which pays for every step and for packing.

    Both directions take each step together, as one GRU of twice the width over a row and its
    mirror image. Padding comes last in both, so it reaches no state that is read.
    """
    places = torch.arange(mask.shape[1])
    mirror = torch.where(mask, mask.sum(-1, keepdim=True) - 1 - places, places)[..., None]
    start = inputs.new_zeros(1, len(inputs), 2 * gru.hidden_size)
    for layer in range(gru.num_layers):
        if layer:
            inputs = nn.functional.dropout(inputs, gru.dropout, gru.training)
        both = torch.cat([inputs, inputs.take_along_dim(mirror, 1)], -1)
        weights = [_both_ways(gru, f"{name}_l{layer}") for name in _WEIGHTS]
        states, _ = torch.gru(both, start, weights, True, 1, 0.0, gru.training, False, True)
        ahead, back = states.chunk(2, -1)
        inputs = torch.cat([ahead, back.take_along_dim(mirror, 1)], -1)
    return inputs


def _both_ways(gru: nn.GRU, name: str) -> Tensor:
    """The two directions' weights, gate by gate, with no link between them."""
    ahead, back = getattr(gru, name), getattr(gru, f"{name}_reverse")
    gates = zip(ahead.chunk(3), back.chunk(3), strict=True)
    return torch.cat([torch.block_diag(*g) if ahead.dim() == 2 else torch.cat(g) for g in gates])
