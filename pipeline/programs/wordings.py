"""A user's own wordings, each with its program: "Tot up the {a} and the {b}."."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from model.core.errors import InputError
from model.core.input.drop import (
    GIVEN,
    GIVEN_NONE,
    NO_PROGRAM,
    BadRecord,
    given_program,
    required_text,
    with_program,
)
from model.core.input.records import Record, refuse_other_columns
from model.core.language import Node, parse
from model.core.tables import Question
from model.core.text import tidy
from pipeline.corrections import check_arguments
from pipeline.sources.datafile import DataFile

_SLOT = re.compile(r"\{ *(\w+) *\}")
_ENDING = "?.! "


@dataclass(frozen=True)
class Wording:
    place: str
    text: str
    slots: tuple[str, ...]
    pattern: re.Pattern[str]  # with a group for each slot
    program: str  # with slots in its arguments, or NO_PROGRAM

    def program_for(self, question: str) -> str | None:
        if not (match := self.pattern.fullmatch(tidy(question).rstrip(_ENDING))):
            return None
        said = dict(zip(self.slots, match.groups(), strict=True))
        return _reworded(self.program, lambda text: _SLOT.sub(lambda s: said[s[1]], text))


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
        program = given_program(row) or ""
    except BadRecord as bad:
        raise InputError(f"{file}: {place}: {bad.args[1]}") from None
    parts = _SLOT.split(text.rstrip(_ENDING))
    words, slots = parts[::2], tuple(parts[1::2])
    unknown = [slot for slot in _SLOT.findall(program) if slot not in slots]
    faults = {
        "has no 'program'": not program,
        "a brace belongs to no slot, such as {a}": re.search("[{}]", _SLOT.sub("", text + program)),
        "the wording has a slot twice": len(set(slots)) < len(slots),
        "two slots need a word between them": not all(map(str.strip, words[1:-1])),
        f"the wording lacks the program's slot {{{next(iter(unknown), '')}}}": unknown,
    }
    for cause in filter(faults.get, faults):
        raise InputError(f"{file}: {place}: {cause}")
    if program != NO_PROGRAM:
        fixed = _reworded(program, lambda argument: "" if _SLOT.search(argument) else argument)
        check_arguments(f"{file}: {place}", fixed, text)
    return Wording(place, text, slots, _pattern(words), program)


def _pattern(words: list[str]) -> re.Pattern[str]:
    """A slot ends where the words after it first occur. Atomic groups keep a miss quick."""
    first, *rest = map(re.escape, words)
    slots = [f"(?>(.+?){after})" for after in rest[:-1]] + [f"(.+){after}" for after in rest[-1:]]
    return re.compile(first + "".join(slots), re.IGNORECASE)


def _reworded(program: str, change: Callable[[str], str]) -> str:
    """Works on the tree, so that a bracket in a question stays text."""

    def changed(node: Node) -> Node:
        children = tuple(map(changed, node.children))
        return replace(node, children=children, argument=change(node.argument))

    return program if program == NO_PROGRAM else str(changed(parse(program)))
