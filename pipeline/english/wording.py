"""The notation of wordings, which our tables and a user's own file share.

Words outside braces stand for themselves. Inside braces:

    {a}  {a?}        a slot for any words, and one that may stay empty. One bare word in
                     braces is always a slot.
    {the|a|}         one of these, or nothing
    {cue: more|less} a slot for one of these
    @more  ~rise     a class of words.toml or a tag of text.py, and any form of a word
    ...  @noun*      any words or none, and any number of these
    >than  !than     takes no words, and fits only where this comes next, or does not
    <@year           takes no words, and fits only where this comes before

A part that can take any number of words takes as few as it can, and any other as many.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from model.core.errors import InputError, suggest
from pipeline.english import scales
from pipeline.english.lexicon import table
from pipeline.english.patterns import (
    Gap,
    Marked,
    Pattern,
    Remembered,
    Slot,
    Slots,
    Word,
    choice,
    each,
    sequence,
)
from pipeline.english.text import TAGS, Text, tagged, tokens

_PIECE = re.compile(r"\{\s*\w+\s*\??\s*\}|\{\s*\w+\s*:|\.\.\.|[{}|!<>*]|[^\s{}|!<>*]+")
_DEEPEST = 10  # braces within braces


class WordingError(InputError):
    """A wording that breaks the notation."""


class Found(NamedTuple):
    before: str
    words: str
    after: str
    slots: Slots

    @property
    def rest(self) -> str:
        return f"{self.before} {self.after}"


def match(wording: str, text: str | Text) -> Slots | None:
    """The slots, if the whole text fits. One that took no part is empty."""
    pattern, text = compiled(wording), _as_text(text)
    if not pattern.spans(text, 0, text.size):
        return None
    return dict.fromkeys(pattern.names, "") | pattern.bind(text, 0, text.size)


def match_any(wordings: list[str], text: str | Text) -> Slots | None:
    return next((slots for one in wordings if (slots := match(one, text)) is not None), None)


def fits(choices: str, text: str | Text) -> bool:
    """Whether the whole text is one of `choices`, which are written as between braces."""
    text = _as_text(text)
    return inside(choices).spans(text, 0, text.size)


def has(choices: str, text: str | Text) -> bool:
    """Whether a part of the text is one of them."""
    text = _as_text(text)
    return bool(inside(choices).advance(text, text.everywhere))


def search(choices: str, text: str | Text, last: bool = False) -> Found | None:
    """The first such part, or the last, at its longest."""
    pattern, text = inside(choices), _as_text(text)
    if not (ends := pattern.advance(text, text.everywhere)):
        return None
    wanted = 1 << ends.bit_length() - 1 if last else ends
    start = next(at for at in each(text.everywhere) if pattern.advance(text, 1 << at) & wanted)
    end = pattern.advance(text, 1 << start).bit_length() - 1
    slots = dict.fromkeys(pattern.names, "") | pattern.bind(text, start, end)
    return Found(
        text.between(0, start), text.between(start, end), text.between(end, text.size), slots
    )


def split(choices: str, text: str) -> list[str]:
    pattern, whole = inside(choices), tagged(text)
    pieces, start = [], 0
    for at in each(whole.everywhere if has(choices, whole) else 0):
        if at >= start and (ends := pattern.advance(whole, 1 << at)):
            pieces.append(whole.between(start, at))
            start = ends.bit_length() - 1
    return [*pieces, whole.between(start, whole.size)]


@lru_cache(maxsize=2**14)
def compiled(wording: str) -> Pattern:
    pieces, items = _PIECE.findall(wording)[::-1], []
    while pieces:
        if pieces[-1] == "}":
            raise WordingError("a brace belongs to no slot, such as {a}")
        items.append(_item(pieces, 0) if pieces[-1][0] == "{" else _literal(pieces.pop()))
    return sequence(items)


@cache
def inside(choices: str) -> Pattern:
    return _choices(["}", *_PIECE.findall(choices)[::-1]], 1)


def _item(pieces: list[str], depth: int) -> Pattern:
    """Takes one item off the end of `pieces`, which are in reverse."""
    if not pieces or pieces[-1] in "|}*" or depth > _DEEPEST:
        raise WordingError("a brace belongs to no slot, such as {a}")
    piece = pieces.pop()
    if piece in "!<>":
        beside = _item(pieces, depth + 1)
        return Marked("!", Marked("!", beside)) if piece == ">" else Marked(piece, beside)
    if piece[0] == "{":
        name = piece.strip("{}?: \t\n")
        inner = Gap(int("?" not in piece)) if piece[-1] == "}" else _choices(pieces, depth + 1)
        item = Slot(name, inner) if name else inner
    elif piece == "...":
        item = Gap(0)
    elif piece[0] == "~" or piece in TAGS:
        item = Word(piece.lower())
    else:
        item = _class(piece[1:]) if piece[0] == "@" else _literal(piece)
    if depth and pieces[-1:] == ["*"]:
        return Marked(pieces.pop(), item)
    return item


def _choices(pieces: list[str], depth: int) -> Pattern:
    options: list[list[Pattern]] = [[]]
    while pieces[-1:] != ["}"]:
        if pieces[-1:] == ["|"]:
            pieces.pop()
            options.append([])
        else:
            options[-1].append(_item(pieces, depth))
    pieces.pop()
    return choice(map(sequence, options))


def _literal(words: str) -> Pattern:
    return sequence([Word(token) for token in tokens(words)])


@cache
def _classes() -> dict[str, str]:
    return table("words") | table("football")["words"] | table("scores")["words"] | scales.CLASSES


@cache
def _class(name: str) -> Pattern:
    if name not in _classes():
        known = [*_classes(), *(tag[1:] for tag in TAGS)]
        raise WordingError(f"unknown class of words '@{name}'; {suggest(name, known)}")
    pattern = inside(_classes()[name])
    return pattern if isinstance(pattern, Word) else Remembered(pattern)


def _as_text(text: str | Text) -> Text:
    return text if isinstance(text, Text) else tagged(text)
