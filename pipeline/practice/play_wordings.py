"""The ways in which a report tells of a score, or only seems to."""

import re

from pipeline.practice.teams import TEAMS

FIELD_GOAL, PASS, RUN, OTHER_TOUCHDOWN = "field goal", "pass", "run", "other touchdown"
TOUCHDOWNS = (PASS, RUN, OTHER_TOUCHDOWN)
NO_SCORE, SOME_TOUCHDOWN = "no score", "some touchdown"
_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
NUMBER = rf"(?<![\w:-])(?:\d\d\d?|\d|{_SMALL})\b"
HOW_MANY = {"two": 2, "2": 2, "pair of": 2, "back-to-back": 2, "three": 3, "3": 3}

# Capitalised words that are no part of a player's name. Green is a surname too.
_OF_TEAMS = {word for team in TEAMS for word in re.findall(r"Green Bay|\w+", " ".join(team))}
_NOT_A_PLAYER = "|".join(sorted(_OF_TEAMS - {"Cards"})) + (
    "|Oilers|The|A|In|After|Afterwards|Then|They|He|However|Later|But|And|Kicker|Quarterback|Rookie"
)
_WORD = rf"(?!(?:{_NOT_A_PLAYER})\b)(?:(?:[A-Z]\. ?){{1,2}}(?= )|[A-Z]'?[A-Za-z-]*[a-z])"
NAME = rf"(?<![\w'-]){_WORD}(?: {_WORD}){{0,2}}"
ROLE = r"(?:(?:[A-Z]{1,2}|rookie|backup|wide|tight|end|running|\w*back|receiver|\w*kicker) ){0,3}"
TOUCHDOWN = "(?:touchdown|TD)"
_KICK = "(?:field[- ]goal|FG)"
_YARD = "[- ]+y(?:ar)?d"  # "&#160;" leaves several spaces
_LONG = (
    rf"(?P<yards>(?:{NUMBER}(?:(?:{_YARD}(?:er)?)?(?:,? and| &)|{_YARD},|(?<=\d\d),|,(?! an? ))"
    rf"(?: an?)? )*{NUMBER}{_YARD})s?"
)
_FROM = (
    rf"(?:from |of |\()(?P<yards>(?:{NUMBER}(?:{_YARD}s?(?: out)?)?(?:,? and|,)(?: from)? )*"
    rf"{NUMBER}){_YARD}s?(?: out)?"
)
_NO_YARDS = "(?P<yards>)"
_MANY = rf"\b(?P<many>{'|'.join(HOW_MANY)}) (?:more |consecutive |straight )?"
_SOME = rf"(?:{_MANY}|\b(?:an?|another) )"
_WHOSE = rf"(?:(?P<by>{NAME}) )?"
_DECISIVE = r"(?:,? (?:game[- ]\w+|go-ahead))?"
# A few words, with no other play among them.
_GAP = rf"(?:(?!yard|{_KICK}|{TOUCHDOWN}|\b(?:and|but|while|after|before)\b)[^;:]){{0,55}}?"
_THROW = "(?:pass(?:es)?|catch|reception|strike|throw|toss|completion|bomb)"
_CARRY = "(?:runs?|rush|scramble|(?:QB |quarterback )?sneak|plunge|scamper)"
_RETURN = "(?:(?:interception|fumble|punt|kick(?:off)?) )?return"
_FOR_SCORE = rf"{_GAP}for (?:an?|the|another) (?:{TOUCHDOWN}|score)"
# With no "touchdown", it is the new score that shows one.
_NEW_SCORE = (
    rf"(?={_GAP}\b(?:(?:to make|making) (?:it|the score)|for an? \d+-\d+|(?:final )?score of"
    r"|(?:to take|taking|to retake|giving|to give) [\w ]{1,25}?(?:\d+-\d+ )?lead|to tie|tying))"
)
_GOT = r"\b(?:with|on|for|kick\w+|add\w+|hit\w*|ma[dk]\w+|g[eo]t\w*|nail\w+|boot\w+|scor\w+|via) "

