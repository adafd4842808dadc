"""Questions about a football report's scoring plays."""

import random
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from model.core.mentions.scores import TOUCHDOWN
from model.core.tables import Answer
from model.core.text import Span
from pipeline.practice.figures import number_answer, rounded
from pipeline.practice.plays import FIELD_GOAL, PASS, POINTS, RUN, TOUCHDOWNS, Play, Report

Asked = tuple[str, Answer]
Members = dict[str, list[Span]]  # by module


class Topic(NamedTuple):
    """Some plays, and the words for them."""

    kinds: tuple[str, ...]
    nouns: str  # alternatives, split at "|"
    verbs: str  # each as "base/past"
    player: Callable[[Play], str]


TOPICS = (
    Topic(
        (FIELD_GOAL,),
        "field goal",
        "kick/kicked|kick/kicked|make/made|score/scored|have/had|hit/hit",
        lambda play: play.by,
    ),
    Topic(
        (PASS,),
        "touchdown pass|touchdown pass|TD pass|passing touchdown|touchdown",
        "throw/threw",
        lambda play: play.by,
    ),
    Topic(
        (PASS,),
        "touchdown pass|TD pass|touchdown reception|touchdown catch|receiving touchdown",
        "catch/caught",
        lambda play: play.to,
    ),
    Topic(
        (RUN,),
        "touchdown run|touchdown run|TD run|rushing touchdown|rushing TD",
        "have/had|score/scored|make/made",
        lambda play: play.by,
    ),
    Topic(TOUCHDOWNS, "touchdown|touchdown|touchdown|TD", "score/scored", lambda play: play.scorer),
)
ANY_SCORE = Topic((FIELD_GOAL, *TOUCHDOWNS), "points", "score/scored", lambda play: play.scorer)
_ORDINALS = (
    "first|first|first|1st",
    "second|second|second|2nd",
    "third|third|3rd",
    "fourth|fourth|4th",
)
_RANKS: dict[str, Callable[[list[Play]], list[Play]]] = {
    "longest": lambda plays: sorted(plays, key=lambda play: -play.yards),
    "shortest": lambda plays: sorted(plays, key=lambda play: play.yards),
    "second longest": lambda plays: sorted(plays, key=lambda play: -play.yards)[1:],
    "second shortest": lambda plays: sorted(plays, key=lambda play: play.yards)[1:],
    "first": lambda plays: plays,
    "second": lambda plays: plays[1:],
    "last": lambda plays: plays[::-1],
}
_RANK_WEIGHTS = (8, 5, 1, 0.5, 3, 0.7, 2)


class Draft:
    """A random topic, perhaps narrowed to one player and one period."""

    def __init__(self, report: Report, rng: random.Random, topic: Topic | None = None) -> None:
        self.rng, self.topic = rng, topic or rng.choices(TOPICS, (4, 2, 1.5, 2, 4))[0]
        self.whole = report.whole.issuperset(self.topic.kinds)
        self.usual_points = POINTS in report.whole
        self.plays = [play for play in report.plays if play.kind in self.topic.kinds]
        self.noun = self.pick(self.topic.nouns)
        self.verb, self.past = self.pick(self.topic.verbs).split("/")
        self.period = ""
        self.found = self.plays  # before the period narrows them

    def pick(self, alternatives: str) -> str:
        return self.rng.choice(alternatives.split("|"))

    @property
    def nouns(self) -> str:
        return self.noun + ("es" if self.noun.endswith(("s", "h")) else "s")

    @property
    def kind_is_clear(self) -> bool:
        """Without its verb, "touchdown" is more than the passes."""
        return self.noun != "touchdown" or self.topic.kinds == TOUCHDOWNS

    @property
    def measured(self) -> bool:
        return all(play.yards for play in self.found)

    def narrow_to_team(self) -> str:
        if not all(play.team for play in self.plays):
            return ""
        team = self.rng.choice(self.plays).team
        self.found = self.plays = [play for play in self.plays if play.team == team]
        return self.pick(f"the {team[0]}|the {team[0]}|{team[1]}")

    def narrow_to_period(self, chance: float) -> None:
        unit = self.rng.choice(("half", "quarter"))
        times = [getattr(play.period, unit) for play in self.plays]
        if self.rng.random() < chance and all(times) and times == sorted(times):
            last = 2 if unit == "half" else 4
            # Mostly a period that has plays, as people ask.
            nth = min(self.rng.choice([*times, *times, *times, self.rng.randint(1, last)]), last)
            self.plays = [p for p, time in zip(self.plays, times, strict=True) if time == nth]
            self.period = (
                f" {self.pick('in|in|in|during')} the {self.pick(_ORDINALS[nth - 1])} {unit}"
            )

    def narrow_to_player(self, chance: float) -> str:
        names = [self.topic.player(play) for play in self.plays]
        if self.rng.random() >= chance or not names or not all(names):
            return ""
        surname = self.rng.choice(names).split()[-1]
        theirs = [name for name in names if name.split()[-1] == surname]
        if len({name for name in theirs if " " in name}) > 1:
            return ""
        self.plays = [p for p, name in zip(self.plays, names, strict=True) if name in theirs]
        self.found = self.plays
        return self.rng.choice([surname, max(theirs, key=len), max(theirs, key=len)])

    def ranked(self) -> tuple[str, Play | None]:
        rank = self.rng.choices(list(_RANKS), _RANK_WEIGHTS)[0]
        known = self.measured or not rank.endswith("est")
        return rank, next(iter(_RANKS[rank](self.plays) if known else []), None)

    def ending(self, wordings: str) -> str:
        return (self.period or self.pick(f"||{wordings}")) + "?"


