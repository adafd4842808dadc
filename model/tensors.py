"""Padding and masking, for any network."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

NEVER = -1e4  # the logarithm of 0; with -inf, gradients would be NaN
LEFT_OUT = -1e30  # a score that takes no share of a softmax, even beside NEVER
FLOOR = 1e-20  # the paper's least probability
LOG_FLOOR = math.log(FLOOR)


def padded(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    array = np.full((len(rows), max(map(len, rows))), fill, dtype=np.int64)
    for at, row in enumerate(rows):
        array[at, : len(row)] = row
    return torch.from_numpy(array).to(device)


def masked(scores: Tensor, keep: Tensor) -> Tensor:
    return torch.where(keep, scores, NEVER)


def normalised(scores: Tensor, keep: Tensor) -> Tensor:
    """Log-softmax over the kept entries, however low their scores are."""
    return masked(torch.where(keep, scores, LEFT_OUT).log_softmax(-1), keep)


def neighbours(features: Tensor, reach: int) -> Tensor:
    """Each position's features with those around it: [n, T, F] to [n, T, F * (2 * reach + 1)]."""
    widened = nn.functional.pad(features, (0, 0, reach, reach))
    return widened.unfold(1, 2 * reach + 1, 1).flatten(2)
