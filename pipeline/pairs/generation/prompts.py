"""What the question generator reads, and the partners made from what it writes."""

import random
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from model.core.language import call, find
from model.core.mentions import find_dates, find_numbers, parse_date
from model.core.tables import Answer, Question
from model.core.text import Span, content_stems, sentences, stem, tidy, words
from pipeline.pairs.partners import new_partner
from pipeline.sources.squad import SquadQuestion

ORIGIN = "generated"
MARKER = "<hl>"
# How far the context reaches on each side of the answer, so that truncation never cuts it off.
REACH_CHARS = {"sentence": 300, "passage": 900}
TARGETS_PER_QUESTION = 2  # most questions compare or combine two things
NEAR_CHARS = 100  # a word farther than this from a number says nothing of it

_WH_WORDS = re.compile(
    r"^(?:(?:in|on|by|at|during|as of|about|approximately) )?"
    r"(?:how (?:many|much)|(?:what|which) (?:year|date|day|month)|what|which|when|how|who|where)\b"
    r"(?: (?:did|does|was|were|is|are)\b)?",
    re.IGNORECASE,
)


class Target(NamedTuple):
    """A number or date to ask about."""

    span: Span
    module: str  # the module that answers with it


def surroundings(passage: str, answer: Span, context: str) -> Span:
    """The sentence or passage around an answer."""
    start, end = answer
    first, last = max(start - REACH_CHARS[context], 0), end + REACH_CHARS[context]
    if context == "sentence":
        touched = [(a, b) for a, b in sentences(passage) if a < end and start < b]
        first, last = max(first, touched[0][0]), min(last, touched[-1][1])
    return first, last


def prompt(passage: str, answer: Span, context: str) -> str:
    """An answer in its surroundings, marked by offset since numbers recur."""
    (start, end), (first, last) = answer, surroundings(passage, answer, context)
    return tidy(
        f"{passage[first:start]} {MARKER} {passage[start:end]} {MARKER} {passage[end:last]}"
    )


def teaches(example: SquadQuestion, answers: str) -> bool:
    """Whether a SQuAD question is one to fine-tune on."""
    answer = example.context[slice(*example.answer)]
    if answers == "unique":
        return example.context.count(answer) == 1
    return len(answer.split()) <= 4 and bool(find_numbers(answer) or find_dates(answer))


def targets(passage: str, most: int, seed: int) -> list[Target]:
    """A random choice of the passage's dates and of the numbers outside them."""
    found = _mentions(passage)
    return sorted(random.Random(f"{seed} {tidy(passage)}").sample(found, min(most, len(found))))


def touched_targets(passage: str, questions: list[str], most: int) -> list[Target]:
    """The numbers and dates that stand nearest to the questions' words. Others would not pair."""
    stemmed = [(word.start, stem(word.text)) for word in words(passage)]
    frequency = Counter(word for _, word in stemmed)
    found, votes = _mentions(passage), Counter[Target]()
    for asked in map(content_stems, questions):
        shared = [(at, word) for at, word in stemmed if word in asked]
        pull = {
            target: sum(
                max(1 - abs(at - target.span[0]) / NEAR_CHARS, 0) / frequency[word]
                for at, word in shared
            )
            for target in found
        }
        nearest = sorted(found, key=lambda target: -pull[target])[:TARGETS_PER_QUESTION]
        votes.update(target for target in nearest if pull[target])
    return sorted(target for target, _ in votes.most_common(most))


def _mentions(passage: str) -> list[Target]:
    dates = find_dates(passage)
    # Not the "26" of "1521-26", which is no date on its own.
    whole = [date for date in dates if parse_date(passage[date.start : date.end]) == date.value]
    return [Target((date.start, date.end), "find-date") for date in whole] + [
        Target((number.start, number.end + passage.startswith("%", number.end)), "find-num")
        for number in find_numbers(passage)
        if not any(date.start <= number.start < date.end for date in dates)
    ]


def generated_partner(passage_id: str, passage: str, target: Target, text: str) -> Question | None:
    """A partner whose `find` argument is the question without its wh-word."""
    text = tidy(text)
    argument = _WH_WORDS.sub("", text).strip("? ")
    if not words(argument):
        return None
    partner = new_partner(passage_id, text, call(target.module, find(argument)), ORIGIN)
    return replace(partner, answer=Answer(spans=(passage[slice(*target.span)].rstrip("%"),)))
