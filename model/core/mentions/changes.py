"""Which way a question counts a change, and which of two figures is the earlier one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from model.core.mentions.dates import UNKNOWN, find_dates
from model.core.mentions.notation import pattern
from model.core.mentions.quantities import Quantity
from model.core.mentions.units import MONEY
from model.core.text import Span, sentences

Time = tuple[Any, Any]  # a kind of clue, and a place in its order

_RISE = (
    r"increas\w+|ris(?:e[sn]?|ing)|(?-i:rose)|gr[oe]w(?:s|n|th|ing)?|(?:gain|climb|jump|expand)\w*"
    r"|improv\w+|rais(?:e[sd]?|ing)|surg(?:e[sd]?|ing)|(?<!\bma[kd]e\s)up(?! to)"
)
_FALL = (
    r"(?:decreas|declin|reduc|plung|tumbl)\w+|(?<!\bin\sthe\s)fall(?:s|en|ing)?|fell|cut"
    r"|(?:drop|slip|dip)(?:s|ped|ping)?|shr[iau]nk\w*|slid(?:e|ing)?|(?<!\bshut\s)down"
)
_WAY = rf"(?:(?P<rise>{_RISE})|(?P<fall>{_FALL}))"
# "Did the increase pass?" is about no change.
_DIRECTION = pattern(
    rf"(?<!-)\b(?:(?<!\bdid\sthe\s)|(?=\w+ (?:in|of)\b))"
    rf"(?:{_WAY}|chang(?:e[sd]?|ing))\b(?!-)(?P<of>(?= (?:in|of)\b))?"
)
_EITHER = pattern(rf"\b(?:{_RISE}|{_FALL})(?: or |\s?[/(]\W*)(?:{_RISE}|{_FALL})\b")
_GAP = pattern(r"\b(?:than|difference|more|fewer|less)\b")

_ROUGHLY = rf"(?:(?:about|around|over|nearly|almost|just|only) )?(?:(?:{MONEY})\s?)?$"
_FROM = pattern(rf"\bfrom (?:an? (?:\w+ ){{1,2}}of )?{_ROUGHLY}")
_CHANGED_BY = pattern(rf"\b{_WAY}(?:(?: \w+){{0,3}} by| of)? {_ROUGHLY}")
_AS_A_CHANGE = pattern(rf"\S*(?: \w+)? (?:{_WAY}|more|fewer|less|higher|lower)\b(?! from| to)")
_CLAUSE_END = pattern(
    r"[,;:](?!\d)|\b(?:and|but|while|whereas|from|to|compared|against|versus|vs|than|then)\b"
    r"|\b(?:before|after) (?=\w+ing)"
)
_CYCLES = [
    names.split()
    for names in (
        "first second third fourth",
        "monday tuesday wednesday thursday friday saturday sunday",
        "spring summer autumn winter",
        "morning noon afternoon evening",
    )
]
_PERIODS = {
    name: (kind, at) for kind, names in enumerate(_CYCLES) for at, name in enumerate(names, 1)
}
_SPELL = "year|quarter|month|week|day|season|round|election|census"
_PERIOD = pattern(rf"\b(?:{'|'.join(_PERIODS)}|(?:[QH]|(?:{_SPELL}) )(\d\d?))\b")
# By how far from the present each puts a figure. The first that a clause has decides.
_TENSES = {
    -2: pattern(
        rf"\b(?:earlier|ago|previous(?:ly)?|prior|(?:{_SPELL}) before|before that|used to|had been"
        r"|(?:former|original|initial)(?:ly)?|at first|old|start(?:ed)?|beg[ai]n|before$)\b"
    ),
    -1: pattern(rf"\b(?:last (?:{_SPELL})|yesterday|compared|against|versus|vs|opened)\b"),
    1: pattern(rf"\b(?:now|today|this (?:{_SPELL})|current(?:ly)?|new|{_WAY}(?: \w+)? to)\b"),
    2: pattern(r"\b(?:later|then|next|following|afterwards?|end(?:ed)?|closed|will)\b"),
}


def find_direction(question: str) -> str:
    """Whether it asks for a "rise", a "fall" or a "change". Empty for a gap, or for no change."""
    found = list(_DIRECTION.finditer(question))
    if not found or _GAP.search(question):
        return ""
    # "The fall in growth" and "did growth fall" both ask for a fall.
    word = next((match for match in found if match["of"] is not None), found[-1])
    return "change" if _EITHER.search(question) else _way(word) or "change"


def stated_direction(text: str, figure: Quantity) -> str:
    """Whether the text gives the figure as a "rise" or a "fall", as "fell by 30" does."""
    before = _CHANGED_BY.search(text, max(figure.start - 60, 0), figure.start)
    word = before or _AS_A_CHANGE.match(text, figure.end)
    return _way(word) or "change" if word else ""


def is_level(text: str, figure: Quantity, others: Iterable[Quantity]) -> bool:
    """Whether its sentence has it at another time as well, and does not give it as a change."""
    start, end = _sentence(text, figure)
    return not stated_direction(text, figure) and any(
        start <= other.start < end
        and (other.unit, bool(other.scale)) == (figure.unit, bool(figure.scale))
        and not any(first <= other.start < last for first, last in _dates(text))
        and is_later(text, figure, other) is not None
        for other in others
    )


def is_later(text: str, first: Quantity, second: Quantity) -> bool | None:
    """Whether the first figure is of a later time than the second, if the text tells."""
    for (kind, ours), (other, theirs) in zip(
        _times(text, first), _times(text, second), strict=True
    ):
        if kind == other and ours != theirs:
            return bool(ours > theirs)
    return None


def _way(word: re.Match[str]) -> str:
    return "rise" if word["rise"] else "fall" if word["fall"] else ""


def _times(text: str, figure: Quantity) -> list[Time]:
    """What each kind of clue says of a figure's time, the surest first."""
    clause = text[slice(*_clause(text, figure))].strip(" .,;")
    periods = {
        match.span(): (0, int(match[1])) if match[1] else _PERIODS[match[0].lower()]
        for match in _PERIOD.finditer(text)
    }
    return [
        (None, not _FROM.search(text, max(figure.start - 40, 0), figure.start)),
        _nearest(text, figure, _dates(text)),
        _nearest(text, figure, periods),
        (None, next((tense for tense, words in _TENSES.items() if words.search(clause)), 0)),
    ]


