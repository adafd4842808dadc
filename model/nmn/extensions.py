"""The modules that the paper lacks. None has weights of its own."""

import torch
from torch import Tensor

from model.nmn import sets, symbolic, timespans
from model.nmn.calls import Calls, implements
from model.nmn.modules import Modules
from model.nmn.symbolic import Outcomes, transport
from model.tensors import masked, normalised


@implements("find-first", rank=1, from_end=False)
@implements("find-second", rank=2, from_end=False)
@implements("find-last", rank=1, from_end=True)
def by_position(
    modules: Modules, calls: Calls, attention: Tensor, rank: int, from_end: bool
) -> Tensor:
    members = modules.members(attention)
    return masked(members + sets.log_rank(members, rank, from_end), calls.mask)


@implements("find-second-max-num", aligns=True, largest=True)
@implements("find-second-min-num", aligns=True, largest=False)
def runner_up(modules: Modules, calls: Calls, attention: Tensor, largest: bool) -> Tensor:
    members = modules.members(attention)
    alignment, _ = modules.align(calls, "numbers", attention)
    is_second = sets.log_rank(transport(members, alignment), 2, from_end=largest)  # [n, K]
    return masked(members + (alignment + is_second[:, None]).logsumexp(-1), calls.mask)


@implements("filter-num-gt", aligns=True, relation=torch.gt)
@implements("filter-num-ge", aligns=True, relation=torch.ge)
@implements("filter-num-lt", aligns=True, relation=torch.lt)
@implements("filter-num-le", aligns=True, relation=torch.le)
def numeric_filter(
    modules: Modules, calls: Calls, attention: Tensor, bound: Outcomes, relation: sets.Relation
) -> Tensor:
    alignment, columns = modules.align(calls, "numbers", attention)
    passes = sets.log_holds(columns.codes, relation, bound)  # [n, K]
    kept = attention + (alignment + passes[:, None]).logsumexp(-1)
    return masked(kept, calls.mask) if modules.memberships else normalised(kept, calls.mask)


@implements("count-compare-lt", smaller=True)
@implements("count-compare-gt", smaller=False)
def compare_counts(
    modules: Modules, calls: Calls, first: Tensor, second: Tensor, smaller: bool
) -> Tensor:
    x, y = modules.count(calls, first), modules.count(calls, second)
    return modules.choose(calls, first, second, x, y, smaller)


@implements("question-num")
def question_number(modules: Modules, calls: Calls) -> Outcomes:
    positions, codes, mask = (part[calls.questions] for part in calls.scene.batch.question_numbers)
    heights = calls.argument.gather(1, positions).clamp(min=1e-30).log()  # [n, K]
    return Outcomes(normalised(heights, mask), codes)


@implements("count-num")
def count_as_number(modules: Modules, calls: Calls, count: Outcomes) -> Outcomes:
    return count


@implements("num-sum")
def nested_sum(modules: Modules, calls: Calls, x: Outcomes, y: Outcomes) -> Outcomes:
    return symbolic.likeliest(symbolic.combine(x, y, sign=1))


@implements("sum-num", aligns=True)
def total(modules: Modules, calls: Calls, attention: Tensor) -> Outcomes:
    alignment, columns = modules.align(calls, "numbers", attention)
    return sets.total(transport(modules.members(attention), alignment), columns.codes)


@implements("month-diff", aligns=True, unit="months")
@implements("day-diff", aligns=True, unit="days")
def time_between(
    modules: Modules, calls: Calls, later: Tensor, earlier: Tensor, unit: str
) -> Outcomes:
    end, start = modules.values(calls, "dates", later, earlier)
    return timespans.difference(end, start, unit)


@implements("month-diff-single", aligns=True, unit="months")
@implements("day-diff-single", aligns=True, unit="days")
def duration(modules: Modules, calls: Calls, attention: Tensor, unit: str) -> Outcomes:
    end, start = (modules.read(calls, attention, kind) for kind in ("end", "start"))
    return timespans.difference(end, start, unit)
