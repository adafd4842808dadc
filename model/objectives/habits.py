"""Which partners would teach the parser to misread real questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from model.core.language import Type, parse
from model.core.tables import Question
from model.core.text import words

RARE = 0.05  # of the questions with one opening word


class Habits:
    """The program shapes that real questions have, by their opening word.

    A stored hub such as "Who threw passes?" may give the passes, but people who open so want a
    name. A parser that is taught such hubs leaves `project` out of real look-ups.
    """

    def __init__(self, questions: Iterable[Question]) -> None:
        self.shapes: dict[str, Counter[str]] = defaultdict(Counter)
        for question in questions:
            self.shapes[_opening(question)][parse(question.program or "").shape] += 1

    def contradict(self, partner: Question) -> bool:
        """Only span partners are judged, since a rare count may be just what pairs should teach."""
        program, usual = parse(partner.program or ""), self.shapes[_opening(partner)]
        return program.type is Type.SPANS and usual[program.shape] < RARE * usual.total()


def _opening(question: Question) -> str:
    return next((word.text for word in words(question.question)), "")
