"""The rows of a version's tables. Each dataclass is also its table's Arrow schema."""

import dataclasses
import re
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import pyarrow as pa
import pyarrow.parquet as pq

from model.core.errors import InputError, first_line
from model.core.mentions import parse_number

Row = TypeVar("Row")

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")
DROP_ORIGIN = "drop"
PRACTICE_ORIGIN = "practice"
CHECKED_ORIGIN = "checked"  # a partner that brings an answer
MADE_UP = "made_up"  # the rule of a practice question about a made-up document
LOOKUP = "lookup"  # the rule of a practice question from SQuAD
SEARCHED = "searched"  # the rule of a program that was chosen because it gives the answer
NO_ANSWER = "(no answer)"  # how a blank answer is shown


@dataclass(frozen=True)
class AnswerDate:
    day: str = ""
    month: str = ""
    year: str = ""


@dataclass(frozen=True)
class Answer:
    """An answer as DROP lays it out."""

    number: str = ""
    spans: tuple[str, ...] = ()
    date: AnswerDate = AnswerDate()

    @property
    def strings(self) -> tuple[str, ...]:
        """What the official metric compares; empty for a blank answer."""
        date = f"{self.date.day} {self.date.month} {self.date.year}"
        strings = (self.number,) if self.number else self.spans or (date.strip(),)
        return strings if strings[0].strip() else ()

    @property
    def value(self) -> float | None:
        """The answer as a number. Spans such as "45" and "45-yard" count."""
        strings = self.strings
        return parse_number(re.sub(r"[- ]yards?$", "", strings[0])) if len(strings) == 1 else None


@dataclass(frozen=True)
class Passage:
    passage_id: str
    passage: str


@dataclass(frozen=True)
class Cell:
    column: str
    text: str


@dataclass(frozen=True)
class Question:
    question_id: str
    passage_id: str
    question: str
    split: str = TRAIN
    origin: str = DROP_ORIGIN
    program: str | None = None
    program_rule: str | None = None  # what gave the program
    reject_reason: str | None = None  # why there is none
    paper_set: bool = False
    repeat_of: str | None = None  # the first question with the same words on the same passage
    answer: Answer = Answer()
    validated_answers: tuple[Answer, ...] = ()
    by_value: bool = False  # its numbers are scored by value, and not by DROP's official rule
    guesses: tuple[str, ...] = ()  # the searched programs, of which `program` is the first
    own_cells: tuple[Cell, ...] = field(default=(), compare=False)  # of a user's other columns
    unanswerable: bool = False  # the passage does not say, so `answer` is blank and none is right

    @property
    def answers(self) -> list[Answer]:
        return [gold for gold in (self.answer, *self.validated_answers) if gold.strings]

    @property
    def golds(self) -> list[tuple[str, ...]]:
        """What is right, if that is known. For an unanswerable question it is the blank answer."""
        return [("",)] if self.unanswerable else [gold.strings for gold in self.answers]

    @property
    def accepted(self) -> list[str]:
        """The different `golds`, to show."""
        return list(dict.fromkeys("; ".join(gold) or NO_ANSWER for gold in self.golds))


@dataclass(frozen=True)
class Pair:
    """Two nodes, named by post-order index, whose outputs should agree."""

    question_id: str
    partner_id: str
    source: str
    kind: str
    node: int
    partner_node: int
    argument: str
    partner_argument: str
    score: float | None = None


@dataclass(frozen=True)
class Refused:
    """A pair that was left out. `partner_id` is empty where no partner could be written."""

    question_id: str
    partner_id: str
    source: str
    reason: str
    node: int
    partner_node: int
    argument: str
    partner_argument: str
    score: float | None = None
    partner_question: str | None = None
    partner_program: str | None = None


@dataclass(frozen=True)
class Probe:
    """A template partner of a validation or test question. Never trained on."""

    question_id: str
    kind: str
    node: int
    partner_question: str
    partner_program: str
    partner_node: int


@dataclass(frozen=True)
class Annotation:
    """One passage span that a module of a question's program should attend to."""

    question_id: str
    program_type: str
    label: str
    start: int
    end: int


@dataclass(frozen=True)
class Mark:
    """A member of the set that a practice question's `find`, or `filter`, should give."""

    question_id: str
    module: str
    start: int
    end: int
    node: int = -1  # the step, by post-order index; -1 is every step of that module


TABLES: dict[str, type] = {
    "passages": Passage,
    "questions": Question,
    "pairs": Pair,
    "probes": Probe,
    "annotations": Annotation,
    "marks": Mark,
    "refused": Refused,
}

_SCALARS = {str: pa.string(), int: pa.int32(), float: pa.float64(), bool: pa.bool_()}


def _arrow_type(hint: Any) -> pa.DataType:
    if dataclasses.is_dataclass(hint):
        return pa.struct([(f.name, _arrow_type(f.type)) for f in dataclasses.fields(hint)])
    if get_origin(hint) is tuple:
        return pa.list_(_arrow_type(get_args(hint)[0]))
    if get_origin(hint) is types.UnionType:
        return _arrow_type(get_args(hint)[0])
    return _SCALARS[hint]


def schema(row_type: type) -> pa.Schema:
    return pa.schema(_arrow_type(row_type))


def _as_plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_plain(item) for item in value]
    if hasattr(value, "__dataclass_fields__"):
        return {name: _as_plain(item) for name, item in vars(value).items()}
    return value


def _builder(hint: Any) -> Callable[[Any], Any] | None:
    """What turns Arrow's dicts and lists into `hint`; None where they need no turning."""
    if get_origin(hint) is tuple:
        item = _builder(get_args(hint)[0])
        return (lambda values: tuple(map(item, values))) if item else tuple
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        nested = {f.name: build for f in dataclasses.fields(hint) if (build := _builder(f.type))}
        return lambda row: hint(**row | {name: build(row[name]) for name, build in nested.items()})
    return None


def to_table(row_type: type[Row], rows: Iterable[Row]) -> pa.Table:
    rows, layout = list(rows), schema(row_type)
    columns = {}
    for column in layout:
        values = map(attrgetter(column.name), rows)
        columns[column.name] = list(map(_as_plain, values) if column.type.num_fields else values)
    return pa.table(columns, layout)


def to_rows(row_type: type[Row], table: pa.Table) -> list[Row]:
    """A column at a time, which is much faster. Those that an earlier format lacks get defaults."""
    columns: list[Iterable[Any]] = []
    for column in dataclasses.fields(row_type):  # type: ignore[arg-type]
        if column.name in table.column_names:
            values, build = table[column.name].to_pylist(), _builder(column.type)
            columns.append(map(build, values) if build else values)
        else:
            columns.append(repeat(column.default))
    return list(map(row_type, *columns))


def read_table(source: Path) -> pa.Table:
    # Without threads: Luigi forks its workers, and a thread pool does not survive that.
    try:
        return pq.ParquetFile(source, pre_buffer=False).read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{source}: not a readable Parquet file ({first_line(error)})") from error


def write_table(path: Path, table: pa.Table) -> None:
    try:
        pq.write_table(table, path, compression="zstd")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({first_line(error)})") from error
