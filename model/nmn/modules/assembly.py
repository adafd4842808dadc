"""The parts that a network's modules are made of, and running a module with them."""

from collections.abc import Callable, Iterable
from typing import Any

from torch import Tensor, nn

from model.core.errors import InputError
from model.core.language import MODULES, Type
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.alignment import Aligner
from model.nmn.modules.calls import WINNER, Calls
from model.nmn.modules.readouts import Counter, Tagger
from model.nmn.modules.registry import IMPLEMENTATIONS

_VALUES = {Type.ATTENTION: Attention, Type.SPANS: Tensor}


class Modules(nn.Module):
    def __init__(
        self,
        *,
        attention: type[Attention],  # what passes between steps
        find: Iterable[nn.Module | None],  # scorers, whose logits [n, T] are added
        aligner: Aligner,
        filter: nn.Module,  # gives the logit [n, T] of each wordpiece passing
        project: nn.Module,
        extreme: Callable[[Calls, Attention, Tensor, bool], Attention],
        implicit: nn.Module,  # gives the logits [n, 2] of 0 and 100
        counter: Counter,
        tagger: Tagger,
        several: nn.Module | None = None,  # gives the logit [n, 1] of there being several spans
        distinct_operands: bool,
        option_answers: bool,  # whether a comparison answers in the question's own words
        delicate: bool = False,  # whether its bilinear scores learn at the encoder's rate
    ) -> None:
        super().__init__()
        self.attention, self.aligner = attention, aligner
        self.find = nn.ModuleDict({type(part).__name__: part for part in find if part})
        self.filter, self.project, self.extreme = filter, project, extreme
        self.implicit, self.counter, self.tagger, self.several = implicit, counter, tagger, several
        self.distinct_operands, self.option_answers = distinct_operands, option_answers
        self.delicate = [self.find, aligner] if delicate else []
        self.doubt: nn.Module | None = None  # gives the logit [n, 1] of a `find` finding nothing
        self.added = nn.ModuleDict()  # modules that bring their own weights, as users' do

    def add_own(self, names: Iterable[str], width: int) -> None:
        for name in names:
            if name not in IMPLEMENTATIONS:
                raise InputError(f"module '{name}': is declared, but no code is registered for it")
            if isinstance(IMPLEMENTATIONS[name].func, type):
                self.added[name] = IMPLEMENTATIONS[name](width)

    def run(self, module: str, calls: Calls, *inputs: Any) -> Any:
        code = self.added[module] if module in self.added else IMPLEMENTATIONS[module]
        output, wanted = code(self, calls, *inputs), _VALUES.get(MODULES[module].output, Outcomes)
        if not isinstance(output, wanted):
            raise InputError(
                f"module '{module}': gave {type(output).__name__}, not {wanted.__name__}"
            )
        if "-compare-" in module and (WINNER, 0) not in calls.notes:
            raise InputError(f"module '{module}': a comparison must call calls.note(WINNER, ...)")
        if not isinstance(output, Attention):
            return output
        if output.log.shape != calls.mask.shape:
            raise InputError(f"module '{module}': gave {list(output.log.shape)}, not [n, T]")
        return self.attention.of(output)
