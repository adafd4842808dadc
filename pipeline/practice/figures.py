"""Questions in everyday wordings, about the figures that any passage states."""

import random
import re
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from typing import NamedTuple

from model.core.language import call, find
from model.core.mentions import find_dates, find_quantities
from model.core.tables import Answer
from model.core.text import plain
from pipeline.english.lexicon import FUNCTION_WORDS, is_plural
from pipeline.practice.frames import Drawn, say

MOST_FIGURES = 6
_OF_THINGS = re.compile(  # but no rate, such as "945 females per 1000 males"
    r"(?<!per )(?<!every )(?<![\w.,/-])(?<!\d to )(\d{1,3}(?:,\d{3})+|[1-9]\d*(?:\.\d+)?)"
    r" ((?!The )(?:[A-Z][a-z]+ )?[A-Za-z]+)\b(?!-| per | for every | to every )"
)
_MEASURES = set("years months weeks days hours minutes yards points times".split())


class Figure(NamedTuple):
    name: str  # of the things that it counts
    value: Decimal
    unit: str = ""


def read_figures(passage: str) -> list[Figure]:
    """Those whose names tell them apart, such as "1,200 households"."""
    dates = find_dates(passage)
    figures = [
        Figure(match[2], Decimal(match[1].replace(",", "")))
        for match in _OF_THINGS.finditer(plain(passage))
        if is_plural(noun := match[2].split()[-1])
        and noun not in _MEASURES | FUNCTION_WORDS
        and not any(date.start <= match.start() < date.end for date in dates)
    ]
    uses = Counter(figure.name.lower() for figure in figures)
    readable = {number.figure for number in find_quantities(passage)}  # and not "-4.3" as 4.3
    return [f for f in figures if float(f.value) in readable and uses[f.name.lower()] == 1]


def ask_about_figures(figures: list[Figure], rng: random.Random, most: int) -> list[Drawn]:
    """Two questions for each figure, at most."""
    drawn = [
        Drawn(say("stated", rng, a=name), number_answer(value), call("find-num", find(name)))
        for name, value, _ in figures[:MOST_FIGURES]
    ]
    for a, b in combinations(sorted(figures[:MOST_FIGURES], key=lambda f: -f.value), 2):
        gap, ratio = rng.choice(("difference", "margin")), rounded(a.value / b.value, 2)
        results = {"sum": a.value + b.value, gap: a.value - b.value, "ratio": ratio}
        for frame, result in results.items() if a.value > b.value else ():
            drawn.append(Drawn(say(frame, rng, a=a.name, b=b.name), number_answer(result)))
    return rng.sample(drawn, min(len(drawn), 2 * len(figures), most))


def rounded(value: Decimal, places: int) -> Decimal:
    return value.scaleb(places).to_integral(ROUND_HALF_UP).scaleb(-places)


def number_answer(value: Decimal) -> Answer:
    return Answer(f"{value.normalize():f}")
