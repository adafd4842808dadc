"""Programs that cannot give their gold answer, wherever their attention falls."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import shorten

from model.core.language import parse
from model.core.output.terminal import format_table
from model.core.tables import Question
from pipeline.programs.support import Support
from pipeline.reports.summary import spread

SHOWN = 3


@dataclass(frozen=True)
class Unanswerable:
    question_id: str
    split: str
    question: str
    answer: str
    program: str


def checkable(questions: Iterable[Question]) -> list[Question]:
    return [q for q in questions if q.program and q.answer.strings and not q.repeat_of]


def unanswerable(passages: dict[str, str], questions: Iterable[Question]) -> list[Unanswerable]:
    support = cache(lambda passage_id: Support(passages[passage_id]))
    return [
        Unanswerable(q.question_id, q.split, q.question, "; ".join(q.answer.strings), program)
        for q in checkable(questions)
        if (program := q.program) and not support(q.passage_id).holds(parse(program), q.answer)
    ]


def format_unanswerable(found: list[Unanswerable], checked: int, listing: Path) -> str:
    count = f"{len(found):,} of {checked:,} checked programs cannot give their gold answer"
    if not found:
        return f"{count}."
    rows = [
        [row.question_id, *(shorten(text, 60) for text in (row.question, row.answer)), row.program]
        for row in spread(found, SHOWN)
    ]
    examples = format_table(["id", "question", "answer", "program"], rows)
    return f"{count} ({len(found) / checked:.0%}), such as:\n{examples}\nAll are in {listing}"
