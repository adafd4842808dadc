"""What tells a right answer from a wrong one. `model.confidence` weighs these signs."""

import math
from collections.abc import Sequence

from model.core.language import Node
from model.core.pretrained.reader import Guess
from model.core.text import Span

SUREST = 6.0  # logits and logarithms are cut off here, so that no sign outweighs all others


def log_odds(log_chance: float) -> float:
    return max(-SUREST, log_chance) - math.log(max(-math.expm1(log_chance), math.exp(-SUREST)))


def kind(program: Node) -> str:
    """The step that decides the answer. Some are right more often than they seem."""
    while program.module in ("spans", "project", "find-num") and program.children[0].children:
        program = program.children[0]
    return program.module.removesuffix("-lt").removesuffix("-gt")


def reader_signs(asked: Sequence[list[Guess]], read: Sequence[Span]) -> dict[str, float]:
    """For the weakest of the steps that asked: how sure the reader was, and if it was followed."""
    if not (asked and all(asked)):
        return {}

    def followed(guesses: list[Guess]) -> float:
        return sum(g.chance for g in guesses if any(g.start < b and a < g.end for a, b in read))

    return {
        "reader": 1,
        "reader's chance": min(guesses[0].chance for guesses in asked),
        "reader's lead": min(guesses[0].lead for guesses in asked) / SUREST,
    } | ({"traced": 1, "reader followed": min(map(followed, asked))} if read else {})
