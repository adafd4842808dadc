"""Which two of a passage's numbers are unlikely to be operands of one step."""

import math
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import pad

from model.core.mentions.units import CURRENCIES, factor
from model.encoding.features import PassagePieces
from model.nmn.modules.calls import Calls

# Slight, so that steps that are sure of kilometres and kilograms are refused, and not misled.
MISMATCH = math.log(0.05)


def pair_prior(calls: Calls) -> Tensor | float:
    """Symmetric log weights [n, K, K], when answering. Training learns from all pairs alike."""
    if not calls.scene.answering:
        return 0.0
    batch = calls.scene.batch
    priors = (passage_prior(batch.passages[at]) for at in calls.askers)
    width = batch.numbers.codes.shape[1]
    return torch.stack([pad(p, (0, width - len(p)) * 2) for p in priors]).to(calls.rows.device)


@lru_cache(maxsize=16)  # a passage's questions come together
def passage_prior(passage: PassagePieces) -> Tensor:
    """[K, K]. A share seldom meets a price, nor a date a length. A bare number may meet any."""
    dated = {date.position for date in passage.dates if "dates" not in passage.absent}
    kinds = [
        "money" if unit in CURRENCIES else unit or ("date" if position in dated else "")
        for _, position, quantity in passage.numbers
        for unit in [quantity.unit if quantity else ""]
    ]
    names = sorted(set(kinds))
    clash = torch.tensor([[factor(a, b) is None for a in names] for b in names])
    index = torch.tensor([names.index(kind) for kind in kinds])
    return clash[index][:, index] * MISMATCH
