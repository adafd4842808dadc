"""Released functions and classes whose successors take other arguments. Only aliases lead here."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from functools import partial, wraps
from inspect import signature
from typing import Any

from torch import Tensor

from model import paired
from model.core.language import MODULES, Type
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, mix, winners
from model.nmn.modules import comparisons, dates, filters, numbers, ranks, registry
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import ALIGNING, with_origin
from model.nmn.modules.weights import Modules
from model.nmn.network import Network
from model.objectives.examples import Example, Totals
from model.objectives.objective import Objective
from model.training import loop
from model.training.distributed import World


class Trainer(loop.Trainer):
    """Its objective is any module, and by default the module network's."""

    def __init__(
        self, network: Network, examples: Sequence[Example], world: World, objective: Any = None
    ) -> None:
        objective = objective or Objective(network)
        objective.totals = getattr(objective, "totals", Totals.of)
        super().__init__(network, examples, world, objective)


def choose(first: Tensor, second: Tensor, x: Outcomes, y: Outcomes, smaller: bool) -> Tensor:
    """Mix two attentions [n, T] by the chance that each one's value wins."""
    return mix(first, second, winners(x, y, smaller))


def implements(module: str, aligns: bool = False, **options: Any) -> Callable[[Any], Any]:
    """`register`, for code that takes and gives an attention as a bare tensor."""

    def add(function: Any) -> Any:
        @wraps(function)
        def typed(modules: Modules, calls: Calls, *inputs: Any) -> Any:
            bare = (x.log if isinstance(x, Attention) else x for x in inputs)
            output = function(modules, calls, *bare, **options)
            attends = MODULES[module].output is Type.ATTENTION
            return modules.variants.attention(output, calls.mask) if attends else output

        registry.IMPLEMENTATIONS[module] = with_origin(partial(typed))  # it may be declared later
        ALIGNING.update([module] * aligns)
        return function

    return add


class _Implementations(MutableMapping[str, Any]):
    """The registry, as code on bare tensors."""

    def __getitem__(self, module: str) -> Any:
        code = registry.IMPLEMENTATIONS[module]
        return lambda modules, *inputs: modules._on_tensors(partial(code, modules), *inputs)

    def __setitem__(self, module: str, code: Any) -> None:
        implements(module)(code)

    def __delitem__(self, module: str) -> None:
        del registry.IMPLEMENTATIONS[module]

    def __iter__(self) -> Iterator[str]:
        return iter(registry.IMPLEMENTATIONS)

    def __len__(self) -> int:
        return len(registry.IMPLEMENTATIONS)


IMPLEMENTATIONS = _Implementations()


def _on_tensors(code: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(code)
    def bare(*arguments: Any, **options: Any) -> Any:
        modules, *rest = signature(code).bind(*arguments, **options).args
        return modules._on_tensors(partial(code, modules), *rest)

    return bare


by_position = _on_tensors(ranks.by_position)
runner_up = _on_tensors(ranks.runner_up)
numeric_filter = _on_tensors(filters.filter_by_number)
compare_counts = _on_tensors(comparisons.compare_counts)
total = _on_tensors(numbers.total)
time_between = _on_tensors(dates.time_between)
duration = _on_tensors(dates.duration)


def paired_loss(first: Tensor, second: Tensor, mask: Tensor) -> Tensor:
    """KL(a || b) + KL(b || a) between log weights [n, T], over the positions in `mask`: [n]."""
    return paired.paired_loss(first, second, mask, reduction="none")
