"""Modules that give a number."""

from torch import nn
from torch.nn.functional import pad

from model.nmn.exact import sets, symbolic
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, transport
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import PAIRED, Calls
from model.nmn.modules.priors import pair_prior
from model.nmn.modules.registry import register
from model.tensors import NEVER, masked, normalised

IMPLICIT_NUMBERS = (0, 100)


@register("find-num")
def read_number(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    return modules.aligner.values(calls, "numbers", attention)[0]


@register("question-num")
def question_number(modules: Modules, calls: Calls) -> Outcomes:
    calls.need("question_numbers")
    positions, codes, mask = (part[calls.questions] for part in calls.scene.batch.question_numbers)
    heights = calls.argument.gather(1, positions).clamp(min=1e-30).log()  # [n, K]
    return Outcomes(normalised(heights, mask), codes)


@register("implicit-num")
def implicit_number(modules: Modules, calls: Calls) -> Outcomes:
    log_p = modules.implicit(calls.query).log_softmax(-1)  # [n, 2]
    return calls.coded(Outcomes(log_p, calls.rows.new_tensor(IMPLICIT_NUMBERS)))


def implicit_chooser(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, width), nn.Linear(width, 2, bias=False))


@register("count")
def count(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    return modules.counter(calls, attention)


@register("count-num")
def count_as_number(modules: Modules, calls: Calls, count: Outcomes) -> Outcomes:
    return count


@register("num-add", sign=1)
@register("num-diff", sign=-1)
def arithmetic(modules: Modules, calls: Calls, x: Outcomes, y: Outcomes, sign: int) -> Outcomes:
    both = symbolic.combine(x, y, sign)
    if calls.scene.answering:
        calls.note(
            PAIRED, x.codes.new_tensor([[x.codes.shape[1], y.codes.shape[1]]] * len(x.codes))
        )
    read = [sources == ("find-num", "find-num") for sources in calls.sources]
    if not (modules.distinct_operands and any(read)):
        return both
    # Two unsure `find`s put most weight on one number, and would add it to itself.
    places = calls.scene.batch.numbers.positions[calls.rows]  # [n, K]
    prior = (places[:, :, None] == places[:, None]) * NEVER + (pair_prior(calls) if sign else 0.0)
    spare_x, spare_y = (operand.codes.shape[1] - places.shape[1] for operand in (x, y))
    prior = pad(prior * prior.new_tensor(read)[:, None, None], (0, spare_y, 0, spare_x)).flatten(1)
    return Outcomes(masked(both.log_p + prior, prior > NEVER / 2), both.codes)


@register("num-sum")
def nested_sum(modules: Modules, calls: Calls, x: Outcomes, y: Outcomes) -> Outcomes:
    return symbolic.likeliest(arithmetic(modules, calls, x, y, sign=1))


@register("sum-num")
def total(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    alignment, columns = modules.aligner.align(calls, "numbers", attention)
    return sets.total(transport(attention.members().log, alignment), columns.codes)
