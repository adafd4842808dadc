"""Modules that give the logit [n, T] of each wordpiece being in the answer."""

from torch import Tensor

from model.nmn.exact.attention import Attention
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import SEVERAL, Calls
from model.nmn.modules.registry import register
from model.tensors import NEVER


@register("spans")
def spans(modules: Modules, calls: Calls, attention: Attention) -> Tensor:
    if modules.several:
        calls.note(SEVERAL, modules.several(calls))
    return modules.tagger(calls, attention)


@register("no-program")
def no_program(modules: Modules, calls: Calls) -> Tensor:
    """What the parser writes for a question that the other modules cannot answer."""
    if not calls.scene.training:
        calls.refuse(calls.mask.any(-1), "no program fits the question")
    return calls.argument.new_full(calls.mask.shape, NEVER)
