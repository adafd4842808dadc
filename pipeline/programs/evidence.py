"""Whether a passage gives an answer in some way that chance would not explain."""

import math
import re
from collections import defaultdict
from itertools import accumulate, pairwise

from model.core.language import Node
from model.core.mentions import find_asked, find_quantities, format_number
from model.core.mentions.asked import gold_sizes
from model.core.pretrained.reader import excerpt
from model.core.tables import Answer
from model.core.text import content_stems, occurrences, words
from pipeline.english.lexicon import root
from pipeline.programs.support import Support

LARGEST_GUESSED = 9  # any passage gives any count, but people seldom count far
RARE_DIGITS = 3  # chance seldom gives a number with so many
# In characters:
NEARBY, WIDELY = 400, 900  # of the passage
BESIDE = 30  # between a number and what it is of


class Evidence:
    """The sentences that share the rarest words with the question: more for a rarer answer."""

    def __init__(self, question: str, passage: str, answer: Answer) -> None:
        self.passage, self.answer, value = passage, answer, answer.value
        self.is_small = value in range(LARGEST_GUESSED + 1)
        self.is_rare = value is None or sum(map(str.isdigit, format_number(value))) >= RARE_DIGITS
        spans = excerpt(question, passage, WIDELY if self.is_rare else NEARBY)
        self.text = " ".join(passage[start:end] for start, end in spans)
        self.numbers = find_quantities(self.text)
        sizes = gold_sizes(self.numbers, find_asked(question))
        self.values = [] if value is None else [value * float(size) for size in sizes]

    def giving(self, program: Node) -> list[Node]:
        """The program, if it can give the answer. Any passage gives 0, as x - x."""
        holds = self.answer.value != 0 and Support(self.text).holds(program, self.answer)
        return [program] * holds

    def mentions(self, noun: str) -> bool:
        """Whether the passage has some form of it. What is never mentioned cannot be counted."""
        return root(noun) in {root(word.text) for word in words(self.passage)}

    def states(self, beside: str = "") -> bool:
        """Whether the answer is one of the numbers, with a word of `beside` just after it."""
        return any(
            not beside or content_stems(beside) & content_stems(self.text[n.end : n.end + BESIDE])
            for n in self.numbers
            if self._is_answer(n.value)
        )

    def states_in_a_score(self) -> bool:
        return any(
            self.answer.value in (a.value, b.value)
            for a, b in pairwise(self.numbers)
            if re.fullmatch(r"[^\w\s]", self.text[a.end : b.start])
        )

    def has_figure(self) -> bool:
        """Whether a number stands beside the answer's words."""
        return any(
            start - BESIDE < number.end and number.start < end + BESIDE
            for start, end in occurrences(self.answer.strings[0], words(self.text))
            for number in self.numbers
        )

    def adds_up(self) -> bool:
        """Whether the answer is the sum of a run of the numbers, or of those of one sort."""
        sorts = defaultdict(list)
        for number in self.numbers:
            unit = re.split(r"(?<=[\w%])\W", self.text[number.end :], maxsplit=1)[0]
            in_thousands = "," in self.text[number.start : number.end]
            for sort in ("any", "thousands" if in_thousands else unit):
                sorts[sort].append(number.value)
        return any(
            self._is_answer(total)
            for values in sorts.values()
            for start in range(len(values))
            for total in list(accumulate(values[start:]))[1:]
        )

    def _is_answer(self, number: float) -> bool:
        return any(math.isclose(number, value) for value in self.values)
