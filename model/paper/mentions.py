"""`mentions=basic`: numerals and plain dates alone. Stored runs rely on just what it reads."""

import re

from model.core.mentions import MONTHS, UNKNOWN, Asked, Date, DateMention, Quantity
from model.core.text import plain, tokenize

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_NUMERAL = re.compile(r"[0-9]{1,18}(?:\.[0-9]+)?")

_MONTH = "(?P<month>{})".format(
    "|".join([*MONTHS, r"Sept\.?", *(rf"{month[:3]}\.?" for month in MONTHS)])
)
_DAY = r"(?P<day>3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{3,4})"
# Fullest first: text that one form has taken is not offered to the next.
_DATE_FORMS = [
    re.compile(rf"(?<![0-9][.,])\b{form}\b(?![.,][0-9])".replace(" ", r"\s+"))
    for form in (
        f"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH} {_DAY}(?:,\s*| ){_YEAR}",
        f"{_MONTH},? (?:of )?{_YEAR}",
        f"{_DAY} (?:of )?{_MONTH}",
        f"{_MONTH} {_DAY}",
        "(?P<year>[0-9]{4})",
    )
]


def parse_number(text: str) -> float | None:
    """The value of a numeral or of a word from zero to nineteen."""
    text = text.strip().lower().replace(",", "")
    if text in _NUMBER_WORDS:
        return float(_NUMBER_WORDS.index(text))
    numeral = f"0{text}" if text.startswith(".") else text
    return float(numeral) if _NUMERAL.fullmatch(numeral) else None


def find_quantities(text: str) -> list[Quantity]:
    return [
        Quantity(token.start, token.end, value)
        for token in tokenize(text)
        if (value := parse_number(token.text)) is not None
    ]


def find_asked(question: str) -> Asked:
    return Asked()


def find_dates(text: str) -> list[DateMention]:
    found: list[DateMention] = []
    remaining = plain(text)

    def take(match: re.Match[str]) -> str:
        fields = match.groupdict()
        month = UNKNOWN
        if "month" in fields:
            month = 1 + [name[:3] for name in MONTHS].index(fields["month"][:3])
        date = Date(int(fields.get("year", UNKNOWN)), month, int(fields.get("day", UNKNOWN)))
        found.append(DateMention(*match.span(), date))
        return "#" * len(match[0])

    for form in _DATE_FORMS:
        remaining = form.sub(take, remaining)
    return sorted(found)
