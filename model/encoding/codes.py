"""Numbers and dates as integers, so that sums and equality are exact on every device."""

from model.core.language import Type
from model.core.mentions import UNKNOWN, Date, find_dates
from model.core.tables import Answer

SCALE = 10**5  # the code of 1
LARGEST_NUMBER = 4e13  # a sum of two still fits in 64 bits
YEAR_UNIT = 10_000  # one year, in a date's code


def number_code(value: float) -> int:
    return round(value * SCALE)


def date_code(date: Date) -> int:
    """An integer that orders as dates do."""
    return (date.year - UNKNOWN) * YEAR_UNIT + (date.month - UNKNOWN) * 100 + date.day - UNKNOWN


def code_date(code: int) -> Date:
    return Date(code // YEAR_UNIT + UNKNOWN, code // 100 % 100 + UNKNOWN, code % 100 + UNKNOWN)


def answer_code(answer: Answer, root: Type) -> int | None:
    if root is Type.DATE:
        dates = find_dates(" ".join(answer.strings))
        return date_code(dates[0].value) if len(dates) == 1 else None
    value = answer.value
    return number_code(value) if value is not None and value <= LARGEST_NUMBER else None
