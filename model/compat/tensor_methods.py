"""The released methods of `Modules`, which take and give an attention as a bare tensor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import Tensor, nn

from model.nmn.exact import symbolic
from model.nmn.exact.attention import Attention, Members
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.calls import WINNER, Calls


class TensorMethods(nn.Module):
    aligner: Any
    variants: Any
    run: Callable[..., Any]

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @property
    def memberships(self) -> bool:
        return issubclass(self.variants.attention, Members)

    def implementation(self, module: str) -> Callable[..., Any]:
        return partial(self._on_tensors, partial(self.run, module))

    def find(self, calls: Calls) -> Tensor:
        return self.implementation("find")(calls)

    def filter(self, calls: Calls, attention: Tensor) -> Tensor:
        return self.implementation("filter")(calls, attention)

    def project(self, calls: Calls, attention: Tensor) -> Tensor:
        return self.implementation("project")(calls, attention)

    def extreme(self, calls: Calls, attention: Tensor, largest: bool) -> Tensor:
        return self.implementation("find-max-num" if largest else "find-min-num")(calls, attention)

    def compare(
        self, calls: Calls, first: Tensor, second: Tensor, kind: str, smaller: bool
    ) -> Tensor:
        x, y = self.values(calls, kind, first, second)
        return self.choose(calls, first, second, x, y, smaller)

    def read(self, calls: Calls, attention: Tensor, kind: str) -> Outcomes:
        return self.values(calls, kind, attention)[0]

    def implicit_number(self, calls: Calls) -> Outcomes:
        return self.run("implicit-num", calls)

    def time_diff(self, calls: Calls, later: Tensor, earlier: Tensor) -> Outcomes:
        return self.implementation("time-diff")(calls, later, earlier)

    def time_diff_single(self, calls: Calls, attention: Tensor) -> Outcomes:
        return self.implementation("time-diff-single")(calls, attention)

    def arithmetic(self, calls: Calls, x: Outcomes, y: Outcomes, sign: int) -> Outcomes:
        return symbolic.combine(x, y, sign)

    def count(self, calls: Calls, attention: Tensor) -> Outcomes:
        return self.implementation("count")(calls, attention)

    def spans(self, calls: Calls, attention: Tensor) -> Tensor:
        return self.implementation("spans")(calls, attention)

    def members(self, attention: Tensor) -> Tensor:
        return self.variants.attention(attention, None).members().log

    def choose(
        self, calls: Calls, first: Tensor, second: Tensor, x: Outcomes, y: Outcomes, smaller: bool
    ) -> Tensor:
        winners = symbolic.winners(x, y, smaller)
        calls.note(WINNER, winners)
        return self._on_tensors(lambda _, a, b: a.mixed(b, winners), calls, first, second)

    def values(self, calls: Calls, kind: str, *attentions: Tensor) -> list[Outcomes]:
        return self._on_tensors(self.aligner.values, calls, kind, *attentions)

    def align(self, calls: Calls, kind: str, *attentions: Tensor) -> Any:
        return self._on_tensors(self.aligner.align, calls, kind, *attentions)

    def _on_tensors(self, code: Callable[..., Any], calls: Calls, *inputs: Any) -> Any:
        wrap = self.variants.attention
        output = code(calls, *(wrap(x, calls.mask) if isinstance(x, Tensor) else x for x in inputs))
        return output.log if isinstance(output, Attention) else output
