"""Extremes, comparisons and arithmetic over distributions."""

from typing import NamedTuple

import torch
from torch import Tensor

from model.encoding.codes import SCALE, YEAR_UNIT
from model.paired import LOG_FLOOR, NEVER
from model.tensors import masked

DRAWS = 10  # a soft maximum is the largest of this many draws
EMPTY_BELOW = 0.1  # not 0.5, as people seldom ask to count what is not there
MOST_OUTCOMES = 64  # kept of a sum that other arithmetic will multiply again


class Outcomes(NamedTuple):
    """A distribution as a list of outcomes. A value's probability sums over its repeats."""

    log_p: Tensor  # [n, K]
    codes: Tensor  # [n, K] values, coded as in `encoding.codes`

    def log_probability(self, code: Tensor) -> Tensor:
        """Of one value a row: [n]."""
        return masked(self.log_p, self.codes == code[:, None]).logsumexp(-1)


def log_absent(present: Tensor) -> Tensor:
    """log(1 - p) from log p, finite even for a certainty."""
    return (1e-6 - present.clamp(max=0).expm1()).log() - 1e-6


def transport(attention: Tensor, alignment: Tensor) -> Tensor:
    """t_j = sum_i P_i A_ij, for P [n, T] and A [n, T, K]."""
    return (attention[:, :, None] + alignment).logsumexp(1)


def extreme(attention: Tensor, alignment: Tensor, largest: bool) -> Tensor:
    """The part of P [n, T] that aligns with the extreme number. A's columns ascend in value.

    With F the cumulative sum of t, column j is the largest draw with probability
    m_j = F_j^10 - F_(j-1)^10, and the output is P_i sum_j A_ij m_j / t_j. Since
    t_j = F_j - F_(j-1), m_j / t_j = sum_k F_j^k F_(j-1)^(9-k), which needs no division.
    """
    mass = transport(attention, alignment)  # [n, K]
    through = (mass if largest else mass.flip(-1)).logcumsumexp(-1)
    before = torch.nn.functional.pad(through[:, :-1], (1, 0), value=NEVER)
    power = torch.arange(DRAWS, device=mass.device)
    ratio = (through[..., None] * power + before[..., None] * power.flip(0)).logsumexp(-1)
    ratio = ratio if largest else ratio.flip(-1)
    return attention + (alignment + ratio[:, None]).logsumexp(-1)


def log_less(x: Outcomes, y: Outcomes) -> Tensor:
    """log Pr(x < y) for independent x and y: [n]."""
    gap = combine(x, y, sign=-1)
    total = masked(gap.log_p, gap.codes < 0).logsumexp(-1)
    # Where no outcome is less, the sum is only padding, which must not decide an answer.
    return torch.where(total > NEVER / 2, total, LOG_FLOOR)


def winners(x: Outcomes, y: Outcomes, smaller: bool) -> Tensor:
    """The log chance that x wins, and that y does: [n, 2]. Ties lose their mass."""
    x, y = (x, y) if smaller else (y, x)
    return torch.stack([log_less(x, y), log_less(y, x)], dim=-1)


def mix(first: Tensor, second: Tensor, weights: Tensor) -> Tensor:
    """Two attentions [n, T], by log weights [n, 2]."""
    return torch.logaddexp(weights[:, :1] + first, weights[:, 1:] + second)


def likeliest(outcomes: Outcomes) -> Outcomes:
    log_p, kept = outcomes.log_p.topk(min(MOST_OUTCOMES, outcomes.log_p.shape[1]))
    return Outcomes(log_p, outcomes.codes.gather(1, kept))


def combine(x: Outcomes, y: Outcomes, sign: int) -> Outcomes:
    """x + sign * y for independent x and y: [n, Kx * Ky]."""
    return Outcomes(
        (x.log_p[:, :, None] + y.log_p[:, None]).flatten(1),
        (x.codes[:, :, None] + sign * y.codes[:, None]).flatten(1),
    )


def year_difference(later: Outcomes, earlier: Outcomes) -> Outcomes:
    """Unknown years and negative differences lose their mass."""

    def years(dates: Outcomes) -> Outcomes:
        shifted = dates.codes // YEAR_UNIT  # 0 where the year is unknown
        return Outcomes(masked(dates.log_p, shifted > 0), shifted * SCALE)

    gap = combine(years(later), years(earlier), sign=-1)
    return Outcomes(masked(gap.log_p, gap.codes >= 0), gap.codes)


def count_outcomes(mean: Tensor, spread: float, largest: int = 9) -> Outcomes:
    """A bell over 0..largest around each mean [n]."""
    counts = torch.arange(largest + 1, device=mean.device)
    log_p = (-((counts - mean[:, None]) ** 2) / spread).log_softmax(-1)
    return Outcomes(log_p, (counts * SCALE).expand_as(log_p))


def count_by_ratio(mean: Tensor, spread: float, largest: int = 9) -> Outcomes:
    """Up to `largest`, Pr(k) / Pr(k - 1) = (mean / (k - 0.5)) ^ (5 / spread), for each mean [n].

    Like the bell, it peaks at the rounded mean. Unlike it, it can still raise an empty set.
    """
    counts = torch.arange(largest + 1, device=mean.device)
    cuts = (counts - 0.5).masked_fill(counts <= 1, EMPTY_BELOW).log()
    steps = ((mean[:, None] + 1e-6).log() - cuts) * (5 / spread)
    log_p = steps.cumsum(-1).log_softmax(-1)
    return Outcomes(log_p, (counts * SCALE).expand_as(log_p))
