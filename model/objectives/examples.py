"""Training questions with their partners, and a batch of them as the loss terms see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from model.core.tables import Answer
from model.encoding.packing import Item
from model.nmn.execution.executor import Step
from model.nmn.execution.trace import Key
from model.nmn.modules.calls import Scene
from model.nmn.modules.registry import check_declared
from model.objectives.targets import Supervised


class Tie(NamedTuple):
    node: int
    partner: Supervised
    partner_node: int
    teaches_program: bool = True
    teaches_answer: bool = False


@dataclass(frozen=True, eq=False)
class Example:
    question: Supervised
    ties: tuple[Tie, ...] = ()
    rotation: tuple["Example", ...] = ()  # which take its place, epoch by epoch
    guesses: tuple[Supervised, ...] = ()  # its searched programs, if there are several

    @property
    def item(self) -> Item:
        return self.question.item

    @property
    def answer(self) -> Answer:
        return self.question.answer

    def in_epoch(self, epoch: int) -> "Example":
        return self.rotation[epoch % len(self.rotation)] if self.rotation else self


class Totals(NamedTuple):
    """What the terms are averaged over. Counted on a whole batch, so that its parts add up.

    That is before any guess is chosen, so a question counts as its first.
    """

    questions: int
    arguments: int
    programs: list[list[Step]]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Totals":
        questions = [example.question for example in examples]
        arguments = sum(len(question.arguments) for question in questions)
        return cls(len(questions), max(arguments, 1), [question.steps for question in questions])


def participants(examples: Sequence[Example]) -> dict[Supervised, int]:
    """Each question and partner once, numbered. A partner may be a question of the batch too."""
    partners = (tie.partner for example in examples for tie in example.ties)
    unique = dict.fromkeys([*(example.question for example in examples), *partners])
    return {question: at for at, question in enumerate(unique)}


@dataclass(frozen=True)
class TrainingBatch:
    examples: Sequence[Example]  # this process's share
    questions: list[Supervised]  # [N] the examples' own, in order, and then their partners
    totals: Totals
    ties: list[tuple[Key, Key]]
    scene: Scene
    program_log_p: Tensor  # [N] of the gold programs
    parser_attention: Tensor  # [N, S, Q]
    uses: Tensor  # [N] how often each question's program and answer count in full
    roots: list[Key]  # of those that count at all

    def nodes(self, module: str) -> list[Key]:
        """Where the examples' own programs call a module. All of these are in the trace."""
        check_declared(module)
        return [
            (at, node)
            for at, example in enumerate(self.examples)
            for node, step in enumerate(example.question.steps)
            if step.module == module
        ]

    def side_loss(self, name: str) -> Tensor | float:
        """The sum of what modules gave to `Calls.add_loss`, for the examples' own questions."""
        parts = self.scene.losses.get(name, [])
        return sum(((losses * (asker < len(self.examples))).sum() for asker, losses in parts), 0.0)
