"""A row for each scored question, as Parquet, CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from model.core.errors import InputError
from model.core.files import atomic_file
from model.core.metric import score
from model.core.pages import check_output
from model.core.tables import Question, write_table
from model.runs import METRICS

if TYPE_CHECKING:
    from model.base import Prediction

_SUFFIXES = (".parquet", ".csv", ".jsonl")
_FORMULA = re.compile(r"^(?=\s*[=+@-]|[\t\r])(?!-[\d.]+$)")  # to a spreadsheet

Row = dict[str, Any]


def detail_rows(questions: Iterable[Question], predictions: Iterable["Prediction"]) -> list[Row]:
    return [
        {
            "question_id": question.question_id,
            "passage_id": question.passage_id,
            "question": question.question,
            "gold": "; ".join(question.answer.strings),
            "prediction": "; ".join(prediction.answer),
            "f1": scored.f1,
            "em": scored.em,
            "program": prediction.program and str(prediction.program),
            "gold_program": question.program,
            "kind": question.program_rule or question.reject_reason,
            "paper_set": question.paper_set,
        }
        for question, prediction in zip(questions, predictions, strict=True)
        for scored in [score([question], {question.question_id: prediction.answer})]
    ]


def check_details_file(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: --details needs a name that ends in {', '.join(_SUFFIXES)}")
    check_output(path, _SUFFIXES)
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
                writer.writerow(rows[0])
                writer.writerows(map(_as_text, row.values()) for row in rows)


def _as_text(value: object) -> object:
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
