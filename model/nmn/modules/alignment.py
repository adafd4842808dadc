"""Learned alignments from each passage wordpiece to its numbers or dates."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from model.encoding.packing import Columns
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, transport
from model.nmn.modules.calls import GROUNDED, READ, Calls
from model.tensors import NEVER, masked

# What a wordpiece aligns with. "start" and "end" are the dates of a stretch of time.
KINDS = ("numbers", "dates", "start", "end")


class Aligner(nn.Module):
    """Each of `priors` is built for each kind, from the encoder's width and that kind."""

    def __init__(
        self, width: int, scale: float, priors: Iterable[Callable[[int, str], nn.Module]] = ()
    ) -> None:
        super().__init__()
        self.bilinears = nn.ModuleDict(
            {name: Bilinear(width, scale) for name in ("main", "start", "end")}
        )
        self.priors: Any = nn.ModuleList(
            nn.ModuleDict({kind: prior(width, kind) for kind in KINDS}) for prior in priors
        )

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
        bilinear: Any = self.bilinears[kind if kind in self.bilinears else "main"]
        if kind not in scene.passage_parts:
            passages = scene.encoded.passages
            rows = torch.arange(len(passages), device=passages.device)[:, None]
            places = rows * passages.shape[1] + columns.positions
            targets = nn.functional.embedding(places, passages.flatten(0, 1))  # [B, K, H]
            scores = bilinear.passage_part(passages, targets)
            for by_kind in self.priors:
                scores = scores + by_kind[kind](passages, batch.sentences, columns)
            scene.passage_parts[kind] = scores, targets
        scores, targets = scene.passage_parts[kind]
        columns = Columns(*(part[calls.rows] for part in columns))
        by_query = masked(bilinear.query_part(calls.query, targets, calls.rows), columns.mask)
        alignment = (scores.index_select(0, calls.rows) + by_query[:, None]).log_softmax(-1)
        for attention in attentions if kind == "numbers" and scene.answering else ():
            calls.note(READ, transport(attention.members().log, alignment))
        for attention in attentions if scene.inspected else ():
            mass = masked(transport(attention.distribution().log, alignment), columns.mask)
            nowhere = torch.full_like(attention.log, NEVER)
            calls.note(GROUNDED, nowhere.scatter_reduce(1, columns.positions, mass, "amax"))
        return alignment, columns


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

    def __init__(self, width: int, kind: str) -> None:
        super().__init__()
        falloff = {"numbers": 1.5, "dates": 1.0}.get(kind, 0.5)
        self.weights = nn.Parameter(torch.tensor([-falloff, -falloff, 2.0]))

    def forward(self, passages: Tensor, sentences: Tensor, columns: Columns) -> Tensor:
        """[B, T, H] and [B, T] to [B, T, K]."""
        offset = offsets(columns.positions, sentences.shape[1])
        together = sentences[:, :, None] == sentences.gather(1, columns.positions)[:, None]
        ahead, behind, same_sentence = self.weights
        distance = offset.abs().log1p()
        return distance * torch.where(offset > 0, ahead, behind) + same_sentence * together


class OrderPrior(nn.Module):
    """Lets a wordpiece say which number or date is its own: the last, the next, the one after."""

    REACH = 3

    def __init__(self, width: int, kind: str) -> None:
        super().__init__()
        self.by_order = nn.Linear(width, 2 * self.REACH)
        nn.init.zeros_(self.by_order.weight)
        nn.init.zeros_(self.by_order.bias)

    def forward(self, passages: Tensor, sentences: Tensor, columns: Columns) -> Tensor:
        """[B, T, H] and [B, T] to [B, T, K]."""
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


def offsets(positions: Tensor, length: int) -> Tensor:
    """j - i: [B, T, K]."""
    sources = torch.arange(length, dtype=torch.float32, device=positions.device)
    return positions[:, None].float() - sources[:, None]
