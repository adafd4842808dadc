"""`spans`: the logit [n, T] of each wordpiece being in the answer."""

from torch import Tensor

from model.nmn.exact.attention import Attention
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import SEVERAL, Calls
from model.nmn.modules.registry import register


@register("spans")
def spans(modules: Modules, calls: Calls, attention: Attention) -> Tensor:
    if modules.several:
        calls.note(SEVERAL, modules.several(calls))
    return modules.tagger(calls, attention)
