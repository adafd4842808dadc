"""Passages and questions as wordpieces, prepared once."""

import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from model.compat import old_mentions
from model.compat.old_runs import strip_suffixes
from model.core import mentions
from model.core.language import REFERENCE
from model.core.limits import MAX_PASSAGE_MENTIONS, MAX_PASSAGE_WORDPIECES, check_limit
from model.core.mentions import Date, NumberMention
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
from model.encoding.codes import LARGEST_NUMBER, date_code, number_code
from model.settings import EncoderSettings

NO_STEM = 0
WORD_SHAPES = 12


class Mention(NamedTuple):
    code: int
    position: int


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
    numbers: list[Mention]
    stem: Stemmer = field(default=stem, repr=False)  # the run's, to match arguments by
    absent: frozenset[str] = frozenset()  # "numbers", if it has only a dummy one


@dataclass(frozen=True, eq=False)
class PassagePieces(Pieces):
    sentences: list[int]  # the sentence that the piece is in
    shapes: list[int]  # as `_shape` gives
    numbers: list[Mention]  # in order of value, then of position
    dates: list[Mention]
    absent: frozenset[str] = frozenset()  # "numbers" or "dates", of which it has only a dummy


class Featurizer:
    def __init__(self, tokenizer: Any, settings: EncoderSettings, window: int) -> None:
        self.tokenizer = tokenizer
        self.stem: Stemmer = stem if settings.stemmer == "snowball" else strip_suffixes
        self.mentions = mentions if settings.mentions == "full" else old_mentions
        self.question_limit = settings.question_tokens
        self.passage_limit = window if settings.long_passages == "truncate" else None

    def question(self, text: str) -> QuestionPieces:
        pieces = self._pieces(text, self.question_limit)
        numbers = _numbers(pieces, self.mentions.find_numbers(text))
        return QuestionPieces(
            **vars(pieces),
            numbers=numbers or [_NO_NUMBER],
            stem=self.stem,
            absent=_absent(numbers=numbers),
        )

    def passage(self, text: str, passage_id: str = "") -> PassagePieces:
        pieces = self._pieces(text, self.passage_limit)
        starts = [start for start, _ in sentences(text)]
        numbers = _numbers(pieces, self.mentions.find_numbers(text))
        dates = [
            Mention(date_code(date.value), position)
            for date in self.mentions.find_dates(text)
            for position in pieces.covering((date.start, date.end))
        ]
        for size, limit, unit in (
            (len(pieces), MAX_PASSAGE_WORDPIECES, "wordpieces"),
            (max(len(numbers), len(dates)), MAX_PASSAGE_MENTIONS, "numbers or date wordpieces"),
        ):
            check_limit(f"passage {passage_id}", size, limit, unit)
        return PassagePieces(
            **vars(pieces),
            sentences=[bisect_right(starts, end - 1) - 1 for _, end in pieces.offsets],
            shapes=[
                _shape(text[slice(*word)], offset[0] > word[0])
                for word, offset in zip(pieces.words, pieces.offsets, strict=True)
            ],
            numbers=numbers or [_NO_NUMBER],
            dates=sorted(dates) or [_NO_DATE],
            absent=_absent(numbers=numbers, dates=dates),
        )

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
            [_stem_code(token.text, self.stem) for token in owners],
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


def _numbers(pieces: Pieces, found: list[NumberMention]) -> list[Mention]:
    return sorted(
        Mention(number_code(number.value), position)
        for number in found
        for position in pieces.covering((number.start, number.end))[:1]
        if abs(number.value) <= LARGEST_NUMBER
    )


def _absent(**kinds: list[Mention]) -> frozenset[str]:
    return frozenset(kind for kind, found in kinds.items() if not found)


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
def _stem_code(word: str, stem: Stemmer) -> int:
    if not word[0].isalnum() or word.lower() in STOP_WORDS:
        return NO_STEM
    return zlib.crc32(stem(word).encode()) + 1
