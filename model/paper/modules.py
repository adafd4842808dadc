"""The paper's attention, `filter`, `project`, minimum and maximum."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from model.encoding.packing import Columns
from model.nmn.exact.attention import Attention, Distribution
from model.nmn.exact.symbolic import transport
from model.nmn.modules.alignment import Aligner, dot_by_row
from model.nmn.modules.calls import Calls
from model.paper.window import window_loss
from model.tensors import NEVER

DRAWS = 10  # a soft maximum is the largest of this many draws


class Unnormalised(Distribution):
    """As published, a step's output is passed on as it is, whatever its weights sum to."""

    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls(other.log, other.mask)


class SentenceGate(nn.Module):
    """The logit [n, T] of each wordpiece's sentence passing, read alone."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(3 * width, 1)

    def forward(self, calls: Calls) -> Tensor:
        # w . [q; s; q * s] is linear in s, the sum of a sentence's first and last vectors.
        on_query, on_sentence, on_product = self.linear.weight.view(3, -1)
        direction = on_sentence + on_product * calls.query
        scores = dot_by_row(direction, calls.scene.encoded.passages, calls.rows)  # [n, T]
        sentences = calls.scene.batch.sentences[calls.rows].masked_fill(~calls.mask, 2**31)
        first = torch.searchsorted(sentences, sentences)
        last = torch.searchsorted(sentences, sentences, right=True) - 1
        offset = calls.query @ on_query + self.linear.bias  # [n]
        return scores.gather(1, first) + scores.gather(1, last) + offset[:, None]


class AlignedProjection(nn.Module):
    """Every wordpiece hands its weight on to all others, by the aligner's own bilinear score."""

    def __init__(self, prior: nn.Module | None = None, windowed: bool = False) -> None:
        super().__init__()
        self.prior, self.windowed = prior, windowed

    def forward(self, calls: Calls, attention: Attention, aligner: Aligner) -> Attention:
        # T x T is the costliest thing here, so each passage is done alone, at its own length.
        by_row = {
            row: places
            for row, group in enumerate(calls.scene.batch.groups)
            if (places := [at for at, asker in enumerate(calls.askers) if asker in group])
        }
        moved = torch.full_like(attention.log, NEVER)
        needed = calls.rows.new_tensor(list(by_row))
        passages = calls.scene.encoded.passages.index_select(0, needed).split(1)
        for on_it, passage in zip(by_row.values(), passages, strict=True):
            chosen, length = needed.new_tensor(on_it), calls.lengths[on_it[0]]
            own = Calls(
                calls.scene, calls.questions[chosen], calls.argument.index_select(0, chosen)
            )
            alignment = self._align(own, passage[:, :length], aligner.bilinears["main"])
            moved[chosen, :length] = transport(attention.log[chosen, :length], alignment)
        return type(attention)(moved, calls.mask)

    def _align(self, calls: Calls, passage: Tensor, bilinear: Any) -> Tensor:
        """log A [n, T, T], for calls on one passage [1, T, H] without padding."""
        length = passage.shape[1]
        positions, mask = torch.arange(length, device=passage.device)[None], calls.mask[:, :length]
        columns = Columns(positions, positions, mask)
        scores = bilinear.passage_part(passage, passage)
        if self.prior:
            sentences = calls.scene.batch.sentences[calls.rows[:1], :length]
            scores += self.prior(passage, sentences, columns)
        by_query = bilinear.query_part(calls.query, passage, torch.zeros_like(calls.rows))
        alignment = (scores + by_query[:, None]).log_softmax(-1)
        if self.windowed and calls.scene.training:
            calls.add_loss("window", window_loss(alignment, mask, columns, spread_outside=False))
        return alignment


def extreme_draw(calls: Calls, things: Attention, alignment: Tensor, largest: bool) -> Distribution:
    return Distribution(best_of_draws(things.distribution().log, alignment, largest), calls.mask)


def best_of_draws(attention: Tensor, alignment: Tensor, largest: bool) -> Tensor:
    """The part of P [n, T] that aligns with the extreme number. A's columns ascend in value.

    With F the cumulative sum of t, column j is the largest draw with probability
    m_j = F_j^10 - F_(j-1)^10, and the output is P_i sum_j A_ij m_j / t_j. Since
    t_j = F_j - F_(j-1), m_j / t_j = sum_k F_j^k F_(j-1)^(9-k), which needs no division.
    """
    mass = transport(attention, alignment)  # [n, K]
    through = (mass if largest else mass.flip(-1)).logcumsumexp(-1)
    before = pad(through[:, :-1], (1, 0), value=NEVER)
    power = torch.arange(DRAWS, device=mass.device)
    ratio = (through[..., None] * power + before[..., None] * power.flip(0)).logsumexp(-1)
    ratio = ratio if largest else ratio.flip(-1)
    return attention + (alignment + ratio[:, None]).logsumexp(-1)
