"""Running a batch's gold or likeliest programs, and handing the result to each term."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from model.base import BaseObjective
from model.core.errors import InputError
from model.nmn.execution.executor import execute
from model.nmn.execution.trace import Key, Trace
from model.nmn.modules.calls import Scene
from model.nmn.network import Network
from model.objectives.examples import Example, Totals, TrainingBatch, participants
from model.objectives.losses import answer_log_p
from model.objectives.parser_lessons import teach_parsing
from model.objectives.targets import Supervised
from model.objectives.terms import ADDED_TERMS, Term


class Objective(BaseObjective):
    network: Network

    def __init__(self, network: Network, terms: dict[str, Term]) -> None:
        super().__init__()
        self.network, self.terms = network, terms | ADDED_TERMS

    def pretrain(self, examples: Sequence[Example], quiet: bool) -> dict[str, float]:
        modules, settings = self.network.neural_modules, self.network.settings
        most_steps = settings.max_steps or sys.maxsize
        answers = [(len(e.item.passage), tags) for e in examples if (tags := e.question.taggings)]
        accuracies = {
            name: readout.pretrain(answers, most_steps, quiet)
            for name, readout in (("count", modules.counter), ("spans", modules.tagger))
        }
        steps = min(settings.parser_pretraining_steps, most_steps)
        accuracies["parser"] = teach_parsing(self.network, _teaching(examples), steps, quiet)
        return {name: accuracy for name, accuracy in accuracies.items() if accuracy is not None}

    def expect(self, examples: Iterable[Example]) -> None:
        self.network.expect(question.item for question in participants(list(examples)))

    def totals(self, batch: Sequence[Example]) -> Totals:
        return Totals.of(batch)

    def forward(self, examples: Sequence[Example], totals: Totals) -> dict[str, Tensor]:
        examples = self.with_likeliest_guesses(examples)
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

        read = ties if network.settings.pair_weight or ADDED_TERMS else []
        wanted = [*roots, *(key for tie in read for key in tie)]
        scene, log_p, attention, trace = self._run(questions, wanted)

        batch = TrainingBatch(
            examples, questions, totals, ties, scene, log_p, attention, counted, roots
        )
        values = {name: term(batch, trace) for name, term in self.terms.items()}
        for name, value in values.items():
            if not isinstance(value, Tensor | float | int) or torch.as_tensor(value).dim():
                raise InputError(f"term '{name}': must return one number")
        return {name: torch.as_tensor(v, device=network.device) for name, v in values.items()}

    @torch.no_grad()
    def with_likeliest_guesses(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Hard EM: a question takes the guess with the highest P(program) P(answer | program)."""
        guesses = [guess for example in examples for guess in example.guesses]
        if not guesses:
            return examples
        roots = [(at, len(guess.steps) - 1) for at, guess in enumerate(guesses)]
        _, program_log_p, _, trace = self._run(guesses, roots)
        answers = [answer_log_p(trace.read([root]), guesses[root[0]]) for root in roots]
        joint = dict(zip(guesses, (program_log_p + torch.cat(answers)).tolist(), strict=True))
        return [
            replace(e, question=max(e.guesses, key=joint.__getitem__, default=e.question))
            for e in examples
        ]

    def _run(
        self, questions: list[Supervised], wanted: list[Key]
    ) -> tuple[Scene, Tensor, Tensor, Trace]:
        """With the parser's log p(program) [N] and log attention [N, S, Q]."""
        network, items = self.network, [question.item for question in questions]
        scene = network.encode(items)
        network.consult(scene, items, [question.consults for question in questions])
        actions, programs = [q.actions for q in questions], [q.steps for q in questions]
        log_p, attention = network.parser(scene.encoded, scene.batch.question_mask, actions)
        trace = execute(network.neural_modules, scene, programs, attention, wanted)
        return scene, log_p, attention, trace


def _teaching(examples: Sequence[Example]) -> list[Supervised]:
    """Every question of any epoch whose program the parser should learn."""
    turns = [turn for example in examples for turn in example.rotation or [example]]
    partners = [tie.partner for turn in turns for tie in turn.ties if tie.teaches_program]
    return list(dict.fromkeys([*(turn.question for turn in turns), *partners]))
