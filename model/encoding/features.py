"""Passages and questions as wordpieces, prepared once."""

import math
import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from model.core import mentions
from model.core.language import REFERENCE
from model.core.mentions import Asked, Date, Quantity
from model.core.text import (
    STOP_WORDS,
    Span,
    Stemmer,
    content_stems,
    occurrences,
    plain,
    sentences,
    stem,
    tokenize,
    words,
)
from model.encoding.codes import LARGEST_NUMBER, date_code, number_code, passage_unit

NO_STEM = 0
WORD_SHAPES = 12


class Mention(NamedTuple):
    code: int
    position: int
    quantity: Quantity | None = None  # of a number


# Dummies keep every alignment defined.
_NO_NUMBER, _NO_DATE = Mention(0, 0), Mention(date_code(Date()), 0)


@dataclass(frozen=True, eq=False)
class Pieces:
    """A text's wordpieces. Each list has one entry a piece."""

    text: str
    ids: list[int]
    offsets: list[Span]
    words: list[Span]  # the word that the piece is part of
    stems: list[int]  # a hash of that word's stem; NO_STEM for stop words and punctuation
    lost: int  # pieces cut off the end

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, span: Span) -> range:
        """The pieces that overlap a span of characters."""
        first = bisect_right(self.offsets, span[0], key=lambda offset: offset[1])
        return range(first, bisect_left(self.offsets, span[1], key=lambda offset: offset[0]))


@dataclass(frozen=True, eq=False)
class QuestionPieces(Pieces):
    values: list[tuple[Quantity, int]]  # each number, and its position
    asked: Asked
    stem: Stemmer = field(repr=False)  # the run's, to match arguments by

    def numbers(self, unit: int, measures: tuple[str, ...] = ()) -> list[Mention]:
        return _coded(self.values, unit, measures)


@dataclass(frozen=True, eq=False)
class PassagePieces(Pieces):
    sentences: list[int]  # the sentence that the piece is in
    shapes: list[int]  # as `_shape` gives
    numbers: list[Mention]  # in order of value, then of position
    dates: list[Mention]
    absent: frozenset[str]  # "numbers" or "dates", of which it has only a dummy
    unit: int  # the code of 1
    measures: tuple[str, ...] = ()  # the units that its numbers' codes were converted to

    @property
    def quantities(self) -> list[Quantity]:
        return [mention.quantity for mention in self.numbers if mention.quantity]

    def restated(self, unit: int, measures: tuple[str, ...]) -> "PassagePieces":
        values = [(quantity, position) for _, position, quantity in self.numbers if quantity]
        return replace(self, numbers=_coded(values, unit, measures), unit=unit, measures=measures)


class TextRules(NamedTuple):
    mentions: Any = mentions  # a module with `find_quantities`, `find_dates` and `find_asked`
    stem: Stemmer = stem
    whole_passages: bool = True  # or else only their first window


class Featurizer:
    def __init__(self, tokenizer: Any, rules: TextRules, question_limit: int, window: int) -> None:
        self.tokenizer, self.rules, self.question_limit = tokenizer, rules, question_limit
        self.passage_limit = None if rules.whole_passages else window

    def question(self, text: str) -> QuestionPieces:
        pieces = self._pieces(text, self.question_limit)
        values, asked = self._values(pieces), self.rules.mentions.find_asked(text)
        return QuestionPieces(**vars(pieces), values=values, asked=asked, stem=self.rules.stem)

    def passage(self, text: str) -> PassagePieces:
        pieces = self._pieces(text, self.passage_limit)
        starts, values = [start for start, _ in sentences(text)], self._values(pieces)
        unit = passage_unit([min(abs(number.value), LARGEST_NUMBER) for number, _ in values])
        dates = [
            Mention(date_code(date.value), position)
            for date in self.rules.mentions.find_dates(text)
            for position in pieces.covering((date.start, date.end))
        ]
        return PassagePieces(
            **vars(pieces),
            sentences=[bisect_right(starts, end - 1) - 1 for _, end in pieces.offsets],
            shapes=[
                _shape(text[slice(*word)], offset[0] > word[0])
                for word, offset in zip(pieces.words, pieces.offsets, strict=True)
            ],
            numbers=_coded(values, unit, largest=LARGEST_NUMBER),
            dates=sorted(dates) or [_NO_DATE],
            absent=frozenset(["numbers"] * (not values) + ["dates"] * (not dates)),
            unit=unit,
        )

    def _values(self, pieces: Pieces) -> list[tuple[Quantity, int]]:
        return [
            (number, position)
            for number in self.rules.mentions.find_quantities(pieces.text)
            for position in pieces.covering((number.start, number.end))[:1]
        ]

    def _pieces(self, text: str, limit: int | None) -> Pieces:
        encoded = self.tokenizer(
            plain(text),
            add_special_tokens=False,
            split_special_tokens=True,  # "[SEP]" in a user's text is only text
            return_offsets_mapping=True,
            verbose=False,
        )
        every_id = encoded["input_ids"] or [self.tokenizer.unk_token_id]
        offsets = (encoded["offset_mapping"] or [(0, len(text))])[:limit]
        tokens = tokenize(text) or tokenize("?")
        starts = [token.start for token in tokens]
        owners = [tokens[max(bisect_right(starts, end - 1) - 1, 0)] for _, end in offsets]
        return Pieces(
            text,
            [_one_copy(piece) for piece in every_id[:limit]],
            [_one_copy(offset) for offset in offsets],
            [_one_copy((token.start, token.end)) for token in owners],
            [stem_code(token.text, self.rules.stem) for token in owners],
            len(every_id) - len(offsets),
        )


def argument_pieces(argument: str, question: QuestionPieces) -> list[int]:
    """Where the question has the argument word for word, or else has its content words."""
    question_words, stem = words(question.text), question.stem
    stems = content_stems(argument.replace(REFERENCE, ""), stem)
    spans = occurrences(argument, question_words)[-1:] or [
        (word.start, word.end) for word in question_words if stem(word.text) in stems
    ]
    return [piece for span in spans for piece in question.covering(span)]


def _coded(
    values: list[tuple[Quantity, int]],
    unit: int,
    measures: tuple[str, ...] = (),
    largest: float = math.inf,
) -> list[Mention]:
    mentions = [
        Mention(number_code(max(-largest, min(value, largest)), unit), position, quantity)
        for quantity, position in values
        for value in [quantity.converted_to(measures).value]
    ]
    return sorted(mentions) or [_NO_NUMBER]


def _shape(word: str, continues: bool) -> int:
    """What an uncased encoder cannot see: a word's case, and whether this piece begins it."""
    kinds = (
        word[:1].isdigit(),
        word.isupper(),
        word[:1].isupper(),
        word[:1].isalpha(),
        word == ",",
    )
    return 2 * (*kinds, True).index(True) + continues


@lru_cache(maxsize=2**17)
def _one_copy(value: Any) -> Any:
    """Texts have most of their ids and offsets in common, and DROP's would fill gigabytes."""
    return value


@lru_cache(maxsize=2**17)
def stem_code(word: str, stem: Stemmer) -> int:
    if not word[0].isalnum() or word.lower() in STOP_WORDS:
        return NO_STEM
    return zlib.crc32(stem(word).encode()) + 1
