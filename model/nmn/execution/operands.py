"""The quantities that a program's steps read, traced back from its result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile

from model.core.language import MODULES, Type
from model.core.mentions import Quantity
from model.encoding.packing import Item
from model.nmn.exact.symbolic import Outcomes, combine
from model.nmn.execution.executor import Step
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import PAIRED, READ
from model.nmn.modules.priors import passage_prior
from model.tensors import NEVER

WHOLE = Quantity(0, 0, 100)  # of `implicit-num`


@dataclass(frozen=True)
class Execution:
    """One question's part of a trace. An outcome is a place in a step's `Outcomes`."""

    trace: Trace
    at: int
    steps: Sequence[Step]
    item: Item

    @property
    def root(self) -> int:
        return len(self.steps) - 1

    def output(self, node: int) -> Outcomes:
        """With fields [1, K]."""
        return self.trace.gather([(self.at, node)])

    def compared(self) -> list[list[Quantity]]:
        """What each step that picks things by their numbers read."""
        return [self.operands(node) for node in self._giving(Type.ATTENTION, range(self.root))]

    def operands(self, node: int, outcome: int | None = None) -> list[Quantity]:
        """What a step read, to give that outcome or else its likeliest."""
        (module, inputs, _), (passage, question) = self.steps[node], self.item
        if module not in ("find-num", "question-num", "implicit-num") and not self._widths(node):
            given = (self.operands(child) for child in self._giving(Type.NUMBER, inputs))
            return sum(given, self._read(node))
        outcome = likeliest(self.output(node)) if outcome is None else outcome
        if module == "implicit-num":
            return [WHOLE] if outcome else []
        if inputs[1:]:
            return [quantity for side in self.sides(node, outcome) for quantity in side]
        mentions = passage.numbers if module == "find-num" else question.numbers(passage.unit)
        return [m.quantity for m in mentions[outcome : outcome + 1] if m.quantity]

    def sides(self, node: int, outcome: int) -> list[list[Quantity]]:
        """The operands of each of a step's two inputs."""
        module, inputs, _ = self.steps[node]
        if not (widths := self._widths(node)):  # a user's module has taken its name
            return list(map(self.operands, inputs))
        if module == "num-sum":  # which kept only its likeliest outcomes
            x, y = map(self.output, inputs)
            outcome = likeliest(combine(x, y, 1), int(self.output(node).codes[0, outcome]))
            widths = [x.codes.shape[1], y.codes.shape[1]]
        return list(map(self.operands, inputs, divmod(outcome % math.prod(widths), widths[1])))

    def swapped(self, node: int, outcome: int) -> int | None:
        """The code that the numbers of two `find-num` give the other way round, if any."""
        widths, inputs = self._widths(node), self.steps[node].inputs
        if widths and all(self.steps[child].module == "find-num" for child in inputs):
            x, y = divmod(outcome % math.prod(widths), widths[1])
            outcome += (y - x) * (widths[1] - 1)
        log_p, code = (field[0, outcome] for field in self.output(node))
        return int(code) if log_p > NEVER / 2 else None

    def _widths(self, node: int) -> list[int]:
        """Of its inputs, if it has an outcome for each pair of theirs, or several such lists."""
        key, noted = (self.at, node), self.trace.notes[PAIRED, 0]
        return noted.gather([key])[0].tolist() if key in noted else []

    def _giving(self, kind: Type, nodes: Sequence[int]) -> list[int]:
        return [node for node in nodes if MODULES[self.steps[node].module].output is kind]

    def _read(self, node: int) -> list[Quantity]:
        """The numbers of a set's members, or the likeliest two that a comparison read."""
        key, passage = (self.at, node), self.item.passage
        notes = takewhile(lambda noted: key in noted, (self.trace.notes[READ, n] for n in count()))
        masses = [noted.gather([key])[0, : len(passage.numbers)].cpu() for noted in notes]
        if "-compare-" in self.steps[node].module and len(masses) == 2:
            pairs = (masses[0][:, None] + masses[1] + passage_prior(passage)).fill_diagonal_(NEVER)
            columns = list(divmod(int(pairs.argmax()), len(pairs)))
        else:
            members = (mass > mass.max().clamp(max=0) - math.log(2) for mass in masses)
            columns = [at for each in members for at in each.nonzero().flatten().tolist()]
        return [quantity for at in columns if (quantity := passage.numbers[at].quantity)]


def likeliest(outcomes: Outcomes, code: int | None = None) -> int:
    """The likeliest of outcomes [1, K], or of those with this code."""
    log_p, codes = outcomes
    return int((log_p if code is None else log_p.where(codes == code, -math.inf)).argmax())
