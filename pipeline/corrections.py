"""A user's corrections: programs to set or remove, and pairs to veto."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from model.core.errors import InputError
from model.core.input.drop import (
    GIVEN_NONE,
    NO_PROGRAM,
    BadRecord,
    as_id,
    as_text,
    given_program,
    require_arguments,
    required_text,
    with_program,
)
from model.core.input.records import parse_records, refuse_other_columns, require_column
from model.core.language import parse
from model.core.tables import Question
from pipeline.sources.datafile import DataFile

_KEYS = ("question_id", "program", "partner_id", "veto", "note")
_VETOES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Correction:
    place: str
    question_id: str
    program: str | None  # NO_PROGRAM removes it, and None leaves it
    partner_id: str
    veto: bool | None  # None where it is blank


def read_corrections(file: DataFile) -> list[Correction]:
    """A line that cannot be understood is an error, since skipping it would keep the fault."""
    records = parse_records(file.read(), file, file.suffix, _KEYS, file.encoding)
    refuse_other_columns(records, file, _KEYS)
    require_column(records, file, "question_id")
    corrections = []
    for place, record in records:
        try:
            corrections.append(_correction(place, record))
        except BadRecord as bad:
            raise InputError(f"{file}: {place}: {bad.args[1]}") from None
    return corrections


def originals(questions: Iterable[Question]) -> dict[str, str]:
    """For each id, that of the copy which is trained on. A correction holds for all copies."""
    return {q.question_id: q.repeat_of or q.question_id for q in questions}


def chosen_programs(asked: list[Question], lines: list[Correction], file: str) -> dict[str, str]:
    """By the id of the original: each line's program, or else a `none` that came with a copy."""
    original, texts = originals(asked), {q.question_id: q.question for q in asked}
    first: dict[str, Correction] = {}
    for line in lines:
        if not line.program or line.question_id not in original:
            continue
        place, earlier = f"{file}: {line.place}", first.setdefault(original[line.question_id], line)
        if earlier.program != line.program:
            raise InputError(
                f"{place}: {earlier.place} gives {line.question_id} another program; keep one"
            )
        if line.program != NO_PROGRAM:
            check_arguments(place, line.program, texts[line.question_id])
    declined = {original[q.question_id]: NO_PROGRAM for q in asked if q.reject_reason == GIVEN_NONE}
    return declined | {key: str(line.program) for key, line in first.items()}


def correct_programs(questions: list[Question], chosen: dict[str, str]) -> list[Question]:
    return [
        with_program(q, program) if (program := chosen.get(q.repeat_of or q.question_id)) else q
        for q in questions
    ]


def check_arguments(place: str, program: str, question: str) -> None:
    try:
        require_arguments(parse(program), question)
    except BadRecord as bad:
        raise InputError(f"{place}: {bad.args[1]}") from None


def _correction(place: str, record: dict[str, Any]) -> Correction:
    said = "" if record.get("veto") is None else str(record["veto"]).strip()
    veto = _VETOES.get(said.lower().removesuffix(".0"))
    partner_id = as_id(as_text(record.get("partner_id"), "partner_id"))
    if said and veto is None:
        raise BadRecord("bad_veto", f"'veto' should be true or false, not '{said:.40}'")
    if veto and not partner_id:
        raise BadRecord("bad_veto", "a veto needs a 'partner_id'")
    question_id = as_id(required_text(record, "question_id"))
    return Correction(place, question_id, given_program(record), partner_id, veto)
