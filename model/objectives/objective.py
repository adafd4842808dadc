"""Running a batch's gold programs, and handing the result to each term."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from model.base import BaseObjective
from model.core.errors import InputError
from model.nmn.execution.executor import execute
from model.nmn.network import Network
from model.objectives.examples import Example, Totals, TrainingBatch, participants
from model.objectives.terms import ADDED_TERMS, Term


class Objective(BaseObjective):
    network: Network

    def __init__(self, network: Network, terms: dict[str, Term]) -> None:
        super().__init__()
        self.network, self.terms = network, terms | ADDED_TERMS

    def pretrain(self, examples: Sequence[Example], quiet: bool) -> dict[str, float]:
        modules, most_steps = self.network.neural_modules, self.network.settings.max_steps
        answers = [(len(e.item.passage), tags) for e in examples if (tags := e.question.taggings)]
        accuracies = {
            name: readout.pretrain(answers, most_steps or sys.maxsize, quiet)
            for name, readout in (("count", modules.counter), ("spans", modules.tagger))
        }
        return {name: accuracy for name, accuracy in accuracies.items() if accuracy is not None}

    def expect(self, examples: Iterable[Example]) -> None:
        self.network.expect(question.item for question in participants(list(examples)))

    def totals(self, batch: Sequence[Example]) -> Totals:
        return Totals.of(batch)

    def forward(self, examples: Sequence[Example], totals: Totals) -> dict[str, Tensor]:
        network, index = self.network, participants(examples)
        questions = list(index)
        ties = [
            ((index[example.question], tie.node), (index[tie.partner], tie.partner_node))
            for example in examples
            for tie in example.ties
        ]
        uses = Counter(range(len(examples)))
        answered = {
            (at, index[tie.partner])
            for at, example in enumerate(examples)
            for tie in example.ties
            if tie.teaches_answer or network.settings.supervise_partners
        }
        uses.update(partner for _, partner in answered)
        counted = torch.tensor([uses[at] for at in index.values()], device=network.device)
        roots = [(at, len(questions[at].steps) - 1) for at in sorted(uses)]

        items = [question.item for question in questions]
        scene = network.encode(items)
        network.consult(scene, items, [question.consults for question in questions])
        actions, programs = [q.actions for q in questions], [q.steps for q in questions]
        log_p, attention = network.parser(scene.encoded, scene.batch.question_mask, actions)
        read = ties if network.settings.pair_weight or ADDED_TERMS else []
        wanted = [*roots, *(key for tie in read for key in tie)]
        trace = execute(network.neural_modules, scene, programs, attention, wanted)

        batch = TrainingBatch(
            examples, questions, totals, ties, scene, log_p, attention, counted, roots
        )
        values = {name: term(batch, trace) for name, term in self.terms.items()}
        for name, value in values.items():
            if not isinstance(value, Tensor | float | int) or torch.as_tensor(value).dim():
                raise InputError(f"term '{name}': must return one number")
        return {name: torch.as_tensor(v, device=network.device) for name, v in values.items()}
