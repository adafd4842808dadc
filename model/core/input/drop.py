"""Reading files in DROP's layout."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from model.core import language
from model.core.errors import InputError
from model.core.input.sizes import check_asked, check_passage, check_question
from model.core.limits import MAX_FILE_ROWS, check_limit
from model.core.tables import Answer, AnswerDate, Question
from model.core.text import content_stems, occurrences, words

GIVEN = "given"  # the `program_rule` of a program that came with its question
NO_PROGRAM = "none"  # how a user says that a question has no program
GIVEN_NONE = "given_none"  # the `reject_reason` of such a question
UNANSWERABLE = ("is_impossible", "unanswerable")  # either key marks a question so
# How spreadsheets, databases, R and pandas write a value that is missing.
MISSING = re.compile(
    r"(?i:#?n/?a|n\.a\.|nan|-?inf|<na>|null|#(?:value|ref|div/0|num|null|spill|calc|error)!|#name\?)"
    r"|None|NaT|\\N|#{3,}|[-\u2013\u2014.?]*"
)


@dataclass(frozen=True)
class SetAside:
    """A record that could not be used."""

    file: str
    place: str
    reason: str
    detail: str

    def __str__(self) -> str:
        return f"{self.file}: {self.place}: set aside: {self.detail}"


class BadRecord(Exception):
    """Raised with a reason to count and a detail to show."""


@contextmanager
def setting_aside(records: list[SetAside], file: object, place: str) -> Iterator[None]:
    """A BadRecord ends the block, and joins the `records`."""
    try:
        yield
    except BadRecord as bad:
        records.append(SetAside(str(file), place, *bad.args))


@dataclass
class Corpus:
    passages: dict[str, str] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)


def parse_drop(document: Any, name: str, ignored: tuple[str, ...]) -> Corpus:
    if not isinstance(document, dict) or not any(map(_is_passage, document.values())):
        raise InputError(
            f"{name}: not in DROP's layout: expected passage ids that map to "
            "objects with 'passage' and 'qa_pairs', or else SQuAD's layout or a list of rows"
        )
    corpus = Corpus()
    for passage_id, entry in document.items():
        place = f"passage {passage_id}"
        with setting_aside(corpus.set_aside, name, place):
            if not _is_passage(entry):
                raise BadRecord("bad_passage", "it needs a 'passage' and a list of 'qa_pairs'")
            corpus.passages[passage_id] = required_text(entry, "passage")
            check_passage(f"{name}: {place}", corpus.passages[passage_id])
            check_asked(f"{name}: {place}", len(entry["qa_pairs"]))
            asked = len(corpus.questions) + len(entry["qa_pairs"])
            check_limit(f"{name}: {place}", asked, MAX_FILE_ROWS, "questions")
            for number, record in enumerate(entry["qa_pairs"], start=1):
                where = f"{place}, question {number}"
                with setting_aside(corpus.set_aside, name, where):
                    text = required_text(record, "question")
                    key = as_text(record.get("query_id"), "query_id") or f"{passage_id}-{number}"
                    row = record | {"question": text, "query_id": key, "passage_id": passage_id}
                    corpus.questions.append(checked_question(f"{name}: {where}", row, ignored))
    return corpus


def as_text(value: Any, key: str) -> str:
    """A field that holds text, or a number that JSON was given without quotes."""
    if isinstance(value, str):
        if not value.isascii() and re.search("[\ud800-\udfff]", value):
            raise BadRecord("bad_field", f"'{key}' holds half of a surrogate pair")
        return value
    if value is None or type(value) is int:
        return "" if value is None else str(value)
    if type(value) is float and math.isfinite(value):
        return f"{Decimal(repr(value)).normalize():f}"
    raise BadRecord("bad_field", f"'{key}' should be text, not {value!r:.40}")


def as_id(text: str) -> str:
    """pandas writes 12 as 12.0 in a column that has a blank."""
    return re.sub(r"^(\d+)\.0$", r"\1", text.strip())


def required_text(record: Any, key: str) -> str:
    text = as_text(record.get(key), key) if isinstance(record, dict) else ""
    if not text.strip():
        raise BadRecord(f"no_{key}", f"it has no '{key}'")
    return text


def checked_program(text: str) -> language.Node:
    try:
        return language.parse(text)
    except language.ProgramError as error:
        raise BadRecord("bad_program", f"its program: {error}") from error


def require_arguments(program: language.Node, question: str) -> None:
    """An argument points at words of its question, so one with none of them would be ignored."""
    for node in program.post_order():
        argument = node.argument.replace(language.REFERENCE, "").strip()
        shared = content_stems(argument) & content_stems(question)
        if argument and not shared and not occurrences(argument, words(question)):
            why = (
                f"{node.module}[{node.argument}]: an argument points at words of the "
                f"question, and '{question:.200}' has none of these"
            )
            raise BadRecord("bad_program", why)


def given_program(record: dict[str, Any]) -> str | None:
    """A record's checked program, or NO_PROGRAM. None where it leaves that to the rules."""
    text = as_text(record.get("program"), "program").strip()
    if text.lower() == NO_PROGRAM:
        return NO_PROGRAM
    return None if MISSING.fullmatch(text) else str(checked_program(text))


