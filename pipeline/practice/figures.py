"""Questions in everyday wordings, about the figures that any passage states.

DROP hardly ever asks for a ratio, a margin or a percent change, so nothing else teaches them.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from typing import NamedTuple

from model.core.language import Node, call, find
from model.core.mentions import find_dates, find_quantities
from model.core.tables import Answer
from model.core.text import plain, sentences
from pipeline.english import lexicon

_QUANTITY = (
    r"(?:amount|number|total|score|price|cost|value|revenue|profit|income|sale|turnover|loss|wage"
    r"|salary|budget|turnout|attendance|population|rate|temperature|speed|height|weight|distance"
    r"|donation|payment|margin|sum|figure)s?"
)
_FIGURE = r"(?<![\w.,/-])(?<!\d to )(?P<figure>\d{1,3}(?:,\d{3})+|[1-9]\d*(?:\.\d+)?)"
_OF_THINGS = re.compile(  # but no rate, such as "945 females per 1000 males"
    rf"(?<!per )(?<!every ){_FIGURE} (?P<name>(?!The )(?:[A-Z][a-z]+ )?[A-Za-z]+)\b"
    r"(?!-| per | for every | to every )"
)
_IN_A_YEAR = re.compile(
    rf"\b(?:(?P<quantity>{_QUANTITY})\b"
    rf"|{_FIGURE}(?P<unit>%| [a-z]+)? in (?P<year>(?:1\d|20)\d\d)\b)"
)
# All that may stand between a quantity and its figure, or between two of its figures.
_LINK = re.compile(
    r"(?:[\s,$£€]|\b(?:was|were|is|of|stood at|reached|had|rose|grew|fell|dropped|increased"
    r"|decreased|declined|went|up|down|from|to|and|about|compared with)\b)+"
)
_MEASURES = set("years months weeks days hours minutes yards points times".split())

# By what is computed from the larger figure and the smaller, or from the later and the earlier.
_ABOUT_THINGS = {
    "sum": "What is the total of the {a} and the {b}?|What were the combined {b} and {a}?"
    "|What is the sum of the {b} and the {a}?|Add up the {a} and the {b}.",
    "gap": "What was the difference between the {a} and the {b}?"
    "|By how many did the {a} outnumber the {b}?|By how much did the {a} exceed the {b}?"
    "|By how many units did {a} beat {b}?|By what margin did {a} lead {b}?"
    "|How far behind the {a} were the {b}?|What was the gap between {a} and {b}?",
    "ratio": "What is the ratio of {a} to {b}?|How many times as many {a} as {b} were there?",
}
_ABOUT_YEARS = {
    "sum": "What was the total {quantity} in {b} and {a}?"
    "|What was the combined {quantity} for {b} and {a}?",
    "gap": "What was the {noun} in {quantity} between {b} and {a}?"
    "|By how much did the {quantity} {verb} from {b} to {a}?"
    "|How much did {quantity} {verb} between {b} and {a}?",
    "percent": "By what percentage did the {quantity} {verb} from {b} to {a}?"
    "|What was the percentage {noun} in {quantity} between {b} and {a}?",
}
_STATED = "How many {} were there?|How many {} did they have?|What was the number of {}?"
_UP = {"noun": ("increase", "rise", "change"), "verb": ("rise", "grow", "increase")}
_DOWN = {"noun": ("decrease", "drop", "decline"), "verb": ("fall", "drop", "decrease")}


class Figure(NamedTuple):
    name: str  # of the things that it counts, or else its year
    value: Decimal
    quantity: str = ""  # such as "revenue", for one with a year
    unit: str = ""


Asked = tuple[str, Answer, Node | None]  # with its program, where no rule could tell that


def read_figures(passage: str) -> list[Figure]:
    """Those whose names tell them apart: "1,200 households", or "revenue of 412 in 2018"."""
    text, dates = plain(passage), find_dates(passage)
    figures = [
        Figure(match["name"], _value(match))
        for match in _OF_THINGS.finditer(text)
        if lexicon.is_plural(noun := match["name"].split()[-1])
        and noun not in _MEASURES | lexicon.FUNCTION_WORDS
        and not any(date.start <= match.start() < date.end for date in dates)
    ]
    for start, end in sentences(text):
        quantity, last = "", start
        for match in _IN_A_YEAR.finditer(text, start, end):
            linked = _LINK.fullmatch(text, last, match.start())
            quantity, last = match["quantity"] or (quantity if linked else ""), match.end()
            if quantity and match["year"]:
                figures.append(Figure(match["year"], _value(match), quantity, match["unit"] or ""))
    uses = Counter((figure.name.lower(), figure.quantity) for figure in figures)
    readable = {number.figure for number in find_quantities(passage)}  # and not "-4.3" as 4.3
    figures = [figure for figure in figures if float(figure.value) in readable]
    return [figure for figure in figures if uses[figure.name.lower(), figure.quantity] == 1]


def ask_about_figures(figures: list[Figure], rng: random.Random, most: int) -> list[Asked]:
    """Years are rare, so their questions go first, and the others get two for each figure."""
    years, things = ([f for f in figures if bool(f.quantity) == dated] for dated in (True, False))
    dated, counted = [*_about_years(years[:6], rng)], [*_about_things(things[:6], rng)]
    dated = rng.sample(dated, min(len(dated), most))
    return [*dated, *rng.sample(counted, min(len(counted), 2 * len(things), most - len(dated)))]


def _about_things(figures: list[Figure], rng: random.Random) -> Iterator[Asked]:
    for name, value, *_ in figures:
        question = rng.choice(_STATED.split("|")).format(name)
        yield question, number_answer(value), call("find-num", find(name))
    for a, b in combinations(sorted(figures, key=lambda figure: -figure.value), 2):
        results = {"sum": a.value + b.value, "gap": a.value - b.value}
        results["ratio"] = rounded(a.value / b.value, 2)
        for result, wordings in _ABOUT_THINGS.items() if a.value > b.value else ():
            question = rng.choice(wordings.split("|")).format(a=a.name, b=b.name)
            yield question, number_answer(results[result]), None


def _about_years(figures: list[Figure], rng: random.Random) -> Iterator[Asked]:
    for year, value, quantity, _ in figures:
        yield f"What was the {quantity} in {year}?", number_answer(value), None
    for old, new in combinations(sorted(figures), 2):
        if (old.quantity, old.unit) != (new.quantity, new.unit) or old.value == new.value:
            continue
        gap, words = abs(new.value - old.value), _UP if new.value > old.value else _DOWN
        results = {"sum": old.value + new.value, "gap": gap}
        results["percent"] = rounded(100 * gap / old.value, 1)
        for result, wordings in _ABOUT_YEARS.items():
            for wording in wordings.split("|") if result == "gap" or old.unit != "%" else ():
                chosen = {slot: rng.choice(choices) for slot, choices in words.items()}
                question = wording.format(a=new.name, b=old.name, quantity=old.quantity, **chosen)
                yield question, number_answer(results[result]), None


def _value(match: re.Match[str]) -> Decimal:
    return Decimal(match["figure"].replace(",", ""))


def rounded(value: Decimal, places: int) -> Decimal:
    return value.scaleb(places).to_integral(ROUND_HALF_UP).scaleb(-places)


def number_answer(value: Decimal) -> Answer:
    return Answer(f"{value.normalize():f}")
