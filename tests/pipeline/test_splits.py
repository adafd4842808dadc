"""Holding out passages, and withholding answers before any stage can read them."""

from collections import Counter

import pytest
from helpers import built

from model.core.tables import Answer, Question
from pipeline.splits import split_by_passage, withhold_answers

PASSAGES = {f"p{at}": f"Passage {at}." for at in range(20)}
ASKED = ("How many field goals did Ivo kick?", "HOW MANY FIELD GOALS DID IVO KICK?", "Who won?")
QUESTIONS = [
    Question(f"{key}-{at}", key, text, answer=Answer("2"), validated_answers=(Answer("2"),))
    for key in PASSAGES
    for at, text in enumerate(ASKED)
]


def answered(fraction=1.0, kinds=(), questions=QUESTIONS):
    kept = withhold_answers(PASSAGES, questions, fraction, kinds, seed=0)
    return {q.question_id for q in kept if q.golds}


def test_a_test_split_leaves_validation_as_it_was():
    plain, cut = (split_by_passage(PASSAGES, QUESTIONS, 0.1, 0, share) for share in (0, 0.25))
    assert Counter(q.split for q in cut) == {"train": 39, "validation": 6, "test": 15}
    assert all(a == b for a, b in zip(plain, cut, strict=True) if a.split == "validation")


def test_copies_of_a_passage_share_its_split_and_move_no_other():
    copies = {f"{key}-copy": text.lower().replace(" ", "\u00a0 ") for key, text in PASSAGES.items()}
    asked = [Question(key, key, "Who won?") for key in copies]
    for seed in range(5):
        alone = split_by_passage(PASSAGES, QUESTIONS, 0.3, seed, 0.2)
        both = split_by_passage(PASSAGES | copies, QUESTIONS + asked, 0.3, seed, 0.2)
        assert both[: len(alone)] == alone
        assert len({(q.passage_id.removesuffix("-copy"), q.split) for q in both}) == len(PASSAGES)


REPORT = (
    "The café on Mill Road sold 1,200 pies in May, which was more than any other shop in the old "
    "town had sold before. Its owner's son says that the fine weather helped."
)


@pytest.mark.parametrize(
    ("old", "new", "is_copy"),
    [
        ("helped.", "helped", True),
        ("helped.", "helped!", True),
        ("helped.", "helped.[3]", True),
        ("helped.", "helped. He smiled.", True),
        ("The café", "Pies: the cafe", True),
        ("1,200", "1200", True),
        ("owner's", "owners", True),
        ("any other", "any othr", True),
        ("1,200", "1,300", False),
        ("1,200", "1.200", False),
        ("1,200", "-1,200", False),
        ("Its owner's son says that the fine weather helped.", "It shut soon after.", False),
    ],
)
def test_a_lightly_edited_passage_shares_its_split(old, new, is_copy):
    passages = {"a": REPORT, "b": REPORT.replace(old, new)}
    split = split_by_passage(passages, [Question(key, key, "Who?") for key in passages], 0.5, 0)
    assert (split[0].split == split[1].split) == is_copy


def test_fewer_answers_are_a_part_of_more_and_repeats_go_together():
    tenth, third = answered(0.1), answered(1 / 3)
    assert not answered(0) and tenth < third < answered() == {q.question_id for q in QUESTIONS}
    assert len([key for key in tenth if not key.endswith("-1")]) == 4
    assert all((f"{key}-0" in third) == (f"{key}-1" in third) for key in PASSAGES)


def test_a_withheld_kind_loses_its_training_answers_alone():
    split = split_by_passage(PASSAGES, QUESTIONS, 0.1, 0, 0.1)
    expected = {q.question_id for q in split if q.split != "train" or q.question == "Who won?"}
    assert answered(kinds=["count_plays"], questions=split) == expected


def test_no_stage_sees_or_practises_a_withheld_kind(project):
    def counts():
        questions = project.version().questions()
        return [q for q in questions if q.program_rule == "count_plays" and q.split == "train"]

    assert {q.origin for q in counts() if q.golds} == {"drop", "practice"}
    result = project.build("--sources", "template", "--Splits-withheld", "count_plays")
    assert {"Splits", "Programs", "PracticeQuestions"} <= built(result)
    assert counts() and all(q.origin == "drop" and not q.golds for q in counts())
    typo = project.build("--Splits-withheld", "count_play", ok=False)
    assert "did you mean 'count_plays'" in typo.stderr
    assert "no passage to train on" in project.build("--Splits-test-fraction=.9", ok=False).stderr
