"""The paper's templates, and the pairs and probes that any templates' partners make."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from model.core.language import Node, call, find, parse
from model.core.tables import TRAIN, Pair, Probe, Question
from model.core.text import tidy
from pipeline.pairs.partners import Pairing, new_partner
from pipeline.pairs.superlatives import OPPOSITE_MODULES

SOURCE = "template"
QUESTION_TYPES = ("max", "min", "count", "other")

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
_OPPOSITE_WORDS = {
    "longest": "shortest",
    "largest": "smallest",
    "highest": "lowest",
    "most": "least",
    "farthest": "nearest",
    "maximum": "minimum",
}
_OPPOSITE_WORDS |= {low: high for high, low in _OPPOSITE_WORDS.items()} | {"biggest": "smallest"}
_SUPERLATIVE = re.compile(rf"(?<!\bat )\b(?:{'|'.join(_OPPOSITE_WORDS)})\b", re.IGNORECASE)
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


@dataclass(frozen=True)
class TiedPartner:
    kind: str
    question: str
    program: Node
    ties: tuple[tuple[int, int], ...]  # a node of the original program, and one of this


Writer = Callable[[list[Question]], list[list[TiedPartner]]]  # each question's partners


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
        text = _SUPERLATIVE.sub(lambda match: _OPPOSITE_WORDS[match[0].lower()], question)
        yield Partner("inversion", text, inverted(program), 0)


def paper_partners(questions: list[Question]) -> list[list[TiedPartner]]:
    return [
        [
            TiedPartner(p.kind, p.question, p.program, ((p.node, 0),))
            for p in template_partners(tidy(question.question), parse(question.program or ""))
        ]
        for question in questions
    ]


def question_types(program: Node) -> set[str]:
    """Which of the paper's max, min and count a program asks for, or else "other"."""
    parts = {part for node in program.post_order() for part in node.module.split("-")}
    return parts.intersection(QUESTION_TYPES) or {"other"}


def template_pairs(
    questions: list[Question],
    write: Writer = paper_partners,
    types: Collection[str] = QUESTION_TYPES,
) -> Pairing:
    """Pairs for training questions of the given types, and probes for all held-out ones."""
    asked = [question for question in questions if question.program and not question.repeat_of]
    pairing = Pairing()
    for question, partners in zip(asked, write(asked), strict=True):
        program = parse(question.program or "")
        if question.split != TRAIN:
            pairing.probes += [
                Probe(question.question_id, p.kind, node, p.question, str(p.program), theirs)
                for p in partners
                for node, theirs in p.ties
            ]
        elif question_types(program).issubset(types):
            for partner in partners:
                # Or pairing max and count alone would bring min questions in by the back door.
                other_kind = partner.kind in ("inversion", "sibling")
                if other_kind and question_types(partner.program) - set(types):
                    continue
                written = new_partner(
                    question.passage_id, partner.question, partner.program, SOURCE
                )
                ids = question.question_id, written.question_id
                pairing.partners.append(written)
                pairing.pairs += _pairs(ids, program, partner)
    return pairing


def _pairs(ids: tuple[str, str], program: Node, partner: TiedPartner) -> list[Pair]:
    ours, theirs = ([n.argument for n in tree.post_order()] for tree in (program, partner.program))
    return [
        Pair(*ids, SOURCE, partner.kind, node, partner_node, ours[node], theirs[partner_node])
        for node, partner_node in partner.ties
    ]


def _without(opening: str, text: str) -> str:
    return re.sub(rf"^{opening} ", "", text, flags=re.IGNORECASE)


def _plural(events: str) -> str:
    if _PLURAL_NOUN.search(events):
        return events
    return _HEAD_NOUN.sub(
        lambda noun: noun[0] + ("es" if noun[0].lower().endswith(("s", "h")) else "s"), events, 1
    )


def inverted(node: Node) -> Node:
    return replace(
        node,
        module=OPPOSITE_MODULES.get(node.module, node.module),
        children=tuple(map(inverted, node.children)),
    )
