"""A row for each scored question, as Parquet, CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from model.core.errors import InputError
from model.core.files import atomic_file, parse_json, read_bytes
from model.core.input.drop import BadRecord, as_text
from model.core.input.records import CSV_SUFFIXES, parse_records, require_column
from model.core.metric import score_one
from model.core.output.pages import check_output
from model.core.tables import Question, write_table
from model.runs import check_not_stored

if TYPE_CHECKING:
    from model.base import Prediction

SUFFIXES = (".parquet", ".csv", ".jsonl")
_FORMULA = re.compile(r"^(?=\s*[=+@-]|[\t\r])(?!-[\d.]+$)")  # to a spreadsheet

_FIRST_COLUMNS = ("question_id", "passage_id", "question", "gold", "prediction", "f1", "em")
_SCORED = ("question_id", "prediction")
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
            "confidence": prediction.confidence,
            "program": prediction.program and str(prediction.program),
            "reason": prediction.reason,
            "spans": _unclear_spans(prediction.answer),
        }
        for question, prediction in zip(questions, predictions, strict=True)
    ]


def detail_rows(questions: Sequence[Question], predictions: Sequence["Prediction"]) -> list[Row]:
    rows = answer_rows(questions, predictions)
    for row, question, prediction in zip(rows, questions, predictions, strict=True):
        f1, em = score_one(question, prediction.answer)
        row.update(
            gold_columns(question),
            matched=_matched(question, prediction.answer) if f1 or em else None,
            f1=round(100 * f1, 2),
            em=100 * em,
            kind=question.program_rule or question.reject_reason,
            paper_set=question.paper_set,
            unanswerable=question.unanswerable,
        )
    return [dict.fromkeys(_FIRST_COLUMNS) | row for row in rows]


def gold_columns(question: Question) -> Row:
    return {
        "gold": "; ".join(question.answer.strings),
        "accepted": " | ".join(question.accepted),
        "gold_program": question.program,
    }


def _matched(question: Question, answer: Sequence[str]) -> str:
    """The accepted answer that gives the best score."""
    alone = (replace(question, answer=gold, validated_answers=()) for gold in question.answers)
    return max(alone, key=lambda one: score_one(one, answer), default=question).accepted[0]


def change(first: Row, second: Row) -> str | None:
    """What the second run did to a question that only one of the two answers exactly."""
    if first["em"] == second["em"]:
        return None
    return MENDED if second["em"] else BROKE


def side_by_side(first: Sequence[Row], second: Sequence[Row]) -> list[Row]:
    own = ("prediction", "confidence", "f1", "em", "matched", "program", "reason")
    return [
        ours | {f"second_{key}": theirs[key] for key in own} | {"change": change(ours, theirs)}
        for ours, theirs in zip(first, second, strict=True)
    ]


def check_details_file(path: Path, *inputs: Path) -> None:
    check_not_stored(path)
    check_output(path, SUFFIXES, inputs, _has_predictions)


def _has_predictions(path: Path) -> bool:
    if path.suffix.lower() == ".parquet":
        return {*_SCORED} <= {*pq.read_schema(path).names}
    with path.open(encoding="latin-1") as file:
        return {*_SCORED} <= {*re.findall(r"[a-z_]+", file.readline())}


def read_answers(path: Path) -> dict[str, Any]:
    """The predictions of a table that `write_details` wrote, by question id."""
    suffix, answers = path.suffix.lower(), dict[str, Any]()
    records = parse_records(read_bytes(path), path, suffix, _SCORED)
    for column in _SCORED:
        require_column(records, path, column)
    seen: dict[tuple[str, str], object] = {}
    for place, record in records:
        try:
            cells = [as_text(record.get(name), name) for name in (*_SCORED, "question", "spans")]
        except BadRecord as bad:
            raise InputError(f"{path}: {place}: {bad.args[1]}") from None
        key, text, question, whole = map(_as_typed, cells) if suffix in CSV_SUFFIXES else cells
        spans = parse_json(whole, f"{path}: {place}") if whole.startswith('["') else []
        answers[key] = spans if "; ".join(map(str, spans)) == text != "" else text.split("; ")
        if seen.setdefault((key, question), text) != text:
            raise InputError(f"{path}: {place}: an earlier row has another prediction for {key}")
    return answers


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


def _as_typed(cell: str) -> str:
    return cell[1:] if _as_text(cell[1:]) == cell else cell


def _unclear_spans(answer: Sequence[str]) -> str | None:
    """As a JSON list, where the joined ones would not split into them again."""
    return json.dumps(answer, ensure_ascii=False) if any("; " in span for span in answer) else None
