"""Reading SQuAD."""

from dataclasses import dataclass
from typing import Any

from model.core.files import parse_json
from model.core.input.drop import BadRecord, SetAside, required_text, setting_aside
from model.core.input.layouts import squad_records
from model.core.text import Span, plain, tidy
from pipeline.sources.datafile import DataFile


@dataclass(frozen=True)
class SquadQuestion:
    context: str
    question: str
    answer: Span


def read_squad(files: list[DataFile]) -> tuple[list[SquadQuestion], list[SetAside]]:
    questions = []
    set_aside: list[SetAside] = []
    for file in files:
        records = (
            file.records("context", "question", "answers")
            if file.suffix in (".parquet", ".jsonl")
            else squad_records(parse_json(file.read(), file), file)
        )
        for place, record in records:
            with setting_aside(set_aside, file, place):
                questions.append(_question(record))
    return list(dict.fromkeys(questions)), set_aside


def _question(record: dict[str, Any]) -> SquadQuestion:
    context = plain(required_text(record, "context"))
    try:
        answers = record["answers"]
        first = {k: v[0] for k, v in answers.items()} if isinstance(answers, dict) else answers[0]
        start, text = int(first["answer_start"]), plain(required_text(first, "text"))
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        raise BadRecord("no_answer", "it has no answer with 'text' and 'answer_start'") from error
    if start < 0 or not context.startswith(text, start):
        raise BadRecord("bad_answer", "its answer is not at 'answer_start'")
    return SquadQuestion(
        context, tidy(required_text(record, "question")), (start, start + len(text))
    )
