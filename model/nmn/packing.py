"""Laying a batch's passages and questions out as one sequence, without padding.

A pack is one copy of a passage, cut into windows, followed by questions. With shared encoding,
a window attends to itself, and a question to itself and every window. With joint encoding a pack
has one question, and the windows attend to it too. Either way, a question's vectors do not depend
on which others were packed with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.core.errors import InputError
from model.nmn.features import Mention, PassagePieces, QuestionPieces
from model.settings import Settings

# The CPU's bf16 kernels are compiled, and kept, for each shape that they meet.
LENGTH_STEP = 64


class Item(NamedTuple):
    passage: PassagePieces
    question: QuestionPieces


class Block(NamedTuple):
    """Consecutive tokens of a pack, and the stretch of the pack that they attend to."""

    size: int
    keys: slice
    mask: Tensor | None  # [size, keys]; None where they attend to all of it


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


def padded(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    array = np.full((len(rows), max(map(len, rows))), fill, dtype=np.int64)
    for at, row in enumerate(rows):
        array[at, : len(row)] = row
    return torch.from_numpy(array).to(device)


class Packer:
    def __init__(self, tokenizer: Any, settings: Settings, max_positions: int) -> None:
        self.cls, self.sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self.joint = settings.encoding == "joint"
        self.budget = 0 if self.joint else settings.pack_tokens
        self.passage_start = settings.question_tokens + 2
        # A window that cannot see a question gets a [CLS] of its own.
        self.opening = [] if self.joint else [self.cls]
        self.window = max_positions - self.passage_start - len(self.opening) - 1
        if self.window < 1:
            raise InputError(
                f"question_tokens: {settings.question_tokens} leaves no room for a passage in "
                f"the encoder's {max_positions} positions"
            )

    def __call__(self, items: Sequence[Item], device: torch.device) -> Batch:
        ids: list[int] = []
        positions: list[int] = []
        types: list[int] = []

        def append(tokens: list[int], first_position: int, token_type: int) -> range:
            ids.extend(tokens)
            positions.extend(range(first_position, first_position + len(tokens)))
            types.extend([token_type] * len(tokens))
            return range(len(ids) - len(tokens), len(ids))

        groups = self._groups(items)
        passages = [items[group[0]].passage for group in groups]
        packs, passage_index = [], []
        rows, question_index = [0] * len(items), [range(0)] * len(items)
        for row, (passage, group) in enumerate(zip(passages, groups, strict=True)):
            windows = [
                append([*self.opening, *window, self.sep], self.passage_start, 1)
                for window in self._windows(passage.ids)
            ]
            passage_index.append([at for w in windows for at in w[len(self.opening) : -1]])
            questions = [
                append([self.cls, *items[at].question.ids, self.sep], 0, 0) for at in group
            ]
            for at, places in zip(group, questions, strict=True):
                rows[at], question_index[at] = row, places[:-1]
            packs.append(self._blocks(list(map(len, windows)), list(map(len, questions)), device))
        if filler := -len(ids) % LENGTH_STEP:
            append([self.sep] * filler, 0, 0)
            packs.append([Block(filler, slice(None), None)])
        question_stems = padded([item.question.stems for item in items], device, fill=-1)
        passage_stems = padded([passage.stems for passage in passages], device, fill=-1)
        sequence = padded([ids, positions, types], device)
        return Batch(
            packs,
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
            question_numbers=_columns([item.question.numbers for item in items], device),
            word_shapes=padded([passage.shapes for passage in passages], device),
        )

    def _groups(self, items: Sequence[Item]) -> list[list[int]]:
        """The items of each pack."""
        groups: list[list[int]] = []
        filling: dict[PassagePieces, tuple[list[int], int]] = {}
        for at, (passage, question) in enumerate(items):
            group, used = filling.get(passage, ([], 0))
            if not group or used + len(question) > self.budget:
                group, used = [], 0
                groups.append(group)
            group.append(at)
            filling[passage] = group, used + len(question)
        return groups

    def _windows(self, ids: list[int]) -> list[list[int]]:
        """Windows of equal size, so that the last is not left without context."""
        count = -(-len(ids) // self.window)
        return [ids[at * len(ids) // count : (at + 1) * len(ids) // count] for at in range(count)]

    def _blocks(
        self, windows: list[int], questions: list[int], device: torch.device
    ) -> list[Block]:
        sizes = [*windows, *questions]
        if self.joint and len(windows) == 1:
            return [Block(sum(sizes), slice(None), None)]
        owner = torch.from_numpy(np.repeat(np.arange(len(sizes)), sizes)).to(device)  # [pack]
        in_window, passage_size = owner < len(windows), sum(windows)
        blocks, start = [], 0
        for at, size in enumerate(windows):
            if self.joint:
                blocks.append(Block(size, slice(None), ((owner == at) | ~in_window)[None]))
            else:
                blocks.append(Block(size, slice(start, start + size), None))
            start += size
        mask = in_window | (owner[passage_size:, None] == owner) if len(questions) > 1 else None
        return [*blocks, Block(sum(questions), slice(None), mask)]


def _columns(mentions: list[list[Mention]], device: torch.device) -> Columns:
    positions = padded([[mention.position for mention in row] for row in mentions], device, fill=-1)
    codes = padded([[mention.code for mention in row] for row in mentions], device)
    return Columns(positions.clamp(min=0), codes, positions >= 0)
