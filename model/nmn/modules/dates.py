"""Modules that give a date, or the time between two."""

from torch.nn.functional import pad

from model.nmn.exact import timespans
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.tensors import masked


@register("find-date")
def read_date(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    return modules.aligner.values(calls, "dates", attention)[0]


@register("time-diff", unit="years")
@register("month-diff", unit="months")
@register("day-diff", unit="days")
def time_between(
    modules: Modules, calls: Calls, later: Attention, earlier: Attention, unit: str
) -> Outcomes:
    end, start = modules.aligner.values(calls, "dates", later, earlier)
    return _elapsed(modules, calls, end, start, unit)


@register("time-diff-single", unit="years")
@register("month-diff-single", unit="months")
@register("day-diff-single", unit="days")
def duration(modules: Modules, calls: Calls, attention: Attention, unit: str) -> Outcomes:
    [end], [start] = (modules.aligner.values(calls, kind, attention) for kind in ("end", "start"))
    return _elapsed(modules, calls, end, start, unit)


def _elapsed(modules: Modules, calls: Calls, end: Outcomes, start: Outcomes, unit: str) -> Outcomes:
    gap = calls.coded(timespans.difference(end, start, unit))
    if not modules.distinct_operands:
        return gap
    # Columns are wordpieces, in order of date and then of place, so a mention is a run of them.
    places = calls.scene.batch.dates.positions[calls.rows]  # [n, K]
    mention = pad((places.diff() != 1) | (end.codes.diff() != 0), (1, 0)).cumsum(-1)
    return Outcomes(
        masked(gap.log_p, (mention[..., None] != mention[:, None]).flatten(1)), gap.codes
    )
