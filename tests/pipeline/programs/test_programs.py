from dataclasses import replace

import pytest

from model.core.tables import Answer, Question
from pipeline.english.rejected import Rejected
from pipeline.paper.rewrites import convert
from pipeline.programs.assign import assign_programs
from pipeline.splits import split_by_passage

PASSAGE = "The mill burned in 1702. The abbey fell in 1710."


def assigned(text, decomposition=None, **fields):
    decompositions = {"p_q": decomposition} if decomposition else {}
    return assign_programs({"p": PASSAGE}, [Question("q", "p", text, **fields)], decompositions)[0]


@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        (
            "Which happened first, the mill burning or the abbey falling?",
            "spans(date-compare-lt(find[the abbey falling], find[the mill burning]))",
        ),
        (
            "What happened last: the first mill fire or the abbey?",
            "spans(date-compare-gt(find[the abbey], find[the first mill fire]))",
        ),
        (
            "How many years after the mill burned did the abbey fall?",
            "time-diff(find[the abbey fall], find[the mill burned])",
        ),
        ("How many years did the siege last?", "time-diff-single(find)"),
        ("Were there fewer cats or dogs?", "spans(num-compare-lt(find[dogs], find[cats]))"),
        (
            "How many yards was the longest field goal in the first half of the game?",
            "find-num(find-max-num(filter[in the first half](find[field goal])))",
        ),
        (
            "How many field goals did O\u2019Hara\u00a0kick?",
            "count(find[field goals did O'Hara kick])",
        ),
        (
            "Who caught the shortest TD pass?",
            "spans(project[Who caught the](find-min-num(find[TD pass])))",
        ),
        ("Which happened first, the comet or the flood?", "event_far_from_dates"),
        ("Which group is larger: cats or dogs or mice?", "not_two_options"),
        ("Which group is odd: cats or dogs?", "no_direction"),
        ("How many yards was the second longest run?", "ranked_superlative"),
        ("Who scored the most points?", "who_with_quantity"),
        ("How many yards was the longest?", "empty_argument"),
        ("Why did the abbey fall?", "no_family_or_qdmr"),
    ],
)
def test_families(question, outcome):
    row = assigned(question)
    assert (row.program or row.reject_reason) == outcome
    assert row.paper_set == ("(" in outcome)


@pytest.mark.parametrize(
    ("question", "steps", "outcome"),
    [
        (
            "How many field goals had Orr in the first quarter?",
            "return field  goals of Orr ;return #1 in the first quarter ;return number of #2",
            "count(filter[in the first quarter](find[field goals of Orr]))",
        ),
        (
            "How many towns fell?",
            "towns that fell; number of #1",
            "count(project(find[towns that fell]))",
        ),
        (
            "How many yards did the shortest TD run go?",
            "TD runs; the shortest of #1; the yards of #2",
            "find-num(find-min-num(find[TD runs]))",
        ),
        (
            "Who had the longest TD run?",
            "the longest TD run; who had #1",
            "spans(project[who had #REF](find-max-num(find[the TD run])))",
        ),
        (
            "Who made the first field goal?",
            "field goals; the first of #1; who made #2",
            "spans(project[who made #REF](find[first field goal]))",
        ),
        (
            "Who died first, Ann or Bo?",
            "when did Ann die; when did Bo die; which is first of #1, #2",
            "spans(date-compare-lt(find[when did Bo die], find[when did Ann die]))",
        ),
        (
            "Are there more cats or dogs?",
            "cats; dogs; number of #1; number of #2; which is more of #3, #4",
            "spans(num-compare-gt(find[dogs], find[cats]))",
        ),
        (
            "How many years after Ulm fell did Bo die?",
            "year Ulm fell; year Bo did die; difference of #1 and #2",
            "time-diff(find[year Bo did die], find[year Ulm fell])",
        ),
        (
            "How many years before Ulm fell did Bo die?",
            "year Ulm fell; year Bo did die; difference of #2 and #1",
            "time-diff(find[year Ulm fell], find[year Bo did die])",
        ),
        (
            "How many fewer cats than dogs?",
            "cats; dogs; number of #1; number of #2; difference of #3 and #4",
            "num-diff(find-num(find[dogs]), find-num(find[cats]))",
        ),
        (
            "How many percent were not Irish?",
            "percent Irish; the difference of 100 and #1",
            "num-diff(implicit-num, find-num(find[percent Irish]))",
        ),
        ("How many?", "kicks; #1 that were over 30; number of #2", "numeric_condition"),
        ("Who won?", "who won", "bare_find"),
        ("How many days passed?", "a day; b day; difference of #1 and #2", "months_or_days"),
        ("How many in all?", "yards; sum of #1", "sum_or_average"),
        ("Which team?", "teams; size of #1; #1 where #2 is highest", "where_step"),
        ("How many wins?", "wins; number of #1", "count_of_games_or_points"),
        (
            "How many?",
            "touchdowns; passes; number of #1; number of #2; sum of #3 and #4",
            "ill_typed",
        ),
        ("How many?", "kicks; number of #2", "bad_reference"),
        (
            "How many?",
            "a; " + "; ".join(f"sum of #{n} and #{n}" for n in range(1, 500)),
            "too_large",
        ),
    ],
    ids=range(20),
)
def test_qdmr(question, steps, outcome):
    try:
        assert str(convert(question, steps)) == outcome
    except Rejected as rejected:
        assert str(rejected) == outcome


@pytest.mark.parametrize(
    ("split", "root"), [("train", "find-num"), ("validation", "count"), ("test", "count")]
)
def test_only_training_programs_depend_on_the_answer(split, root):
    row = assigned("How many men came?", "men; number of #1", split=split, answer=Answer("4000"))
    assert row.program.startswith(f"{root}(")


def test_a_given_program_wins():
    row = assigned("How many passes came?", program="spans(find[x])", program_rule="given")
    assert (row.program, row.program_rule) == ("spans(find[x])", "given")


def test_splits_go_by_passage_text_whatever_the_order():
    passages = {f"p{at}": f"text {at % 20}" for at in range(40)}
    questions = [Question(f"q{at}", f"p{at % 40}", "?") for at in range(80)]
    split = split_by_passage(passages, questions, 0.25, seed=0)
    assert split == split_by_passage(passages, questions[::-1], 0.25, seed=0)[::-1]
    assert len({(passages[q.passage_id], q.split) for q in split}) == 20
    assert sum(q.split == "validation" for q in split) == 20
    assert [replace(q, split="train") for q in split] == questions


def test_a_program_given_with_a_repeat_reaches_the_copy_that_is_trained_on():
    repeat = Question("b", "p", "Why?", program="spans(find[x])", repeat_of="a")
    first, _ = assign_programs({"p": PASSAGE}, [Question("a", "p", "Why?"), repeat], {})
    assert (first.program, first.program_rule) == ("spans(find[x])", "given")
