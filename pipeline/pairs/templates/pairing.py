"""The pairs and probes that templates' partners make."""

from collections.abc import Collection

from model.core.language import Node, parse
from model.core.tables import TRAIN, Pair, Probe, Question
from pipeline.pairs.partners import Pairing, new_partner
from pipeline.pairs.templates.paper import paper_partners
from pipeline.pairs.templates.writer import TiedPartner, Writer

SOURCE = "template"
QUESTION_TYPES = ("max", "min", "count", "other")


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
