"""Partners written from templates: hubs, "when" questions and inverted superlatives."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from model.core.language import Node, call, find, parse
from model.core.tables import TRAIN, Pair, Probe, Question
from model.core.text import tidy
from pipeline.pairs.partners import Pairing, new_partner

SOURCE = "template"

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
_OPPOSITES = {
    "longest": "shortest",
    "largest": "smallest",
    "highest": "lowest",
    "most": "least",
    "farthest": "nearest",
    "maximum": "minimum",
    "find-max-num": "find-min-num",
}
_OPPOSITES |= {low: high for high, low in _OPPOSITES.items()} | {"biggest": "smallest"}
_SUPERLATIVE = re.compile(rf"(?<!\bat )\b(?:{'|'.join(_OPPOSITES)})\b", re.IGNORECASE)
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
        inverted = _SUPERLATIVE.sub(lambda match: _OPPOSITES[match[0].lower()], question)
        yield Partner("inversion", inverted, _inverted(program), 0)


def template_pairs(questions: list[Question]) -> Pairing:
    """Pairs for training questions, and probes for the others."""
    pairing = Pairing()
    for question in questions:
        if not question.program or question.repeat_of:
            continue
        program = parse(question.program)
        arguments = [node.argument for node in program.post_order()]
        for kind, text, partner_program, node in template_partners(
            tidy(question.question), program
        ):
            if question.split != TRAIN:
                pairing.probes.append(
                    Probe(question.question_id, kind, node, text, str(partner_program), 0)
                )
                continue
            partner = new_partner(question.passage_id, text, partner_program, SOURCE)
            partner_argument = next(partner_program.post_order()).argument
            pairing.partners.append(partner)
            pairing.pairs.append(
                Pair(
                    question.question_id,
                    partner.question_id,
                    SOURCE,
                    kind,
                    node,
                    0,
                    arguments[node],
                    partner_argument,
                )
            )
    return pairing


def _without(opening: str, text: str) -> str:
    return re.sub(rf"^{opening} ", "", text, flags=re.IGNORECASE)


def _plural(events: str) -> str:
    if _PLURAL_NOUN.search(events):
        return events
    return _HEAD_NOUN.sub(
        lambda noun: noun[0] + ("es" if noun[0].lower().endswith(("s", "h")) else "s"), events, 1
    )


def _inverted(node: Node) -> Node:
    return replace(
        node,
        module=_OPPOSITES.get(node.module, node.module),
        children=tuple(map(_inverted, node.children)),
    )
