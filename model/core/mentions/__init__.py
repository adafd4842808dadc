"""Numbers and dates in text. docs/reference/programs.md lists what is read."""

from model.core.mentions.dates import MONTHS, UNKNOWN, Date, DateMention, find_dates, parse_date
from model.core.mentions.numerals import (
    NumberMention,
    find_numbers,
    format_number,
    parse_number,
    written_numbers,
)

__all__ = [
    "MONTHS",
    "UNKNOWN",
    "Date",
    "DateMention",
    "NumberMention",
    "find_dates",
    "find_numbers",
    "format_number",
    "parse_date",
    "parse_number",
    "written_numbers",
]
