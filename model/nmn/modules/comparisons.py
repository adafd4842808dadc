"""Modules that pick one of two inputs."""

from torch import Tensor

from model.nmn.exact import symbolic
from model.nmn.exact.attention import Attention
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import WINNER, Calls
from model.nmn.modules.priors import pair_prior
from model.nmn.modules.registry import register


@register("num-compare-lt", kind="numbers", smaller=True)
@register("num-compare-gt", kind="numbers", smaller=False)
@register("date-compare-lt", kind="dates", smaller=True)
@register("date-compare-gt", kind="dates", smaller=False)
def compare(
    modules: Modules, calls: Calls, first: Attention, second: Attention, kind: str, smaller: bool
) -> Attention:
    x, y = modules.aligner.values(calls, kind, first, second)
    prior = pair_prior(calls) if kind == "numbers" else 0.0
    return _choose(calls, first, second, symbolic.winners(x, y, smaller, prior))


@register("count-compare-lt", smaller=True)
@register("count-compare-gt", smaller=False)
def compare_counts(
    modules: Modules, calls: Calls, first: Attention, second: Attention, smaller: bool
) -> Attention:
    x, y = (modules.run("count", calls, side) for side in (first, second))
    return _choose(calls, first, second, symbolic.winners(x, y, smaller))


def _choose(calls: Calls, first: Attention, second: Attention, winners: Tensor) -> Attention:
    calls.note(WINNER, winners)
    return first.mixed(second, winners)
