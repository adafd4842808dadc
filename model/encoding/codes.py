"""Numbers and dates as integers, so that sums and equality are exact on every device."""

from model.core.language import Type
from model.core.mentions import UNKNOWN, Date, parse_date
from model.core.tables import Answer

SCALE = 10**5  # the code of 1
LARGEST_NUMBER = 4e13  # a sum of two still fits in 64 bits
YEAR_UNIT = 10_000  # one year, in a date's code
YEAR_ZERO = 100_000  # the years in the code of 1 BC, so that 0 is left for an unknown year


def number_code(value: float) -> int:
    """Past `LARGEST_NUMBER`, in either direction, all numbers have one code."""
    return round(max(-LARGEST_NUMBER, min(value, LARGEST_NUMBER)) * SCALE)


def date_code(date: Date) -> int:
    """An integer that orders as dates do, with unknown fields lowest."""
    years = 0 if date.year == UNKNOWN else YEAR_ZERO + date.astronomical_year
    return years * YEAR_UNIT + (date.month - UNKNOWN) * 100 + date.day - UNKNOWN


def code_date(code: int) -> Date:
    astronomical = code // YEAR_UNIT - YEAR_ZERO
    year = UNKNOWN if code < YEAR_UNIT else astronomical - (astronomical < 0)
    return Date(year, code // 100 % 100 + UNKNOWN, code % 100 + UNKNOWN)


def answer_code(answer: Answer, root: Type) -> int | None:
    if root is Type.DATE:
        date = parse_date(" ".join(answer.strings))
        return date_code(date) if date else None
    value = answer.value
    return number_code(value) if value is not None and abs(value) <= LARGEST_NUMBER else None