# An earlier wording takes its words from the later ones.
WORDINGS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (NO_SCORE, rf"\b(?:miss|block)(?:ed|ing) (?:{_GAP}|{_GAP}{_LONG} {_WHOSE}){_KICK}s?"),
        (NO_SCORE, rf"{_KICK}(?: attempt| try)?{_GAP}(?:no good|wide (?:left|right)|was blocked)"),
        (NO_SCORE, rf"{_KICK} (?:range|unit)|within a (?:{_KICK}|{TOUCHDOWN})|{TOUCHDOWN} drive"),
        (
            NO_SCORE,
            rf"(?i:after|following|despite|aided by|set up by) an? {_LONG} (?:{_THROW}|run)",
        ),
        (FIELD_GOAL, rf"(?:{_MANY})?{_LONG}{_DECISIVE} {_WHOSE}{_KICK}s?(?! (?:attempt|try))"),
        (FIELD_GOAL, rf"(?:{_MANY})?{_WHOSE}{_KICK}s?{_GAP}{_FROM}"),
        (FIELD_GOAL, rf"{_LONG}ers?\b(?! to [a-z ]*[A-Z])"),
        (PASS, rf"{_LONG}er(?= to {ROLE}{NAME}[,. ](?!an? |the ))"),
        (PASS, rf"(?:{_MANY})?{_LONG}{_DECISIVE} (?:{TOUCHDOWN}|scoring) {_THROW}"),
        (PASS, rf"(?:{_MANY})?{TOUCHDOWN} {_THROW}{_GAP}{_FROM}"),
        (PASS, rf"{_LONG} (?:screen )?{_THROW}(?:{_FOR_SCORE}|{_NEW_SCORE})"),
        (RUN, rf"(?:{_MANY})?{_LONG}{_DECISIVE} {_WHOSE}(?:{TOUCHDOWN}|scoring) {_CARRY}"),
        (RUN, rf"(?:{_MANY})?{TOUCHDOWN} {_CARRY}{_GAP}{_FROM}"),
        (RUN, rf"{_LONG} (?:rushing {TOUCHDOWN}|{_CARRY}(?:{_FOR_SCORE}|{_NEW_SCORE}))"),
        (OTHER_TOUCHDOWN, rf"{_LONG} (?:{_RETURN}(?:{_FOR_SCORE}| {TOUCHDOWN}))"),
        (OTHER_TOUCHDOWN, rf"return(?:ed|ing) {_GAP}{_LONG}{_FOR_SCORE}"),
        (SOME_TOUCHDOWN, rf"{_LONG}(?: (?:{TOUCHDOWN}|score)\b|{_FOR_SCORE})"),
        (SOME_TOUCHDOWN, rf"(?:{TOUCHDOWN}|scored)\b{_GAP}{_FROM}"),
        (SOME_TOUCHDOWN, rf"(?:{TOUCHDOWN}|scored|scoring) on an? {_LONG} (?:{_THROW}|{_CARRY})"),
        (FIELD_GOAL, rf"{_GOT}{_SOME}{_WHOSE}{_KICK}s?\b{_NO_YARDS}(?! (?:attempt|try))"),
        (PASS, rf"\b(?:an?|another) {TOUCHDOWN} {_THROW}{_NO_YARDS}(?= (?:to|from) )"),
        (RUN, rf"\b(?:an?|another) {_WHOSE}{TOUCHDOWN} run\b{_NO_YARDS}"),
        (OTHER_TOUCHDOWN, rf"\b(?:recover|return)(?:ed|ing)\b{_FOR_SCORE}{_NO_YARDS}"),
    )
]
# What is left of these after the wordings may be a play that went unread.
KICK_WORDS = re.compile(
    rf"{_KICK}|yarder|yard kick|another (?:in|one|from)|wide (?:left|right)|no good", re.IGNORECASE
)
TOUCHDOWN_WORDS = re.compile(
    rf"[Tt]ouchdown|TD|yard (?:{_THROW}|{_CARRY}|scor|{_RETURN})|yards? out|yarder"
    r"|pick[- ](?:six|6)|in(?:to)? the end[- ]?zone|for (?:a|the) score"
)
TAKEN_BACK = re.compile(r"nullif|negat|overturn|reversed|called back|appeared|apparent")
STATISTICS = re.compile(r"finished|\d\d\d +(?:\w+ )?yards|career|season|record|history|franchise")
# What stands before a bare "touchdown" tells its kind. The nearest counts.
KIND_WORDS = {
    PASS: r"f[io]u?nd|hit|hook|connect|thr[eo]w|pass|caught|catch|recept|complet",
    RUN: r"ran\b|run(?!ning back)|rush|scrambl|sneak|plung|punch",
    OTHER_TOUCHDOWN: r"return|intercept|fumble|recover|pick",
}
