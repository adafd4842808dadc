"""Reading BREAK's high-level decompositions."""

from collections.abc import Iterable
from typing import Any

from model.core.errors import InputError
from model.core.input.drop import BadRecord, SetAside, as_text, setting_aside
from model.core.tables import Question
from model.core.text import tidy
from pipeline.sources.datafile import DataFile

UNMATCHED = "no_such_question"


def read_decompositions(
    files: list[DataFile], questions: Iterable[Question] | None = None
) -> tuple[dict[str, str], list[SetAside]]:
    """Decompositions of DROP questions, keyed by `<passage id>_<query id>`.

    The split that a BREAK id names is ignored: a question may have moved between files.
    Given the `questions`, a row is set aside unless one of them has its id and its words.
    """
    asked = {f"{q.passage_id}_{q.question_id}": q.question for q in questions or ()}
    decompositions: dict[str, str] = {}
    set_aside = []
    for file in files:
        records = file.records("question_id", "decomposition")
        if not records:
            set_aside.append(SetAside(str(file), "row 2", "empty_file", "the file has no rows"))
        for place, record in records:
            with setting_aside(set_aside, file, place):
                question_id = tidy(as_text(record.get("question_id"), "question_id"))
                decomposition = tidy(as_text(record.get("decomposition"), "decomposition"))
                if not question_id:
                    raise BadRecord("no_question_id", "it has no 'question_id'")
                dataset, _, key = [*question_id.split("_", 2), "", ""][:3]
                if dataset != "DROP":
                    continue
                if not key or not decomposition:
                    raise BadRecord("no_decomposition", "its id or 'decomposition' is incomplete")
                if questions is not None:
                    _check_words(record, asked.get(key))
                if decompositions.setdefault(key, decomposition) != decomposition:
                    why = f"{question_id} already has another decomposition; keep one"
                    raise InputError(f"{file}: {place}: {why}")
    return decompositions, set_aside


def _check_words(record: dict[str, Any], question: str | None) -> None:
    if question is None:
        raise BadRecord(UNMATCHED, "no question has its id")
    theirs = as_text(record.get("question_text"), "question_text")
    if theirs.strip() and _letters(theirs) != _letters(question):
        raise BadRecord(
            "other_question", f"it decomposes '{theirs}', but its id is of '{question}'"
        )


def _letters(text: str) -> str:
    """BREAK spaces and punctuates a question in its own way."""
    return "".join(filter(str.isalnum, text.lower()))
