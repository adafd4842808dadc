"""Quantities in text: each number whole, with the scale and the unit that the text gives it."""

import html
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from model.core.mentions.dates import find_dates
from model.core.mentions.notation import CURRENCY, DASH, legible, pattern
from model.core.mentions.numerals import NUMBER_WORD, Term, scale_size, terms
from model.core.mentions.units import MONEY, factor, unit_at
from model.core.text import ENTITY

FLOAT_DIGITS = 15  # that a float always keeps

_BREAK = re.compile(
    rf"{ENTITY.pattern}|[\u00ad\u200b-\u200d\u2060\ufeff](?:\r?\n)?"
    r"|\b(?P<head>[A-Za-z]+)-[ \t]*\r?\n\s*(?=(?P<tail>[A-Za-z]+))"
)
_JOINT = pattern(" (?:and )?")
_NEXT_UNIT = pattern(r"\.?(?:-| |(?P<pause>, |,? and ))?")
_TO = pattern(rf"(?: ?{DASH} ?|-? (?:to|or|and) )(?:(?:{MONEY})\s?)?")
_LISTED = pattern(rf", (?:(?:{MONEY})\s?)?")
_LABEL = pattern(r"\b(?:week|month|quarter|day|year|round|phase|stage|aged?|no\.) $")
_SAID_WITH_AND = ("feet", "pounds", "stone", "dollars")
_RESPECTIVELY = pattern(",? respectively")
_BEFORE_ANSWER = pattern(rf"\+?(?:{MONEY})?\s?")
_AFTER_ANSWER = pattern(rf"\)?\s?(?:%|per\s?cent|{CURRENCY})?")


class NumberMention(NamedTuple):
    start: int
    end: int
    value: float


class Quantity(NamedTuple):
    """ "1.5 million tonnes" has the value 1,500,000, the scale "million" and the unit "tonnes"."""

    start: int
    end: int
    value: float
    scale: str = ""
    unit: str = ""
    converted: bool = False  # whether the text has it in other units, as 74 inches are "6 ft 2 in"

    @property
    def figure(self) -> float:
        """The value without its scale."""
        return float(exact(self.value) / scale_size(self.scale))

    def converted_to(self, units: Iterable[str]) -> "Quantity":
        """In the first of these units that measures the same thing, if any does."""
        for unit in units if self.unit else ():
            if parts := factor(self.unit, unit):
                value = float(rounded(exact(self.value) * parts, 6))
                return self._replace(value=value, unit=unit, converted=True)
        return self


def find_quantities(text: str) -> list[Quantity]:
    """In order, and no two overlap."""
    text, places = _mended(text)
    found: list[Term] = []
    for term in terms(text):
        joined = (join(text, found[-1], term) for join in (_in_scales, _in_units) if found)
        if whole := next(filter(None, joined), None):
            found[-1] = whole
            continue
        found.append(term)
        _share(text, found)
    return [
        Quantity(places[t.start], places[t.end], float(t.value), t.scale, t.unit, t.converted)
        for t in found
    ]


def find_numbers(text: str) -> list[NumberMention]:
    """Each quantity's place and full value."""
    return [NumberMention(*quantity[:3]) for quantity in find_quantities(text)]


def parse_number(text: str) -> float | None:
    """The value of a text that is one number, with or without a currency or a percent sign."""
    text = text.strip()
    if re.fullmatch(r"\((?!\d{4}\))[^()]*\d[^()]*\)", text):  # alone, brackets are no aside
        loss = parse_number(text[1:-1])
        return loss and -abs(loss)
    found = find_quantities(text)
    if len(found) != 1 or re.fullmatch(r"\d+,\d\d?", text):  # alone, "1,5" may be a list
        return None
    start, end, value, *_, converted = found[0]
    alone = _BEFORE_ANSWER.fullmatch(text, 0, start) and _AFTER_ANSWER.fullmatch(text, end)
    return value if alone and not converted else None


def parse_quantity(text: str) -> Quantity | None:
    """Of a text that is one quantity, with its unit or without."""
    found = find_quantities(text := text.strip())
    if len(found) != 1 or not _BEFORE_ANSWER.fullmatch(text, 0, found[0].start):
        return None
    return found[0] if unit_at(text, found[0].end)[1] == len(text) else None


