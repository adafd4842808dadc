"""Dropping generated questions that give their answer away or ask about something else."""

from dataclasses import dataclass

from model.core.mentions import find_numbers
from model.core.pretrained.reader import SpanReader
from model.core.tables import Question
from model.core.text import Span, occurrences, words


@dataclass(frozen=True)
class Dropped:
    passage_id: str
    question: str
    answer: str
    reason: str
    reader_answer: str | None = None


def vet(
    partner: Question, passage: str, answer: Span, seen: Span, reader: SpanReader
) -> Question | Dropped:
    """The reader gets only what the generator has `seen` of the passage."""
    start, end = seen
    asked = partner.passage_id, partner.question, passage[slice(*answer)]
    if occurrences(passage[slice(*answer)], words(partner.question)):
        return Dropped(*asked, "contains_answer")
    guesses = reader.read(partner.question, passage[start:end], end - start)
    found = (start + guesses[0].start, start + guesses[0].end) if guesses else (start, start)
    if _same_answer(passage, answer, found):
        return partner
    return Dropped(*asked, "reader_disagrees", passage[slice(*found)])


def _same_answer(passage: str, wanted: Span, found: Span) -> bool:
    """The two overlap, and the reader adds no number: "about 40 mills" is 40, "30 to 40" is not."""
    outside = f"{passage[found[0] : wanted[0]]} {passage[wanted[1] : found[1]]}"
    return found[0] < wanted[1] and wanted[0] < found[1] and not find_numbers(outside)
