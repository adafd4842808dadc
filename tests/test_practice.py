import random

import pytest

from model.core.language import parse
from model.core.tables import Answer, Question
from model.training.batches import epoch_batches
from model.training.examples import build_examples
from pipeline.practice.football import ask_about_plays
from pipeline.practice.plays import FIELD_GOAL, TOUCHDOWNS, read_report
from pipeline.practice.write import practice_questions
from pipeline.programs.support import Support

GAME = (
    "In the first quarter, Otters kicker Dan Prellow nailed a 33-yard and a 20-yard field goal. "
    "The Bears replied with QB Ed Vance completing a 12-yard TD pass to WR Al Ruskerby. "
    "A 49-yard field goal by Tom Naskow followed in the third quarter. "
    "Vance hooked up with tight end Bo Lind on a 4-yard touchdown pass. "
    "In the fourth quarter, Ruskerby got a 7-yard touchdown run."
)
WAR = "The northern fort fell to rebels in 1702. In 1710, both kings signed the treaty."
PASSAGES = {"game": GAME, "war": WAR, "held": GAME + " "}
QUESTIONS = [
    Question("a", "game", "How many?", program="count(find)", answer=Answer("1")),
    Question("b", "war", "Why?"),
    Question("c", "held", "Why?", split="validation"),
]


def test_a_report_gives_its_plays():
    report = read_report(GAME)
    assert [(p.kind, p.yards, p.by, p.to, p.period.quarter) for p in report.plays] == [
        ("field goal", 33, "Dan Prellow", "", 1),
        ("field goal", 20, "Dan Prellow", "", 1),
        ("pass", 12, "Ed Vance", "Al Ruskerby", 1),
        ("field goal", 49, "Tom Naskow", "", 3),
        ("pass", 4, "Vance", "Bo Lind", 3),
        ("run", 7, "Ruskerby", "", 4),
    ]
    assert report.whole == {FIELD_GOAL, *TOUCHDOWNS}


@pytest.mark.parametrize(
    ("more", "whole"),
    [
        ("Naskow missed a 50-yard field goal.", set(TOUCHDOWNS)),
        ("Lind scored another touchdown.", {FIELD_GOAL}),
    ],
)
def test_a_kind_with_an_unread_mention_is_not_counted(more, whole):
    assert read_report(f"{GAME} {more}").whole == whole


def test_answers_are_computed_from_the_plays():
    rng, report = random.Random(0), read_report(GAME)
    asked = dict(filter(None, (ask_about_plays(report, rng) for _ in range(20_000))))
    expected = {
        "How many field goals were kicked?": "3",
        "How many field goals did Prellow kick?": "2",
        "How many touchdowns were scored in the second half?": "2",
        "How many field goals over 30 yards were made?": "2",
        "How many yards was the second longest field goal?": "33",
        "How many yards was Dan Prellow's shortest field goal?": "20",
        "How many yards longer was the longest touchdown than the shortest?": "8",
        "How many total yards of field goals did Dan Prellow kick?": "53",
        "Who caught the first touchdown pass?": "Al Ruskerby",
        "Who threw the shortest TD pass?": "Vance",
        "Who scored the last touchdown?": "Ruskerby",
    }
    assert {question: asked[question].strings[0] for question in expected} == expected


def test_only_training_passages_get_questions_and_their_programs_can_answer():
    rows = practice_questions(PASSAGES, QUESTIONS, 30, 0)
    assert {(q.passage_id, q.origin, q.split) for q in rows} == {
        (key, "practice", "train") for key in ("game", "war")
    }
    assert all(Support(PASSAGES[q.passage_id]).holds(parse(q.program), q.answer) for q in rows)
    assert rows == practice_questions(PASSAGES, QUESTIONS[::-1], 30, 0)


def test_each_epoch_draws_other_practice_questions(make_network):
    questions = QUESTIONS + practice_questions(PASSAGES, QUESTIONS, 12, 0)

    def epochs(practice):
        network = make_network(practice=practice)
        examples, _ = build_examples(network, PASSAGES, questions, [])
        return [
            {
                e.question.item.question.text
                for b in epoch_batches(examples, network.settings, n)
                for e in b
            }
            for n in range(2)
        ]

    assert epochs(0) == [{"How many?"}] * 2
    first, second = epochs(4)
    assert len(first) == len(second) == 5
    assert first & second == {"How many?"}
