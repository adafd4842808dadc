"""Modules that give a date, or the time between two."""

from model.nmn.exact import timespans
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.nmn.modules.weights import Modules


@register("find-date", aligns=True)
def read_date(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    return modules.aligner.values(calls, "dates", attention)[0]


@register("time-diff", aligns=True, unit="years")
@register("month-diff", aligns=True, unit="months")
@register("day-diff", aligns=True, unit="days")
def time_between(
    modules: Modules, calls: Calls, later: Attention, earlier: Attention, unit: str
) -> Outcomes:
    end, start = modules.aligner.values(calls, "dates", later, earlier)
    return timespans.difference(end, start, unit)


@register("time-diff-single", aligns=True, unit="years")
@register("month-diff-single", aligns=True, unit="months")
@register("day-diff-single", aligns=True, unit="days")
def duration(modules: Modules, calls: Calls, attention: Attention, unit: str) -> Outcomes:
    [end], [start] = (modules.aligner.values(calls, kind, attention) for kind in ("end", "start"))
    return timespans.difference(end, start, unit)
