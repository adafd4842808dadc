"""The paper's templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from model.core.language import Node, call, find, parse
from model.core.tables import Question
from model.core.text import tidy
from pipeline.pairs.templates.writer import TiedPartner, inverted
from pipeline.superlatives import OPPOSITE_WORDS

# The paper's eight families. Minimum and "earlier" variants belong to the same family.
FAMILIES = {
    "count(find)": 1,
    "count(filter(find))": 2,
    "find-num(find-max-num(find))": 3,
    "find-num(find-max-num(filter(find)))": 4,
    "spans(project(find-max-num(find)))": 5,
    "spans(project(find-max-num(filter(find))))": 6,
    "spans(date-compare-gt(find, find))": 7,
    "time-diff(find, find)": 8,
}
_SUPERLATIVE = re.compile(
    r"(?<!\bat )\b(?:longest|shortest|largest|smallest|biggest|highest|lowest|most|least|farthest"
    r"|nearest|maximum|minimum)\b",
    re.IGNORECASE,
)
_RANKED = re.compile(r"\b(?:second|third|2nd|3rd)[ -](?:longest|shortest)", re.IGNORECASE)
# An event noun that ends its phrase: "pass" in "touchdown pass", but not "touchdown".
_NOUN = "(?:touchdown|TD|goal|pass|run|catch|reception|return|interception|score|play|kick|rush)"
_HEAD_NOUN = re.compile(rf"\b{_NOUN}\b(?! {_NOUN}(?:e?s)?\b)", re.IGNORECASE)
_PLURAL_NOUN = re.compile(rf"\b{_NOUN}e?s\b", re.IGNORECASE)


class Partner(NamedTuple):
    kind: str
    question: str
    program: Node
    node: int  # in the original program; every partner's tied find is its node 0


def family(program: Node) -> int | None:
    return FAMILIES.get(program.shape.replace("-min-", "-max-").replace("-lt", "-gt"))


def template_partners(question: str, program: Node) -> Iterator[Partner]:
    number = family(program)
    if number is None or _RANKED.search(question):
        return
    for index, node in program.finds():
        if not node.argument:
            continue
        if number <= 6:
            events = _plural(_without("the", node.argument))
            yield Partner("hub", f"What were the {events}?", call("spans", find(events)), index)
        else:
            event = _without(
                r"(?:(?:the )?(?:year|date)(?: (?:when|that|of))?|when)(?: (?:did|was|were))?",
                node.argument,
            )
            event = _without("the", event)
            yield Partner("when", f"When did the {event}?", call("find-date", find(event)), index)
    if 3 <= number <= 6 and len(_SUPERLATIVE.findall(question)) == 1:
        text = _SUPERLATIVE.sub(lambda match: OPPOSITE_WORDS[match[0].lower()], question)
        yield Partner("inversion", text, inverted(program), 0)


def paper_partners(questions: list[Question]) -> list[list[TiedPartner]]:
    return [
        [
            TiedPartner(p.kind, p.question, p.program, ((p.node, 0),))
            for p in template_partners(tidy(question.question), parse(question.program or ""))
        ]
        for question in questions
    ]


def _without(opening: str, text: str) -> str:
    return re.sub(rf"^{opening} ", "", text, flags=re.IGNORECASE)


def _plural(events: str) -> str:
    if _PLURAL_NOUN.search(events):
        return events
    return _HEAD_NOUN.sub(
        lambda noun: noun[0] + ("es" if noun[0].lower().endswith(("s", "h")) else "s"), events, 1
    )
