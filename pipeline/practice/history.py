"""Questions about the dated events of a passage."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from model.core.mentions import UNKNOWN, Date, find_dates
from model.core.tables import Answer
from model.core.text import content_stems, plain, sentences
from pipeline.english.trimming import trimmed
from pipeline.practice.frames import Drawn, say

MOST_WORDS = 9
# Words that would change how the question is read.
_CLAUSE_ENDS = re.compile(
    r"[,;:()\"#]|\.\s*$|\b(?:and|or|but|when|which|who|while|after|before|until|did|than|that)\b"
)


class Event(NamedTuple):
    words: str
    date: Date


def read_events(passage: str) -> list[Event]:
    """The clauses next to the date, in each sentence that has just one."""
    text, found = plain(passage), []
    for start, end in sentences(text):
        sentence = text[start:end]
        dates = find_dates(sentence)
        if len(dates) != 1 or dates[0].value.year == UNKNOWN:
            continue
        date = dates[0]
        found += [Event(words, date.value) for words in beside(sentence, date.start, date.end)]
    return found


def beside(sentence: str, start: int, end: int) -> Iterator[str]:
    """The nearest clause that says enough, on each side of a place."""
    before, after = _CLAUSE_ENDS.split(sentence[:start]), _CLAUSE_ENDS.split(sentence[end:])
    for clauses in (before[::-1], after):
        cut = (" ".join(clause.split()[:MOST_WORDS]) for clause in clauses)
        short = (trimmed(clause, keep_capitals=True) for clause in cut)
        if words := next((clause for clause in short if len(content_stems(clause)) > 2), ""):
            yield words


def ask_about_events(events: list[Event], rng: random.Random) -> Drawn | None:
    """A random question, or None if the draw does not fit these events."""
    if len(events) < 2:
        return None
    a, b = rng.sample(events, 2)
    earlier, later = sorted((a, b), key=lambda event: event.date)
    years = later.date.astronomical_year - earlier.date.astronomical_year
    if not years:
        return None
    frame = rng.choice(("years_after", "years_between", "earlier", "later"))
    if frame.startswith("years"):
        return Drawn(say(frame, rng, a=earlier.words, b=later.words), Answer(str(years)))
    winner = earlier if frame == "earlier" else later
    return Drawn(say(frame, rng, a=a.words, b=b.words), Answer(spans=(winner.words,)))
