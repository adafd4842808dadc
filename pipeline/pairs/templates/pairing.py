"""The pairs and probes that templates' partners make."""

from collections.abc import Collection, Mapping

from model.core.language import Node, parse
from model.core.tables import PRACTICE_ORIGIN, TRAIN, Pair, Probe, Question
from model.core.text import tidy
from pipeline.english.partner import TiedPartner
from pipeline.pairs.partners import Pairing, new_partner
from pipeline.pairs.templates.trees import TreeTemplates
from pipeline.paper.templates import paper_partners

SOURCE = "template"
TEMPLATE_SETS = ("extended", "paper")
QUESTION_TYPES = ("max", "min", "count", "other")


def _question_types(program: Node) -> set[str]:
    """Which of the paper's max, min and count a program asks for, or else "other"."""
    parts = {part for node in program.post_order() for part in node.module.split("-")}
    return parts.intersection(QUESTION_TYPES) or {"other"}


def template_pairs(
    questions: list[Question],
    templates: str = "extended",
    types: Collection[str] = QUESTION_TYPES,
    siblings: bool = True,
    passages: Mapping[str, str] = {},
) -> Pairing:
    """Pairs for training questions of the given types, and probes for all held-out ones."""
    asked = [question for question in questions if question.program and not question.repeat_of]
    asked = [q for q in asked if q.split == TRAIN or q.origin != PRACTICE_ORIGIN]
    trees = TreeTemplates(asked, siblings, passages) if templates == "extended" else None
    pairing = Pairing()
    for question in asked:
        text, program = tidy(question.question), parse(question.program or "")
        partners = trees.partners(question) if trees else paper_partners(text, program)
        if question.origin == PRACTICE_ORIGIN and trees:
            partners = [partner for partner in partners if partner.kind == "sibling"]
        if question.split != TRAIN:
            pairing.probes += [
                Probe(question.question_id, p.kind, node, p.question, str(p.program), theirs)
                for p in partners
                for node, theirs in p.ties
            ]
            continue
        if trees:
            pairing.refused += trees.refusals(question)
        for partner in (p for p in partners if _is_chosen(program, p, types)):
            written = new_partner(question.passage_id, partner.question, partner.program, SOURCE)
            pairing.partners.append(written)
            pairing.pairs += _pairs((question.question_id, written.question_id), program, partner)
    return pairing


def _is_chosen(program: Node, partner: TiedPartner, types: Collection[str]) -> bool:
    asked = _question_types(program)
    # Or pairing max and count alone would bring min questions in by the back door.
    if partner.kind in ("inversion", "sibling"):
        asked |= _question_types(partner.program)
    return asked.issubset(types)


def _pairs(ids: tuple[str, str], program: Node, partner: TiedPartner) -> list[Pair]:
    ours, theirs = ([n.argument for n in tree.post_order()] for tree in (program, partner.program))
    return [
        Pair(*ids, SOURCE, partner.kind, node, partner_node, ours[node], theirs[partner_node])
        for node, partner_node in partner.ties
    ]
