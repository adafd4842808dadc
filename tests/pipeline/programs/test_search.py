from dataclasses import replace

import pytest

from model.core.language import parse
from model.core.tables import SEARCHED, Answer, Question
from pipeline.programs.search import with_searched_programs

PASSAGES = {
    "game": "The Owls beat the Larks 24-17. It rained all day.",
    "port": "The port had 340 cranes, of which 215 were electric. Tolna had 120 cranes.",
    "docks": "The port had two docks, and 3 tugs served them.",
    "ages": "In the town, 12.5% were under 18, 20.2% were 18 to 24, "
    "40% were 25 to 64 and 27.3% were older.",
    "siege": "The siege began in 1702 and was lifted in 1710.",
}


def unread(passage, text, answer, **changes):
    gold = Answer(answer) if answer[0].isdigit() else Answer(spans=(answer,))
    return Question(text, passage, text, reject_reason="count_or_figure", answer=gold, **changes)


def searched(question):
    return with_searched_programs(PASSAGES, [question])[0]


@pytest.mark.parametrize(
    ("passage", "text", "answer", "program"),
    [
        ("game", "How many points were scored?", "24", "find-num(find[points were scored])"),
        ("game", "How many total points were scored?", "41", "sum-num(find[points were scored])"),
        ("port", "How many cranes were electric?", "215", "find-num(find[cranes were electric])"),
        (
            "port",
            "What percentage of the cranes were electric?",
            "63.2",
            "percent-of(find-num(find[electric]), find-num(find[cranes]))",
        ),
        ("port", "How many ports are named?", "2", "count(find[ports are named])"),
        (
            "port",
            "How many cranes were non-electric?",
            "125",
            "num-diff(find-num(find[cranes]), find-num(find[electric]))",
        ),
        (
            "port",
            "How many fewer cranes had Tolna then the port?",
            "220",
            "num-diff(find-num(find[port]), find-num(find[cranes had Tolna]))",
        ),
        (
            "port",
            "Which town had fewer cranes?",
            "Tolna",
            "spans(project[Which town](find-min-num(find[cranes])))",
        ),
        (
            "port",
            "Which town had cranes, Tolna or Brea?",
            "Tolna",
            "spans(project[Which town](find[cranes]))",
        ),
        (
            "ages",
            "What percent were adults?",
            "87.5",
            "num-diff(implicit-num, find-num(find[percent were adults]))",
        ),
        ("ages", "How many percent were young?", "32.7", "sum-num(find[percent were young])"),
        ("siege", "How many years of siege?", "8", "time-diff-single(find[years of siege])"),
    ],
)
def test_the_first_guess_fits_the_wording_and_gives_the_answer(passage, text, answer, program):
    found = searched(unread(passage, text, answer))
    assert (found.program, found.program_rule, found.reject_reason) == (program, SEARCHED, None)
    assert found.guesses[0] == program


@pytest.mark.parametrize(
    ("text", "answer", "modules"),
    [
        ("How many docks had the port?", "2", ["find-num", "count"]),
        ("How many docks had the port?", "3", ["count", "find-num"]),  # 3 stands beside "tugs"
        ("How many docks had the port?", "4", ["count"]),
    ],
)
def test_a_count_and_a_figure_are_both_kept_likeliest_first(text, answer, modules):
    guesses = searched(unread("docks", text, answer)).guesses
    assert [parse(guess).module for guess in guesses] == modules


@pytest.mark.parametrize(
    ("passage", "text", "answer"),
    [
        # The answer is stated, but the question asks for more than looking it up.
        ("game", "How many points did the Owls win by?", "17"),
        ("game", "How many points were scored in all?", "24"),
        ("game", "How many points did the Owls score in the second half?", "24"),
        ("game", "Which team scored the most touchdowns?", "Owls"),
        ("port", "Which town had the same cranes?", "Tolna"),
        # Nothing in the wording tells two operands apart.
        ("game", "How many points did the Owls win by?", "7"),
        ("port", "How many more cranes than cranes?", "220"),
        # Only chance gives the answer.
        ("port", "How many cranes were painted?", "95"),
        ("docks", "How many yards did the tugs sail?", "2"),
        ("siege", "How many years of siege?", "0"),
        # The passage never mentions what is counted.
        ("docks", "How many wheels has each tug?", "4"),
        ("docks", "How many wheels has each tug?", "3"),
        ("docks", "How many port cranes served the docks?", "2"),
        ("docks", "How many of the men served the port?", "5"),
    ],
)
def test_no_guess_is_better_than_one_that_is_right_by_chance(passage, text, answer):
    question = unread(passage, text, answer)
    assert searched(question) == question


@pytest.mark.parametrize(
    "change",
    [
        {"split": "validation"},
        {"split": "test"},
        {"origin": "file"},
        {"question": "How many were there?"},
        {"question": "Why was that?"},
        {"answer": Answer()},
        {"answer": Answer("99")},
        {"reject_reason": "given_none"},
    ],
)
def test_only_unread_training_questions_that_can_be_answered_are_guessed(change):
    question = replace(unread("game", "How many points were scored in all?", "41"), **change)
    assert searched(question) == question