@lru_cache(maxsize=16)  # a passage's questions come together
def _dates(text: str) -> dict[Span, Time]:
    return {(start, end): (date.year == UNKNOWN, date) for start, end, date in find_dates(text)}


def _nearest(text: str, figure: Quantity, times: dict[Span, Time]) -> Time:
    """The time that follows a figure in its clause, or else the last one before it."""
    start, end = _sentence(text, figure)
    listed = [time for (at, _), time in times.items() if start <= at < end]
    if "respectively" in text[start:end] and len(listed) == 2:
        return listed[text[: figure.start].rstrip("$£€ ").endswith(" and")]
    end = _clause(text, figure)[1]
    after = [time for (at, _), time in times.items() if figure.end <= at < end]
    before = [time for (_, at), time in times.items() if at <= figure.start]
    return (after[:1] or before[-1:] or [(None, None)])[0]


def _sentence(text: str, figure: Quantity) -> Span:
    return next(span for span in sentences(text) if figure.start < span[1])


def _clause(text: str, figure: Quantity) -> Span:
    """It begins where that of the figure before it ends."""
    start, end = _sentence(text, figure)
    last_digit = max(text.rfind(digit, start, figure.start) for digit in "0123456789")
    opening = _CLAUSE_END.search(text, last_digit, figure.start) if last_digit >= 0 else None
    ending = _CLAUSE_END.search(text, figure.end, end)
    return opening.start() if opening else start, ending.start() if ending else end
