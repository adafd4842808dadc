"""Programs for questions that offer a choice: "Which came first, A or B?"."""

import re

from model.core.language import Node, call, find
from model.core.text import content_stems
from pipeline.programs.context import Rejected, has
from pipeline.programs.phrases import LEAST, LESS, MORE, MOST, NEGATED, listed

# An "or" between options, unlike that of "65 or older".
OR = (
    r",? or (?!(?:(?<=[\d%] or )|(?<=two or )|(?<=ten or )"
    r"|(?<=years or )|(?<=yards or )|(?<=age or )|(?<=old or ))"
    rf"(?:{MORE}|{LESS}|over|above|under|below)\b(?! (?:than|the age|age|\d)))"
)
EARLIER = "first|earlier|earliest|sooner|1st|forst|firts"
LATER = "second|later|latest|last|2nd|recent|recently"

_LEAD_ENDS = r",(?!\d)|[:;?]| -+ |- "
_PREPOSITION = re.compile(r"^(?:in|from|of|at|on|by|for) (?!\d+ to )")
_CUE = rf"{MORE}|{LESS}|{MOST}|{LEAST}|{EARLIER}|{LATER}"
_OPENS_AN_OPTION = (
    rf"(?:{_CUE})(?: (?:people|residents|citizens|households))?(?: (?:that|who))?(?: (?:were|are))?"
    "|in|from|of|by|at|on|for|as|with|during|to the|were|was|are|is|spoke|speak"
)


def split_options(question: str) -> tuple[str, list[str]]:
    """What is asked, and the options in the question's order."""
    halves = re.split(OR, question, flags=re.IGNORECASE)
    if len(halves) != 2:
        raise Rejected("not_two_options")
    before, last = halves
    marks = list(re.finditer(_LEAD_ENDS, before))
    asked = re.search(rf"\b(?:{_CUE})\b", before, re.IGNORECASE)
    after_cue = [mark for mark in marks if mark.start() >= (asked.end() if asked else 0)]
    after_cue = after_cue or [mark for mark in marks if mark[0] == ":"]
    if after_cue:
        mark = next((mark for mark in after_cue if mark[0] == ":"), after_cue[0])
        lead, rest = before[: mark.start()], before[mark.end() :]
        short = all(len(item.split()) <= 4 for item in re.split(r",(?!\d)", rest))
        options = listed(rest) if short and re.search(r",(?! ?\d)", rest) else [rest]
    else:
        start = _parallel_start(before, last, asked.start() if asked else 0)
        lead, options = before[:start], [before[start:]]
    if asked and not after_cue:  # "fewer German or fewer English people"
        last = last.removeprefix(f"{asked[0]} ")
    options = [_PREPOSITION.sub("", option.strip(" ,:")) for option in (*options, last)]
    if len(options) < 2 or not all(map(content_stems, options)):
        raise Rejected("empty_argument")
    return lead, options


def compare(question: str, measure: str) -> Node:
    """`measure` is "date", "num" or "count"."""
    lead, options = split_options(question)
    if has(f"{MORE}|{LESS}|before|after", options[0]) and len(options[0].split()) == 1:
        raise Rejected("options_are_directions")
    low, high = (EARLIER, LATER) if measure == "date" else (f"{LESS}|{LEAST}", f"{MORE}|{MOST}")
    cues = re.findall(rf"\b(?:({low})|{high})\b", lead, re.IGNORECASE)
    if not cues:
        raise Rejected("no_direction")
    if has(r"not|\w+n't" if measure == "date" else NEGATED, lead):
        raise Rejected("no_direction")
    module = f"{measure}-compare-{'lt' if cues[-1] else 'gt'}"
    # Options are stored in reverse, as the paper has them. More than two play a knockout.
    winner, *others = map(find, options)
    if len(others) > 3:
        raise Rejected("too_many_options")
    for option in others:
        winner = call(module, option, winner)
    return call("spans", winner)


def _parallel_start(before: str, last: str, cue: int) -> int:
    """Where the first option starts, in "Were more people in Leeds or in York?"."""
    echo = re.compile(rf"\b{re.escape(last.split()[0])}\b", re.IGNORECASE)
    if echoes := list(echo.finditer(before, cue + 1)):
        return echoes[-1].start()
    openers = list(re.compile(rf"\b(?:{_OPENS_AN_OPTION}) ", re.IGNORECASE).finditer(before, cue))
    if not openers:
        raise Rejected("not_two_options")
    size = len(last.split())
    return min((o.end() for o in openers), key=lambda at: abs(len(before[at:].split()) - size))
