"""Programs as sequences of typed productions, top-down and left to right.

A program starts with its root's type. Each call then takes its signature, its module and its
inputs; a module without inputs takes one step.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from model.core.language import MODULES, ROOT_TYPES, Node, ProgramError

START = "Program"


class Action(NamedTuple):
    symbol: str  # what it expands
    pushes: tuple[str, ...] = ()  # what must be expanded next, in order
    module: str | None = None


class Derivation(NamedTuple):
    actions: list[int]
    steps: list[int]  # for each node, in post-order, the step that emitted it


class Grammar:
    def __init__(self, modules: Iterable[str] = MODULES) -> None:
        self.modules = list(modules)
        outputs = {MODULES[module].output for module in self.modules}
        actions = [Action(START, (kind,)) for kind in ROOT_TYPES if kind in outputs]
        actions += [action for module in self.modules for action in _productions(module)]
        self.actions = list(dict.fromkeys(actions))
        self.symbols = list(dict.fromkeys(action.symbol for action in self.actions))
        self._ids = {action: at for at, action in enumerate(self.actions)}
        self.shortest = dict.fromkeys(self.symbols, math.inf)  # the fewest actions that finish each
        for _, action in product(self.symbols, self.actions):
            self.shortest[action.symbol] = min(self.shortest[action.symbol], self.cost(action))

    def cost(self, action: Action) -> float:
        """The fewest actions that take this one and finish what it opens."""
        return 1 + sum(self.shortest.get(symbol, math.inf) for symbol in action.pushes)

    def derive(self, program: Node) -> Derivation:
        if unknown := [n.module for n in program.post_order() if n.module not in self.modules]:
            raise ProgramError(f"this run was trained before the module '{unknown[0]}' existed")
        actions, steps = [self._ids[Action(START, (program.type,))]], []

        def visit(node: Node) -> None:
            actions.extend(self._ids[action] for action in _productions(node.module))
            step = len(actions) - 1
            for child in node.children:
                visit(child)
            steps.append(step)

        visit(program)
        return Derivation(actions, steps)

    def build(self, actions: Iterable[int]) -> Node:
        """The program, without string arguments, that a finished sequence derives."""
        modules = (module for at in actions if (module := self.actions[at].module))

        def read(rest: Iterator[str]) -> Node:
            module = next(rest)
            return Node(module, tuple(read(rest) for _ in MODULES[module].inputs))

        return read(modules)


def _productions(module: str) -> list[Action]:
    signature = MODULES[module]
    if not signature.inputs:
        return [Action(signature.output, module=module)]
    return [
        Action(signature.output, (str(signature), *signature.inputs)),
        Action(str(signature), module=module),
    ]
