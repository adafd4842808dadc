"""Extremes, comparisons and arithmetic over distributions."""

from typing import NamedTuple

import torch
from torch import Tensor

from model.encoding.codes import LARGEST_CODE, YEAR_UNIT
from model.tensors import LOG_FLOOR, NEVER, masked

EMPTY_BELOW = 0.1  # not 0.5, as people seldom ask to count what is not there
MOST_OUTCOMES = 64  # kept of a sum that other arithmetic will multiply again


class Outcomes(NamedTuple):
    """A distribution as a list of outcomes. A value's probability sums over its repeats."""

    log_p: Tensor  # [n, K]
    codes: Tensor  # [n, K] values, coded as in `encoding.codes`

    def log_probability(self, code: Tensor) -> Tensor:
        """Of one value a row [n], or of any among several [n, R]: [n]."""
        wanted = (self.codes[..., None] == code.reshape(len(code), 1, -1)).any(-1)
        return masked(self.log_p, wanted).logsumexp(-1)


def log_absent(present: Tensor) -> Tensor:
    """log(1 - p) from log p, finite even for a certainty."""
    return (1e-6 - present.clamp(max=0).expm1()).log() - 1e-6


def transport(attention: Tensor, alignment: Tensor) -> Tensor:
    """t_j = sum_i P_i A_ij, for P [n, T] and A [n, T, K]."""
    return (attention[:, :, None] + alignment).logsumexp(1)


def log_less(x: Outcomes, y: Outcomes, prior: Tensor | float = 0.0) -> Tensor:
    """log Pr(x < y) for independent x and y: [n]. `prior` [n, Kx, Ky] weighs each pair."""
    pairs = x.log_p[:, :, None] + y.log_p[:, None] + prior
    total = masked(pairs, x.codes[:, :, None] < y.codes[:, None]).flatten(1).logsumexp(-1)
    # Where no outcome is less, the sum is only padding, which must not decide an answer.
    return torch.where(total > NEVER / 2, total, LOG_FLOOR)


def winners(x: Outcomes, y: Outcomes, smaller: bool, prior: Tensor | float = 0.0) -> Tensor:
    """The log chance that x wins, and that y does: [n, 2]. Ties lose their mass."""
    x, y = (x, y) if smaller else (y, x)
    return torch.stack([log_less(x, y, prior), log_less(y, x, prior)], dim=-1)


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


def quotient(
    top: Outcomes, bottom: Tensor, times: int, decimals: Tensor, units: Tensor
) -> Outcomes:
    """`times` * top / bottom [n, K], with halves rounded away from 0, as codes in `units` [n, 1].

    Below 0.1, `decimals` count from the first digit that is not 0, so that nothing is rounded to 0.
    A division by 0, and a result that no code holds, lose their mass.
    """
    # In doubles, which not every device has: a product of codes would overflow.
    above, below, units = top.codes.cpu().double() * times, bottom.cpu().double(), units.cpu()
    zeros = -(above / below).abs().log10().floor().nan_to_num(0, 0, 0)
    places = decimals.cpu() + zeros * (zeros > 1)
    step = (units / 10**places).round().clamp(min=1)
    steps = above * (units / step) / below
    steps = steps.sign() * (steps.abs() + 0.5).floor()
    fits = (steps * step).abs() < LARGEST_CODE  # false for NaN
    codes = torch.where(fits, steps, 0).long() * step.long()
    return Outcomes(masked(top.log_p, fits.to(bottom.device)), codes.to(bottom.device))


def year_difference(later: Outcomes, earlier: Outcomes) -> Outcomes:
    """In whole years. Unknown years and negative differences lose their mass."""

    def years(dates: Outcomes) -> Outcomes:
        shifted = dates.codes // YEAR_UNIT  # 0 where the year is unknown
        return Outcomes(masked(dates.log_p, shifted > 0), shifted)

    gap = combine(years(later), years(earlier), sign=-1)
    return Outcomes(masked(gap.log_p, gap.codes >= 0), gap.codes)


def count_by_ratio(mean: Tensor, spread: float, largest: int) -> Outcomes:
    """Up to `largest`, Pr(k) / Pr(k - 1) = (mean / (k - 0.5)) ^ (5 / spread), for each mean [n].

    Like the bell, it peaks at the rounded mean. Unlike it, it can still raise an empty set.
    """
    counts = torch.arange(largest + 1, device=mean.device)
    cuts = (counts - 0.5).masked_fill(counts <= 1, EMPTY_BELOW).log()
    steps = ((mean[:, None] + 1e-6).log() - cuts) * (5 / spread)
    log_p = steps.cumsum(-1).log_softmax(-1)
    return Outcomes(log_p, counts.expand_as(log_p))
