"""Reading SQuAD."""

from dataclasses import dataclass
from typing import Any

from model.core.drop import BadRecord, SetAside, required_text
from model.core.errors import InputError
from model.core.files import parse_json
from model.core.text import Span, plain, tidy
from pipeline.sources.datafile import DataFile
from pipeline.sources.records import HUB_SUFFIXES, Records, read_records


@dataclass(frozen=True)
class SquadQuestion:
    context: str
    question: str
    answer: Span


def read_squad(files: list[DataFile]) -> tuple[list[SquadQuestion], list[SetAside]]:
    questions, set_aside = [], []
    for file in files:
        hub = file.suffix in HUB_SUFFIXES
        records = read_records(file, ("context", "question", "answers")) if hub else _flat(file)
        for place, record in records:
            try:
                questions.append(_question(record))
            except BadRecord as bad:
                set_aside.append(SetAside(str(file), place, *bad.args))
    return list(dict.fromkeys(questions)), set_aside


def _flat(file: DataFile) -> Records:
    document, place = parse_json(file.read(), file), "top level"
    try:
        for a, article in enumerate(document["data"], start=1):
            place = f"article {a}"
            for p, paragraph in enumerate(article["paragraphs"], start=1):
                place = f"article {a}, paragraph {p}"
                for q, record in enumerate(paragraph["qas"], start=1):
                    yield f"{place}, question {q}", {**record, "context": paragraph.get("context")}
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{file}: {place}: not in SQuAD's layout ({error!r})") from error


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
