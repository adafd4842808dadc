"""A row for each scored question, as Parquet, CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from model.core.errors import InputError
from model.core.files import atomic_file
from model.core.metric import score
from model.core.output.pages import check_output
from model.core.tables import Answer, Question, write_table
from model.runs import METRICS

if TYPE_CHECKING:
    from model.base import Prediction

SUFFIXES = (".parquet", ".csv", ".jsonl")
_FORMULA = re.compile(r"^(?=\s*[=+@-]|[\t\r])(?!-[\d.]+$)")  # to a spreadsheet

_FIRST_COLUMNS = ("question_id", "passage_id", "question", "gold", "prediction", "f1", "em")
MENDED, BROKE = "mended", "broke"

Row = dict[str, Any]


def with_own_columns(rows: Sequence[Row], questions: Sequence[Question]) -> list[Row]:
    """With the other columns of the user's file. One that is named like ours gains `your_`."""
    own = [{cell.column: cell.text for cell in question.own_cells} for question in questions]
    columns = dict.fromkeys(column for cells in own for column in cells)
    names = {column: f"your_{column}" if column in rows[0] else column for column in columns}
    return [
        row | {name: cells.get(column) for column, name in names.items()}
        for row, cells in zip(rows, own, strict=True)
    ]


def answer_rows(questions: Iterable[Question], predictions: Iterable["Prediction"]) -> list[Row]:
    return [
        {
            "question_id": question.question_id,
            "passage_id": question.passage_id,
            "question": question.question,
            "prediction": "; ".join(prediction.answer),
            "program": prediction.program and str(prediction.program),
            "reason": prediction.reason,
        }
        for question, prediction in zip(questions, predictions, strict=True)
    ]


def detail_rows(questions: Sequence[Question], predictions: Sequence["Prediction"]) -> list[Row]:
    rows = answer_rows(questions, predictions)
    for row, question, prediction in zip(rows, questions, predictions, strict=True):
        scored = score([question], {question.question_id: prediction.answer})
        row.update(
            gold_columns(question),
            matched=_matched(question, prediction.answer) if scored.f1 or scored.em else None,
            f1=scored.f1,
            em=scored.em,
            kind=question.program_rule or question.reject_reason,
            paper_set=question.paper_set,
        )
    return [dict.fromkeys(_FIRST_COLUMNS) | row for row in rows]


def accepted_answers(question: Question) -> list[str]:
    """The gold answer, then those of the validators that differ."""
    return list(dict.fromkeys(map("; ".join, question.golds)))


def gold_columns(question: Question) -> Row:
    return {
        "gold": "; ".join(question.answer.strings),
        "accepted": " | ".join(accepted_answers(question)),
        "gold_program": question.program,
    }


def _matched(question: Question, answer: Sequence[str]) -> str:
    """The accepted answer that gives the best score."""

    def earned(gold: Answer) -> tuple[float, float]:
        alone = replace(question, answer=gold, validated_answers=())
        scored = score([alone], {question.question_id: answer})
        return scored.f1, scored.em

    return "; ".join(max(question.answers, key=earned).strings)


def change(first: Row, second: Row) -> str | None:
    """What the second run did to a question that only one of the two answers exactly."""
    if first["em"] == second["em"]:
        return None
    return MENDED if second["em"] else BROKE


def side_by_side(first: Sequence[Row], second: Sequence[Row]) -> list[Row]:
    own = ("prediction", "f1", "em", "matched", "program", "reason")
    return [
        ours | {f"second_{key}": theirs[key] for key in own} | {"change": change(ours, theirs)}
        for ours, theirs in zip(first, second, strict=True)
    ]


def check_details_file(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: --details needs a name that ends in {', '.join(SUFFIXES)}")
    check_output(path, SUFFIXES)
    check_not_stored(path)


def check_not_stored(path: Path) -> None:
    if path.with_name("manifest.json").exists() or (path.name == METRICS and path.exists()):
        raise InputError(f"{path}: is a version's or a run's own place; choose another name")


def write_details(rows: Sequence[Row], path: Path) -> None:
    with atomic_file(path) as temporary:
        if path.suffix.lower() == ".parquet":
            write_table(temporary, pa.Table.from_pylist(rows))
        elif path.suffix.lower() == ".jsonl":
            temporary.write_text("".join(json.dumps(row) + "\n" for row in rows))
        else:
            # Without the byte-order mark, Excel would not read it as UTF-8.
            with temporary.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(map(_as_text, rows[0]))
                writer.writerows(map(_as_text, row.values()) for row in rows)


def _as_text(value: object) -> object:
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
