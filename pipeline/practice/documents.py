"""Model-written documents on everyday subjects, with natural questions and their programs.

DROP keeps only questions that a reader got wrong, so it teaches little about easy ones, and nothing
about those that have no answer. A file of `written/` holds documents of one kind.
"""

import random
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from model.core.files import digest
from model.core.language import Node, parse
from model.core.tables import (
    MADE_UP,
    PRACTICE_ORIGIN,
    TRAIN,
    VALIDATION,
    Answer,
    Mark,
    Passage,
    Question,
)
from model.core.text import Span

FOLDER = Path(__file__).with_name("written")
HELD_OUT = "held_out"  # opens the names of the files that serve for validation

Tables = tuple[list[Passage], list[Question], list[Mark]]


class Written(NamedTuple):
    ask: str
    program: str = ""  # empty where no program fits
    answer: Sequence[str] = ()  # empty where the document has none
    at: Sequence[Sequence[str]] = ()  # for each `find`, quotations with its members in braces


class Document(NamedTuple):
    text: str
    questions: list[Written]

    def place(self, quotation: str) -> Span:
        """Of the part in braces, or of the whole quotation if it has none."""
        bare = quotation.replace("{", "").replace("}", "")
        start = self.text.index(bare)
        if "{" not in quotation:
            return start, start + len(bare)
        return start + quotation.index("{"), start + quotation.index("}") - 1


def read_documents(file: Path) -> list[Document]:
    return [
        Document(each["text"].strip(), [Written(**question) for question in each["questions"]])
        for each in tomllib.loads(file.read_text(encoding="utf-8"))["document"]
    ]


def draw_documents(most: int, per_passage: int, seed: int) -> Tables:
    """So many documents to train on, and then all that are held out."""
    found = [
        (VALIDATION if file.name.startswith(HELD_OUT) else TRAIN, document)
        for file in (sorted(FOLDER.glob("*.toml")) if most and per_passage else ())
        for document in read_documents(file)
    ]
    random.Random(seed).shuffle(found)
    chosen = [row for row in found if row[0] == TRAIN][:most]
    passages, questions, marks = [], [], list[Mark]()
    for split, document in chosen + [row for row in found if row[0] == VALIDATION]:
        passages.append(Passage(passage_id := practice_id(document.text), document.text))
        for asked in document.questions[:per_passage]:
            key = practice_id([passage_id, asked.ask])
            program, answer = parse(asked.program or "no-program"), Answer(spans=(*asked.answer,))
            row = key, passage_id, asked.ask, split, PRACTICE_ORIGIN, str(program), MADE_UP
            questions.append(
                Question(*row, answer=answer, by_value=True, unanswerable=not asked.answer)
            )
            if asked.answer and _marks_teach(program):
                marks += _marks(key, program, asked, document)
    return passages, questions, marks


def practice_id(content: str | list[str]) -> str:
    return f"{PRACTICE_ORIGIN}-{digest(content)[:16]}"


def _marks_teach(program: Node) -> bool:
    """A mark is one wordpiece. That suits a count or a number, but not an event or an option."""
    whole_phrases = ("spans(project(find))", "spans(num-compare", "spans(date", "find-date")
    return not program.shape.startswith((*whole_phrases, "time-", "month-", "day-"))


def _marks(key: str, program: Node, asked: Written, document: Document) -> Iterator[Mark]:
    for (node, _), quotations in zip(program.finds(), asked.at, strict=True):
        yield from (Mark(key, "find", *document.place(each), node) for each in quotations)
