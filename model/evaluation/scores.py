"""Scores of a split, overall and by program type."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError
from model.core.language import parse
from model.core.metric import Strings, is_declined, percent, score, score_one
from model.core.output.terminal import format_table
from model.core.tables import DROP_ORIGIN, SPLITS, Question
from model.evaluation.calibration import confidence_scores

if TYPE_CHECKING:
    from model.base import Prediction

PROGRAMS = ("predicted", "gold")
NO_PROGRAM = "(no program)"
UNFINISHED = "This run is unfinished: these are the best weights so far. Continue it with --resume."
_REMARKS = {
    "declined": "It declined {declined:.1f}% of the questions.",
    "unanswerable": "Of those marked as unanswerable, it declined {unanswerable_declined:.1f}%.",
    "confidence_auc": "Its confidence tells right from wrong with an AUC of {confidence_auc:.2f}.",
    "calibration_error": "Its calibration error is {calibration_error:.1f} points.",
}


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name}: '{value}' is not one of {', '.join(choices)}")


def asked_questions(questions: Iterable[Question], split: str) -> list[Question]:
    """A split's real questions, repeats included, as the official scorer counts them."""
    check_choice("split", split, SPLITS)
    return [q for q in questions if q.split == split and q.origin == DROP_ORIGIN]


def headline(questions: list[Question], paper_set_only: bool) -> tuple[str, list[Question]]:
    """The questions that a run is judged by, and their name in a report."""
    paper_set = [question for question in questions if question.paper_set]
    return ("paper_set", paper_set) if paper_set_only and paper_set else ("all", questions)


def describe_headline(result: Mapping[str, Any]) -> str:
    whose = "all" if result["headline"] == "all" else "the paper set's"
    described = f"{whose} {result['questions']:,} questions"
    if result["left_out"] is None:
        return f"{described}, some of which may have been trained on"
    if left_out := result["left_out"]:
        return f"{described}, leaving out {left_out:,} whose passages were trained on"
    return described


def report(
    questions: list[Question],
    predictions: Sequence["Prediction"],
    baseline: Mapping[str, Strings],
    paper_set_only: bool,
) -> dict[str, Any]:
    given = {q.question_id: p for q, p in zip(questions, predictions, strict=True)}
    answers = {key: prediction.answer for key, prediction in given.items()}

    def scores(subset: list[Question]) -> dict[str, Any]:
        return asdict(score(subset, answers)) | {"baseline_f1": score(subset, baseline).f1}

    by_type = defaultdict(list)
    for question in questions:
        by_type[parse(question.program).shape if question.program else NO_PROGRAM].append(question)
    commonest_first = sorted(by_type, key=lambda shape: (-len(by_type[shape]), shape))
    name, chosen = headline(questions, paper_set_only)
    judged = [
        (sure, score_one(q, answer)[0])
        for q in chosen
        if (sure := given[q.question_id].confidence) is not None
        and q.golds
        and not is_declined(answer := answers[q.question_id])
    ]
    return scores(chosen) | {
        "declined": percent([is_declined(answers[q.question_id]) for q in chosen]),
        **(confidence_scores(*zip(*judged, strict=True)) if judged else {}),
        "headline": name,
        "paper_set": scores([question for question in questions if question.paper_set]),
        "all": scores(questions),
        "by_program": {shape: scores(by_type[shape]) for shape in commonest_first},
    }


def remarks(result: Mapping[str, Any]) -> list[str]:
    return [sentence.format(**result) for key, sentence in _REMARKS.items() if key in result]


def format_report(result: dict[str, Any]) -> str:
    def table(title: str, groups: dict[str, Any]) -> str:
        keys = ("questions", "f1", "em", "baseline_f1")
        rows = [[name, *(scores[key] for key in keys)] for name, scores in groups.items()]
        return format_table([title, "questions", "F1", "EM", "baseline F1"], rows)

    totals = {"paper set": result["paper_set"], "all questions": result["all"]}
    totals = {name: scores for name, scores in totals.items() if scores["questions"]}
    ending = f"F1 {result['f1']:.2f} and EM {result['em']:.2f} on {describe_headline(result)}."
    ending = "\n".join([ending, *remarks(result), *[UNFINISHED] * (not result["finished"])])
    return f"{table('gold program', result['by_program'])}\n\n{table('', totals)}\n\n{ending}"
