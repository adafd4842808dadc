"""A user's own partners, from JSON Lines or CSV."""

from typing import Any

from model.core.errors import InputError
from model.core.input.drop import (
    BadRecord,
    as_id,
    as_text,
    checked_program,
    require_arguments,
    required_text,
    setting_aside,
)
from model.core.input.records import Record, parse_records, refuse_other_columns, require_column
from model.core.language import Node, Type, parse
from model.core.limits import MAX_QUESTION_CHARS
from model.core.tables import TRAIN, Pair, Question
from model.core.text import tidy
from pipeline.pairs.partners import Pairing, new_partner
from pipeline.sources.datafile import DataFile
from pipeline.sources.questions import RENAMED

SOURCE = "file"
_KEYS = ("question_id", "partner_id", "partner_question", "partner_program", "node", "partner_node")


def read_lines(file: DataFile) -> list[Record]:
    lines = parse_records(file.read(), file, file.suffix, _KEYS, file.encoding)
    for place, _ in (line for line in lines if "veto" in line[1]):
        raise InputError(f"{file}: {place}: unknown key 'veto'; a veto goes in [Corrections] path")
    refuse_other_columns(lines, file, _KEYS)
    require_column(lines, file, "question_id")
    if not lines:
        raise InputError(f"{file}: holds no pairs")
    return lines


def read_file_pairs(file: DataFile, questions: list[Question]) -> Pairing:
    by_id = {question.question_id: question for question in questions}
    pairing = Pairing()
    for place, record in read_lines(file):
        with setting_aside(pairing.set_aside, file, place):
            question = _known(by_id, required_text(record, "question_id"))
            partner = _partner(record, question, by_id)
            node, ours = _tied(question, record, "node")
            partner_node, theirs = _tied(partner, record, "partner_node")
            ids = question.question_id, partner.question_id
            arguments = ours.argument, theirs.argument
            pairing.pairs.append(Pair(*ids, SOURCE, "given", node, partner_node, *arguments))
            if partner.origin == SOURCE:
                pairing.partners.append(partner)
    pairing.pairs = list(dict.fromkeys(pairing.pairs))
    return pairing


def _known(by_id: dict[str, Question], question_id: str) -> Question:
    question = by_id.get(question_id.strip()) or by_id.get(as_id(question_id))
    if question is None:
        raise BadRecord("unknown_question", f"no question has the id '{question_id}'")
    if question.question_id + RENAMED in by_id:
        raise BadRecord("ambiguous_id", f"several questions have the id '{question_id}'")
    question = by_id[question.repeat_of or question.question_id]
    if question.split != TRAIN:
        raise BadRecord("not_training", f"'{question_id}' is in the {question.split} split")
    if not question.program:
        raise BadRecord("no_program", f"'{question_id}' has no program: {question.reject_reason}")
    return question


def _partner(record: dict[str, Any], question: Question, by_id: dict[str, Question]) -> Question:
    if partner_id := as_text(record.get("partner_id"), "partner_id"):
        partner = _known(by_id, partner_id)
        if partner.passage_id != question.passage_id or partner is question:
            raise BadRecord("bad_partner", "a partner is another question on the same passage")
        return partner
    text = tidy(required_text(record, "partner_question"))
    if len(text) > MAX_QUESTION_CHARS:
        raise BadRecord("bad_partner", f"it is past the limit of {MAX_QUESTION_CHARS:,} characters")
    program = checked_program(tidy(required_text(record, "partner_program")))
    require_arguments(program, text)
    return new_partner(question.passage_id, text, program, SOURCE)


def _tied(question: Question, record: dict[str, Any], key: str) -> tuple[int, Node]:
    """The node that a record names, which may go unsaid when the program has one `find`."""
    program = parse(question.program or "")
    given, finds = as_id(as_text(record.get(key), key)), program.finds()
    if not given and len(finds) == 1:
        return finds[0]
    nodes = {
        str(at): (at, node)
        for at, node in enumerate(program.post_order())
        if node.type is Type.ATTENTION
    }
    if given not in nodes:
        raise BadRecord("bad_node", f"'{key}' should be one of {', '.join(nodes)} in {program}")
    return nodes[given]
