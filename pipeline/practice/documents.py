"""Model-written documents on everyday subjects, with natural questions and their programs.

DROP keeps only questions that a reader got wrong, so it teaches little about easy ones, and nothing
about those that have no answer. A file of `written/` holds documents of one kind.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from model.core.text import Span

FOLDER = Path(__file__).with_name("written")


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
