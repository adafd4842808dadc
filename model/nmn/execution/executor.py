"""Running all of a batch's programs together, with one call of each module per sweep."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from model.core.language import MODULES, Node
from model.nmn.execution.trace import Key, Trace
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls, Scene
from model.nmn.parsing.grammar import Derivation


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
                trace.read([(question, step.inputs[at]) for question, step in steps])
                for at in range(len(signature.inputs))
            ]
            sources = [tuple(programs[q][at].module for at in step.inputs) for q, step in steps]
            argument = arguments.index_select(0, places)
            calls = Calls(scene, questions, argument, keys=ready, sources=sources)
            trace.add(ready, modules.run(module, calls, *inputs))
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
