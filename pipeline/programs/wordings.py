"""A user's own wordings, each with its program: "Tot up the {a} and the {b}."."""

import re
from collections import Counter
from dataclasses import dataclass

from model.core.errors import InputError
from model.core.input.drop import (
    GIVEN,
    GIVEN_NONE,
    NO_PROGRAM,
    BadRecord,
    as_text,
    given_program,
    required_text,
    with_program,
)
from model.core.input.records import Record, refuse_other_columns
from model.core.language import ProgramError
from model.core.tables import Question
from model.core.text import tidy
from pipeline.corrections import check_arguments
from pipeline.english.reading import build, outline
from pipeline.english.rejected import Rejected
from pipeline.english.table import filled, placeholders
from pipeline.english.wording import WordingError, compiled, match
from pipeline.sources.datafile import DataFile

_ENDING = "?.! "
_ANY_WORDS = r"\{ *\w+ *\??\}"


@dataclass(frozen=True)
class Wording:
    place: str
    text: str
    program: str  # with slots in its arguments, or NO_PROGRAM

    def program_for(self, question: str) -> str | None:
        slots = match(self.text.rstrip(_ENDING), tidy(question).rstrip(_ENDING))
        if slots is None or self.program == NO_PROGRAM:
            return None if slots is None else NO_PROGRAM
        try:
            return str(build(self.program, slots)[0])
        except (Rejected, ProgramError):  # one of our steps finds no program in these words
            return None


def read_wordings(file: DataFile) -> list[Wording]:
    records = file.records("wording", "program")
    refuse_other_columns(records, file, ("wording", "program", "note"))
    return [_wording(file, record) for record in records]


def apply_wordings(
    questions: list[Question], wordings: list[Wording]
) -> tuple[list[Question], Counter[str]]:
    """The first row that fits takes a question, unless the user gave that one a program.

    Also returns how many each row took, by its place.
    """
    worded, taken = [], Counter[str]()
    for question in questions:
        given = question.program_rule == GIVEN or question.reject_reason == GIVEN_NONE
        for wording in () if given else wordings:
            if program := wording.program_for(question.question):
                question = with_program(question, program)
                taken[wording.place] += 1
                break
        worded.append(question)
    return worded, taken


def _wording(file: DataFile, record: Record) -> Wording:
    place, row = record
    try:
        text = tidy(required_text(row, "wording"))
        template = as_text(row.get("program"), "program").strip()
        program = given_program({"program": outline(template)})
        slots = compiled(text.rstrip(_ENDING)).names
    except (BadRecord, WordingError) as bad:
        raise InputError(f"{file}: {place}: {bad.args[-1]}") from None
    unknown = [slot for slot in placeholders(template) if slot not in slots]
    faults = {
        "has no 'program'": not program,
        "a brace belongs to no slot, such as {a}": re.search("[{}]", filled(template, {})),
        "the wording has a slot twice": len(set(slots)) < len(slots),
        "two slots need a word between them": re.search(f"{_ANY_WORDS} ?{_ANY_WORDS}", text),
        "a slot stands for whole words": re.search(rf"\w{_ANY_WORDS}|{_ANY_WORDS}\w", text),
        f"the wording lacks the program's slot {{{next(iter(unknown), '')}}}": unknown,
    }
    for cause in filter(faults.get, faults):
        raise InputError(f"{file}: {place}: {cause}")
    if program == NO_PROGRAM:
        return Wording(place, text, NO_PROGRAM)
    check_arguments(f"{file}: {place}", program or "", text)
    return Wording(place, text, template)
