"""The training objective of a batch of questions and their partners."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from model.base import BaseObjective
from model.core.language import Type
from model.encoding.packing import Item
from model.nmn.calls import ALIGNING, WINNER, Scene
from model.nmn.executor import Key, Trace, execute
from model.nmn.network import Network
from model.objectives.losses import (
    argument_loss,
    member_loss,
    paired_loss,
    size_loss,
    tagging_loss,
    value_loss,
)
from model.objectives.targets import Supervised


class Tie(NamedTuple):
    node: int
    partner: Supervised
    partner_node: int
    teaches_program: bool = True


@dataclass(frozen=True, eq=False)
class Example:
    question: Supervised
    ties: tuple[Tie, ...] = ()
    rotation: tuple[Supervised, ...] = ()  # practice questions that take its place, epoch by epoch

    @property
    def item(self) -> Item:
        return self.question.item

    def in_epoch(self, epoch: int) -> "Example":
        return Example(self.rotation[epoch % len(self.rotation)]) if self.rotation else self


class Totals(NamedTuple):
    """What the terms are averaged over. Counted on a whole batch, so that its parts add up."""

    questions: int
    arguments: int
    aligning_programs: int

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Totals":
        questions = [example.question for example in examples]
        aligning = sum(any(step.module in ALIGNING for step in q.steps) for q in questions)
        return cls(
            len(questions), max(sum(len(q.arguments) for q in questions), 1), max(aligning, 1)
        )


def participants(examples: Sequence[Example]) -> dict[Supervised, int]:
    """Each question and partner once, numbered. A partner may be a question of the batch too."""
    partners = (tie.partner for example in examples for tie in example.ties)
    unique = dict.fromkeys([*(example.question for example in examples), *partners])
    return {question: at for at, question in enumerate(unique)}


class Objective(BaseObjective):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def totals(self, batch: Sequence[Example]) -> Totals:
        return Totals.of(batch)

    def forward(self, examples: Sequence[Example], totals: Totals) -> dict[str, Tensor]:
        """The weighted terms, whose sum is the loss."""
        network, settings = self.network, self.network.settings
        index = participants(examples)
        questions = list(index)
        ties = [
            ((index[example.question], tie.node), (index[tie.partner], tie.partner_node))
            for example in examples
            for tie in example.ties
        ]
        # How often each question's program and answer count.
        uses = Counter(range(len(examples)))
        if settings.supervise_partners:
            uses.update(partner for _, partner in {(ours[0], theirs[0]) for ours, theirs in ties})
        weights = torch.tensor([uses[at] for at in index.values()], device=network.device)
        programs, arguments = _partner_shares(examples if settings.partner_programs else (), index)

        scene = network.encode([question.item for question in questions])
        log_p, attention = network.parser(
            scene.encoded, scene.batch.question_mask, [question.actions for question in questions]
        )
        roots = [(at, len(questions[at].steps) - 1) for at in sorted(uses)]
        wanted = [*roots, *(key for tie in ties for key in tie)]
        trace = execute(
            network.neural_modules, scene, [q.steps for q in questions], attention, wanted
        )

        parsed = weights if settings.supervise_partners else weights + log_p.new_tensor(programs)
        attended = [share + (at < len(examples)) for at, share in enumerate(arguments)]
        answers = _answers(trace, questions, roots, weights)
        answers = answers + _side_loss(scene, "no winner", len(examples))
        if settings.option_answers:
            answers = answers + _options(trace, questions, roots, weights)
        terms = {
            "program": -(log_p * parsed).sum() * settings.program_weight / totals.questions,
            "answer": answers / totals.questions,
            "argument": _arguments(
                attention, questions, attended, settings.argument_loss == "spread"
            )
            * (settings.argument_weight / totals.arguments),
            "member": _members(trace, examples) * (settings.member_weight / totals.questions),
            "window": _side_loss(scene, "window", len(examples))
            * (settings.window_weight / totals.aligning_programs),
            "overflow": _side_loss(scene, "overflow", len(examples)) / totals.questions,
            "paired": _disagreement(trace, scene, ties, network)
            * (settings.pair_weight / totals.questions),
        }
        return {name: torch.as_tensor(term, device=network.device) for name, term in terms.items()}


def _partner_shares(
    examples: Sequence[Example], index: dict[Supervised, int]
) -> tuple[list[float], list[float]]:
    """The weights of partners' programs, and of their arguments.

    A question's partners together count once, so that templates do not outweigh real wording.
    """
    programs, arguments = [0.0] * len(index), [0.0] * len(index)
    for example in examples:
        partners = {index[tie.partner]: tie.teaches_program for tie in example.ties}
        for at, teaches_program in partners.items():
            programs[at] += teaches_program / len(partners)
            arguments[at] += 1 / len(partners)
    return programs, arguments


def _answers(
    trace: Trace, questions: list[Supervised], roots: list[Key], weights: Tensor
) -> Tensor | float:
    by_type = defaultdict(list)
    for key in roots:
        question = questions[key[0]]
        if question.taggings or question.answer_code is not None:
            by_type[question.root].append(key)
    total: Tensor | float = 0.0
    for root, keys in by_type.items():
        rows, output = [at for at, _ in keys], trace.gather(keys)
        if root is Type.SPANS:
            losses = tagging_loss(output, [questions[at].taggings for at in rows])
        else:
            losses = value_loss(
                output, weights.new_tensor([questions[at].answer_code for at in rows])
            )
        total = total + (losses * weights[rows]).sum()
    return total


def _options(
    trace: Trace, questions: list[Supervised], roots: list[Key], weights: Tensor
) -> Tensor | float:
    turns = [((at, node), side) for at, _ in roots for node, side in questions[at].route]
    if not turns:
        return 0.0
    keys, sides = zip(*turns, strict=True)
    log_p = trace.notes[WINNER, 0].gather(keys).gather(1, weights.new_tensor(sides)[:, None])
    return -(log_p.squeeze(1) * weights[[at for at, _ in keys]]).sum()


def _arguments(
    attention: Tensor, questions: list[Supervised], weights: list[float], spread: bool
) -> Tensor | float:
    targets = [
        (at * attention.shape[1] + step, pieces, weight)
        for at, (question, weight) in enumerate(zip(questions, weights, strict=True))
        for step, pieces in question.arguments
        if weight
    ]
    if not targets:
        return 0.0
    places, pieces, counted = zip(*targets, strict=True)
    rows = attention.flatten(0, 1).index_select(0, torch.tensor(places, device=attention.device))
    return (argument_loss(rows, pieces, spread) * rows.new_tensor(counted)).sum()


def _members(trace: Trace, examples: Sequence[Example]) -> Tensor | float:
    sets = {
        (at, node): pieces
        for at, example in enumerate(examples)
        for node, pieces in example.question.members
    }
    return member_loss(trace.gather(list(sets)), list(sets.values())).sum() if sets else 0.0


def _side_loss(scene: Scene, name: str, own_questions: int) -> Tensor | float:
    """Partners, which are numbered after the batch's own questions, add none."""
    parts = scene.losses.get(name, [])
    return sum(((losses * (asker < own_questions)).sum() for asker, losses in parts), 0.0)


def _disagreement(
    trace: Trace, scene: Scene, ties: list[tuple[Key, Key]], network: Network
) -> Tensor | float:
    if not ties:
        return 0.0
    ours, theirs = zip(*ties, strict=True)
    mask = scene.batch.passage_mask[scene.batch.rows[[question for question, _ in ours]]]
    first, second = trace.gather(ours), trace.gather(theirs)
    losses = paired_loss(first, second, mask)
    if network.neural_modules.reads_members:
        losses = losses + size_loss(first, second)
    if network.settings.damp_ties:
        losses = losses.log1p()
    return (losses / mask.sum(-1)).sum()
