"""What one of the paper's rules may read."""

import re
from dataclasses import dataclass

from model.core.tables import Answer
from model.core.text import content_stems, stem, words

PERIOD = (
    r"the (?:(?:first|second|third|fourth) quarter|(?:first|second) half"
    r"|(?:first|last) two quarters)\b"
)
SUPERLATIVE_MODULES = {
    "longest": "find-max-num",
    "farthest": "find-max-num",
    "shortest": "find-min-num",
    "nearest": "find-min-num",
}


def has(pattern: str, text: str) -> bool:
    """Whether whole words of the text match, in any letter case."""
    return re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE) is not None


@dataclass(frozen=True)
class Context:
    question: str
    passage: str = ""
    answer: Answer | None = None  # given for training questions only

    def says(self, pattern: str) -> bool:
        return has(pattern, self.question)

    def starts(self, prefix: str) -> bool:
        return self.question.lower().startswith(prefix)

    @property
    def gold_number(self) -> float | None:
        return self.answer.value if self.answer else None

    @property
    def wants_number(self) -> bool:
        return self.gold_number is not None if self.answer else self.says("how many")

    def position(self, argument: str) -> float:
        """The mean place, in the question, of an argument's words."""
        stems = content_stems(argument)
        places = [at for at, word in enumerate(words(self.question)) if stem(word.text) in stems]
        return sum(places) / max(len(places), 1)
