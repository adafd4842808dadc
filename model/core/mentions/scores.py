"""What a report says of a game's score: a stated one such as "21-17", and football's plays."""

import re
from typing import NamedTuple

from model.core.mentions.notation import DASH
from model.core.mentions.quantities import NumberMention

TOUCHDOWN = 7  # with the extra point, which reports seldom mention

_SCORE = re.compile(rf"(?<![\w.,/-])(\d{{1,3}}) ?{DASH} ?(\d{{1,3}})(?![\w%/-]|[.,]\d)")
# "They improved to 4-3" and "a 4-3 record" count a season's games.
_BEFORE_A_RECORD = re.compile(
    r"\b(?:(?:improv|f[ae]ll|drop|mov|went|slip|climb)\w*(?: \w+){0,2} to"
    r"|record (?:of|to|at)|season(?: at| with an?)?) $"
)
_AFTER_A_RECORD = re.compile(r" (?:record|start|season|on the (?:season|year))\b")
_PLAY = re.compile(
    r"\b(?:(?P<kick>field ?goal|fg)|(?P<safety>safety)|touch ?down|td)s?\b", re.IGNORECASE
)
_POINTS = {"kick": 3, "safety": 2, None: TOUCHDOWN}


class Score(NamedTuple):
    start: int
    end: int
    margin: int
    total: int


def find_scores(text: str) -> list[Score]:
    return [
        Score(*match.span(), abs(int(match[1]) - int(match[2])), int(match[1]) + int(match[2]))
        for match in _SCORE.finditer(text)
        if not _BEFORE_A_RECORD.search(text, max(match.start() - 50, 0), match.start())
        if not _AFTER_A_RECORD.match(text, match.end())
    ]


def find_plays(text: str) -> list[NumberMention]:
    """Each word for a scoring play, with the points that such a play brings."""
    return [NumberMention(*play.span(), _POINTS[play.lastgroup]) for play in _PLAY.finditer(text)]
