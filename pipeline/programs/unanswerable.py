"""Programs that cannot give their gold answer, wherever their attention falls."""

from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

from model.core.output.terminal import format_table
from pipeline.programs.support import Verdicts
from pipeline.store.summary import spread

SHOWN = 3


@dataclass(frozen=True)
class Unanswerable:
    question_id: str
    split: str
    question: str
    answer: str
    program: str


def unanswerable(verdicts: Verdicts) -> list[Unanswerable]:
    return [
        Unanswerable(q.question_id, q.split, q.question, "; ".join(q.answer.strings), q.program)
        for q, holds in verdicts
        if q.program and not holds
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
