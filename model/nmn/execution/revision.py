"""Mending a program that mistakes a level for a change, or the reverse.

The parser never sees the passage, so it cannot know whether a rise is stated or has to be computed.
"""

import re

from model.core.language import Node, call
from model.core.mentions import Quantity
from model.core.mentions.changes import find_direction, is_level
from model.encoding.packing import Item

_LOOKUP, _GAP = "find-num(find)", "num-diff(find-num(find), find-num(find))"
_REST = "num-diff(implicit-num, find-num(find))"
_SIZE = re.compile(r"how (?:large|big|high|great|much) (?:is|was|are|were)\b", re.IGNORECASE)
_OF_TWO = re.compile(
    r"\b(?:than|between|differ\w*|gap|margin|lead|spread|range|win|victory|defeat|majority|ahead"
    r"|behind|more|less|left|remain\w*|short\w*|over|under|above|below|[a-z]+er)\b",
    re.IGNORECASE,
)
_HOW_MUCH = re.compile(
    r"(?:by )?how much|by (?:how many|what)|what \w+ the [\w ]+ (?:in|of) ", re.I
)
_IN_PERCENT = re.compile(r"(?:what|how many|the) (?:percent(?:age)?|per cent)\b(?! point)", re.I)


def revised(program: Node, item: Item, operands: list[Quantity]) -> Node | None:
    """Another program, without its arguments, if the question and what was read call for one."""
    (passage, question), figure = item, call("find-num", call("find"))
    way, arguments = find_direction(question.text), {n.argument for _, n in program.finds()}
    if not way:
        one_thing = program.shape == _GAP and len(arguments) == 1
        asks_size = _SIZE.match(question.text) and not _OF_TWO.search(question.text)
        return figure if one_thing and asks_size else None
    if program.shape not in (_LOOKUP, _GAP, _REST) or not operands:
        return None
    if not is_level(passage.text, operands[-1], passage.quantities):
        return None
    if _IN_PERCENT.search(question.text) and operands[-1].unit != "percent":
        return call("percent-fall" if way == "fall" else "percent-rise", figure, figure)
    mistaken = program.shape != _GAP and _HOW_MUCH.match(question.text)
    return call("num-diff", figure, figure) if mistaken else None
