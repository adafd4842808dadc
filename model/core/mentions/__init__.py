"""Numbers and dates in text. docs/reference/programs.md lists what is read."""

from model.core.mentions.asked import Asked, find_asked
from model.core.mentions.dates import MONTHS, UNKNOWN, Date, DateMention, find_dates, parse_date
from model.core.mentions.quantities import (
    NumberMention,
    Quantity,
    find_numbers,
    find_quantities,
    format_number,
    parse_number,
)

__all__ = [
    "MONTHS",
    "UNKNOWN",
    "Asked",
    "Date",
    "DateMention",
    "NumberMention",
    "Quantity",
    "find_asked",
    "find_dates",
    "find_numbers",
    "find_quantities",
    "format_number",
    "parse_date",
    "parse_number",
]
