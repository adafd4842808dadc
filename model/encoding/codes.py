"""Numbers and dates as integers, so that sums and equality are exact on every device."""

import math
from collections.abc import Sequence
from decimal import Decimal

from model.core.language import Type
from model.core.mentions import UNKNOWN, Date, format_number, parse_date
from model.core.tables import Answer

SCALE = 10**5  # the code of 1, unless a passage's numbers need another `unit`
LARGEST_NUMBER = 4e13
LARGEST_CODE = 4 * 10**18  # a sum of two still fits in 64 bits
MOST_DAYS = 4e7  # between two dates
YEAR_UNIT = 10_000  # one year, in a date's code
YEAR_ZERO = 100_000  # the years in the code of 1 BC, so that 0 is left for an unknown year


def passage_unit(values: Sequence[float]) -> int:
    """The code of 1: fine enough for each value's decimals, as far as their sum still fits."""
    decimals = max((len(format_number(value).partition(".")[2]) for value in values), default=0)
    total = MOST_DAYS + sum(min(abs(value), LARGEST_NUMBER) for value in values)
    # Two places are spare, for a question's bound that lies between two of the values.
    return min(max(SCALE, 10 ** (decimals + 2)), 10 ** int(math.log10(LARGEST_CODE / total)))


def number_code(value: float, unit: int = SCALE) -> int:
    """The nearest code. `has_code` tells whether it is exact."""
    largest = min(LARGEST_CODE, int(LARGEST_NUMBER) * unit)
    return max(-largest, min(round(Decimal(format_number(value)) * unit), largest))


def has_code(value: float, unit: int) -> bool:
    return number_text(number_code(value, unit), unit) == format_number(value)


def number_text(code: int, unit: int) -> str:
    return f"{(Decimal(code) / unit).normalize():f}"


def date_code(date: Date) -> int:
    """An integer that orders as dates do, with unknown fields lowest."""
    years = 0 if date.year == UNKNOWN else YEAR_ZERO + date.astronomical_year
    return years * YEAR_UNIT + (date.month - UNKNOWN) * 100 + date.day - UNKNOWN


def code_date(code: int) -> Date:
    astronomical = code // YEAR_UNIT - YEAR_ZERO
    year = UNKNOWN if code < YEAR_UNIT else astronomical - (astronomical < 0)
    return Date(year, code // 100 % 100 + UNKNOWN, code % 100 + UNKNOWN)


def answer_code(answer: Answer, root: Type, unit: int = SCALE) -> int | None:
    if root is Type.DATE:
        date = parse_date(" ".join(answer.strings))
        return date_code(date) if date else None
    value = answer.value
    return number_code(value, unit) if value is not None and abs(value) <= LARGEST_NUMBER else None
