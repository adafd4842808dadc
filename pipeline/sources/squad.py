"""Reading SQuAD."""

from dataclasses import dataclass
from typing import Any

from model.core.files import parse_json
from model.core.input.drop import BadRecord, SetAside, required_text
from model.core.input.layouts import squad_records
from model.core.text import Span, plain, tidy
from pipeline.sources.datafile import DataFile
from pipeline.sources.records import HUB_SUFFIXES, read_records


@dataclass(frozen=True)
class SquadQuestion:
    context: str
    question: str
    answer: Span


def read_squad(files: list[DataFile]) -> tuple[list[SquadQuestion], list[SetAside]]:
    questions, set_aside = [], []
    for file in files:
        records = (
            read_records(file, ("context", "question", "answers"))
            if file.suffix in HUB_SUFFIXES
            else squad_records(parse_json(file.read(), file), file)
        )
        for place, record in records:
            try:
                questions.append(_question(record))
            except BadRecord as bad:
                set_aside.append(SetAside(str(file), place, *bad.args))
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
