"""Running all of a batch's programs together, with one call of each module per sweep."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from model.core.language import MODULES, Node
from model.nmn import extensions  # noqa: F401  # registers its modules
from model.nmn.calls import Calls, Scene
from model.nmn.grammar import Derivation
from model.nmn.modules import Modules
from model.nmn.symbolic import Outcomes
from model.paired import NEVER

Value = Tensor | Outcomes  # an attention, tag logits, or a distribution
Key = tuple[int, int]  # a question of the batch, and a node of its program in post-order


class Step(NamedTuple):
    """One node of a program."""

    module: str
    inputs: tuple[int, ...]  # earlier steps
    emitted_at: int  # the parser's step, whose attention is the string argument


def compile_program(program: Node, derivation: Derivation) -> list[Step]:
    steps: list[Step] = []
    stack: list[int] = []
    for node, emitted_at in zip(program.post_order(), derivation.steps, strict=True):
        first = len(stack) - len(node.children)
        steps.append(Step(node.module, tuple(stack[first:]), emitted_at))
        stack[first:] = [len(steps) - 1]
    return steps


class Trace:
    """The outputs of the nodes that ran."""

    def __init__(self) -> None:
        self._outputs: list[Value] = []  # one entry a module call
        self._places: dict[Key, tuple[int, int]] = {}
        self.notes: dict[tuple[str, int], Trace] = defaultdict(Trace)  # as in `Calls.note`

    def __contains__(self, key: Key) -> bool:
        return key in self._places

    def add(self, keys: Sequence[Key], output: Value) -> None:
        self._places |= {key: (len(self._outputs), row) for row, key in enumerate(keys)}
        self._outputs.append(output)

    def merge(self, other: "Trace") -> None:
        """Take over another trace's outputs and notes."""
        first = len(self._outputs)
        self._places |= {key: (first + call, row) for key, (call, row) in other._places.items()}
        self._outputs += other._outputs
        for name, noted in other.notes.items():
            self.notes[name].merge(noted)

    def gather(self, keys: Sequence[Key]) -> Any:
        """The outputs of nodes of one type, stacked in order."""
        places = [self._places[key] for key in keys]
        starts, total = {}, 0
        for call in dict.fromkeys(call for call, _ in places):
            starts[call] = total
            total += len(_first(self._outputs[call]))
        parts: list[Any] = [self._outputs[call] for call in starts]
        rows = [starts[call] + row for call, row in places]
        index = torch.tensor(rows, device=_first(parts[0]).device)
        if isinstance(parts[0], Outcomes):
            log_p, codes = zip(*parts, strict=True)
            return Outcomes(_select(log_p, index, NEVER), _select(codes, index, 0))
        return _select(parts, index, NEVER)


def execute(
    modules: Modules,
    scene: Scene,
    programs: Sequence[Sequence[Step]],
    attention: Tensor,  # [N, S, Q] the parser's log attention
    wanted: Iterable[Key],
) -> Trace:
    """Run the wanted nodes and those below them, and no others."""
    waiting: dict[str, list[Key]] = defaultdict(list)
    for question, node in sorted(_with_inputs(programs, wanted)):
        waiting[programs[question][node].module].append((question, node))
    arguments, trace = attention.exp().flatten(0, 1), Trace()
    while any(waiting.values()):
        for module, signature in MODULES.items():
            ready = [
                (question, node)
                for question, node in waiting[module]
                if all((question, child) in trace for child in programs[question][node].inputs)
            ]
            if not ready:
                continue
            steps = [(question, programs[question][node]) for question, node in ready]
            questions, places = torch.tensor(
                [(q, q * attention.shape[1] + step.emitted_at) for q, step in steps],
                device=attention.device,
            ).unbind(1)
            inputs = [
                trace.gather([(question, step.inputs[at]) for question, step in steps])
                for at in range(len(signature.inputs))
            ]
            calls = Calls(scene, questions, arguments.index_select(0, places))
            trace.add(ready, modules.implementation(module)(calls, *inputs))
            for name, values in calls.notes.items():
                trace.notes[name].add(ready, values)
            waiting[module] = [key for key in waiting[module] if key not in trace]
    return trace


def _with_inputs(programs: Sequence[Sequence[Step]], wanted: Iterable[Key]) -> set[Key]:
    found, pending = set(), list(wanted)
    while pending:
        question, node = pending.pop()
        found.add((question, node))
        pending += [(question, child) for child in programs[question][node].inputs]
    return found


def _first(value: Value) -> Tensor:
    return value.log_p if isinstance(value, Outcomes) else value


def _select(parts: Sequence[Tensor], rows: Tensor, fill: float) -> Tensor:
    if len(parts) == 1:
        return parts[0].index_select(0, rows)
    width = max(part.shape[1] for part in parts)
    widened = [pad(part, (0, width - part.shape[1]), value=fill) for part in parts]
    return torch.cat(widened).index_select(0, rows)
