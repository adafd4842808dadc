"""Modules that pick things out of many, by their numbers or by their places in the passage."""

import torch
from torch import Tensor

from model.nmn.exact import sets
from model.nmn.exact.attention import Attention, Members
from model.nmn.exact.symbolic import Outcomes, transport
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.tensors import masked


@register("find-max-num", largest=True)
@register("find-min-num", largest=False)
def extreme(modules: Modules, calls: Calls, attention: Attention, largest: bool) -> Attention:
    alignment, _ = modules.aligner.align(calls, "numbers", attention)
    return modules.extreme(calls, attention, alignment, largest)


def extreme_member(calls: Calls, things: Attention, alignment: Tensor, largest: bool) -> Members:
    winners = masked(sets.extreme(things.members().log, alignment, largest), calls.mask)
    # The next step takes for granted that there is a winner, so the chance of one is kept here.
    calls.add_loss("no winner", -winners.logsumexp(-1))
    return Members(winners, calls.mask)


@register("find-second-max-num", largest=True)
@register("find-second-min-num", largest=False)
def runner_up(modules: Modules, calls: Calls, attention: Attention, largest: bool) -> Members:
    members = attention.members()
    alignment, _ = modules.aligner.align(calls, "numbers", attention)
    is_second = sets.log_rank(transport(members.log, alignment), 2, from_end=largest)  # [n, K]
    return members.narrowed((alignment + is_second[:, None]).logsumexp(-1))


@register("filter-top-num", largest=True)
@register("filter-bottom-num", largest=False)
def top(
    modules: Modules, calls: Calls, attention: Attention, size: Outcomes, largest: bool
) -> Members:
    members = attention.members()
    alignment, _ = modules.aligner.align(calls, "numbers", attention)
    ranks = torch.arange(1, alignment.shape[2] + 1, device=alignment.device)
    has_rank = sets.log_ranks(transport(members.log, alignment), len(ranks), largest)  # [n, K, K]
    wanted = sets.log_holds(ranks * calls.scene.batch.units[calls.rows, None], torch.le, size)
    passes = (has_rank + wanted[:, None]).logsumexp(-1)  # [n, K]
    return members.narrowed((alignment + passes[:, None]).logsumexp(-1))


@register("find-first", rank=1, from_end=False)
@register("find-second", rank=2, from_end=False)
@register("find-last", rank=1, from_end=True)
def by_position(
    modules: Modules, calls: Calls, attention: Attention, rank: int, from_end: bool
) -> Members:
    members = attention.members()
    return members.narrowed(sets.log_rank(members.log, rank, from_end))
