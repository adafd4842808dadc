import random

import pytest
import torch

from model.core.files import digest
from model.core.language import parse
from model.core.tables import Answer, Question
from model.objectives.losses import member_loss
from model.objectives.preparation import build_examples
from model.training.batches import epoch_batches
from pipeline.paper.stand_ins import PAPER_PRACTICE
from pipeline.practice.figures import ask_about_figures, read_figures
from pipeline.practice.football import ask_about_plays
from pipeline.practice.play_wordings import FIELD_GOAL, TOUCHDOWNS
from pipeline.practice.plays import POINTS, read_report
from pipeline.practice.write import write_practice
from pipeline.programs.support import Support
from pipeline.sources.catalog import DROP, SAMPLE
from pipeline.sources.questions import read_corpus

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
        ("pass", 12, "Ed Vance", "Al Ruskerby", 0),  # the report skips the second quarter
        ("field goal", 49, "Tom Naskow", "", 3),
        ("pass", 4, "Vance", "Bo Lind", 3),
        ("run", 7, "Ruskerby", "", 4),
    ]
    assert report.whole >= {FIELD_GOAL, *TOUCHDOWNS}


@pytest.mark.parametrize(
    ("more", "whole"),
    [
        ("Naskow had his third field goal.", set(TOUCHDOWNS)),
        ("Lind scored another touchdown.", {FIELD_GOAL}),
    ],
)
def test_a_kind_with_an_unread_mention_is_not_counted(more, whole):
    assert read_report(f"{GAME} {more}").whole - {POINTS} == whole


def test_answers_are_computed_from_the_plays():
    rng, report = random.Random(0), read_report(GAME)
    drawn = filter(None, (ask_about_plays(report, rng, hard=False) for _ in range(40_000)))
    asked = {question: answer for question, answer, *_ in drawn}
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
        "Who scored the first points?": "Dan Prellow",
        "Which player scored first during the second half?": "Tom Naskow",
    }
    assert {question: asked[question].strings[0] for question in expected} == expected


HARD = (
    "In the first quarter, the Saints struck first as Dan Prellow kicked two field goals. "
    "The Bears replied with a touchdown pass from Ed Vance to Al Ruskerby. "
    "In the second quarter, Prellow missed a 50-yard field goal. "
    "In the third quarter, Chicago answered as Tom Naskow hit a field goal from 49 yards out. "
    "In the fourth quarter, New Orleans closed with Bo Lind's 7-yard touchdown run."
)


def test_a_close_reading_knows_loose_wordings_misses_and_teams():
    report = read_report(HARD)
    assert [(p.kind, p.yards, p.scorer, p.team[0], p.period.quarter) for p in report.plays] == [
        ("field goal", 0, "Dan Prellow", "Saints", 1),
        ("field goal", 0, "Dan Prellow", "Saints", 1),
        ("pass", 0, "Al Ruskerby", "Bears", 1),
        ("field goal", 49, "Tom Naskow", "Bears", 3),
        ("run", 7, "Bo Lind", "Saints", 4),
    ]
    assert len({play.place for play in report.plays}) == 5  # or a count could not reach them all
    assert report.whole >= {FIELD_GOAL, *TOUCHDOWNS}
    assert read_report(HARD, hard=False).whole.isdisjoint({FIELD_GOAL, "pass"})


def test_hard_questions_ask_about_teams_and_never_rank_an_unknown_length():
    rng, report = random.Random(0), read_report(HARD)
    drawn = filter(None, (ask_about_plays(report, rng, hard=True) for _ in range(20_000)))
    asked = {question: answer.strings[0] for question, answer, *_ in drawn}
    expected = {
        "How many field goals were kicked?": "3",
        "How many field goals did the Saints score?": "2",
        "How many touchdowns did Chicago score in the first half?": "1",
        "Which team scored last?": "New Orleans",
        "Who kicked the most field goals?": "Dan Prellow",
        "How many yards was Tom Naskow's longest field goal?": "49",
    }
    assert {question: asked[question] for question in expected} == expected
    assert "How many yards was the longest field goal?" not in asked


def test_points_are_asked_for_only_where_every_score_has_its_usual_worth():
    def points(passage):
        rng, report = random.Random(0), read_report(passage)
        drawn = filter(None, (ask_about_plays(report, rng, hard=True) for _ in range(2000)))
        return {q: answer.strings[0] for q, answer, *_ in drawn if q.startswith("How many points")}

    game = GAME.replace("a 33-yard and ", "")
    assert points(game)["How many points were scored in the second half?"] == "17"
    assert not points(f"{game} The two-point try failed.")


