"""Numbers and dates as integers, so that sums and equality are exact on every device."""

import math
from collections.abc import Sequence
from decimal import Decimal

from model.core.language import Type
from model.core.mentions import UNKNOWN, Date, format_number, parse_date
from model.core.mentions.quantities import FLOAT_DIGITS, exact
from model.core.tables import Answer

SCALE = 10**5  # the code of 1, unless a passage's numbers need another `unit`
LARGEST_NUMBER = 4e13  # larger ones are coded as this, unless a program reads them
LARGEST_CODE = 4 * 10**18  # a sum of two still fits in 64 bits
MOST_DAYS = 4e7  # between two dates
YEAR_UNIT = 10_000  # one year, in a date's code
YEAR_ZERO = 100_000  # the years in the code of 1 BC, so that 0 is left for an unknown year


def passage_unit(values: Sequence[float]) -> int:
    """The code of 1: fine enough for each value's decimals, as far as their sum still fits."""
    decimals = max((len(format_number(value).partition(".")[2]) for value in values), default=0)
    room = max(LARGEST_CODE / (MOST_DAYS + sum(map(abs, values))), 1)
    # Two places are spare, for a question's bound that lies between two of the values.
    return min(max(SCALE, 10 ** (decimals + 2)), 10 ** int(math.log10(room)))


def number_code(value: float, unit: int = SCALE) -> int:
    """The nearest code. `has_code` tells whether it is exact."""
    return max(-LARGEST_CODE, min(round(exact(value) * unit), LARGEST_CODE))


def has_code(value: float, unit: int) -> bool:
    trusted = len(exact(value).normalize().as_tuple().digits) <= FLOAT_DIGITS
    return trusted and number_text(number_code(value, unit), unit) == format_number(value)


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


def answer_codes(
    answer: Answer, root: Type, unit: int = SCALE, sizes: Sequence[Decimal] = (Decimal(1),)
) -> list[int]:
    """The code of a date, or of a number times each of the sizes that it may have left out."""
    if root is Type.DATE:
        date = parse_date(" ".join(answer.strings))
        return [date_code(date)] if date else []
    values = [] if answer.value is None else [exact(answer.value) * size for size in sizes]
    return [number_code(float(value), unit) for value in values if abs(value) <= LARGEST_NUMBER]
