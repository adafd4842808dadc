"""Reading a count, or a tag for each wordpiece, off a passage attention [n, T]."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import log_absent
from model.nmn.modules.calls import Calls
from model.nmn.modules.recurrence import packed_states, side_by_side_states
from model.tensors import masked, neighbours, normalised


def read_out(reader: nn.Module, calls: Calls, attention: Attention) -> Tensor:
    """A GRU is told the passages' lengths, or it would wait for the device to count them."""
    if isinstance(reader, GruTagger):
        return reader(attention.log, attention.mask, calls.lengths)
    return reader(attention.log, attention.mask)


class GruTagger(nn.Module):
    """The paper's reader: a small BiGRU over the attention's height, giving a logit a position."""

    def __init__(self, layers: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.gru = nn.GRU(4, 20, layers, batch_first=True, bidirectional=True, dropout=dropout)
        self.logit = nn.Linear(40, 1)
        # Attention's heights are about 0.01, to which the usual small weights are nearly blind.
        for name, weight in self.gru.named_parameters():
            if name.startswith("weight_ih_l0"):
                nn.init.normal_(weight, std=4.0)

    def forward(self, attention: Tensor, mask: Tensor, lengths: Sequence[int] = ()) -> Tensor:
        features = attention.exp()[..., None] * attention.new_tensor([1, 2, 5, 10])  # [n, T, 4]
        if features.is_cpu:
            states = side_by_side_states(self.gru, features, mask)
        else:
            states = packed_states(self.gru, features, lengths or mask.sum(-1).tolist())
        return masked(self.logit(states).squeeze(-1), mask)


class GruCounter(GruTagger):
    def __init__(self) -> None:
        super().__init__(layers=2)
        nn.init.constant_(self.logit.bias, -4.5)  # start near a count of three, not T / 2

    def forward(self, attention: Tensor, mask: Tensor, lengths: Sequence[int] = ()) -> Tensor:
        return super().forward(attention, mask, lengths).sigmoid().sum(-1)


class PeakTagger(nn.Module):
    """Tags by height relative to the peak. It starts as a threshold, so needs no pre-training."""

    REACH = 4
    DEPTH = 12.0  # how far below the peak, in nats, heights are still told apart

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * (2 * self.REACH + 1), 32)
        self.correction = nn.Linear(32, 1)

    def forward(self, attention: Tensor, mask: Tensor) -> Tensor:
        attention = normalised(attention, mask)
        height = attention - attention.amax(-1, keepdim=True)  # [n, T], at most 0
        features = torch.stack([height.exp(), (1 + height / self.DEPTH).relu()], dim=-1)
        around = neighbours(features * mask[..., None], self.REACH)
        # Inside for a peak of up to about twenty wordpieces; outside for flat attention.
        threshold = height + 1.5 * attention + 4.5
        return masked(threshold + self.correction(self.hidden(around).relu()).squeeze(-1), mask)


class OddsTagger(nn.Module):
    """Tags the members of the set, where a local network has already drawn its edges."""

    def forward(self, attention: Tensor, mask: Tensor) -> Tensor:
        return masked(attention - log_absent(attention), mask)


class Several(nn.Module):
    """Whether a question asks for more than one thing, as "Which players" does: a logit [n, 1].

    Each wordpiece is tagged on its own, so two rivals for one answer could both be tagged.
    """

    def __init__(self, width: int, size: int = 32) -> None:
        super().__init__()
        self.cues, self.logit = nn.Linear(width, size), nn.Linear(size, 1)

    def forward(self, calls: Calls) -> Tensor:
        mask = calls.scene.batch.question_mask[calls.questions, :, None]
        return self.logit((self.cues(calls.words).relu() * mask).amax(1))


class SumCounter(nn.Module):
    """The expected size of the set, when the attention holds unnormalised memberships."""

    def forward(self, attention: Tensor, mask: Tensor) -> Tensor:
        return masked(attention, mask).exp().sum(-1)
