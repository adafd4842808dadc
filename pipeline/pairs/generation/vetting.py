"""Dropping generated questions that give their answer away or ask about something else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from model.core.mentions import find_numbers
from model.core.tables import Question
from model.core.text import Span, occurrences, plain, words

# Given questions and a text for each, where in its text each is answered.
Read = Callable[[list[str], list[str]], list[Span]]


class Written(NamedTuple):
    partner: Question
    passage: str
    answer: Span
    surroundings: Span  # what the generator saw


@dataclass(frozen=True)
class Dropped:
    passage_id: str
    question: str
    answer: str
    reason: str
    reader_answer: str | None = None


def vet(written: list[Written], read: Read) -> tuple[list[Question], list[Dropped]]:
    kept, dropped, unread = [], [], []

    def drop(each: Written, reason: str, found: str | None = None) -> None:
        partner, answer = each.partner, each.passage[slice(*each.answer)]
        dropped.append(Dropped(partner.passage_id, partner.question, answer, reason, found))

    for each in written:
        if occurrences(each.passage[slice(*each.answer)], words(each.partner.question)):
            drop(each, "contains_answer")
        else:
            unread.append(each)
    texts = [plain(each.passage[slice(*each.surroundings)]) for each in unread]
    spans = read([each.partner.question for each in unread], texts) if unread else []
    for each, (start, end) in zip(unread, spans, strict=True):
        found = start + each.surroundings[0], end + each.surroundings[0]
        if _same_answer(each.passage, each.answer, found):
            kept.append(each.partner)
        else:
            drop(each, "reader_disagrees", each.passage[slice(*found)])
    return kept, dropped


def _same_answer(passage: str, wanted: Span, found: Span) -> bool:
    """The two overlap, and the reader adds no number: "about 40 mills" is 40, "30 to 40" is not."""
    outside = f"{passage[found[0] : wanted[0]]} {passage[wanted[1] : found[1]]}"
    return found[0] < wanted[1] and wanted[0] < found[1] and not find_numbers(outside)
