import re
from contextlib import suppress
from statistics import mean

import pytest

from model.core.language import parse
from model.core.text import content_stems
from pipeline.english.reading import by_kind
from pipeline.english.rejected import Rejected
from pipeline.practice.write import write_made_up
from pipeline.programs.support import check_answers

PASSAGES, QUESTIONS, MARKS = write_made_up(60, 32, seed=0)
TEXTS = {row.passage_id: row.passage for row in PASSAGES}


def test_every_program_can_give_its_answer_and_looks_for_words_of_its_question():
    assert len(QUESTIONS) == len({q.question_id for q in QUESTIONS}) > 1000
    assert all(can for _, can in check_answers(TEXTS, QUESTIONS))
    for question in QUESTIONS:
        assert "{" not in question.question + question.program + TEXTS[question.passage_id]
        for _, step in parse(question.program).finds():
            assert {*content_stems(step.argument)} & {*content_stems(question.question)}


def test_the_rules_contradict_none_of_their_programs():
    shapes = []
    for question in QUESTIONS:
        with suppress(Rejected):
            shapes.append((by_kind(question.question)[1].shape, parse(question.program).shape))
    assert len(shapes) > 1000 and all(ours == theirs for ours, theirs in shapes)


@pytest.mark.parametrize(
    ("opening", "compute"),
    [("find-num(find-max", max), ("find-num(find-min", min), ("mean-num", mean)],
)
def test_the_known_words_are_the_figures_that_give_the_answer(opening, compute):
    asked = [question for question in QUESTIONS if question.program.startswith(opening)]
    assert asked
    for question in asked:
        text = TEXTS[question.passage_id].__getitem__
        own = [text(slice(m.start, m.end)) for m in MARKS if m.question_id == question.question_id]
        figures = [int(re.sub(",", "", figure)) for figure in own]
        assert question.answer.value == pytest.approx(compute(figures), abs=0.0051)


def test_the_reports_join_only_the_training_split(project):
    project.build("--sources", "template")
    before = project.version()
    project.build("--sources", "template", "--PracticeQuestions-made-up", "5")
    after = project.version()
    added = set(after.questions()) - set(before.questions())
    assert {(q.split, q.origin) for q in added} == {("train", "practice")}
    assert {q.passage_id for q in added} == after.passages().keys() - before.passages().keys()
    assert len(after.passages()) == len(before.passages()) + 5
