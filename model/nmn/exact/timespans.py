"""Differences between distributions of dates."""

import torch
from torch import Tensor

from model.encoding.codes import YEAR_UNIT
from model.nmn.exact.symbolic import Outcomes, year_difference
from model.tensors import masked

COMMON_YEAR = 2001


def difference(later: Outcomes, earlier: Outcomes, unit: str) -> Outcomes:
    """`later` - `earlier`, in whole "years", "months" or "days": [n, K * K].

    Passages often leave the year out: two dates are then less than a year apart. A date that is
    too vague for the unit, and a negative difference, lose their mass.
    """
    if unit == "years":
        return year_difference(later, earlier)
    (end_year, *end), (start_year, *start) = (
        _fields(codes) for codes in (later.codes[:, :, None], earlier.codes[:, None])
    )
    number = _day_number if unit == "days" else _month_number
    gap = number(end_year, *end) - number(start_year, *start)  # [n, K, K]
    common = torch.full_like(end_year, COMMON_YEAR)
    within_a_year = (number(common, *end) - number(common.mT, *start)) % (
        365 if unit == "days" else 12
    )
    gap = torch.where((end_year > 0) & (start_year > 0), gap, within_a_year)
    finest = 1 if unit == "days" else 0
    known = (end[finest] > 0) & (start[finest] > 0) & (gap >= 0)
    log_p = masked(later.log_p[:, :, None] + earlier.log_p[:, None], known)
    return Outcomes(log_p.flatten(1), gap.flatten(1))


def _fields(codes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Year, 0 where unknown, then month and day, -1 where unknown.

    The year counts from `YEAR_ZERO` years before 1 BC: a multiple of 400, so leap years stay put.
    """
    return codes // YEAR_UNIT, codes // 100 % 100 - 1, codes % 100 - 1


def _month_number(year: Tensor, month: Tensor, day: Tensor) -> Tensor:
    return 12 * year + month


def _day_number(year: Tensor, month: Tensor, day: Tensor) -> Tensor:
    """Gregorian. Years start in March here, so that a leap day comes last."""
    year, month = year - (month < 3).long(), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day
