"""Partners whose answers a reader gives, and that the question's gold answer confirms.

"How many more households than families?" is supervised only by its result. If the reader's answers
to "How many households?" and "How many families?" give that result, they are taken to be right.
Each is kept as its partner's answer. A mark on the number would pull `find` off the words that name
it, and costs F1.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from model.core.language import Node, parse
from model.core.mentions import (
    UNKNOWN,
    Date,
    find_dates,
    find_numbers,
    find_quantities,
    format_number,
)
from model.core.mentions.asked import gold_sizes
from model.core.metric import compare
from model.core.tables import CHECKED_ORIGIN, Answer, Pair, Question
from pipeline.pairs.partners import Pairing, new_partner

SOURCE = CHECKED_ORIGIN
MOST_OPERANDS = 4
MOST_TRIED = 3  # mentions for each operand of a sum or difference
_CHECKABLE = {"find", "find-num", "num-add", "num-sum", "num-diff", "time-diff", "spans"}
_COMPARISON = re.compile(r"(?:num|date)-compare")

Templates = dict[tuple[str, int], tuple[Pair, Question]]  # by question id and `find`


@dataclass(frozen=True)
class Reading:
    """One of the reader's guesses at what a `find` should give."""

    passage_id: str
    question_id: str
    node: int
    start: int
    end: int
    chance: float


class _Operand(NamedTuple):
    start: int
    value: Any  # a number or a Date
    chance: float


def operand_partners(pairs: list[Pair], partners: list[Question]) -> Templates:
    by_id = {partner.question_id: partner for partner in partners}
    return {
        (pair.question_id, pair.node): (pair, by_id[pair.partner_id])
        for pair in pairs
        if pair.kind in ("amount", "when")
    }


def queries(question: Question, templates: Templates) -> dict[int, str]:
    """What to ask the reader for each `find`; nothing where the answer could confirm no partner.

    An operand without a partner is asked for roughly, since the others cannot be checked alone.
    """
    program = parse(question.program or "")
    finds = program.finds()
    worded = {at: templates.get((question.question_id, at)) for at, _ in finds}
    plain = all(n.module in _CHECKABLE or _COMPARISON.match(n.module) for n in program.post_order())
    if not (plain and 1 < len(finds) <= MOST_OPERANDS and any(worded.values())):
        return {}
    opening = "When was" if _is_dated(program) else "How many"
    return {
        at: template[1].question if (template := worded[at]) else f"{opening} {node.argument}?"
        for at, node in finds
    }


def checked_pairs(
    passages: dict[str, str],
    questions: list[Question],
    templates: Templates,
    readings: list[Reading],
    threshold: float,
) -> tuple[Pairing, Counter[str]]:
    """The confirmed partners, and how many questions were confirmed, by rule."""
    read: dict[str, dict[int, list[Reading]]] = defaultdict(lambda: defaultdict(list))
    for reading in readings:
        read[reading.question_id][reading.node].append(reading)
    pairing, answers, counts = Pairing(), dict[str, Answer](), Counter[str]()
    for question in (q for q in questions if q.question_id in read):
        passage = passages[question.passage_id]
        operands = _confirmed(question, passage, read[question.question_id], threshold)
        counts[f"read.{question.program_rule}"] += 1
        counts[f"confirmed.{question.program_rule}"] += bool(operands)
        for node, operand in operands.items():
            if (question.question_id, node) not in templates:
                continue
            pair, hub = templates[question.question_id, node]
            partner = new_partner(hub.passage_id, hub.question, parse(hub.program or ""), SOURCE)
            value = operand.value
            answer = Answer(
                spans=(str(value) if isinstance(value, Date) else format_number(value),)
            )
            if answers.setdefault(partner.question_id, answer) == answer:  # a hub has one answer
                pairing.partners.append(replace(partner, answer=answer))
                pairing.pairs.append(
                    replace(
                        pair, partner_id=partner.question_id, source=SOURCE, score=operand.chance
                    )
                )
    return pairing, counts


def _confirmed(
    question: Question, passage: str, readings: dict[int, list[Reading]], threshold: float
) -> dict[int, _Operand]:
    """The likeliest mention for each `find` with which the program gives the gold answer."""
    program = parse(question.program or "")
    nodes = [at for at, _ in program.finds()]
    mentions = (find_dates if _is_dated(program) else find_numbers)(passage)
    # Any two mentions have an even chance of passing a comparison, so it gets no second try.
    tries = 1 if program.module == "spans" else MOST_TRIED
    choices = [_likeliest(mentions, readings[node], threshold)[:tries] for node in nodes]
    sizes = [float(size) for size in gold_sizes(find_quantities(passage))]
    right = (
        chosen
        for chosen in product(*choices)
        if len({operand.start for operand in chosen}) == len(chosen)
        and _gives(program, [operand.value for operand in chosen], question.answer, sizes)
    )
    best = max(right, key=lambda chosen: math.prod(o.chance for o in chosen), default=())
    return dict(zip(nodes, best, strict=False))


def _likeliest(mentions: list[Any], readings: list[Reading], threshold: float) -> list[_Operand]:
    """A guess that holds several mentions shares its chance between them."""
    chances: dict[Any, float] = defaultdict(float)
    for reading in readings:
        held = [m for m in mentions if m.start < reading.end and reading.start < m.end]
        for mention in held:
            chances[mention] += reading.chance / len(held)
    operands = [_Operand(m.start, m.value, chance) for m, chance in chances.items()]
    return sorted((o for o in operands if o.chance > threshold), key=lambda o: -o.chance)


def _gives(program: Node, values: list[Any], answer: Answer, sizes: list[float]) -> bool:
    """The gold answer may have left out one of `sizes`, as 7 does for "$7 million"."""
    if program.module != "spans":
        result = _computed(program, iter(values))
        golds = [] if answer.value is None else [answer.value * size for size in sizes]
        return any(math.isclose(result, gold, abs_tol=1e-12) for gold in golds)
    if len({value.year == UNKNOWN for value in values if isinstance(value, Date)}) > 1:
        return False
    likeness = [compare([n.argument], [" ".join(answer.strings)])[0] for _, n in program.finds()]
    winner = (min if program.children[0].module.endswith("-lt") else max)(values)
    at = values.index(winner)
    return values.count(winner) == 1 and [x >= likeness[at] for x in likeness].count(True) == 1


def _computed(node: Node, values: Iterator[Any]) -> float:
    if not node.module.endswith(("-diff", "-add", "-sum")):
        return next(values)
    if node.module == "time-diff":
        later, earlier = next(values), next(values)
        dated = UNKNOWN not in (later.year, earlier.year)
        return later.astronomical_year - earlier.astronomical_year if dated else math.nan
    first, second = (_computed(child, values) for child in node.children)
    return first - second if node.module == "num-diff" else first + second


def _is_dated(program: Node) -> bool:
    return any(node.module.startswith(("time-", "date-")) for node in program.post_order())
