"""The terms of the loss. Each is given the batch and the trace, and returns its weighted value."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from model.core.errors import InputError
from model.core.language import Type
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import DOUBT, SEVERAL, WINNER
from model.nmn.modules.registry import with_origin
from model.objectives import losses
from model.objectives.examples import TrainingBatch
from model.paired import Agreement, paired_loss
from model.tensors import masked

DOUBT_WEIGHT = 5.0

Term = Callable[[TrainingBatch, Trace], Tensor | float]
ADDED_TERMS: dict[str, Term] = {}


def loss_term(name: str) -> Callable[[Term], Term]:
    """Add a term to the module network's loss. It replaces ours of the same name."""
    if not isinstance(name, str):
        raise InputError('loss_term: needs a name, as in @loss_term("sparse")')

    def add(term: Term) -> Term:
        if isinstance(term, type | nn.Module):
            raise InputError(f"term '{name}': must be a function; weights belong in a module")
        ADDED_TERMS[name] = with_origin(partial(term))
        return term

    return add


@dataclass
class ProgramTerm:
    weight: float
    partners: bool  # whether their programs count too

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor:
        log_p, counted = batch.program_log_p, batch.uses
        if self.partners:
            counted = counted + log_p.new_tensor(_partner_shares(batch, of_programs=True))
        return -(log_p * counted).sum() * self.weight / batch.totals.questions


@dataclass
class AnswerTerm:
    options: bool  # whether a comparison must pick the option that the answer names
    damped: bool = False

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor | float:
        questions, uses, by_type = batch.questions, batch.uses, defaultdict(list)
        for at, root in batch.roots:
            if questions[at].taggings or questions[at].answer_code is not None:
                by_type[questions[at].root].append((at, root))
        total: Tensor | float = 0.0
        for kind, keys in by_type.items():
            rows, output = [at for at, _ in keys], trace.read(keys)
            if kind is Type.SPANS:
                golds = [questions[at].taggings for at in rows]
                each = losses.tagging_loss(output, golds)
                if keys[0] in trace.notes[SEVERAL, 0]:
                    each = each + losses.several_loss(trace.notes[SEVERAL, 0].read(keys), golds)
            else:
                codes = uses.new_tensor([questions[at].answer_code for at in rows])
                each = losses.value_loss(output, codes)
            total = total + ((each.log1p() if self.damped else each) * uses[rows]).sum()
        total = total + batch.side_loss("no winner")
        turns = [((at, node), side) for at, _ in batch.roots for node, side in questions[at].route]
        if self.options and turns:
            comparisons, sides = zip(*turns, strict=True)
            log_p = (
                trace.notes[WINNER, 0].read(comparisons).gather(1, uses.new_tensor(sides)[:, None])
            )
            total = total - (log_p.squeeze(1) * uses[[at for at, _ in comparisons]]).sum()
        return total / batch.totals.questions


@dataclass
class ArgumentTerm:
    weight: float
    partners: bool
    spread: bool  # whether attention must be even over an argument, or only lie on it

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor | float:
        attention, shares = batch.parser_attention, _partner_shares(batch, of_programs=False)
        targets = [
            (at * attention.shape[1] + step, pieces, counted)
            for at, question in enumerate(batch.questions)
            if (counted := self.partners * shares[at] + (at < len(batch.examples)))
            for step, pieces in question.arguments
        ]
        if not targets:
            return 0.0
        places, wanted, counts = zip(*targets, strict=True)
        rows = attention.flatten(0, 1).index_select(
            0, torch.tensor(places, device=attention.device)
        )
        total = (losses.argument_loss(rows, wanted, self.spread) * rows.new_tensor(counts)).sum()
        return total * (self.weight / batch.totals.arguments)


@dataclass
class MemberTerm:
    weight: float

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor | float:
        sets = {
            (at, node): pieces
            for at, example in enumerate(batch.examples)
            for node, pieces in example.question.members
        }
        total = losses.member_loss(trace.gather([*sets]), [*sets.values()]).sum() if sets else 0.0
        return total * (self.weight / batch.totals.questions)


def doubt_term(batch: TrainingBatch, trace: Trace) -> Tensor | float:
    """A question has no answer if any of its `find`s has nothing to find."""
    noted = trace.notes[DOUBT, 0]  # which a user's own `find` lacks
    known = [bool(q.answer.strings) or q.unanswerable for q in batch.questions]
    if not (finds := [key for key in batch.nodes("find") if key in noted and known[key[0]]]):
        return 0.0
    asked = sorted({at for at, _ in finds})
    doubts = noted.read(finds).T  # [1, finds]
    own = doubts.new_tensor([[at == asker for at, _ in finds] for asker in asked]).bool()
    wanted = doubts.new_tensor([batch.questions[at].unanswerable for at in asked])
    logits = masked(doubts, own).logsumexp(-1)
    total = nn.functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    return total * (DOUBT_WEIGHT / batch.totals.questions)


def overflow_term(batch: TrainingBatch, trace: Trace) -> Tensor | float:
    return batch.side_loss("overflow") / batch.totals.questions


@dataclass
class PairedTerm:
    weight: float
    agreement: Agreement
    sizes: bool  # whether two tied sets must also be of one size
    damped: bool
    per_wordpiece: bool = True  # whether a tie is divided by its passage's length, as published
    per_question: bool = True  # or else ties are summed, whatever the batch's size

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor | float:
        if not (batch.ties and self.weight):
            return 0.0
        ours, theirs = map(trace.read, zip(*batch.ties, strict=True))
        each = paired_loss(
            ours.log, theirs.log, ours.mask, agreement=self.agreement, reduction="none"
        )
        each = each + losses.size_loss(ours.log, theirs.log) if self.sizes else each
        each = each.log1p() if self.damped else each
        each = each / ours.mask.sum(-1) if self.per_wordpiece else each
        return each.sum() * (self.weight / (batch.totals.questions if self.per_question else 1))


def _partner_shares(batch: TrainingBatch, of_programs: bool) -> list[float]:
    """A question's partners together count once, so that templates do not outweigh real wording."""
    shares = dict.fromkeys(batch.questions, 0.0)
    for example in batch.examples:
        partners = {tie.partner: tie.teaches_program or not of_programs for tie in example.ties}
        for partner, teaches in partners.items():
            shares[partner] += teaches / len(partners)
    return list(shares.values())
