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
MIN_PAPER_SET = 30  # a score on fewer questions is mostly chance


def asked_questions(questions: Iterable[Question], split: str) -> list[Question]:
    """A split's real questions, repeats included, as the official scorer counts them."""
    return [q for q in questions if q.split == split and q.origin == DROP_ORIGIN]


def headline_questions(questions: list[Question]) -> list[Question]:
    """The paper set, or all questions where that is too small to judge by."""
    paper_set = [question for question in questions if question.paper_set]
    return paper_set if len(paper_set) >= MIN_PAPER_SET else questions


def describe_headline(paper_set: int, every: int) -> str:
    """What `headline_questions` chooses, given the two sizes."""
    if paper_set >= MIN_PAPER_SET:
        return f"the paper set's {paper_set:,} questions"
    return f"all {every:,} questions, as the paper set has under {MIN_PAPER_SET} ({paper_set})"


def program_type(question: Question) -> str:
    return parse(question.program).shape if question.program else NO_PROGRAM


def report(
    questions: list[Question], answers: Mapping[str, Strings], baseline: Mapping[str, Strings]
) -> dict[str, Any]:
    def scores(subset: list[Question]) -> dict[str, Any]:
        return asdict(score(subset, answers)) | {"baseline_f1": score(subset, baseline).f1}

    by_type = defaultdict(list)
    for question in questions:
        by_type[program_type(question)].append(question)
    commonest_first = sorted(by_type, key=lambda shape: (-len(by_type[shape]), shape))
    headline = headline_questions(questions)
    return scores(headline) | {
        "headline": "all" if headline is questions else "paper_set",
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
    basis = describe_headline(*(scores["questions"] for scores in totals.values()))
    headline = f"F1 {result['f1']:.2f} and EM {result['em']:.2f} on {basis}."
    return f"{table('gold program', result['by_program'])}\n\n{table('', totals)}\n\n{headline}"
