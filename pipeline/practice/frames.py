"""Saying a practice question, by the `asks` of the row that then reads it."""

import random
import re
from functools import cache
from typing import NamedTuple

from model.core.language import Node
from model.core.tables import Answer
from model.core.text import Span
from pipeline.english.table import filled, kinds

_CHOICE = re.compile(r"\{(?:(\w+): )?((?:[^{}|]|\{\w+\})*\|(?:[^{}]|\{\w+\})*)\}")


class Drawn(NamedTuple):
    question: str
    answer: Answer
    program: Node | None = None  # only where the words leave it open
    marks: tuple[tuple[str, Span], ...] = ()  # a module, and a member of its set


def say(frame: str, rng: random.Random, **slots: str) -> str:
    """`{a|b}` is drawn at random, and so is `{slot: a|b}` where that slot is empty."""

    def drawn(choice: re.Match[str]) -> str:
        return f"{{{choice[1]}}}" if slots.get(choice[1]) else rng.choice(choice[2].split("|"))

    question = filled(_CHOICE.sub(drawn, _frames()[frame]), slots)
    return question[:-1].rstrip() + question[-1]


@cache
def _frames() -> dict[str, str]:
    return {frame: wording for kind in kinds() for frame, wording in kind.asks.items()}
