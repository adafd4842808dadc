"""Scores of a split, overall and by program type."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from model.core.language import parse
from model.core.metric import Strings, score
from model.core.output.terminal import format_table
from model.core.tables import DROP_ORIGIN, Question

NO_PROGRAM = "(no program)"
UNFINISHED = "This run is unfinished: these are the best weights so far. Continue it with --resume."


def asked_questions(questions: Iterable[Question], split: str) -> list[Question]:
    """A split's real questions, repeats included, as the official scorer counts them."""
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


def program_type(question: Question) -> str:
    return parse(question.program).shape if question.program else NO_PROGRAM


def report(
    questions: list[Question],
    answers: Mapping[str, Strings],
    baseline: Mapping[str, Strings],
    paper_set_only: bool,
) -> dict[str, Any]:
    def scores(subset: list[Question]) -> dict[str, Any]:
        return asdict(score(subset, answers)) | {"baseline_f1": score(subset, baseline).f1}

    by_type = defaultdict(list)
    for question in questions:
        by_type[program_type(question)].append(question)
    commonest_first = sorted(by_type, key=lambda shape: (-len(by_type[shape]), shape))
    name, chosen = headline(questions, paper_set_only)
    return scores(chosen) | {
        "headline": name,
        "paper_set": scores([question for question in questions if question.paper_set]),
        "all": scores(questions),
        "by_program": {shape: scores(by_type[shape]) for shape in commonest_first},
    }


def format_report(result: dict[str, Any]) -> str:
    def table(title: str, groups: dict[str, Any]) -> str:
        keys = ("questions", "f1", "em", "baseline_f1")
        rows = [[name, *(scores[key] for key in keys)] for name, scores in groups.items()]
        return format_table([title, "questions", "F1", "EM", "baseline F1"], rows)

    totals = {"paper set": result["paper_set"], "all questions": result["all"]}
    totals = {name: scores for name, scores in totals.items() if scores["questions"]}
    ending = f"F1 {result['f1']:.2f} and EM {result['em']:.2f} on {describe_headline(result)}."
    ending += "" if result["finished"] else f"\n{UNFINISHED}"
    return f"{table('gold program', result['by_program'])}\n\n{table('', totals)}\n\n{ending}"
