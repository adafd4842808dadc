"""Which team made each play of a football report."""

import re
from collections import Counter

from model.core.text import Span, sentences

# A nickname, its city, and other names for the team.
TEAMS = [
    tuple(names.split("/"))
    for names in (
        "Cardinals/Arizona/Cards, Falcons/Atlanta, Ravens/Baltimore, Bills/Buffalo, "
        "Panthers/Carolina, Bears/Chicago, Bengals/Cincinnati, Browns/Cleveland, Cowboys/Dallas, "
        "Broncos/Denver, Lions/Detroit, Packers/Green Bay, Texans/Houston, Colts/Indianapolis, "
        "Jaguars/Jacksonville/Jags, Chiefs/Kansas City, Dolphins/Miami, Vikings/Minnesota, "
        "Patriots/New England/Pats, Saints/New Orleans, Giants/New York, Jets/New York, "
        "Raiders/Oakland, Eagles/Philadelphia, Steelers/Pittsburgh, Chargers/San Diego, "
        "49ers/San Francisco/Niners, Seahawks/Seattle, Rams/St. Louis, Buccaneers/Tampa Bay/Bucs, "
        "Titans/Tennessee, Redskins/Washington"
    ).split(", ")
]
_FILLER = r"(?:(?:would|then|finally|immediately|quickly|\w+ed to|began to|to|further) )*"
_SCORES = re.compile(
    rf"'?s? (?:[A-Z]|rookie|quarterback|kicker|running back|wide receiver)| {_FILLER}"
    r"(?:respond|ma[dk]e|answer|repl[iy]|t[oa][ok][ke] (?:the|an?|flight)|ret[oa]|regain|tie"
    r"|str[ui]c?k|g[eo]t (?:on|an?) |(?:increas|extend)\w* (?:their|its) lead|jump|pounc|grab|add"
    r"|clos|seal|scor|rall|dr[ea]w|pull|open|end|counter|c[ao]me|cut|f[io]\w+ back|w[oi]n)"
)
_CONCEDES = re.compile(
    rf"(?:'s?)? {_FILLER}(?:trail|struggl|f[ae]ll (?:further )?behind|deficit|woes|misery)"
)
_ALSO = re.compile(r"along with|\band (?:an? )?$|, (?:an? )?$")
_BUT = re.compile(r"\b(?:but|yet|while|however|before)\b")
Team = tuple[str, ...]


def teams_of(text: str, plays: list[tuple[Span, tuple[str, str]]]) -> dict[int, Team]:
    """By index, the teams of some of these plays, which are each a place and its players.

    A player's plays, and his passer's or receivers', share a team unless the clues disagree.
    """
    named = Counter(
        {team: len(re.findall("|".join(team), text)) for team in TEAMS if team[0] in text}
    )
    teams = [team for team, _ in named.most_common(2)]
    if len(teams) < 2 or teams[0][1] == teams[1][1]:
        return {}
    starts, done = [start for start, _ in sentences(text)], 0
    clues: list[Team] = []
    sides: list[tuple[set[str], set[int]]] = []  # surnames, and their plays
    for at, ((start, end), players) in enumerate(plays):
        sentence = max(opening for opening in starts if opening <= start)
        words = text[max(sentence, done) : start]
        joined = done > sentence and _ALSO.search(words) and not _BUT.search(words)
        clues.append(_clue(words, teams) or (clues[-1] if joined else ()))
        done, names, members = end, {name.split()[-1] for name in players if name}, {at}
        for side in [side for side in sides if side[0] & names]:
            sides.remove(side)
            names, members = names | side[0], members | side[1]
        sides.append((names, members))
    said = {at: {clues[other] for other in side} - {()} for _, side in sides for at in side}
    return {at: min(teams) for at, teams in said.items() if len(teams) == 1}


def last_named(team: Team, text: str, place: Span) -> str:
    return [team[0], *re.findall("|".join(team), text[: place[0]])][-1]


def _clue(words: str, teams: list[Team]) -> Team:
    """The scorer, by the last team that these words say has scored or has fallen behind."""
    said = [
        (name.start(), team if scores else other)
        for team, other in (teams, teams[::-1])
        for name in re.finditer(rf"\b(?:{'|'.join(team)})\b", words)
        if (scores := _SCORES.match(words, name.end())) or _CONCEDES.match(words, name.end())
    ]
    return max(said)[1] if said else ()
