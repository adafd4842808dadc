"""The arithmetic of the terms, each for a batch of rows."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad, softplus

from model.nmn.exact.symbolic import Outcomes, log_absent
from model.objectives.targets import Supervised, Taggings
from model.tensors import NEVER, masked, padded


def size_loss(first: Tensor, second: Tensor) -> Tensor:
    """How far two sets of log memberships [n, T] differ in size: [n].

    By ratio, since a loss on the difference is met by emptying both.
    """
    return (first.logsumexp(-1) - second.logsumexp(-1)).abs()


def value_loss(outcomes: Outcomes, gold: Tensor) -> Tensor:
    """-log Pr(gold), or zero where the program cannot give that value: [n]."""
    log_p = outcomes.log_probability(gold)
    return -log_p * (log_p > NEVER / 2)


def tagging_loss(logits: Tensor, golds: Sequence[Taggings]) -> Tensor:
    """-log of the summed probability of the valid taggings: [n], for tag logits [n, T].

    A valid tagging takes at least one occurrence of each string. Against tagging nothing, taking
    occurrence o multiplies the probability by exp(s_o), its summed logits. So a string's factor
    sums, over its first taken occurrence, exp(s_o) times (1 + exp(s)) for each later one.
    """
    device, length = logits.device, logits.shape[1]
    strings = [(row, places) for row, gold in enumerate(golds) for places in gold]
    rows = torch.tensor([row for row, _ in strings], device=device)
    starts = padded([[place.start for place in places] for _, places in strings], device)
    stops = padded([[place.stop for place in places] for _, places in strings], device)
    position = torch.arange(length, device=device)
    inside = (position >= starts[..., None]) & (position < stops[..., None])  # [strings, O, T]
    gain = masked((inside * logits.index_select(0, rows)[:, None]).sum(-1), stops > 0)
    later = pad(softplus(gain)[:, 1:], (0, 1)).flip(-1).cumsum(-1).flip(-1)  # [strings, O]
    return softplus(logits).sum(-1).index_add(0, rows, (gain + later).logsumexp(-1), alpha=-1)


def answer_log_p(output: Outcomes | Tensor, question: Supervised) -> Tensor:
    """log Pr(gold) for one question's root: [1]. Unlike a loss, it is NEVER where out of reach."""
    if isinstance(output, Tensor):
        never = output.new_full([1], NEVER)
        return -tagging_loss(output, [question.taggings]) if question.taggings else never
    if question.answer_code is None:
        return output.log_p.new_full([1], NEVER)
    return output.log_probability(output.codes.new_tensor([question.answer_code]))


def several_loss(logits: Tensor, golds: Sequence[Taggings]) -> Tensor:
    """-log of the chance that logits [n, 1] give to there being one string, or several: [n]."""
    return softplus(logits[:, 0] * logits.new_tensor([-1 if len(g) > 1 else 1 for g in golds]))


def member_loss(attention: Tensor, members: Sequence[Sequence[int]]) -> Tensor:
    """-log of the chance that log memberships [n, T] give exactly these wordpieces: [n]."""
    index = padded([[*pieces, -1] for pieces in members], attention.device, fill=-1)  # [n, M]
    inside = (index[..., None] == torch.arange(attention.shape[1], device=index.device)).any(1)
    return -torch.where(inside, attention, log_absent(attention)).sum(-1)


def argument_loss(attention: Tensor, pieces: Sequence[Sequence[int]], spread: bool) -> Tensor:
    """How far log attention [n, Q] is from lying on, or spreading evenly over, `pieces`: [n]."""
    index = padded(pieces, attention.device, fill=-1)
    wanted, log_p = index >= 0, attention.gather(1, index.clamp(min=0))
    if spread:
        count = wanted.sum(-1)
        return -(log_p * wanted).sum(-1) / count - count.log()
    return -masked(log_p, wanted).logsumexp(-1)
