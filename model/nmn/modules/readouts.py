"""Reading a count, or a tag for each wordpiece, off a passage attention [n, T]."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, log_absent
from model.nmn.modules.calls import Calls
from model.tensors import masked, neighbours, normalised

# A passage's length, and for each string of an answer the wordpieces of each place where it stands.
Tagged = tuple[int, list[list[range]]]
# From sizes [n], a spread and the largest count, to the chance of each count.
Chances = Callable[[Tensor, float, int], Outcomes]


class Readout(nn.Module):
    def pretrain(self, answers: Sequence[Tagged], most_steps: int, quiet: bool) -> float | None:
        """Learn from made-up attention, if there is need. Returns the accuracy that it reached."""
        return None


class Counter(Readout):
    """Counts a set by its expected size, which is the sum of its memberships."""

    def __init__(self, chances: Chances, spread: float, largest: int) -> None:
        super().__init__()
        self.chances, self.spread, self.largest = chances, spread, largest

    def size(self, calls: Calls, attention: Attention) -> Tensor:
        return masked(attention.log, attention.mask).exp().sum(-1)

    def forward(self, calls: Calls, attention: Attention) -> Outcomes:
        size, largest = self.size(calls, attention), self.largest  # [n]
        if not calls.scene.training:
            calls.refuse(size > largest + 0.5, f"the count is above largest_count, {largest}")
        too_many = size > largest + 1
        calls.add_loss("overflow", too_many * (size - largest) ** 2)
        return calls.coded(self.chances(size.masked_fill(too_many, largest), self.spread, largest))


class Tagger(Readout):
    """Gives the logit [n, T] of each wordpiece being in the answer."""

    slack = 0.0  # the best wordpiece's neighbours join it while within this many logits


class PeakTagger(Tagger):
    """Tags by height relative to the peak. It starts as a threshold, so needs no pre-training."""

    REACH = 4
    DEPTH = 12.0  # how far below the peak, in nats, heights are still told apart

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * (2 * self.REACH + 1), 32)
        self.correction = nn.Linear(32, 1)

    def forward(self, calls: Calls, given: Attention) -> Tensor:
        attention, mask = normalised(given.log, given.mask), given.mask
        height = attention - attention.amax(-1, keepdim=True)  # [n, T], at most 0
        features = torch.stack([height.exp(), (1 + height / self.DEPTH).relu()], dim=-1)
        around = neighbours(features * mask[..., None], self.REACH)
        # Inside for a peak of up to about twenty wordpieces; outside for flat attention.
        threshold = height + 1.5 * attention + 4.5
        return masked(threshold + self.correction(self.hidden(around).relu()).squeeze(-1), mask)


class OddsTagger(Tagger):
    """Tags the members of the set, where a local network has already drawn its edges."""

    slack = 1.0

    def forward(self, calls: Calls, attention: Attention) -> Tensor:
        return masked(attention.log - log_absent(attention.log), attention.mask)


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
