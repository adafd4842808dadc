"""Siblings: another kind of question about the same things.

A longest's sibling counts them, and a count's sibling asks for the longest or shortest. What one
kind of question teaches `find` thus reaches a kind that is really asked, which a hub is not.
"""

import re

from model.core.language import Node, call, find
from pipeline.lexicon import inflect, is_plural, lemmas
from pipeline.pairs.templates import phrasing
from pipeline.programs.context import Rejected
from pipeline.programs.kinds import by_kind

Sibling = tuple[str, Node]  # a question and its program, whose node 0 is the `find`

# Plays that a report gives in yards. It seldom does so for an interception or a fumble.
_MEASURED = re.compile(r"\b(?:touch ?downs?|tds?|field ?goals?|fgs?)\b(?! yard)", re.IGNORECASE)
_NOT_A_SET = re.compile(r"\b(?:only|difference)\b", re.IGNORECASE)
_SHORT_PHRASE = 2  # words
_EXTREMES = {"longest": "find-max-num", "shortest": "find-min-num"}
# From a hub's wording to a count's.
_COUNTS = (
    (r"What were the (?P<things>.+)", "{things} were there"),
    (r"What were (?P<owner>[A-Z].*?)(?:'s|(?<=s)') (?P<things>.+)", "{things} did {owner} have"),
    (r"Which (?P<things>.+)", "{things}"),
    (r"Who (?P<verb>\w+) (?:the )?(?P<things>.+)", "{things} were {verb}"),
)


def has_yards(argument: str) -> bool:
    return bool(_MEASURED.search(argument))


def count_sibling(argument: str, question: str) -> Sibling | None:
    """As in "How many field goals were there?". `question` is the one that has the argument."""
    if not phrasing.ask_one(argument, question, "longest"):
        return None  # a clause, a name or one particular thing
    if not has_yards(argument) and len(argument.split()) > _SHORT_PHRASE:
        return None  # what is left of "country had the most exports" names nothing
    if _NOT_A_SET.search(argument) or "ADJ" in lemmas(argument):
        return None  # the latter is what "most common" leaves
    hub = phrasing.ask_all(argument, question).question.removesuffix("?")
    for wording, form in _COUNTS:
        if match := re.fullmatch(wording, hub):
            parts = match.groupdict()
            if verb := parts.get("verb"):
                parts["verb"] = inflect(lemmas(verb).get("VERB", verb), "VBN")
            if not any(map(is_plural, parts["things"].split())):
                return None
            asked = f"How many {form.format(**parts)}?"
            return _as_the_rules_read(asked, call("count", find(parts["things"])))
    return None


def extreme_sibling(argument: str, question: str, rank: str) -> Sibling | None:
    """As in "How many yards was the longest field goal?", for the rank longest or shortest."""
    if _NOT_A_SET.search(argument) or not has_yards(argument):
        return None
    wording = phrasing.ask_one(argument, question, rank)
    if not (wording and wording.question.startswith("What was ")):
        return None
    program = call("find-num", call(_EXTREMES[rank], find(wording.argument)))
    return _as_the_rules_read(wording.question.replace("What", "How many yards", 1), program)


def _as_the_rules_read(question: str, meant: Node) -> Sibling | None:
    """A partner teaches the parser, so it must not contradict a real question in its words."""
    try:
        _, program = by_kind(question)
    except Rejected as rejected:
        # The wording alone leaves open whether these things can be counted, but we know.
        return (question, meant) if str(rejected) == "count_or_figure" else None
    return (question, program) if program.shape == meant.shape else None
