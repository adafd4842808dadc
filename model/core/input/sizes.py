"""The limits on a passage and its questions, wherever they come from."""

import re

from model.core import limits
from model.core.limits import check_limit
from model.core.mentions import find_dates, find_numbers
from model.core.text import words

_PIECE = re.compile(r"[A-Z][a-z]{0,4}|[a-z]{1,8}|\d{1,3}|\S")


def check_passage(place: object, text: str) -> None:
    check_limit(place, len(text), limits.MAX_PASSAGE_CHARS, "characters")
    if len(text) > (most := limits.MAX_PASSAGE_MENTIONS):  # each takes a character at least
        check_limit(place, len(find_numbers(text)), most, "numbers")
        dated = sum(len(words(text[start:end])) for start, end, _ in find_dates(text))
        check_limit(place, dated, most, "words in dates")


def check_question(place: object, text: str) -> None:
    check_limit(place, len(text), limits.MAX_QUESTION_CHARS, "characters")


def likely_wordpieces(text: str) -> int:
    """For a build, which knows no tokenizer. It is seldom below BERT's count."""
    return len(_PIECE.findall(text))


def check_asked(place: object, count: int) -> None:
    check_limit(place, count, limits.MAX_QUESTIONS_PER_PASSAGE, "questions on one passage")