def _count(draft: Draft) -> Asked | None:
    player = draft.narrow_to_player(0.5)
    draft.narrow_to_period(0.45)
    things, plays = draft.nouns, draft.plays
    if plays and draft.measured and draft.rng.random() < 0.15:
        bound = max(draft.rng.choice(plays).yards // 5 * 5 + draft.rng.choice((0, 5)), 5)
        longer = draft.rng.random() < 0.6
        plays = [p for p in plays if (p.yards > bound if longer else p.yards < bound)]
        things += f" {draft.pick('over|longer than' if longer else 'under|shorter than')}"
        things += f" {bound} yards"
    if len(plays) > 9 or not (player or draft.kind_is_clear):
        return None
    made = {FIELD_GOAL: "kicked|made|scored", PASS: "thrown|scored"}.get(draft.topic.kinds[0])
    made = "scored" if draft.topic.kinds == TOUCHDOWNS else made or "scored"
    action = f"did {player} {draft.verb}" if player else f"were {draft.pick(f'{made}|there')}"
    return f"How many {things} {action}{draft.ending(' in the game')}", Answer(str(len(plays)))


def _yards(draft: Draft) -> Asked | None:
    player = draft.narrow_to_player(0.35)
    draft.narrow_to_period(0.2)
    rank, play = draft.ranked()
    if not play or not play.yards or not draft.kind_is_clear:
        return None
    owner = f"{player}'s" if player else "the"
    opening = draft.pick("How many yards was|How many yards was|How long was")
    question = f"{opening} {owner} {rank} {draft.noun}{draft.ending(' of the game')}"
    return question, Answer(str(play.yards))


def _who(draft: Draft) -> Asked | None:
    draft.narrow_to_period(0.2)
    rank, play = draft.ranked()
    if not play or not (name := draft.topic.player(play)):
        return None
    if rank.endswith("est") and sum(other.yards == play.yards for other in draft.plays) > 1:
        return None
    question = f"{draft.pick('Who|Who|Which player')} {draft.past} the {rank} {draft.noun}"
    return question + draft.ending(" of the game"), Answer(spans=(name,))


def _first_points(draft: Draft) -> Asked | None:
    draft.narrow_to_period(0.4)
    rank = draft.pick("first|first|last")
    play = next(iter(_RANKS[rank](draft.plays)), None)
    if not play or not play.scorer:
        return None
    when = draft.pick(f"{rank}|the {rank} points")
    question = f"{draft.pick('Who|Which player')} scored {when}{draft.ending(' in the game')}"
    return question, Answer(spans=(play.scorer,))


def _who_by_length(draft: Draft) -> Asked | None:
    play = draft.rng.choice(draft.plays)
    name = draft.topic.player(play)
    if not name or not play.yards or sum(other.yards == play.yards for other in draft.plays) > 1:
        return None
    draft.found = [play]
    question = f"{draft.pick('Who|Which player')} {draft.past} the {play.yards}-yard {draft.noun}?"
    return question, Answer(spans=(name,))


def _spread(draft: Draft) -> Asked | None:
    player = draft.narrow_to_player(0.4)
    lengths = [play.yards for play in draft.plays]
    if len(set(lengths)) < 2 or not (draft.kind_is_clear and draft.measured):
        return None
    owner, again = (f"{player}'s", "his") if player else ("the", "the")
    question = (
        f"How many yards longer was {owner} longest {draft.noun} {draft.pick('than|compared to')} "
        f"{again} shortest{draft.pick(f'| one| {draft.noun}')}?"
    )
    return question, Answer(str(max(lengths) - min(lengths)))


def _total(draft: Draft) -> Asked | None:
    player = draft.narrow_to_player(0.6)
    draft.narrow_to_period(0.2)
    if not 2 <= len(draft.plays) <= 6 or not (draft.kind_is_clear and draft.measured):
        return None
    action = f"did {player} {draft.verb}" if player else "were there"
    question = f"How many total yards of {draft.nouns} {action}{draft.ending(' in the game')}"
    return question, Answer(str(sum(play.yards for play in draft.plays)))


def _count_for_team(draft: Draft) -> Asked | None:
    team = draft.narrow_to_team()
    draft.narrow_to_period(0.45)
    if not team or not draft.kind_is_clear:
        return None
    action = f"did {team} {draft.pick(f'score|have|{draft.verb}')}"
    question = f"How many {draft.nouns} {action}{draft.ending(' in the game')}"
    return question, Answer(str(len(draft.plays)))


def _count_of_length(draft: Draft) -> Asked | None:
    yards = draft.rng.choice(draft.plays).yards
    if not (draft.measured and draft.kind_is_clear):
        return None
    draft.found = [play for play in draft.plays if play.yards == yards]
    question = f"How many {yards}-yard {draft.nouns} were {draft.pick('there|scored')}?"
    return question, Answer(str(len(draft.found)))


def _who_most(draft: Draft) -> Asked | None:
    names = [draft.topic.player(play) for play in draft.plays]
    tally = Counter(name.split()[-1] for name in names if name).most_common(2)
    if not all(names) or len(tally) < 2 or tally[0][1] == tally[1][1]:
        return None
    name = next(name for name in names if name.endswith(tally[0][0]))
    question = f"{draft.pick('Who|Which player')} {draft.past} the most {draft.nouns}?"
    return question, Answer(spans=(name,))


def _mean(draft: Draft) -> Asked | None:
    mean = Decimal(sum(play.yards for play in draft.plays)) / len(draft.plays)
    if not (draft.measured and draft.kind_is_clear and 2 <= len(draft.plays) <= 5):
        return None
    return f"What was the average length of the {draft.nouns}?", number_answer(rounded(mean, 2))


def _first_team(draft: Draft) -> Asked | None:
    draft.narrow_to_period(0.3)
    rank = draft.pick("first|first|last")
    play = next(iter(_RANKS[rank](draft.plays)), None)
    if not play or not play.team:
        return None
    when = draft.pick(f"{rank}|{rank}|the {rank} points")
    question = f"Which team scored {when}{draft.ending(' in the game')}"
    return question, Answer(spans=(play.team_as_named,))


def _points(draft: Draft) -> Asked | None:
    team = draft.narrow_to_team() if draft.rng.random() < 0.5 else ""
    draft.narrow_to_period(1)
    if not (draft.period and draft.usual_points):
        return None
    points = sum(3 if play.kind == FIELD_GOAL else TOUCHDOWN for play in draft.plays)
    action = f"did {team} score" if team else "were scored"
    return f"How many points {action}{draft.period}?", Answer(str(points))


_FORMS = {
    _count: 9,
    _yards: 4,
    _who: 6,
    _first_points: 1.5,
    _spread: 1,
    _total: 1,
    _who_by_length: 0.5,
}
_HARD_FORMS = {
    _count_for_team: 5,
    _points: 4,
    _first_team: 1.5,
    _who_most: 1,
    _count_of_length: 0.5,
    _mean: 0.5,
}
_OF_ANY_SCORE = (_first_points, _first_team, _points)


def ask_about_plays(
    report: Report, rng: random.Random, hard: bool
) -> tuple[str, Answer, Members] | None:
    """A random question, or None if the draw does not fit this report."""
    forms = _FORMS | (_HARD_FORMS if hard else {})
    form = rng.choices(list(forms), list(forms.values()))[0]
    draft = Draft(report, rng, ANY_SCORE if form in _OF_ANY_SCORE else None)
    asked = form(draft) if draft.plays and (draft.whole or form is _who_by_length) else None
    sets = {"find": draft.found, "filter": draft.plays if draft.period else []}
    return asked and (*asked, {key: [play.place for play in plays] for key, plays in sets.items()})