def with_program(question: Question, program: str) -> Question:
    """The question with a user's program, or with none if that is NO_PROGRAM."""
    if program == NO_PROGRAM:
        return replace(question, program=None, program_rule=None, reject_reason=GIVEN_NONE)
    return replace(question, program=program, program_rule=GIVEN, reject_reason=None)


def _is_passage(entry: Any) -> bool:
    return isinstance(entry, dict) and "passage" in entry and type(entry.get("qa_pairs")) is list


def checked_question(place: str, record: dict[str, Any], ignored: tuple[str, ...]) -> Question:
    check_question(place, text := record["question"])
    record = record | dict.fromkeys(ignored)
    validated = record.get("validated_answers") or []
    if not isinstance(validated, list):
        raise BadRecord("bad_answer", "'validated_answers' should be a list")
    question = Question(
        question_id=record["query_id"],
        passage_id=record["passage_id"],
        question=text,
        answer=_answer(record.get("answer")),
        validated_answers=tuple(map(_answer, validated)),
        unanswerable=any(_is_marked(place, key, record.get(key)) for key in UNANSWERABLE),
    )
    if question.unanswerable and question.answers:
        raise InputError(
            f"{place}: is marked as unanswerable, and has the answer "
            f"'{'; '.join(question.answers[0].strings):.40}'; remove the mark or the answer"
        )
    program = given_program(record)
    if program and program != NO_PROGRAM:
        require_arguments(language.parse(program), text)
    return with_program(question, program) if program else question


def _is_marked(place: str, key: str, value: object) -> bool:
    """As JSON, a spreadsheet, a database or a person writes yes and no."""
    text = as_id(str(value))
    if text.lower() in ("true", "t", "yes", "y", "x", "1"):
        return True
    if text.lower() in ("false", "f", "no", "n", "0") or MISSING.fullmatch(text):
        return False
    raise InputError(f"{place}: '{key}' should be true, false or blank, not {value!r:.40}")


def _answer(record: Any) -> Answer:
    if record is None:
        return Answer()
    if not isinstance(record, dict) or (record and not record.keys() & {"number", "spans", "date"}):
        raise BadRecord("bad_answer", "an answer is an object with 'number', 'spans' or 'date'")
    spans, date = record.get("spans") or [], record.get("date") or {}
    if not isinstance(spans, list) or not isinstance(date, dict):
        raise BadRecord("bad_answer", "'spans' should be a list, and 'date' an object")
    return Answer(
        as_text(record.get("number"), "number").strip(),
        tuple(as_text(span, "spans") for span in spans),
        AnswerDate(*(as_text(date.get(part), part) for part in ("day", "month", "year"))),
    )
