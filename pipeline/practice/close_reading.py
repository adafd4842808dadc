"""A closer reading of a football report, which also knows the hard wordings and the teams."""

import re

from model.core.mentions.scores import find_plays
from model.core.text import Span, plain, sentences
from pipeline.practice.play_wordings import (
    HOW_MANY,
    KICK_WORDS,
    KIND_WORDS,
    NO_SCORE,
    NUMBER,
    SMALL_NUMBERS,
    SOME_TOUCHDOWN,
    STATISTICS,
    TAKEN_BACK,
    TOUCHDOWN_WORDS,
    WORDINGS,
)
from pipeline.practice.plays import (
    FIELD_GOAL,
    NAME,
    PASS,
    PERIOD,
    POINTS,
    ROLE,
    TOUCHDOWNS,
    Period,
    Play,
    Report,
    read_period,
    read_players,
)
from pipeline.practice.teams import with_teams

_ASIDE = re.compile(r"&#160;|&#821[12];|\([^()]*(?:point|PAT|conversion)[^()]*\)")
_NOUN = re.compile(r"\b(?:field|goal|FG|touchdown|TD|pass|run)(?:e?s)?\b")
_DOER = re.compile(rf"({NAME}) (?:would |managed to )?(?:[a-z]+ ){{1,3}}(?:an? )?$")
_BY = re.compile(rf" (?:by|from) {ROLE}({NAME})")
_JUST_AFTER = re.compile(r"[^,;]{0,45}\b(?:in|of|into|end|start|open|out) the $")
_BREAK = re.compile(r"(?:at|into) (?:half-?time|the half\b)|half-?time (?:lead|score)")
_ODD_POINTS = re.compile(r"safety|conver|PAT|extra.point|(?:two|2).point|kick (?:fail|block)")

Told = tuple[re.Match[str], str]  # the words, and the kind of play


def read_closely(passage: str) -> Report:
    text = _ASIDE.sub(lambda aside: " " * len(aside[0]), plain(passage))
    plays: list[Play] = []
    leftovers, period = [], _opening_period(text)
    for start, end in sentences(text):
        sentence = text[start:end]
        told, rest = _read_sentence(sentence)
        marks = list(PERIOD.finditer(sentence))
        carried = _carried(period, PERIOD.search(text, start))
        for match, kind in told:
            known = *_players(match, kind), _when(match, marks) or carried
            plays += [Play(kind, n, *known, (start + a, start + b)) for n, (a, b) in _each(match)]
        leftovers.append((start, rest))
        period = read_period(marks[-1]) if marks else period
        if period.half == 1 and _BREAK.search(sentence):
            period = Period(2)
    # A report often ends with figures that tell of the same plays again.
    last = plays[-1].place[0] if plays else len(text)
    unread = "".join(rest for at, rest in leftovers if at < last or not STATISTICS.search(rest))
    whole = set() if KICK_WORDS.search(unread) else {FIELD_GOAL}
    if not TOUCHDOWN_WORDS.search(unread):
        whole.update(TOUCHDOWNS)
    if len(find_plays(passage)) == len(plays) and not _ODD_POINTS.search(passage):
        whole.add(POINTS)
    return Report(with_teams(text, plays), whole)


def _read_sentence(sentence: str) -> tuple[list[Told], str]:
    """Its plays in order, and the sentence with all that was understood struck out."""
    told: list[Told] = []
    rest = sentence
    if TAKEN_BACK.search(sentence) or not re.search("yard|yd|goal|FG|touchdown|TD", sentence):
        return [], rest
    for wording, pattern in WORDINGS:
        for match in pattern.finditer(sentence):
            start, end = match.span()
            kind = _kind_of_touchdown(rest[:end]) if wording == SOME_TOUCHDOWN else wording
            if not kind or rest[start:end] != match[0]:
                continue
            if kind != NO_SCORE:
                # Without yards, it may be a play of this sentence told once more.
                retold = not match["yards"] and any(kind == other for _, other in told)
                if retold or not _each(match):
                    continue
                told.append((match, kind))
            rest = rest[:start] + "#" * (end - start) + rest[end:]
    return sorted(told, key=lambda pair: pair[0].start()), rest


def _kind_of_touchdown(words: str) -> str:
    since_last_play = words.rpartition("#")[2][-90:]
    said = [
        (word.start(), kind)
        for kind, pattern in KIND_WORDS.items()
        for word in re.finditer(rf"\b(?:{pattern})", since_last_play)
    ]
    return max(said)[1] if said else ""


def _each(match: re.Match[str]) -> list[tuple[int, Span]]:
    """The yards and the place of each play, or nothing if their number is unclear.

    A count is a sum over wordpieces, so each play needs a word of its own. Those without yards
    take the nouns, and only then the "two", which a search for the shortest would misread.
    """
    sentence, many = match.string, match.groupdict().get("many")
    lengths = list(re.compile(NUMBER).finditer(sentence, *match.span("yards")))
    each = [(_value(length[0]), length.span()) for length in lengths]
    nouns = list(_NOUN.finditer(sentence, *match.span()))
    if not many and len(each) < 2 and any(re.search("[^s]s$", noun[0]) for noun in nouns):
        return []
    spare = [noun.span() for noun in nouns[::-1]] + ([match.span("many")] if many else [])
    wanted = HOW_MANY[many] if many else max(len(each), 1)
    # "Two 1-yard runs" are of one length.
    shared = each[0][0] if len(each) == 1 and nouns and each[0][1] < nouns[0].span() else 0
    each += [(shared, place) for place in spare]
    return each[:wanted] if len(lengths) <= wanted <= len(each) else []


def _value(number: str) -> int:
    return int(number) if number.isdigit() else SMALL_NUMBERS.index(number) + 1


def _players(match: re.Match[str], kind: str) -> tuple[str, str]:
    by, to = read_players(match, kind)
    if kind != PASS and not by:
        named = _BY.search(match[0]) or _DOER.search(match.string[: match.start()])
        by = named[1] if named else ""
    return by, to


def _opening_period(text: str) -> Period:
    """What comes before the second quarter is in the first."""
    mark = PERIOD.search(text)
    earlier = {Period(1, 2): Period(1, 1), Period(2, 3): Period(1), Period(2): Period(1)}
    return earlier.get(read_period(mark), Period()) if mark else Period()


def _carried(period: Period, mark: re.Match[str] | None) -> Period:
    """What still holds of the last period named, given the next: a report may skip one."""
    following = read_period(mark) if mark else Period(3, 5)
    until = following.quarter or 2 * following.half - 1
    if until <= period.quarter + 1 + bool(mark and mark["over"]):
        return period
    return Period(period.half) if until <= 2 * period.half + 1 else Period()


def _when(match: re.Match[str], marks: list[re.Match[str]]) -> Period | None:
    before = [mark for mark in marks if mark.start() < match.start()]
    after = marks[len(before) :]
    if after and _JUST_AFTER.match(match.string[match.end() : after[0].start()]):
        return read_period(after[0])
    return read_period(before[-1]) if before else Period() if after else None
