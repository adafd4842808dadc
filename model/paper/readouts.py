"""The paper's `count` and `spans`: small GRUs over an attention's height."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.calls import Calls
from model.nmn.modules.readouts import Chances, Counter, Tagged, Tagger
from model.paper import pretraining
from model.paper.recurrence import packed_states, side_by_side_states
from model.tensors import LOG_FLOOR, masked

TAGGER_DROPOUT = 0.2  # in pre-training alone


class HeightReader(nn.Module):
    """A two-way GRU over log attention [n, T], which gives a logit for each position."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.gru = nn.GRU(4, 20, layers, batch_first=True, bidirectional=True)
        self.logit = nn.Linear(40, 1)
        # Attention's heights are about 0.01, to which the usual small weights are nearly blind.
        for name, weight in self.gru.named_parameters():
            if name.startswith("weight_ih_l0"):
                nn.init.normal_(weight, std=4.0)

    def forward(self, attention: Tensor, mask: Tensor, lengths: Sequence[int] = ()) -> Tensor:
        """Without `lengths`, it waits for the device to count them."""
        features = attention.exp()[..., None] * attention.new_tensor([1, 2, 5, 10])  # [n, T, 4]
        if features.is_cpu:
            states = side_by_side_states(self.gru, features, mask)
        else:
            states = packed_states(self.gru, features, lengths or mask.sum(-1).tolist())
        return masked(self.logit(states).squeeze(-1), mask)


class GruCounter(Counter):
    def __init__(self, chances: Chances, spread: float, largest: int, steps: int) -> None:
        super().__init__(chances, spread, largest)
        self.reader, self.steps = HeightReader(layers=2), steps
        nn.init.constant_(self.reader.logit.bias, -4.5)  # start near a count of three, not T / 2

    def size(self, calls: Calls, attention: Attention) -> Tensor:
        return self.reader(attention.log, attention.mask, calls.lengths).sigmoid().sum(-1)

    def pretrain(self, answers: Sequence[Tagged], most_steps: int, quiet: bool) -> float | None:
        return pretraining.teach_counting(self.reader, min(self.steps, most_steps), quiet)


class GruTagger(Tagger):
    def __init__(self, epochs: int) -> None:
        super().__init__()
        self.reader, self.epochs = HeightReader(layers=3), epochs

    def forward(self, calls: Calls, attention: Attention) -> Tensor:
        return self.reader(attention.log, attention.mask, calls.lengths)

    def pretrain(self, answers: Sequence[Tagged], most_steps: int, quiet: bool) -> float | None:
        usual, self.reader.gru.dropout = self.reader.gru.dropout, TAGGER_DROPOUT
        accuracy = pretraining.teach_tagging(self.reader, answers, self.epochs, most_steps, quiet)
        self.reader.gru.dropout = usual
        return accuracy


def count_by_bell(mean: Tensor, spread: float, largest: int) -> Outcomes:
    """A bell over 0..largest around each mean [n]."""
    counts = torch.arange(largest + 1, device=mean.device)
    log_p = (-((counts - mean[:, None]) ** 2) / spread).log_softmax(-1)
    return Outcomes(log_p, counts.expand_as(log_p))


def count_by_floored_bell(mean: Tensor, spread: float, largest: int) -> Outcomes:
    """As published: a count that is far off costs 46, and gives no gradient."""
    log_p, counts = count_by_bell(mean, spread, largest)
    return Outcomes(log_p.clamp(min=LOG_FLOOR), counts)
