"""The paired objective, for any model. It needs torch and nothing else of this package.

Where two inputs share a latent decision, the model's two outputs for it should agree. Shapes: n
pairs, K entries of an output; any dimensions between the two are summed over.
"""

import math
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

# Two outputs and a mask, each [..., K], to a loss [...] that is zero where they agree.
Agreement = Callable[[Tensor, Tensor, Tensor], Tensor]

_LOWEST = -1e4  # stands for a score of -inf, which would make gradients NaN
_PADDING = -1e30  # takes no share of a softmax, even beside that
_LOG_FLOOR = math.log(1e-20)  # of the paper's least probability


def symmetric_kl(first: Tensor, second: Tensor, mask: Tensor) -> Tensor:
    """KL(a || b) + KL(b || a), the paper's choice, for logits or log-probabilities."""
    a, b = _log_distribution(first, mask), _log_distribution(second, mask)
    return ((a.exp() - b.exp()) * (a - b)).sum(-1)


def jensen_shannon(first: Tensor, second: Tensor, mask: Tensor) -> Tensor:
    """For logits or log-probabilities. At most ln 2, so a wrong pair does little harm."""
    a, b = _log_distribution(first, mask), _log_distribution(second, mask)
    middle = torch.logaddexp(a, b) - math.log(2)
    return (a.exp() * (a - middle) + b.exp() * (b - middle)).sum(-1) / 2


def squared_error(first: Tensor, second: Tensor, mask: Tensor) -> Tensor:
    """The mean squared difference, for vectors."""
    return torch.where(mask, first - second, 0).square().sum(-1) / mask.sum(-1).clamp(min=1)


def cosine_distance(first: Tensor, second: Tensor, mask: Tensor) -> Tensor:
    """One minus the cosine, for vectors whose length does not matter."""
    a, b = torch.where(mask, first, 0), torch.where(mask, second, 0)
    return (1 - torch.cosine_similarity(a, b, dim=-1)) * mask.any(-1)


def paired_loss(
    first: Tensor,
    second: Tensor,
    mask: Tensor | None = None,
    *,
    agreement: Agreement = symmetric_kl,
    paired: Tensor | None = None,
    reduction: Literal["mean", "sum", "none"] = "mean",
) -> Tensor:
    """How far the outputs `first` [n, ..., K] are from their partners' in `second`.

    `mask`, which broadcasts to the outputs, is false at padding. `paired` [n] is false for rows
    without a partner. What either leaves out may hold anything and gets no gradient. The mean is
    over the paired rows, and "none" gives [n]. Both sides get gradient: detach one to fix it.
    """
    if first.shape != second.shape or first.dim() < 2:
        shapes = f"{list(first.shape)} and {list(second.shape)}"
        raise ValueError(f"the outputs must have one shape [n, ..., K], not {shapes}")
    if paired is not None and paired.shape != first.shape[:1]:
        raise ValueError(f"paired must have the shape [{len(first)}], not {list(paired.shape)}")
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
    rows = first.new_ones(len(first), dtype=torch.bool) if paired is None else paired.bool()
    keep = rows.view(-1, *[1] * (first.dim() - 1)).expand_as(first)
    if mask is not None:
        keep = keep & mask.bool().expand_as(first)
    dtype = torch.promote_types(first.dtype, torch.float32)  # the floor underflows in fp16
    a, b = (torch.where(keep, side.to(dtype), 0) for side in (first, second))
    losses = agreement(a, b, keep)
    losses = torch.where(rows, losses.unsqueeze(-1).flatten(1).sum(-1), 0)
    if reduction == "none":
        return losses
    return losses.sum() / (rows.sum().clamp(min=1) if reduction == "mean" else 1)


def _log_distribution(scores: Tensor, mask: Tensor) -> Tensor:
    kept = torch.where(mask, scores.clamp(min=_LOWEST), _PADDING)
    return kept.log_softmax(-1).clamp(min=_LOG_FLOOR)