def test_stated_figures_give_everyday_arithmetic():
    passage = "It has 1,200 drivers and 160 trucks. First came 12 ships, and in 3 years 15 ships."
    figures = read_figures(passage)
    assert [figure.name for figure in figures] == ["drivers", "trucks"]
    drawn = (ask_about_figures(figures, random.Random(seed), 32) for seed in range(100))
    asked = {one.question: one.answer.number for some in drawn for one in some}
    expected = {
        "How many drivers were there?": "1200",
        "What is the ratio of drivers to trucks?": "7.5",
        "What is the sum of drivers and trucks?": "1360",
        "How far behind the drivers were the trucks?": "1040",
    }
    assert {question: asked[question] for question in expected} == expected
    rows, _ = write_practice({"p": passage}, [Question("q", "p", "Why?")], 32, 0)
    assert len(rows) == 4 and all(Support(passage).holds(parse(q.program), q.answer) for q in rows)


@pytest.mark.parametrize(
    "text",
    [
        "In 1905 ships came, and stayed for 12 years.",
        "It has 945 females per 1000 males, or 90 girls for every 100 boys.",
    ],
)
def test_a_year_a_duration_or_a_rate_is_no_stated_figure(text):
    assert not read_figures(text)


def test_only_training_passages_get_questions_and_their_programs_can_answer():
    rows, _ = write_practice(PASSAGES, QUESTIONS, 30, 0)
    assert {(q.passage_id, q.origin, q.split) for q in rows} == {
        (key, "practice", "train") for key in ("game", "war")
    }
    assert all(Support(PASSAGES[q.passage_id]).holds(parse(q.program), q.answer) for q in rows)
    assert rows == write_practice(PASSAGES, QUESTIONS[::-1], 30, 0)[0]


def test_a_withheld_kind_is_still_written_about_held_out_passages():
    kinds = ("yards", "count_plays")
    rows, _ = write_practice(PASSAGES, QUESTIONS, 60, 0, ["count_plays"], True, kinds)
    assert {(q.passage_id, q.split, q.program_rule) for q in rows} == {
        ("game", "train", "yards"),
        *(("held", "validation", kind) for kind in kinds),
    }
    held = [q.program_rule for q in rows if q.passage_id == "held"]
    assert held.count("yards") == held.count("count_plays")


def test_each_epoch_draws_other_practice_questions(make_network):
    questions = QUESTIONS + write_practice(PASSAGES, QUESTIONS, 12, 0)[0]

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


def test_marks_supervise_the_sets_of_find_and_filter(make_network):
    written, marks = write_practice(PASSAGES, QUESTIONS, 500, 0)
    counted = [q for q in written if parse(q.program).shape == "count(filter(find))"]
    network = make_network(practice=500, epochs=3)
    examples, _ = build_examples(network, PASSAGES, QUESTIONS + counted, [], marks)
    answers = {q.question: q.answer.value for q in counted}
    targets = [turn.question for example in examples for turn in example.rotation]
    assert len(targets) == len(counted) > 20
    for target in targets:
        (_, found), (_, kept) = target.members
        assert set(kept) <= set(found) and len(kept) == answers[target.item.question.text]
        assert set(found) <= {number.position for number in target.item.passage.numbers}


def test_the_member_loss_is_the_chance_of_exactly_that_set():
    chances = torch.tensor([[0.9, 0.2, 0.5], [0.1, 1.0, 0.0]])
    losses = member_loss(chances.log().clamp(min=-1e4), [[0, 2], [1]])
    assert (-losses).exp().tolist() == pytest.approx([0.9 * 0.8 * 0.5, 0.9], abs=1e-4)


def test_practice_for_the_papers_rules_has_its_programs_and_right_answers():
    census = "There were 900 people and 400 families. Of them 25.5% were German, and 10% Irish."
    texts = {"game": GAME, "war": f"{WAR} The long naval blockade ran from 1703 to 1709."}
    texts["census"] = census
    asked = [Question(key, key, "Why?") for key in texts]
    written = [
        q for s in range(9) for q in write_practice(texts, asked, 48, s, rules=PAPER_PRACTICE)[0]
    ]
    answers = {q.program: q.answer.strings[0] for q in written}
    german, irish = "find-num(find[German])", "find-num(find[Irish])"
    assert answers[f"num-diff({german}, {irish})"] == "15.5"
    assert answers[f"num-diff(implicit-num, {german})"] == "74.5"
    assert answers["spans(num-compare-lt(find[families], find[people]))"] == "families"
    assert answers["time-diff-single(find)"] == "6"
    assert {q.answer.number for q in written if q.program.startswith("time-diff(")} == {"8"}
    modules = {node.module for q in written for node in parse(q.program).post_order()}
    assert {"count", "project", "find-max-num"} < modules and "find-first" not in modules


def test_the_papers_practice_is_what_the_recorded_runs_trained_on():
    corpus = read_corpus(DROP.find(SAMPLE, "train"), [])
    rows, marks = write_practice(corpus.passages, corpus.questions, 48, 0, rules=PAPER_PRACTICE)
    said = [[q.question_id, q.program, *q.answer.strings] for q in rows]
    marked = [[mark.question_id, mark.module, mark.start, mark.end] for mark in marks]
    assert (len(rows), digest([said, marked])[:16]) == (3342, "d53aa5b52cfbeeba")
