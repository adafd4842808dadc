"""A version's questions and pairs, for training a model of your own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import Dataset
from torch.utils.data._utils.collate import default_collate_fn_map

from model.core.errors import InputError
from model.core.files import digest
from model.core.language import parse
from model.core.tables import TRAIN, Pair, Probe, Question
from model.core.versions import LATEST, Version
from model.evaluation.scores import asked_questions
from model.objectives.preparation import cap_partners, without_twins
from model.training.request import chosen_sources
from paired_nmn.api import Tables, version_name

_HELD_OUT_SOURCE = "template"


@dataclass(frozen=True)
class PairedExample:
    passage: str
    question: Question
    partners: tuple[Question, ...]
    pairs: tuple[Pair, ...]  # a partner that is tied at several nodes has several


@dataclass(frozen=True)
class PairedBatch:
    """Rows of questions: first the batch's `size` own ones, and then their partners."""

    size: int
    question_ids: list[str]
    passages: list[str]
    questions: list[str]
    answers: list[tuple[str, ...]]  # empty where there is none, as for most partners
    programs: list[str | None]
    pairs: list[Pair]
    first: Tensor  # [pairs] the row of each pair's question
    second: Tensor  # [pairs] the row of its partner

    def lined_up(
        self, outputs: Tensor, inputs: Any, passage_side: int = 1
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The two sides of each pair and their mask, for `paired_loss`, token beside same token.

        `inputs` is what a Hugging Face tokenizer gave for the questions and the passages, and
        `outputs` is [rows, tokens] or [rows, tokens, H]. Only the passage's tokens are kept, as far
        as both rows have them. `passage_side` is 0 if the passages were given first.
        """
        ids = torch.as_tensor(inputs["input_ids"], device=outputs.device)  # [rows, tokens]
        if len(ids) != len(self.questions) or outputs.shape[:2] != ids.shape:
            raise InputError(
                f"lined_up: needs a row of inputs and of outputs for each of {len(self.questions)} "
                f"questions, and has {list(ids.shape)} and {list(outputs.shape)}"
            )
        sides = [inputs.sequence_ids(row) for row in range(len(ids))]
        inside = ids.new_tensor([[side == passage_side for side in row] for row in sides]).bool()
        places = (~inside).int().argsort(dim=1, stable=True)  # the passage's tokens come first
        first, second = ((rows[:, None], places[rows]) for rows in (self.first, self.second))
        mask = inside[first] & inside[second]  # [pairs, tokens]
        if not inside.any() or (ids[first] != ids[second])[mask].any():
            raise InputError(
                "lined_up: a pair's rows do not hold the same passage; call the tokenizer with the "
                "questions and then the passages, or give passage_side=0"
            )
        return outputs[first], outputs[second], mask.view(*mask.shape, *[1] * (outputs.dim() - 2))


def collate_pairs(examples: Sequence[PairedExample], **_: Any) -> PairedBatch:
    """A question takes one row, however many pairs it is in."""
    rows = [(example.passage, example.question) for example in examples]
    row_of = {question.question_id: at for at, (_, question) in enumerate(rows)}
    for example in examples:
        for partner in example.partners:
            if partner.question_id not in row_of:
                row_of[partner.question_id] = len(rows)
                rows.append((example.passage, partner))
    pairs = [pair for example in examples for pair in example.pairs]
    return PairedBatch(
        size=len(examples),
        question_ids=[question.question_id for _, question in rows],
        passages=[passage for passage, _ in rows],
        questions=[question.question for _, question in rows],
        answers=[question.answer.strings for _, question in rows],
        programs=[question.program for _, question in rows],
        pairs=pairs,
        first=torch.tensor([row_of[pair.question_id] for pair in pairs], dtype=torch.long),
        second=torch.tensor([row_of[pair.partner_id] for pair in pairs], dtype=torch.long),
    )


# torch's documented way to teach a DataLoader a type, so that it needs no `collate_fn`.
default_collate_fn_map[PairedExample] = collate_pairs


class PairedDataset(Dataset[PairedExample]):
    """A split's questions, without repeats, each with its partners, or its held-out ones."""

    collate = staticmethod(collate_pairs)

    def __init__(
        self,
        version: Tables | str | Path = LATEST,
        split: str = TRAIN,
        pairs: str | Sequence[str] | None = None,
        max_partners: int | None = None,
        artifacts: str | Path = "artifacts",
    ) -> None:
        """`pairs` names sources as `train --pairs` does. By default every pair is kept."""
        stored = Version.open(version_name(version), artifacts)
        passages, questions, kept = stored.passages(), stored.questions(), stored.pairs()
        by_id, tied = {q.question_id: q for q in questions}, defaultdict(list)
        for probe in stored.probes() if split != TRAIN else ():
            partner, pair = _held_out_pair(by_id[probe.question_id], probe)
            by_id[partner.question_id] = partner
            kept.append(pair)
        if pairs is not None:
            sources = chosen_sources(pairs if isinstance(pairs, str) else ",".join(pairs), stored)
            kept = [pair for pair in kept if pair.source in sources]
        kept = without_twins(kept, by_id)
        if max_partners is not None:
            kept, _ = cap_partners(kept, max_partners)
        for pair in kept:
            tied[pair.question_id].append(pair)
        self.examples = [
            PairedExample(passages[question.passage_id], question, tuple(partners.values()), own)
            for question in asked_questions(questions, split)
            if not question.repeat_of
            for own in [tuple(tied[question.question_id])]
            for partners in [{pair.partner_id: by_id[pair.partner_id] for pair in own}]
        ]

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> PairedExample:
        return self.examples[index]


def _held_out_pair(question: Question, probe: Probe) -> tuple[Question, Pair]:
    text, program = probe.partner_question, probe.partner_program
    key = f"{_HELD_OUT_SOURCE}-{digest([question.passage_id, text, program])[:16]}"
    partner = Question(key, question.passage_id, text, question.split, _HELD_OUT_SOURCE, program)
    ours, theirs = (
        [n.argument for n in parse(p or "").post_order()] for p in (question.program, program)
    )
    tie = probe.node, probe.partner_node, ours[probe.node], theirs[probe.partner_node]
    return partner, Pair(question.question_id, key, _HELD_OUT_SOURCE, probe.kind, *tie)
