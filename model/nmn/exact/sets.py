"""Exact operations on a random set, whose elements are present independently.

`present` [n, K] is each element's log chance of being in the set.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

from model.nmn.exact.symbolic import Outcomes
from model.tensors import NEVER, masked

Relation = Callable[[Tensor, Tensor], Tensor]

SUREST = math.log(0.999)  # so that a wrong member can still be unlearned
DOUBTFUL = 8  # elements of a sum that are tried both in and out
SHARPNESS = 4.0  # the logit of a group outdoing one that is smaller by one


def log_rank(present: Tensor, rank: int, from_end: bool) -> Tensor:
    """The log chance that exactly `rank` - 1 elements come before each one."""
    return log_ranks(present, rank, from_end)[..., -1]


def log_ranks(present: Tensor, most: int, from_end: bool) -> Tensor:
    """`log_rank` for each rank from 1 to `most`: [n, K, most]."""
    if from_end:
        return log_ranks(present.flip(-1), most, False).flip(1)
    present, absent = _both_ways(present)
    none_before = pad(absent[:, :-1], (1, 0)).cumsum(-1)
    odds = [torch.zeros_like(present)]  # of that many before it, against none
    while len(odds) < most:
        latest = (present - absent + odds[-1]).clamp(min=NEVER)
        odds.append(pad(latest[:, :-1], (1, 0), value=NEVER).logcumsumexp(-1))
    return none_before[..., None] + torch.stack(odds, dim=-1)


def log_commonest(present: Tensor, groups: Tensor, most: bool) -> Tensor:
    """The log chance [n, G] that no group in the set outdoes each one in its expected size.

    Here `present` [n, K] holds chances, and `groups` [n, K] numbers each element's group.
    """
    empty = present.new_zeros(len(present), int(groups.max()) + 1)
    sizes, there = (
        empty.scatter_add(1, groups, present),
        empty.scatter_reduce(1, groups, present, "amax"),
    )
    lead = (sizes[:, None] - sizes[..., None]) * (SHARPNESS if most else -SHARPNESS)  # [n, G, G]
    rivals = there[:, None] * (1 - torch.eye(empty.shape[1], device=empty.device))
    return (-rivals * lead.sigmoid() * math.exp(SUREST)).log1p().sum(-1)


def extreme(present: Tensor, alignment: Tensor, largest: bool) -> Tensor:
    """The log chance that each element [n, T] is in the set, and alone has its extreme value.

    An element's value is a column of log A [n, T, K], whose columns ascend. Two elements with one
    column tie, and neither wins, so a set that is taught this way has one element for each mention.
    """
    chances = alignment.exp()
    as_extreme = chances.flip(-1).cumsum(-1).flip(-1) if largest else chances.cumsum(-1)
    gives_way = (
        -as_extreme * (present.clamp(max=0) + SUREST).exp()[..., None]
    ).log1p()  # [n, T, K]
    all_others = gives_way.sum(1, keepdim=True) - gives_way
    return present + (alignment + all_others).logsumexp(-1)


def total(present: Tensor, codes: Tensor) -> Outcomes:
    """The sum of the set's values [n, K], over every subset of its likeliest elements.

    Where more than DOUBTFUL elements are likelier in than out, the surest are in every subset.
    """
    present, order = present.sort(descending=True)
    (present, absent), codes = _both_ways(present), codes.gather(1, order)
    first_tried = ((present > absent).sum(-1, keepdim=True) - DOUBTFUL).clamp(min=0)  # [n, 1]
    granted = torch.arange(present.shape[1], device=codes.device) < first_tried  # [n, K]
    bits = torch.arange(min(DOUBTFUL, present.shape[1]), device=codes.device)
    taken = (torch.arange(2 ** len(bits), device=codes.device)[:, None] >> bits) & 1  # [2^k, k]
    ins, outs, values = (x.gather(1, first_tried + bits)[:, None] for x in (present, absent, codes))
    return Outcomes(
        (present * granted).sum(-1, keepdim=True) + torch.where(taken > 0, ins, outs).sum(-1),
        (codes * granted).sum(-1, keepdim=True) + (taken * values).sum(-1),
    )


def log_holds(codes: Tensor, relation: Relation, bound: Outcomes) -> Tensor:
    """log Pr(relation(value, bound)) for each of the values [n, K]."""
    holds = relation(codes[:, :, None], bound.codes[:, None])  # [n, K, bounds]
    return masked(bound.log_p[:, None], holds).logsumexp(-1)


def _both_ways(present: Tensor) -> tuple[Tensor, Tensor]:
    present = present.clamp(max=SUREST)
    return present, (-present.exp()).log1p()
