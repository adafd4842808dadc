"""Learned alignments from each passage wordpiece to numbers, dates or other wordpieces."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from model.encoding.packing import Columns
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, transport
from model.nmn.modules.calls import GROUNDED, Calls
from model.paired import NEVER
from model.tensors import masked

WINDOW = 15


@dataclass
class Aligner:
    """A `kind` is "numbers", "dates", or the "start" or "end" date of a stretch of time."""

    bilinears: Any  # each of these is a ModuleDict, by kind
    priors: Any
    orders: Any

    def values(self, calls: Calls, kind: str, *attentions: Attention) -> list[Outcomes]:
        """The number or date that each attention points at."""
        alignment, columns = self.align(calls, kind, *attentions)
        masses = (transport(attention.distribution().log, alignment) for attention in attentions)
        return [Outcomes(mass, columns.codes) for mass in masses]

    def align(self, calls: Calls, kind: str, *attentions: Attention) -> tuple[Tensor, Columns]:
        """log A [n, T, K]. Where `attentions` land under it is noted for explanations."""
        scene, batch = calls.scene, calls.scene.batch
        columns = batch.numbers if kind == "numbers" else batch.dates
        calls.need("numbers" if kind == "numbers" else "dates")
        bilinear = self.bilinears[kind if kind in self.bilinears else "main"]
        if kind not in scene.passage_parts:
            passages = scene.encoded.passages
            rows = torch.arange(len(passages), device=passages.device)[:, None]
            places = rows * passages.shape[1] + columns.positions
            targets = nn.functional.embedding(places, passages.flatten(0, 1))  # [B, K, H]
            scores = bilinear.passage_part(passages, targets)
            if kind in self.priors:
                scores = scores + self.priors[kind](batch.sentences, columns.positions)
            if kind in self.orders:
                scores = scores + self.orders[kind](passages, columns)
            scene.passage_parts[kind] = scores, targets
        scores, targets = scene.passage_parts[kind]
        columns = Columns(*(part[calls.rows] for part in columns))
        by_query = masked(bilinear.query_part(calls.query, targets, calls.rows), columns.mask)
        alignment = (scores.index_select(0, calls.rows) + by_query[:, None]).log_softmax(-1)
        if scene.windowed:
            calls.add_loss("window", window_loss(alignment, calls.mask, columns, True))
        for attention in attentions if scene.inspected else ():
            mass = masked(transport(attention.distribution().log, alignment), columns.mask)
            nowhere = torch.full_like(attention.log, NEVER)
            calls.note(GROUNDED, nowhere.scatter_reduce(1, columns.positions, mass, "amax"))
        return alignment, columns

    def align_within(self, calls: Calls, passage: Tensor) -> Tensor:
        """log A [n, T, T], for calls on one passage [1, T, H] without padding."""
        bilinear, length = self.bilinears["main"], passage.shape[1]
        positions, mask = torch.arange(length, device=passage.device)[None], calls.mask[:, :length]
        scores = bilinear.passage_part(passage, passage)
        if "pieces" in self.priors:
            sentences = calls.scene.batch.sentences[calls.rows[:1], :length]
            scores += self.priors["pieces"](sentences, positions)
        by_query = bilinear.query_part(calls.query, passage, torch.zeros_like(calls.rows))
        alignment = (scores + by_query[:, None]).log_softmax(-1)
        if calls.scene.windowed:
            columns = Columns(positions, positions, mask)
            calls.add_loss("window", window_loss(alignment, mask, columns, False))
        return alignment


class Bilinear(nn.Module):
    """The score [p_i; q] W p_j, split so that a passage's part serves all its questions."""

    def __init__(self, width: int, scale: float) -> None:
        super().__init__()
        self.scale = scale
        self.source = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, width, bias=False)
        for weight in self.parameters():
            nn.init.normal_(weight, std=1 / width)

    def passage_part(self, passages: Tensor, targets: Tensor) -> Tensor:
        """[B, T, H] and [B, K, H] to [B, T, K]."""
        return passages @ (self.source(targets) * self.scale).mT

    def query_part(self, queries: Tensor, targets: Tensor, rows: Tensor) -> Tensor:
        """[n, H] and [B, K, H] to [n, K]."""
        return dot_by_row(self.query(queries) * self.scale, targets, rows)


class DistancePrior(nn.Module):
    """A head start for near targets, and for those in the same sentence."""

    def __init__(self, falloff: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor([-falloff, -falloff, 2.0]))

    def forward(self, sentences: Tensor, positions: Tensor) -> Tensor:
        """[B, T] and [B, K] to [B, T, K]."""
        offset = _offsets(positions, sentences.shape[1])
        together = sentences[:, :, None] == sentences.gather(1, positions)[:, None]
        ahead, behind, same_sentence = self.weights
        distance = offset.abs().log1p()
        return distance * torch.where(offset > 0, ahead, behind) + same_sentence * together


class OrderPrior(nn.Module):
    """Lets a wordpiece say which number or date is its own: the last, the next, the one after."""

    REACH = 3

    def __init__(self, width: int) -> None:
        super().__init__()
        self.by_order = nn.Linear(width, 2 * self.REACH)
        nn.init.zeros_(self.by_order.weight)
        nn.init.zeros_(self.by_order.bias)

    def forward(self, passages: Tensor, columns: Columns) -> Tensor:
        """[B, T, H] to [B, T, K]."""
        marked = torch.zeros_like(passages[..., 0])  # floats: MPS cannot reduce int64
        marked = marked.scatter_reduce(1, columns.positions, columns.mask.to(marked), "amax")
        # A date's wordpieces are one mention.
        seen = (marked > nn.functional.pad(marked[:, :-1], (1, 0))).cumsum(1)  # [B, T]
        order = seen.gather(1, columns.positions)[:, None] - seen[..., None]  # 0: the last seen
        return self.by_order(passages).gather(
            2, order.clamp(1 - self.REACH, self.REACH) + self.REACH - 1
        )


def dot_by_row(queries: Tensor, keys: Tensor, rows: Tensor) -> Tensor:
    """Each query [n, H] against its own row of keys [B, K, H]: [n, K].

    Scoring every row and keeping one is cheaper than copying the keys for each query.
    """
    scores = (queries @ keys.flatten(0, 1).T).view(-1, keys.shape[1])  # [n * B, K]
    return scores.index_select(0, torch.arange(len(rows), device=rows.device) * len(keys) + rows)


def window_loss(alignment: Tensor, mask: Tensor, columns: Columns, spread_outside: bool) -> Tensor:
    """Ask each wordpiece to align within 15 of itself: [n], for an alignment [n, T, K]."""
    real = mask[:, :, None] & columns.mask[:, None]
    near = _offsets(columns.positions, mask.shape[1]).abs() <= WINDOW
    inside, outside = real & near, real & ~near
    mass = masked(alignment, inside).logsumexp(-1) * inside.any(-1)  # [n, T]
    loss = -mass.sum(-1) / inside.sum((1, 2)).clamp(min=1)
    if not spread_outside:
        return loss
    negative_entropy = (alignment.exp() * alignment * outside).sum((1, 2))
    return loss + negative_entropy / outside.sum((1, 2)).clamp(min=1)


def _offsets(positions: Tensor, length: int) -> Tensor:
    """j - i: [B, T, K]."""
    sources = torch.arange(length, dtype=torch.float32, device=positions.device)
    return positions[:, None].float() - sources[:, None]
