"""Choosing each question's program, or the reason it has none."""

from dataclasses import replace

from model.core.input.drop import GIVEN
from model.core.language import Node
from model.core.tables import TRAIN, Question
from model.core.text import tidy
from pipeline.english.reading import by_kind
from pipeline.english.rejected import Rejected
from pipeline.paper.context import Context
from pipeline.paper.families import by_family
from pipeline.paper.rewrites import convert

RULE_SETS = ("extended", "paper")


def assign_programs(
    passages: dict[str, str],
    questions: list[Question],
    decompositions: dict[str, str],
    rules: str = "paper",
) -> list[Question]:
    # BREAK may have decomposed a question under the id of its word-for-word repeat.
    by_original: dict[str, str] = {}
    for question in questions:
        if decomposition := decompositions.get(f"{question.passage_id}_{question.question_id}"):
            by_original.setdefault(question.repeat_of or question.question_id, decomposition)
    # Only the first copy is trained on, so it takes a program that was given with a later one.
    given = {q.repeat_of: q.program for q in questions if q.repeat_of and q.program}
    questions = [
        replace(q, program=given[q.question_id], program_rule=GIVEN)
        if q.question_id in given and not q.program
        else q
        for q in questions
    ]
    questions = [
        _assign(q, passages[q.passage_id], by_original.get(q.repeat_of or q.question_id))
        for q in questions
    ]
    return [_extend(q, passages[q.passage_id]) if rules == "extended" else q for q in questions]


def _extend(question: Question, passage: str) -> Question:
    """Our program replaces the paper's, which stays where we have none."""
    if question.program_rule == GIVEN:
        return question
    try:
        rule, program = by_kind(tidy(question.question), passage)
    except Rejected as rejected:
        return question if question.program else replace(question, reject_reason=str(rejected))
    return replace(question, program=str(program), program_rule=rule, reject_reason=None)


def _assign(question: Question, passage: str, decomposition: str | None) -> Question:
    answer = question.answer if question.split == TRAIN and question.answer.strings else None
    try:
        rule, program = _paper_program(
            Context(tidy(question.question), passage, answer), decomposition
        )
    except Rejected as rejected:
        return question if question.program else replace(question, reject_reason=str(rejected))
    if question.program:
        return replace(question, paper_set=True)
    return replace(question, program=str(program), program_rule=rule, paper_set=True)


def _paper_program(context: Context, decomposition: str | None) -> tuple[str, Node]:
    """The families come first, then the QDMR."""
    try:
        return by_family(context)
    except Rejected:
        if decomposition is None:
            raise
    return "qdmr", convert(context.question, decomposition, context.answer)
