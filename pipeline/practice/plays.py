"""Reading the scoring plays of a football report."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from model.core.mentions import parse_number
from model.core.mentions.scores import find_plays
from model.core.text import Span, plain, sentences
from pipeline.practice import play_wordings as words
from pipeline.practice.play_wordings import FIELD_GOAL, NAME, PASS, ROLE, TOUCHDOWNS
from pipeline.practice.teams import Team, last_named, teams_of

POINTS = "points"  # as a kind that is whole: every score was worth the usual 3 or 7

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
_PERIOD = re.compile(
    r"(?P<over>scoreless )?\b(?P<nth>first|1st|opening|second|2nd|third|3rd|fourth|4th|final)"
    r"[ -](?P<unit>quarter|period|half)|(?<!into )(?<!to )(?<!force )(?<!forcing )\bovertime",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"&#160;|&#821[12];|\([^()]*(?:point|PAT|conversion)[^()]*\)")
_NOUN = re.compile(r"\b(?:field|goal|FG|touchdown|TD|pass|run)(?:e?s)?\b")
_DOER = re.compile(rf"({NAME}) (?:would |managed to )?(?:[a-z]+ ){{1,3}}(?:an? )?$")
_BY = re.compile(rf" (?:by|from) {ROLE}({NAME})")
_JUST_AFTER = re.compile(r"[^,;]{0,45}\b(?:in|of|into|end|start|open|out) the $")
_BREAK = re.compile(r"(?:at|into) (?:half-?time|the half\b)|half-?time (?:lead|score)")
_ODD_POINTS = re.compile(r"safety|conver|PAT|extra.point|(?:two|2).point|kick (?:fail|block)")

Told = tuple[re.Match[str], str]  # the words, and the kind of play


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
    team: Team = ()  # empty where it is not known
    team_as_named: str = ""  # the last of its names before the play

    @property
    def scorer(self) -> str:
        return self.to if self.kind == PASS else self.by


class Report(NamedTuple):
    plays: list[Play]  # in the passage's order
    whole: set[str]  # the kinds of which no mention went unread


def read_report(passage: str, hard: bool = True) -> Report:
    """Without `hard`, a kind is whole only where each of its plays has its length in digits."""
    text = _ASIDE.sub(lambda aside: " " * len(aside[0]), plain(passage))
    plays: list[Play] = []
    leftovers, period = [], _opening_period(text)
    for start, end in sentences(text):
        sentence = text[start:end]
        told, rest = _read_sentence(sentence)
        marks = list(_PERIOD.finditer(sentence))
        carried = _carried(period, _PERIOD.search(text, start))
        for match, kind in told:
            known = *_players(match, kind), _when(match, marks) or carried
            plays += [Play(kind, n, *known, (start + a, start + b)) for n, (a, b) in _each(match)]
        leftovers.append((start, rest))
        period = _period(marks[-1]) if marks else period
        if period.half == 1 and _BREAK.search(sentence):
            period = Period(2)
    # A report often ends with figures that tell of the same plays again.
    last = plays[-1].place[0] if plays else len(text)
    unread = "".join(
        rest for at, rest in leftovers if at < last or not words.STATISTICS.search(rest)
    )
    whole = set() if words.KICK_WORDS.search(unread) else {FIELD_GOAL}
    if not words.TOUCHDOWN_WORDS.search(unread):
        whole.update(TOUCHDOWNS)
    if len(find_plays(passage)) == len(plays) and not _ODD_POINTS.search(passage):
        whole.add(POINTS)
    if not hard:
        whole -= {play.kind for play in plays if text[slice(*play.place)] != str(play.yards)}
    teams = teams_of(text, [(play.place, (play.by, play.to)) for play in plays])
    for at, team in teams.items():
        plays[at] = replace(
            plays[at], team=team, team_as_named=last_named(team, text, plays[at].place)
        )
    return Report(plays, whole)


def _read_sentence(sentence: str) -> tuple[list[Told], str]:
    """Its plays in order, and the sentence with all that was understood struck out."""
    told: list[Told] = []
    rest = sentence
    if words.TAKEN_BACK.search(sentence) or not re.search("yard|yd|goal|FG|touchdown|TD", sentence):
        return [], rest
    for wording, pattern in words.WORDINGS:
        for match in pattern.finditer(sentence):
            start, end = match.span()
            kind = _kind_of_touchdown(rest[:end]) if wording == words.SOME_TOUCHDOWN else wording
            if not kind or rest[start:end] != match[0]:
                continue
            if kind != words.NO_SCORE:
                # Without yards, it may be a play of this sentence told once more.
                retold = not match["yards"] and any(kind == other for _, other in told)
                if retold or not _each(match):
                    continue
                told.append((match, kind))
            rest = rest[:start] + "#" * (end - start) + rest[end:]
    return sorted(told, key=lambda pair: pair[0].start()), rest


def _kind_of_touchdown(before: str) -> str:
    since_last_play = before.rpartition("#")[2][-90:]
    said = [
        (word.start(), kind)
        for kind, pattern in words.KIND_WORDS.items()
        for word in re.finditer(rf"\b(?:{pattern})", since_last_play)
    ]
    return max(said)[1] if said else ""


def _each(match: re.Match[str]) -> list[tuple[int, Span]]:
    """The yards and the place of each play, or nothing if their number is unclear.

    A count is a sum over wordpieces, so each play needs a word of its own. Those without yards
    take the nouns, and only then the "two", which a search for the shortest would misread.
    """
    sentence, many = match.string, match.groupdict().get("many")
    lengths = list(re.compile(words.NUMBER).finditer(sentence, *match.span("yards")))
    each = [(int(parse_number(length[0]) or 0), length.span()) for length in lengths]
    nouns = list(_NOUN.finditer(sentence, *match.span()))
    if not many and len(each) < 2 and any(re.search("[^s]s$", noun[0]) for noun in nouns):
        return []
    spare = [noun.span() for noun in nouns[::-1]] + ([match.span("many")] if many else [])
    wanted = words.HOW_MANY[many] if many else max(len(each), 1)
    # "Two 1-yard runs" are of one length.
    shared = each[0][0] if len(each) == 1 and nouns and each[0][1] < nouns[0].span() else 0
    each += [(shared, place) for place in spare]
    return each[:wanted] if len(lengths) <= wanted <= len(each) else []


def _players(match: re.Match[str], kind: str) -> tuple[str, str]:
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
        named = _BY.search(match[0]) or _DOER.search(before)
        by = match.groupdict().get("by") or credits.get("by") or name
        return by or (named[1] if named else ""), ""
    caught = re.search("caught|catch|reception|haul", (subject[0] if subject else "") + match[0])
    if caught or "by" in credits:
        return credits.get("by", ""), credits.get("to", name)
    threw = "to" in credits or (subject and re.match("thr[eo]w|complet", subject["verb"] or ""))
    return name if threw else "", credits.get("to", "")


def _period(mark: re.Match[str]) -> Period:
    if not mark["nth"]:
        return Period(3, 5)
    nth = _QUARTERS.get(mark["nth"].lower(), 4) + bool(mark["over"])
    return Period(min(nth, 2)) if mark["unit"].lower() == "half" else Period((nth + 1) // 2, nth)


def _opening_period(text: str) -> Period:
    """What comes before the second quarter is in the first."""
    mark = _PERIOD.search(text)
    earlier = {Period(1, 2): Period(1, 1), Period(2, 3): Period(1), Period(2): Period(1)}
    return earlier.get(_period(mark), Period()) if mark else Period()


def _carried(period: Period, mark: re.Match[str] | None) -> Period:
    """What still holds of the last period named, given the next: a report may skip one."""
    following = _period(mark) if mark else Period(3, 5)
    until = following.quarter or 2 * following.half - 1
    if until <= period.quarter + 1 + bool(mark and mark["over"]):
        return period
    return Period(period.half) if until <= 2 * period.half + 1 else Period()


def _when(match: re.Match[str], marks: list[re.Match[str]]) -> Period | None:
    before = [mark for mark in marks if mark.start() < match.start()]
    after = marks[len(before) :]
    if after and _JUST_AFTER.match(match.string[match.end() : after[0].start()]):
        return _period(after[0])
    return _period(before[-1]) if before else Period() if after else None
