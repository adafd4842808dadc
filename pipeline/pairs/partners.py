"""What every pair source needs: the questions to pair, and ids for the partners it writes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from model.core.files import digest
from model.core.input.drop import SetAside
from model.core.language import Node
from model.core.tables import TRAIN, Pair, Probe, Question
from pipeline.pairs.mining.matching import Refusal


@dataclass
class Pairing:
    """What a pair source gives a version."""

    pairs: list[Pair] = field(default_factory=list)
    partners: list[Question] = field(default_factory=list)  # those that DROP does not have
    probes: list[Probe] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)


def by_passage(questions: Iterable[Question]) -> dict[str, list[Question]]:
    groups: dict[str, list[Question]] = {}
    for question in questions:
        groups.setdefault(question.passage_id, []).append(question)
    return groups


def pairable(questions: Iterable[Question]) -> dict[str, list[Question]]:
    """The training questions that have a program, by passage id, without repeats."""
    return by_passage(q for q in questions if q.split == TRAIN and q.program and not q.repeat_of)


def new_partner(passage_id: str, text: str, program: Node, origin: str) -> Question:
    """A partner whose id follows from its content, so that equal partners are one row."""
    partner_id = f"{origin}-{digest([passage_id, text, str(program)])[:16]}"
    return Question(partner_id, passage_id, text, origin=origin, program=str(program))
