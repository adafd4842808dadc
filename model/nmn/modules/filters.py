"""Modules that keep the part of their input that meets a condition."""

import torch
from torch.nn.functional import logsigmoid

from model.nmn.exact import sets
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register


@register("filter")
def filter_by_words(modules: Modules, calls: Calls, attention: Attention) -> Attention:
    return attention.narrowed(logsigmoid(modules.filter(calls)))


@register("filter-num-gt", relation=torch.gt)
@register("filter-num-ge", relation=torch.ge)
@register("filter-num-lt", relation=torch.lt)
@register("filter-num-le", relation=torch.le)
def filter_by_number(
    modules: Modules, calls: Calls, attention: Attention, bound: Outcomes, relation: sets.Relation
) -> Attention:
    alignment, columns = modules.aligner.align(calls, "numbers", attention)
    passes = sets.log_holds(columns.codes, relation, bound)  # [n, K]
    return attention.narrowed((alignment + passes[:, None]).logsumexp(-1))
