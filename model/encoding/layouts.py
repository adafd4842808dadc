"""Where a passage and its questions go in the encoder's input, and what attends to what."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.settings import EncoderSettings

PACK_TOKENS = 4096  # question wordpieces for each copy of a shared passage
BLOCK_TOKENS = 192  # of those, about so many attend at once, since the cost grows with the square

Ids = list[int]
Places = list[int]  # in a batch's tokens


class Block(NamedTuple):
    """Consecutive tokens of a pack, and the part of the pack that they attend to."""

    size: int
    keys: slice | Tensor
    mask: Tensor | None  # [size, keys]; None where they attend to all of it


@dataclass
class Tokens:
    """A batch's tokens, end to end and without padding."""

    device: torch.device
    ids: Ids = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    types: list[int] = field(default_factory=list)
    packs: list[list[Block]] = field(default_factory=list)

    def append(self, ids: Ids, first_position: int, token_type: int) -> Places:
        self.ids += ids
        self.positions += range(first_position, first_position + len(ids))
        self.types += [token_type] * len(ids)
        return list(range(len(self.ids) - len(ids), len(self.ids)))


class Layout(ABC):
    budget = 0  # question wordpieces for each copy of a passage; one question always fits
    window: int  # the passage wordpieces that are read together

    def __init__(self, tokenizer: Any, settings: EncoderSettings, max_positions: int) -> None:
        self.cls, self.sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self.passage_start = settings.question_tokens + 2
        self.window = max_positions - self.passage_start - 1

    @abstractmethod
    def add(self, tokens: Tokens, windows: list[Ids], questions: list[Ids]) -> list[Places]:
        """Add a pack. Returns the places of its passage, then of each question with its [CLS]."""


class JointLayout(Layout):
    """A question and a window attend to each other, and no window to another."""

    opening: Ids = []  # noqa: RUF012  # of each window

    def add(self, tokens: Tokens, windows: list[Ids], questions: list[Ids]) -> list[Places]:
        read = [
            tokens.append([*self.opening, *w, self.sep], self.passage_start, 1) for w in windows
        ]
        asked = [tokens.append([self.cls, *question, self.sep], 0, 0) for question in questions]
        sizes = [len(part) for part in (*read, *asked)]
        owner = torch.from_numpy(np.repeat(np.arange(len(sizes)), sizes)).to(tokens.device)
        tokens.packs.append(self._blocks(sizes[: len(read)], sizes[len(read) :], owner))
        passage = [at for window in read for at in window[len(self.opening) : -1]]
        return [passage, *(question[:-1] for question in asked)]

    def _blocks(self, windows: list[int], questions: list[int], owner: Tensor) -> list[Block]:
        """From the sizes of both. `owner` [pack] numbers each token's window or question."""
        if len(windows) == 1:
            return [Block(len(owner), slice(None), None)]
        masks = [((owner == at) | (owner == len(windows)))[None] for at in range(len(windows))]
        sizes = [*windows, len(owner) - sum(windows)]
        return [Block(n, slice(None), mask) for n, mask in zip(sizes, [*masks, None], strict=True)]


class SharedLayout(JointLayout):
    """A window attends to itself alone, so one copy serves many questions."""

    def __init__(self, tokenizer: Any, settings: EncoderSettings, max_positions: int) -> None:
        super().__init__(tokenizer, settings, max_positions - 1)
        self.budget, self.opening = PACK_TOKENS, [self.cls]

    def _blocks(self, windows: list[int], questions: list[int], owner: Tensor) -> list[Block]:
        blocks, start = [], 0
        for size in windows:
            blocks.append(Block(size, slice(start, start + size), None))
            start += size
        passage = torch.arange(start, device=owner.device)
        for _, ends in groupby(accumulate(questions), lambda end: end // BLOCK_TOKENS):
            end = len(passage) + max(ends)
            keys = torch.cat([passage, torch.arange(start, end, device=owner.device)])
            mask = (owner[keys] < len(windows)) | (owner[start:end, None] == owner[keys])
            whole = start == len(passage)  # a slice needs no copy
            blocks.append(Block(end - start, slice(end) if whole else keys, mask))
            start = end
        return blocks