def format_number(value: float) -> str:
    """In full, without a float's noise. A fraction that never ends is rounded: 0.66667."""
    digits = Decimal(repr(float(value)))
    if not float(value).is_integer() and len(digits.as_tuple().digits) > FLOAT_DIGITS:
        digits = Decimal(f"{round(value, 11):.{FLOAT_DIGITS}g}")
        if digits != round(digits, 8) or len(digits.as_tuple().digits) == FLOAT_DIGITS:
            digits = round(digits, max(5, 4 - digits.adjusted()))
    return f"{digits.normalize() + 0:f}"


def exact(value: float) -> Decimal:
    return Decimal(format_number(value))


def rounded(value: Decimal, decimals: int) -> Decimal:
    """A small value keeps that many significant digits."""
    places = max(decimals, decimals - 1 - value.adjusted())
    return value.scaleb(places).to_integral(ROUND_HALF_UP).scaleb(-places)


def _mended(text: str) -> tuple[str, list[int]]:
    """Without entities and breaks inside words, and where each character of that stood."""
    mended, places, done = [], list[int](), 0
    for match in _BREAK.finditer(text):
        if match["head"]:
            whole = NUMBER_WORD.fullmatch(match["head"] + match["tail"])
            kept = match["head"] + ("" if whole else "-")
        else:
            kept = html.unescape(match[0])[:1].strip("\u00ad") if match[0][0] == "&" else ""
        mended += [text[done : match.start()], kept]
        places += range(done, match.start() + len(kept))
        done = match.end()
    return legible("".join([*mended, text[done:]])), [*places, *range(done, len(text) + 1)]


def _in_scales(text: str, first: Term, second: Term) -> Term | None:
    """As one term, "two thousand and five" or "2 crore 50 lakh"."""
    joint = _JOINT.fullmatch(text, first.end, second.start)
    if not (joint and first.size > 100 and 0 < second.value < first.size):
        return None
    if not ((first.spelt and second.spelt) or (second.size > 1 and joint[0].isspace())):
        return None
    value = first.value + second.value.copy_sign(first.value)
    scale, unit = first.scale if second.size > 100 else "", first.unit or second.unit
    return second._replace(start=first.start, value=value, scale=scale, unit=unit)


def _in_units(text: str, first: Term, second: Term) -> Term | None:
    """As one term, "2 hours and 15 minutes" or "6 ft 2 in"."""
    joint = _NEXT_UNIT.fullmatch(text, first.unit_end, second.start)
    if not (
        joint and first.unit and second.unit and first.size == 1 and first.value == int(first.value)
    ):
        return None
    parts = factor(first.unit, second.unit)
    if not (parts and 0 < second.value < parts) or _RESPECTIVELY.match(text, second.unit_end):
        return None
    # "5 km and 800 m" is more often two distances than one.
    if joint["pause"] and not (factor(first.unit, "days") or first.unit in _SAID_WITH_AND):
        return None
    value = first.value * parts + second.value.copy_sign(first.value)
    return second._replace(start=first.start, end=second.unit_end, value=value, converted=True)


def _share(text: str, found: list[Term]) -> None:
    """Spread the last one's scale and unit over "6 to 8 thousand tonnes" or "5, 6 or 7 million"."""
    joint, last = _TO, found[-1]
    for at in reversed(range(len(found) - 1)):
        first = found[at]
        between = joint.fullmatch(text, first.end, found[at + 1].start)
        if not (between and _may_share(text, first, last)):
            return
        found[-1] = last = last._replace(unit=first.unit or last.unit)
        found[at] = first._replace(value=first.value * last.size, scale=last.scale, unit=last.unit)
        if not last.scale or not re.search(",|and|or", between[0]):
            return
        joint = _LISTED


def _may_share(text: str, first: Term, second: Term) -> bool:
    return bool(
        first.size == 1
        and (second.size > 1 or second.unit != first.unit)
        and len({first.unit, second.unit} - {""}) < 2
        and abs(second.figure) / 100 < abs(first.value) < abs(second.figure) * 10
        # Not the year of "from 412 million in 2018 to 455 million".
        and not re.fullmatch(r"(?:1[89]|20)\d\d", text[first.start : first.end])
        and not _LABEL.search(before := text[max(first.start - 20, 0) : first.start])
        and not any(d.end > len(before) for d in find_dates(before + text[first.start : first.end]))
    )
