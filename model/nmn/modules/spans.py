"""`spans`: the logit [n, T] of each wordpiece being in the answer."""

from torch import Tensor

from model.nmn.exact.attention import Attention
from model.nmn.modules.calls import SEVERAL, Calls
from model.nmn.modules.readouts import read_out
from model.nmn.modules.registry import register
from model.nmn.modules.weights import Modules


@register("spans")
def spans(modules: Modules, calls: Calls, attention: Attention) -> Tensor:
    if modules.several:
        calls.note(SEVERAL, modules.several(calls))
    return read_out(modules.tagger, calls, attention)
