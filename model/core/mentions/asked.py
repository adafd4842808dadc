"""The scale and unit that a question asks for, and a result written in them."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from model.core.mentions.notation import pattern
from model.core.mentions.numerals import SCALE_WORDS, scale_size
from model.core.mentions.quantities import Quantity, find_quantities, rounded
from model.core.mentions.units import factor, unit_at

DECIMALS = 3  # of a result that was converted
_WHOLE_COINS = {"cents": "dollars", "pence": "pounds sterling"}

_SCALE = pattern(rf"(?<!per\s)\b({SCALE_WORDS})s?\b(?!-)")
_BEFORE_UNIT = pattern(
    r"\b(?:(?:how many|number of)(?: (?:more|fewer|less|total|extra|additional))*|in(?:to)?)"
    rf"(?: {SCALE_WORDS}s?(?: of)?)?(?= )"
)


class Asked(NamedTuple):
    scale: str = ""
    unit: str = ""


class Written(NamedTuple):
    text: str  # with each scale and unit that the question leaves open: "900 million"
    digits: str  # a bare number: "900000000"


def find_asked(question: str) -> Asked:
    """Of "How many million tonnes ...?" or "..., in millions of tonnes?"."""
    stated = find_quantities(question)
    scales = (
        " ".join(match[1].lower().split())
        for match in _SCALE.finditer(question)
        if not any(number.start <= match.start() < number.end for number in stated)
    )
    units = (unit_at(question, match.end())[0] for match in _BEFORE_UNIT.finditer(question))
    return Asked(next(scales, ""), next(filter(None, units), ""))


def gold_sizes(stated: Iterable[Quantity], asked: Asked = Asked()) -> list[Decimal]:  # noqa: B008
    """What a gold answer may have left out. People answer "$7 million" with 7 as often as not."""
    scales, units = ["", asked.scale], []
    for quantity in stated:
        scales.append(quantity.scale)
        units.append(factor(asked.unit, quantity.unit))
    return list(dict.fromkeys([*map(Decimal, map(scale_size, scales)), *filter(None, units)]))


def write(value: Decimal, operands: Sequence[Quantity], asked: Asked) -> Written:
    """A result of these operands, which are in one unit or in none."""
    unit = next((operand.unit for operand in operands if operand.unit), "")
    converted = any(operand.converted for operand in operands)
    if converted and unit in _WHOLE_COINS and not asked.unit:
        value, unit = value / 100, _WHOLE_COINS[unit]
    change = factor(unit, asked.unit)
    named = unit and (change is None or (converted and not asked.unit))
    value *= change or 1
    scale, *larger = sorted({operand.scale for operand in operands} or {""}, key=scale_size)
    if scale and larger and abs(value) >= scale_size(larger[-1]):
        scale = larger[-1]
    if converted or change not in (1, None):
        value = rounded(value, DECIMALS)
    if asked.scale:
        # Small bare figures are in that scale already, as under the heading "in millions".
        size = scale_size(asked.scale)
        least = max(size / 100, min(size, 1000))
        value /= size if any(o.scale or abs(o.value) >= least for o in operands) else 1
        scale = ""
    words = _digits(value / scale_size(scale)), scale if value else "", unit if named else ""
    return Written(" ".join(filter(None, words)), _digits(value))


def _digits(value: Decimal) -> str:
    return f"{value.normalize() + 0:f}"
