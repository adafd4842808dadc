"""Reading the scoring plays of a football report."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from model.core.text import Span, plain, sentences

FIELD_GOAL, PASS, RUN, OTHER_TOUCHDOWN = "field goal", "pass", "run", "other touchdown"
TOUCHDOWNS = (PASS, RUN, OTHER_TOUCHDOWN)
POINTS = "points"  # as a kind that is whole: every score was worth the usual 3 or 7

# Capitalised words that are no part of a player's name.
_NOT_A_PLAYER = (
    "Arizona|Atlanta|Baltimore|Buffalo|Carolina|Chicago|Cincinnati|Cleveland|Dallas|Denver|Detroit"
    r"|Green Bay|Bay|Houston|Indianapolis|Jacksonville|Kansas|City|Miami|Minnesota|New|England|York"
    r"|Orleans|Oakland|Philadelphia|Pittsburgh|San|Diego|Francisco|Seattle|St|Louis|Tampa|Tennessee"
    "|Washington|Cardinals|Falcons|Ravens|Bills|Panthers|Bears|Bengals|Browns|Cowboys|Broncos|Lions"
    "|Packers|Texans|Colts|Jaguars|Jags|Chiefs|Dolphins|Vikings|Patriots|Pats|Saints|Giants|Jets"
    "|Raiders|Eagles|Steelers|Chargers|Seahawks|Niners|Rams|Buccaneers|Bucs|Titans|Redskins|Oilers"
    "|The|A|In|After|Afterwards|Then|They|He|However|Later|But|And|Kicker|Quarterback|Rookie"
)
_WORD = rf"(?!(?:{_NOT_A_PLAYER})\b)(?:(?:[A-Z]\. ?){{1,2}}(?= )|[A-Z]'?[A-Za-z-]*[a-z])"
NAME = rf"(?<![\w'-]){_WORD}(?: {_WORD}){{0,2}}"
ROLE = r"(?:(?:[A-Z]{1,2}|rookie|backup|wide|tight|end|running|\w*back|receiver|\w*kicker) ){0,3}"
TOUCHDOWN = "(?:touchdown|TD)"
_YARDS = r"\d{1,3}[- ]yard"
_LENGTHS = rf"(?P<yards>{_YARDS}(?:(?:,|,? and) (?:an? )?{_YARDS})*)"

_PLAYS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (FIELD_GOAL, rf"{_LENGTHS} (?:(?P<by>{NAME}) )?(?:field goal|FG)s?"),
        (FIELD_GOAL, r"field goals? (?:of|from) (?P<yards>\d\d(?:(?:,|,? and) \d\d)*) yards"),
        (PASS, rf"{_LENGTHS} {TOUCHDOWN} (?:pass(?:es)?|catch|reception|strike|throw|toss)"),
        (PASS, rf"{_LENGTHS} pass(?: (?:to|from) {ROLE}{NAME}){{0,2}} for a {TOUCHDOWN}"),
        (RUN, rf"{_LENGTHS} (?:{TOUCHDOWN} (?:runs?|rush|scramble)|rushing {TOUCHDOWN})"),
        (RUN, rf"{_LENGTHS} run(?: by {ROLE}{NAME})? for a {TOUCHDOWN}"),
        (
            OTHER_TOUCHDOWN,
            rf"return(?:ed|ing) (?:[\w'.-]+ ){{1,5}}(?P<yards>\d+) yards for a {TOUCHDOWN}",
        ),
    )
]
_DIGITS = re.compile(r"\d+")
_MISSED = re.compile(r"miss|block|attempt|\btry\b|wide (?:left|right)|no good|fail|nullif")
_SUBJECT = re.compile(
    rf"(?P<name>{NAME})(?:'s?)? (?:(?:would )?(?!and |to |by |with |from )(?P<verb>[a-z]+) )?"
    r"(?:(?:in|on|for|with) )?(?:(?:an?|the|another) )?(?:[a-z-]+ing )?$"
)
_CONNECTION = re.compile(
    rf"(?P<by>{NAME}) (?:would )?(?:found|find\w*|hit\w*|(?:hook\w* up|connect\w*) with) {ROLE}"
    rf"(?P<to>{NAME})(?: again)? (?:on|for|with) an? $"
)
_CREDIT = re.compile(rf" (?P<role>by|from|to) {ROLE}(?P<name>{NAME})")
_QUARTERS = {"first": 1, "1st": 1, "opening": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
PERIOD = re.compile(
    r"(?P<over>scoreless )?\b(?P<nth>first|1st|opening|second|2nd|third|3rd|fourth|4th|final)"
    r"[ -](?P<unit>quarter|period|half)|(?<!into )(?<!to )(?<!force )(?<!forcing )\bovertime",
    re.IGNORECASE,
)


class Period(NamedTuple):
    """0 where the report does not say. Overtime is half 3 and quarter 5."""

    half: int = 0
    quarter: int = 0


@dataclass(frozen=True)
class Play:
    kind: str
    yards: int  # 0 where the report does not say
    by: str  # the kicker, passer or runner, as the report names them there; may be empty
    to: str  # a pass's receiver
    period: Period
    place: Span  # of its yards, or else of a word that no other play has
    team: tuple[str, ...] = ()  # its nickname and its city, if they are known
    team_as_named: str = ""  # the last of its names before the play

    @property
    def scorer(self) -> str:
        return self.to if self.kind == PASS else self.by


class Report(NamedTuple):
    plays: list[Play]  # in the passage's order
    whole: set[str]  # the kinds of which no mention went unread


def is_football(passage: str) -> bool:
    return re.search("touchdown|field goal|interception", passage, re.IGNORECASE) is not None


def read_report(passage: str) -> Report:
    text, period = plain(passage), Period()
    plays: list[Play] = []
    unread = ""
    for start, end in sentences(text):
        sentence = text[start:end]
        marks = [(mark.start(), read_period(mark)) for mark in PERIOD.finditer(sentence)]
        found = [(m, kind) for kind, pattern in _PLAYS for m in pattern.finditer(sentence)]
        rest = sentence
        for match, kind in sorted(found, key=lambda pair: pair[0].start()):
            if _MISSED.search(sentence):
                continue
            rest = rest.replace(match[0], "")
            earlier = [named for at, named in marks if at < match.start()]
            when = earlier[-1] if earlier else marks[0][1] if marks else period
            by, to = read_players(match, kind)
            plays += [
                Play(kind, int(yards[0]), by, to, when, yards.span())
                for yards in _DIGITS.finditer(text, *(start + at for at in match.span("yards")))
            ]
        period = marks[-1][1] if marks else period
        unread += rest
    whole = set() if re.search("field goal|FG|yarder", unread, re.IGNORECASE) else {FIELD_GOAL}
    if not re.search(rf"{TOUCHDOWN}|yarder|yard (?:pass|run|score)|yards out|end zone", unread):
        whole.update(TOUCHDOWNS)
    return Report(plays, whole)


def read_period(mark: re.Match[str]) -> Period:
    if not mark["nth"]:
        return Period(3, 5)
    nth = _QUARTERS.get(mark["nth"].lower(), 4) + bool(mark["over"])
    return Period(min(nth, 2)) if mark["unit"].lower() == "half" else Period((nth + 1) // 2, nth)


def read_players(match: re.Match[str], kind: str) -> tuple[str, str]:
    before = match.string[: match.start()]
    credits: dict[str, str] = {}
    at = match.end("yards") if " for a " in match[0] else match.end()
    at += len(" pass") * match.string.startswith(" pass", at)
    at += len(" run") * match.string.startswith(" run ", at)
    while credit := _CREDIT.match(match.string, at):
        credits["to" if credit["role"] == "to" else "by"], at = credit["name"], credit.end()
    if kind == PASS and (connection := _CONNECTION.search(before)):
        return connection["by"], connection["to"]
    subject = _SUBJECT.search(before)
    name = subject["name"] if subject else ""
    if kind != PASS:
        return match.groupdict().get("by") or credits.get("by") or name, ""
    caught = re.search("caught|catch|reception|haul", (subject[0] if subject else "") + match[0])
    if caught or "by" in credits:
        return credits.get("by", ""), credits.get("to", name)
    threw = "to" in credits or (subject and re.match("thr[eo]w|complet", subject["verb"] or ""))
    return name if threw else "", credits.get("to", "")
