"""Practice for `rules = paper`, in the kinds and the programs of the paper's own training set.

The families read most of these. The rest have the programs that BREAK's decompositions would give.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from model.core.language import Node, call, find
from model.core.tables import Answer
from model.core.text import content_stems, plain, sentences
from pipeline.english.rejected import Rejected
from pipeline.paper.context import Context
from pipeline.paper.families import by_family
from pipeline.practice.figures import Figure, number_answer, read_figures
from pipeline.practice.frames import Drawn
from pipeline.practice.history import ask_about_events, beside, read_events
from pipeline.practice.write import Rules

DRAWS = 3  # for each fact that a passage states
_SHARE = re.compile(
    r"(?<![\w.,/-])(\d\d?(?:\.\d+)?)(?:%| percent) (?:\([\d,]+\) )?"
    r"(?:(?:of (?:\w+ ){1,4}?|who )?(?:were|was|are|is) (?:of )?)?+"
    r"(?!(?:of|in|to|for|by|and|or|at|on|as|the)\b)(\w[\w -]{3,45}?)"
    r"(?=[,;:.](?!\d)| \(| (?:and|or|but|while|with|compared)\b)"
)
_STRETCH = re.compile(r"(?:\b[Ff]rom |\b[Bb]etween |\()(\d{4})(?: to | until | and |-)(\d{4})\b\)?")
_SPREAD = re.compile(r"How many yards longer was (?:the )?(.*)longest (.+) (?:than|compared to) ")

_LARGER = (
    "Which group is larger: {a} or {b}?|Which group from the census is larger: {a} or {b}?"
    "|Were there more {a} or {b}?|Which group was bigger, {a} or {b}?"
)
_SMALLER = (
    "Which group is smaller: {a} or {b}?|Which group from the census is smaller: {a} or {b}?"
    "|Were there fewer {a} or {b}?|Which group was smaller, {a} or {b}?"
)
_LASTED = "How many years did {} last?|How many years was {}?|How many years did the {} span?"
# By unit, and then by what is computed. {a} is the larger of a difference.
_ARITHMETIC = {
    "": {
        "num-diff": "How many more {a} were there than {b}?|How many more {a} are there than {b}?"
        "|How many more {a} were there compared to {b}?|How many fewer {b} were there than {a}?",
        "num-add": "How many {a} and {b} were there in total?|How many {a} and {b} combined?",
    },
    "%": {
        "num-diff": "How many more percent were {a} than {b}?"
        "|How many percent more people were {a} compared to {b}?"
        "|How many more people, in terms of percentage, were {a} than {b}?",
        "num-add": "How many percent were either {a} or {b}?"
        "|How many percent of people were {a} and {b} combined?",
        "rest": "How many percent were not {a}?|How many percent of people were not {a}?"
        "|How many in percent weren't {a}?|How many in percent from the census weren't {a}?",
    },
}


def _program(passage: str, question: str, own: Node | None) -> tuple[str, Node]:
    """Raises `Rejected` for a kind of question that the paper did not train on."""
    if re.search("second (?:longest|shortest)", question):
        raise Rejected("ranked_superlative")
    if spread := _SPREAD.match(question):
        plays = find(spread[1] + spread[2])
        ends = (call("find-num", call(f"find-{end}-num", plays)) for end in ("max", "min"))
        own = call("num-diff", *ends)
    return ("qdmr", own) if own else by_family(Context(question, passage))


def _about_prose(passage: str, rng: random.Random, most: int) -> list[Drawn]:
    events = read_events(passage)
    asked = [*_durations(passage, rng)]
    dated = (ask_about_events(events, rng) for _ in range(DRAWS * len(events)))
    for text, answer, *_ in filter(None, dated):  # without "the", the families see one event
        asked.append(Drawn(text.replace("years after ", "years after the ", 1), answer))
    for figures in (read_figures(passage), _read_shares(passage)):
        draws = range(DRAWS * len(figures) if len(figures) > 1 else 0)
        asked += filter(None, (_ask_about_two(figures, rng) for _ in draws))
    distinct = list({one.question: one for one in asked}.values())
    return rng.sample(distinct, min(most, len(distinct)))


PAPER_PRACTICE = Rules(_about_prose, _program)


def _read_shares(passage: str) -> list[Figure]:
    """Percentages whose next words tell them apart, such as "25.1% under the age of 18"."""
    found = [Figure(m[2], Decimal(m[1]), unit="%") for m in _SHARE.finditer(plain(passage))]
    uses = Counter(share.name.lower() for share in found)
    return [s for s in found if uses[s.name.lower()] == 1 and content_stems(s.name)]


def _ask_about_two(figures: list[Figure], rng: random.Random) -> Drawn | None:
    a, b = rng.sample(figures, 2)
    if a.value == b.value:
        return None
    wordings = _ARITHMETIC[a.unit] | {"larger": _LARGER, "smaller": _SMALLER}
    [kind] = rng.choices(list(wordings), [1 if kind == "num-add" else 2 for kind in wordings])
    larger, smaller = sorted((a, b), key=lambda figure: -figure.value)
    a, b = (larger, smaller) if kind == "num-diff" else (a, b)
    question = rng.choice(wordings[kind].split("|")).format(a=a.name, b=b.name)
    if kind in ("larger", "smaller"):
        return Drawn(question, Answer(spans=((larger if kind == "larger" else smaller).name,)))
    first, second = (call("find-num", find(figure.name)) for figure in (a, b))
    if kind == "rest":
        rest = call("num-diff", call("implicit-num"), first)
        return Drawn(question, number_answer(100 - a.value), rest)
    result = a.value + b.value if kind == "num-add" else a.value - b.value
    return Drawn(question, number_answer(result), call(kind, first, second))


def _durations(passage: str, rng: random.Random) -> Iterator[Drawn]:
    text = plain(passage)
    for start, end in sentences(text):
        for match in _STRETCH.finditer(sentence := text[start:end]):
            years = int(match[2]) - int(match[1])
            for words in beside(sentence, *match.span()) if years > 0 else ():
                yield Drawn(rng.choice(_LASTED.split("|")).format(words), Answer(str(years)))
