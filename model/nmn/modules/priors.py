"""What is known of a step's operands before it reads them. Only answering uses this."""

import math
import re
from functools import lru_cache
from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from model.core.mentions.units import CURRENCIES, factor
from model.encoding.features import PassagePieces
from model.nmn.modules.calls import READ, Calls
from model.tensors import NEVER

# Slight, so that steps that are sure of kilometres and kilograms are refused, and not misled.
MISMATCH = math.log(0.05)
_AVERAGE = re.compile(r"\b(?:averag|mean\b)", re.IGNORECASE)


def pair_prior(calls: Calls) -> Tensor | float:
    """Symmetric log weights [n, K, K], when answering. Training learns from all pairs alike."""
    if not calls.scene.answering:
        return 0.0
    batch = calls.scene.batch
    priors = (passage_prior(batch.passages[at]) for at in calls.askers)
    width = batch.numbers.codes.shape[1]
    return torch.stack([pad(p, (0, width - len(p)) * 2) for p in priors]).to(calls.rows.device)


def at_least_two(calls: Calls, present: Tensor) -> Tensor:
    """Log memberships [n, K] for a mean, which is of one number only if the passage states it."""
    if not calls.scene.answering:
        return present
    texts = (calls.scene.batch.passages[at].text for at in calls.askers)
    stated = present.new_tensor([bool(_AVERAGE.search(text)) for text in texts]).bool()
    rows, first = torch.arange(len(present), device=present.device), present.argmax(-1)
    others = (present + cast(Tensor, pair_prior(calls))[rows, first]).scatter(
        1, first[:, None], NEVER
    )
    chosen = one_hot(torch.stack([first, others.argmax(-1)]), present.shape[1]).any(0)
    present = present.masked_fill(chosen & ~stated[:, None] & (present > NEVER / 2), 0)
    calls.note(READ, present)
    return present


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
