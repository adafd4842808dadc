from dataclasses import replace

import pytest

from model.core.language import parse
from model.core.tables import Answer, Question
from pipeline.programs.search import with_searched_programs

PASSAGES = {
    "game": "The Owls beat the Larks 24-17. It rained all day.",
    "close": "The Owls beat the Larks 14-7.",
    "port": "The port had 340 cranes. Its rival, Tolna, had fewer.",
}


def unread(passage, text, answer, reason="points_scored", **changes):
    gold = Answer(answer) if answer.isdigit() else Answer(spans=(answer,))
    return Question(text + passage, passage, text, reject_reason=reason, answer=gold, **changes)


def shapes(*questions):
    found = with_searched_programs(PASSAGES, list(questions))
    return [q.program and parse(q.program).shape for q in found]


@pytest.mark.parametrize(
    ("question", "shape"),
    [
        (unread("game", "How many points were scored in all?", "41"), "num-add"),
        (unread("game", "How many points did the Owls win by?", "7"), "num-diff"),
        (
            unread("port", "How many cranes did the port have?", "340", "count_or_figure"),
            "find-num",
        ),
        (unread("port", "How many rivals had the port?", "1", "count_or_figure"), "count"),
        (unread("port", "Which had fewer?", "Tolna", "comparison_without_options"), "spans"),
    ],
)
def test_the_program_that_gives_the_answer_is_found(question, shape):
    assert shapes(question)[0].partition("(")[0] == shape


def test_like_questions_decide_between_programs_that_both_give_the_answer():
    clear, unclear = (
        unread(key, "How many points did the Owls win by?", "7") for key in ("game", "close")
    )
    assert shapes(unclear) == ["find-num(find)"]
    assert shapes(clear, replace(clear, question_id="again"), unclear)[2].startswith("num-diff")


def test_only_unread_training_questions_that_can_be_answered_get_one():
    question = unread("game", "How many points were scored in all?", "41")
    changes = [
        {"split": "validation"},
        {"split": "test"},
        {"question": "How many were there?"},
        {"question": "Why was that?"},
        {"answer": Answer()},
        {"answer": Answer("99")},
        {"reject_reason": "given"},
    ]
    assert shapes(*(replace(question, **change) for change in changes)) == [None] * len(changes)
