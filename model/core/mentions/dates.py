"""Dates in text."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from model.core.mentions.notation import CURRENCY, DASH, MONTHS, UNITS, legible, pattern

UNKNOWN = -1
CONTEXT_CHARS = 40  # how far back a cue such as "in" is looked for
SAME_ERA_YEARS = 100  # a year this near to the last one BC is BC too


class Date(NamedTuple):
    """44 BC is the year -44. Since -1 is `UNKNOWN` and no year is 0, 1 BC is stored as 0."""

    year: int = UNKNOWN
    month: int = UNKNOWN
    day: int = UNKNOWN

    @property
    def astronomical_year(self) -> int:
        """A known year on the scale where subtraction works: 1 BC is 0, and 2 BC is -1."""
        return self.year + (self.year < 0)

    def __str__(self) -> str:
        month = MONTHS[self.month - 1] if self.month != UNKNOWN else UNKNOWN
        year = self.year if self.year > 0 or self.year == UNKNOWN else f"{-self.year or 1} BC"
        return " ".join(str(part) for part in (self.day, month, year) if part != UNKNOWN)


class DateMention(NamedTuple):
    start: int
    end: int
    value: Date


Match = re.Match[str]
_Reader = Callable[[Match], list[DateMention]]

_ABBREVIATIONS = [month[:3].lower() for month in MONTHS]
_ALSO_VERBS = ("may", "march", "mar")
_FULL_MONTH = "|".join(MONTHS)
_ANY_MONTH = rf"{_FULL_MONTH}|(?:sept|{'|'.join(_ABBREVIATIONS)})\b\.?"
_MONTH = f"(?P<month>{_ANY_MONTH})"
_DAY_NUMBER = r"(?:3[01]|[12]\d|0?[1-9])"
_DAY = rf"(?P<day>{_DAY_NUMBER})(?:st|nd|rd|th)?"
_OTHER_DAY = rf"(?P<other>{_DAY_NUMBER}(?:st|nd|rd|th)?)"
_TO = rf"(?: ?(?:{DASH}|/) ?|,? (?:to|and|or|until|till|through|&) (?:the )?)"
_ERA = r"(?P<era>bce?|b\.c(?:\.e)?\.?|a\.d\.?|c\.e\.?|(?-i:AD|CE))"
_ERA_YEAR = r"(?:[1-9]\d?,\d{3}|[1-9]\d{0,4})"
_MODERN = r"(?:1\d|20)\d\d"

_MEASURE = (
    rf"%|\+| ?{CURRENCY}(?! ?\d)"
    rf"|(?: |-)?(?:{UNITS}|per ?cent|[mb]illion|strong|man|foot|met(?:er|re)|ton|USD|EUR|GBP)\b"
)
_COUNTED = (
    "men|women|people|children|persons|soldiers|troops|infantry|cavalry|horse|foot|militia|police"
    "|personnel|aircraft|cattle|sheep|livestock|dead|killed|wounded|injured|missing|years|per"
    "|staff|crew|died|were (?:killed|wounded|captured)|of (?:them|whom|these)"
)
_NOT_PLURAL = (
    r"\w*(?:ss|us|is)|w?as|has|its|whereas|towards|(?:on|after)wards|perhaps|shows|marks|reports"
    "|includes|indicates|says|states|estimates|figures|seasons|elections|playoffs|censuses|series"
    "|finals|games|olympics|levels|prices|statistics|results|floods|riots|attacks|rankings"
)
_NOT_A_MODIFIER = "the|an?|and|or|to|of|in|on|at|by|as|for|with|when|his|her|its|their|was|had|saw"
_PEOPLES = "(?:[ci]ans|mans|iards|ites|men)"  # Romans, Spaniards, Frenchmen
# What follows a quantity: a unit, or what is counted.
_QUANTITY = (
    rf"(?:{_TO}\d[\d,]{{1,8}}\d)?(?:{_MEASURE}"
    rf"| (?:(?!(?:{_NOT_A_MODIFIER})\b)[a-z]+ )?(?:men|soldiers|troops|people)\b"
    rf"| (?:{_COUNTED}|(?!(?:{_NOT_PLURAL})\b)(?-i:[a-z]{{3,}}s|[A-Z][a-z]+{_PEOPLES}))\b)"
)
_YEAR = (
    rf"(?:(?-i:AD|A\.D\.) (?=\d)|(?={_ERA_YEAR} ?(?:b\.?c|a\.?d|c\.?e)\.?e?\b)"
    rf"|(?={_MODERN}\b(?!{_MEASURE}))|(?=[1-9]\d{{2,3}}\b(?!{_QUANTITY})))"
    rf"(?P<year>{_ERA_YEAR})(?: ?{_ERA})?"
)
_OF_YEAR = rf"(?:, ?| (?:of )?|-){_YEAR}"
_AND_YEAR = f"(?:{_OF_YEAR})?"

_IS_MEASURE = pattern(rf"(?:{_TO}\d{{4}})?(?:{_MEASURE})")
_IS_QUANTITY = pattern(_QUANTITY)
_LABEL = pattern(r"\b(?:suite|room|apartment|unit|box|route|highway|flight|page|resolution) $")
_STREET = pattern(
    r"(?-i:(?: [A-Z][a-z]*\.?){1,3} (?:Street|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Drive))\b"
)
_ROUGHLY = pattern(r"\b(?:about|around|over|roughly|approximately|at least|than|up to|with) $")
_NAMED_PLURAL = pattern(rf" (?!(?:{_NOT_PLURAL})\b)(?-i:[A-Z][a-z]{{2,}}(?:s|ese))\b(?!')")
_BEFORE_QUANTITY = pattern(
    rf"(?:{CURRENCY}\s?|#|\bno\. |\b(?:USD|EUR|GBP|per|some|nearly|almost|an estimated|lost|killed"
    r"|numbered|numbering|totall?ing|result(?:ed|ing) in) "
    r"|\ban? (?:\w+ )?(?:army|force|total|population|garrison|crowd|fleet|strength|capacity) of )$"
)
_BEFORE_YEAR = pattern(
    r"(?:\b(?:in|since|until|till|during|before|year|early|late|circa|the|an?|his|her|its|their"
    r"|spring|summer|autumn|fall|winter|end)(?: of)? |\bmid-|\("
    r"|(?-i:\b(?:By|From|After|Between|Act of)) )"
    rf"(?:{_MODERN}{_TO})?$"
)
_BEFORE_EARLY_YEAR = pattern(
    r"\b(?:(?<!\b1\s)(?<!\bone\s)(?<!ulted\s)(?<!ulting\s)in |(?:since|until|till|year|circa) "
    r"|(?:ca?|[bdr])\. ?|(?:reigned|ruled|king|emperor|pope|lasted) (?:from|between) "
    r"|(?:spring|summer|autumn|winter) of |(?-i:By) )$"
)
_AFTER_EARLY_YEAR = pattern(
    r" ?(?:[.,;:)]|$)| (?:the|an?|and|or|to|by|at|as|when|after|with|but|he|she|it|they|there|was"
    r"|his|her|under|following|during|aged|from|for|before|until|on|that|while)\b"
    # A name that does something, as in "in 843 Charles was crowned".
    r"|(?: (?-i:[A-Z])\w*){1,3}(?:, who| the| of| was| had| became| took| \w+ed)\b"
)
_BEFORE_MONTH = pattern(
    r"\b(?:(?:in|by|from|to|until|till|since|between|during|through|before|after|early|late|last"
    r"|next|that|following|(?:end|start|beginning|middle|months?) of) |mid(?: |-))$"
)
_IN = pattern(r"\bin $")
_NAME_GOES_ON = pattern(r" (?-i:[A-Z][a-z])")
_LINK = pattern(_TO)
_COMMA = pattern(", ")
_ON = pattern(r"\b(?:on|from|until|since) (?:the )?$")
_AD = pattern(r"(?<![a-z])(?:a\.?d|c\.?e)\b")
_MONTH_AND = pattern(rf"\b(?:{_FULL_MONTH}){_TO}$")
_SHORT_YEAR = pattern(rf"(?:{DASH} ?|/)(\d\d?)\b(?![-/.,:]\d|{_MEASURE})")


def find_dates(text: str) -> list[DateMention]:
    """In order, and no two overlap. Each end of a range is a mention, and has the shared fields."""
    remaining = text = legible(text)
    found: list[DateMention] = []

    def take(read: _Reader, match: Match) -> str:
        mentions = read(match)
        found.extend(mentions)
        return "\0" * len(match[0]) if mentions else match[0]

    for form, read in _FORMS:
        remaining = form.sub(partial(take, read), remaining)
    return _with_eras(text, _with_shared_years(text, sorted(found)))


def parse_date(text: str) -> Date | None:
    """The date that an answer gives, if just one. "843" and "May" need no cue here."""
    found = find_dates(f"in {text}")
    return found[0].value if len(found) == 1 else None


def _follows(cue: re.Pattern[str], text: str, at: int) -> bool:
    return cue.search(text, max(at - CONTEXT_CHARS, 0), at) is not None


def _year(digits: str, era: str | None = None) -> int:
    year = int(digits.replace(",", ""))
    return year if not era or era[0] not in "bB" else -year if year > 1 else 0


def _month(name: str) -> int:
    return 1 + _ABBREVIATIONS.index(name[:3].lower())


def _calendar_date(match: Match) -> list[DateMention]:
    """A date with a named month, and any other day that shares it: "5-7 March", "March 5-7"."""
    fields, text = match.groupdict(), match.string
    year = _year(match["year"], match["era"]) if match["year"] else UNKNOWN
    date = Date(year, _month(match["month"]), int(fields.get("day", UNKNOWN)))
    counts = year == UNKNOWN and match[0][-1].isdigit() and _IS_QUANTITY.match(text, match.end())
    if year == UNKNOWN and (
        (match["month"] in _ALSO_VERBS and not _follows(_ON, text, match.start()))
        or (counts and _follows(_IN, text, match.start()))  # "in May 30 men died"
    ):
        return []
    if not fields.get("other"):
        return [DateMention(*match.span(), date)]
    other = date._replace(day=int(match["other"].lower().rstrip("stndrh")))
    if match.start("other") < match.start("day"):
        first = DateMention(*match.span("other"), other)
        second = DateMention(match.start("day"), match.end(), date)
    else:
        first = DateMention(match.start(), match.end("day"), date)
        second = DateMention(match.start("other"), match.end(), other)
    doubtful = counts and text[second.start - 1].isspace()  # "on May 5 and 20 men fell"
    return [first, second] if first.value < second.value and not doubtful else []


def _numeric_date(match: Match) -> list[DateMention]:
    """Where day and month could be either way round, only the year is sure."""
    year, month, day = (int(match[field]) for field in ("year", "month", "day"))
    if match.start("year") > match.start():
        if month > 12 or match["mark"] == ".":
            month, day = day, month
        elif day <= 12 and day != month:
            month = day = UNKNOWN
    return [DateMention(*match.span(), Date(year, month, day))] if month <= 12 else []


def _era_years(match: Match) -> list[DateMention]:
    """In "264-146 BC", the era is that of both years."""
    date = Date(_year(match["year"], match["era"]))
    last = DateMention(match.start("year"), match.end(), date)
    if not match["other"]:
        return [last]
    other = Date(_year(match["other"], match["era"]))
    return [DateMention(*match.span("other"), other), last] if other < date else [last]


def _plain_year(match: Match) -> list[DateMention]:
    return [DateMention(*match.span(), Date(_year(match["year"])))]


def _bare_year(match: Match) -> list[DateMention]:
    """Digits that their surroundings show to be a year. An early one may open a range."""
    text, (start, end), year = match.string, match.span("year"), int(match["year"])
    if _follows(_BEFORE_QUANTITY, text, start) or _IS_MEASURE.match(text, end):
        return []
    if _follows(_LABEL, text, start) and not _SHORT_YEAR.match(text, end):
        return []
    names = _follows(_ROUGHLY, text, start) and _NAMED_PLURAL.match(text, end)  # "over 1200 Turks"
    counts = names or _IS_QUANTITY.match(text, end) or _STREET.match(text, end)
    found = [DateMention(start, end, Date(year))]
    if 1000 <= year < 2100:
        return found if not counts or _follows(_BEFORE_YEAR, text, start) else []
    if match["other"]:
        found.append(DateMention(*match.span("other"), Date(int(match["other"]))))
    stands_alone = _AFTER_EARLY_YEAR.match(text, match.end())
    cued = _follows(_BEFORE_EARLY_YEAR, text, start)
    return found if cued and stands_alone and not counts else []


def _bare_month(match: Match) -> list[DateMention]:
    """Only a candidate: `_with_shared_years` drops it unless something shows it to be a month."""
    return [DateMention(*match.span(), Date(month=_month(match[0])))]


def _with_shared_years(text: str, mentions: list[DateMention]) -> list[DateMention]:
    """Completes "from May to August 2017" and "1521-26", and drops the May of "Theresa May"."""
    kept: list[DateMention] = []
    for start, end, date in reversed(mentions):
        bare = date.year == date.day == UNKNOWN
        later = kept[-1].value if kept else Date()
        joints = (_LINK, _COMMA) if bare else (_LINK,)
        linked = later.month != UNKNOWN and any(
            joint.fullmatch(text, end, kept[-1].start) for joint in joints
        )
        if linked and date.year == UNKNOWN and abs(later.year) > 2:
            new_year_between = date.month > later.month
            date = date._replace(year=later.year - new_year_between)
        if bare and not linked and not _is_month(text, start, end):
            continue
        short = _SHORT_YEAR.match(text, end) if date.year >= 100 else None
        if short and not (kept and kept[-1].start < short.end()):
            kept += _range_end(date, short)
        kept.append(DateMention(start, end, date))
    return kept[::-1]


def _is_month(text: str, start: int, end: int) -> bool:
    if text[start:end].title() not in MONTHS:  # "Jan" is more often a person
        return False
    if _follows(_IN, text, start):
        return True
    cued = _follows(_BEFORE_MONTH, text, start) or _follows(_MONTH_AND, text, start)
    return cued and text[start:end] not in _ALSO_VERBS and not _NAME_GOES_ON.match(text, end)


def _range_end(first: Date, short: Match) -> list[DateMention]:
    """The 26 of "1521-26". It passes into the next century only narrowly, as in "1998-02"."""
    unit = 10 ** len(short[1])
    gap = (int(short[1]) - first.year) % unit
    rolls_over = first.year % unit + gap >= unit
    if not gap or (rolls_over and gap > unit // 5):
        return []
    return [DateMention(*short.span(1), Date(first.year + gap))]


def _with_eras(text: str, mentions: list[DateMention]) -> list[DateMention]:
    """After "in 218 BC", a plain "in 216" is BC too."""
    found, last_bc = [], 0
    for start, end, date in mentions:
        near = last_bc and date.year > 1 and abs(date.year + last_bc) <= SAME_ERA_YEARS
        if near and not _AD.search(text, start, end):
            date = date._replace(year=-date.year)
        last_bc = last_bc if date.year == UNKNOWN else min(date.year, 0)
        found.append(DateMention(start, end, date))
    return found


# Fullest first: text that one form has taken is not offered to the next.
_FORMS: list[tuple[re.Pattern[str], _Reader]] = [
    (pattern(rf"(?<!\w)(?<!\d[.,:]){form}(?!\w|(?<=\d)[.,]\d)"), read)
    for form, read in (
        (
            rf"(?P<year>{_MODERN})[-/.](?P<month>1[0-2]|0?[1-9])[-/.](?P<day>{_DAY_NUMBER})"
            r"(?:T[\d:]{5,8}Z?)?",
            _numeric_date,
        ),
        (
            rf"(?P<month>{_DAY_NUMBER})(?P<mark>[-/.])(?P<day>{_DAY_NUMBER})(?P=mark)"
            rf"(?P<year>{_MODERN})",
            _numeric_date,
        ),
        (rf"{_OTHER_DAY}{_TO}{_DAY} (?:of )?{_MONTH}{_AND_YEAR}", _calendar_date),
        (rf"{_DAY}(?: (?:of )?|-(?=\w+-)){_MONTH}{_OF_YEAR}", _calendar_date),
        (rf"{_MONTH} {_DAY}{_TO}{_OTHER_DAY}(?! (?:{_ANY_MONTH})){_AND_YEAR}", _calendar_date),
        (rf"{_MONTH}(?: (?:the )?|-){_DAY}{_OF_YEAR}", _calendar_date),
        (rf"{_MONTH}{_OF_YEAR}", _calendar_date),
        (rf"{_DAY}(?: (?:of )?|-(?!\w+\.? \d)){_MONTH}{_AND_YEAR}", _calendar_date),
        (rf"{_MONTH} (?:the (?=\d+[a-z]))?{_DAY}{_AND_YEAR}", _calendar_date),
        (rf"(?:(?P<other>{_ERA_YEAR}){_TO})?(?P<year>{_ERA_YEAR})s? ?{_ERA}", _era_years),
        (r"(?-i:AD|A\.D\.|CE) (?P<year>[1-9]\d{0,3})", _plain_year),
        (r"(?P<year>(?:1\d|20|(?<=\bthe\s)[1-9])\d0)'?s", _plain_year),
        (r"(?<=\bthe\syear\s)(?P<year>[1-9]\d?)", _plain_year),
        (rf"(?:FY)?(?P<year>{_MODERN})", _bare_year),
        (rf"(?P<year>2?[1-9]\d\d)(?:{_TO}(?P<other>[1-9]\d\d))?", _bare_year),
        (_MONTH, _bare_month),
    )
]
