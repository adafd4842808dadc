"""From a result and its operands to an answer with the right sign, scale and unit.

Steps compute with values as the text states them, since a bare "97" beside "142 mm" must not meet a
converted number. Where what they read is in several units, the program is run again, `restated`.
"""

from decimal import Decimal
from itertools import permutations

from model.core.language import MODULES, Type
from model.core.mentions import Quantity
from model.core.mentions.asked import Written, write
from model.core.mentions.changes import find_direction, is_later, stated_direction
from model.core.mentions.quantities import exact
from model.core.mentions.units import CURRENCIES, factor
from model.encoding.codes import LARGEST_NUMBER, has_code, number_text, passage_unit
from model.encoding.packing import Item
from model.nmn.execution.operands import WHOLE, Execution, likeliest

# Their result is in their operands' scale and unit.
_AMOUNTS = ("find-num", "question-num", "num-add", "num-sum", "num-diff", "sum-num", "mean-num")
_CHANGES = {"num-diff": 1, "percent-rise": 1, "percent-fall": -1}  # the sign that each gives a rise


def restated(item: Item, groups: list[list[Quantity]]) -> Item | None:
    """With each group in its smallest unit, and codes that fit them. None if that gains nothing."""
    mixed = {unit for unit, other in _mixed_units(groups) if factor(unit, other)}
    smallest = sorted(unit for unit in mixed if all((factor(u, unit) or 1) >= 1 for u in mixed))
    values = [quantity.converted_to(smallest).value for group in groups for quantity in group]
    unit = passage_unit(values)
    if smallest or unit > item.passage.unit or any(abs(v) > LARGEST_NUMBER for v in values):
        return Item(item.passage.restated(unit, tuple(smallest)), item.question)
    return None


def objection(run: Execution, groups: list[list[Quantity]]) -> str:
    """Why what was read allows no answer, if it does not."""
    for unit, other in _mixed_units(groups):
        # Kilometres divide by hours, but the ratio of two currencies says nothing.
        is_rate = run.steps[-1].module == "num-ratio" and not {unit, other} <= CURRENCIES
        if not is_rate and not factor(unit, other):
            return f"it would combine {unit} with {other}"
    if WHOLE in groups[-1] and (scales := [q.scale for q in groups[-1] if q.scale]):
        return f"it would combine 100 percent with a number in the {scales[0]}s"
    passage = run.item.passage
    read = (quantity.converted_to(passage.measures) for group in groups for quantity in group)
    if not all(has_code(quantity.value, passage.unit) for quantity in read):
        return "a number that it needs is too large, or has too many digits, to compute with"
    return ""


def signed(run: Execution, code: int) -> int | None:
    """A gap is positive, and a rise or a fall that went the other way is negative.

    Most answers that a parser learns from are gaps, so its order of operands says little.
    """
    module, (passage, question) = run.steps[-1].module, run.item
    if module not in (*_CHANGES, "find-num"):
        return code
    way, outcome = find_direction(question.text), likeliest(run.output(run.root), code)
    if module == "find-num":
        stated = (stated_direction(passage.text, q) for q in run.operands(run.root, outcome))
        ways = {"rise" if way == "change" else way, *stated}
        return -abs(code) if ways == {"rise", "fall"} else code
    later, (first, second) = None, run.sides(run.root, outcome)
    if way and first and second and WHOLE not in first:
        later = is_later(passage.text, first[0], second[0])
        later = first[0].start > second[0].start if later is None and way == "change" else later
    if later is None:
        return abs(code) if module == "num-diff" else code
    sign = _CHANGES[module] * (-1 if way == "fall" else 1)
    if later or module == "num-diff":
        return code * (sign if later else -sign)
    swapped = run.swapped(run.root, outcome)
    return swapped and swapped * sign


def written(run: Execution, code: int, operands: list[Quantity]) -> Written:
    passage, question = run.item
    text = number_text(code, passage.unit)
    numeric = [s.module for s in run.steps if MODULES[s.module].output is not Type.ATTENTION]
    if not all(module in _AMOUNTS for module in numeric):
        return Written(text, text)
    converted = [operand.converted_to(passage.measures) for operand in operands]
    if numeric[-1] == "find-num" and converted != operands:  # the longest of several, as it stands
        stated = operands[0]._replace(converted=True)
        return write(exact(stated.value), [stated], question.asked)
    return write(Decimal(text), converted, question.asked)


def _mixed_units(groups: list[list[Quantity]]) -> list[tuple[str, ...]]:
    units = (dict.fromkeys(q.unit for q in group if q.unit) for group in groups)
    return [pair for together in units for pair in permutations(together, 2)]
