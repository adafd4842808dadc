"""A batch of passages and questions as tensors.

A pack is one copy of a passage, cut into windows, with the questions that read it. A question's
vectors do not depend on which others were packed with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from model.core.errors import InputError
from model.core.language import Type
from model.core.mentions.asked import gold_sizes
from model.core.tables import Answer
from model.encoding.codes import answer_codes
from model.encoding.features import Mention, PassagePieces, QuestionPieces
from model.encoding.layouts import Block, Layout, Tokens
from model.settings import EncoderSettings
from model.tensors import padded

# The CPU's bf16 kernels are compiled, and kept, for each shape that they meet.
LENGTH_STEP = 64


class Item(NamedTuple):
    passage: PassagePieces
    question: QuestionPieces

    def gold_codes(self, answer: Answer, root: Type) -> list[int]:
        """Of the answer as it is written, and then in each scale or unit that it may be in."""
        sizes = gold_sizes(self.passage.quantities, self.question.asked)
        return answer_codes(answer, root, self.passage.unit, sizes)


class Columns(NamedTuple):
    """The wordpieces that an alignment chooses among."""

    positions: Tensor  # [B, K]
    codes: Tensor  # [B, K]
    mask: Tensor  # [B, K]


@dataclass
class Batch:
    packs: list[list[Block]]
    token_ids: Tensor  # [L]
    positions: Tensor  # [L]
    token_types: Tensor  # [L]
    rows: Tensor  # [N] each question's pack
    question_index: Tensor  # [N, 1 + Q] places in the sequence, [CLS] first
    question_mask: Tensor  # [N, Q]
    question_stems: Tensor  # [N, Q]
    passage_index: Tensor  # [B, T]
    passage_mask: Tensor  # [B, T]
    passage_stems: Tensor  # [B, T]
    sentences: Tensor  # [B, T]
    numbers: Columns
    dates: Columns
    question_numbers: Columns  # a row for each question
    word_shapes: Tensor  # [B, T]
    units: Tensor  # [B] the code of 1
    # Known without asking the device:
    groups: list[list[int]]  # each pack's questions
    lengths: list[int]  # of each question's passage
    sentence_counts: list[int]  # likewise
    passages: list[PassagePieces]  # each question's


class Packer:
    def __init__(
        self, tokenizer: Any, settings: EncoderSettings, max_positions: int, layout: type[Layout]
    ) -> None:
        self.layout = layout(tokenizer, settings, max_positions)
        self.window, self.passage_start = self.layout.window, self.layout.passage_start
        if self.window < 1:
            raise InputError(
                f"question_tokens: {settings.question_tokens} leaves no room for a passage in "
                f"the encoder's {max_positions} positions"
            )

    def __call__(self, items: Sequence[Item], device: torch.device) -> Batch:
        groups, tokens = self._groups(items), Tokens(device)
        passages = [items[group[0]].passage for group in groups]
        passage_index, rows, question_index = [], [0] * len(items), [[0]] * len(items)
        for row, (passage, group) in enumerate(zip(passages, groups, strict=True)):
            questions = [items[at].question.ids for at in group]
            read, *asked = self.layout.add(tokens, self.windows(passage.ids), questions)
            passage_index.append(read)
            for at, places in zip(group, asked, strict=True):
                rows[at], question_index[at] = row, places
        if filler := -len(tokens.ids) % LENGTH_STEP:
            tokens.append(tokens.ids[-1:] * filler, 0, 0)
            tokens.packs.append([Block(filler, slice(None), None)])
        question_stems = padded([item.question.stems for item in items], device, fill=-1)
        passage_stems = padded([passage.stems for passage in passages], device, fill=-1)
        sequence = padded([tokens.ids, tokens.positions, tokens.types], device)
        return Batch(
            tokens.packs,
            token_ids=sequence[0],
            positions=sequence[1],
            token_types=sequence[2],
            rows=torch.tensor(rows, device=device),
            question_index=padded(question_index, device),
            question_mask=question_stems >= 0,
            question_stems=question_stems,
            passage_index=padded(passage_index, device),
            passage_mask=passage_stems >= 0,
            passage_stems=passage_stems,
            sentences=padded([passage.sentences for passage in passages], device, fill=-1),
            numbers=_columns([passage.numbers for passage in passages], device),
            dates=_columns([passage.dates for passage in passages], device),
            question_numbers=_columns([q.numbers(p.unit, p.measures) for p, q in items], device),
            word_shapes=padded([passage.shapes for passage in passages], device),
            units=torch.tensor([passage.unit for passage in passages], device=device),
            groups=groups,
            lengths=[len(item.passage) for item in items],
            sentence_counts=[max([0, *item.passage.sentences]) + 1 for item in items],
            passages=[item.passage for item in items],
        )

    def _groups(self, items: Sequence[Item]) -> list[list[int]]:
        """The items of each pack."""
        groups: list[list[int]] = []
        filling: dict[PassagePieces, tuple[list[int], int]] = {}
        for at, (passage, question) in enumerate(items):
            group, used = filling.get(passage, ([], 0))
            if not group or used + len(question) > self.layout.budget:
                group, used = [], 0
                groups.append(group)
            group.append(at)
            filling[passage] = group, used + len(question)
        return groups

    def windows(self, ids: list[int]) -> list[list[int]]:
        """Windows of equal size, so that the last is not left without context."""
        count = -(-len(ids) // self.window)
        return [ids[at * len(ids) // count : (at + 1) * len(ids) // count] for at in range(count)]


def _columns(mentions: list[list[Mention]], device: torch.device) -> Columns:
    positions = padded([[mention.position for mention in row] for row in mentions], device, fill=-1)
    codes = padded([[mention.code for mention in row] for row in mentions], device)
    return Columns(positions.clamp(min=0), codes, positions >= 0)
