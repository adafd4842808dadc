"""Questions about a football report's scoring plays.

Runs under `rules = paper` trained on these, so the order of the random draws must not change.
"""

import random
from collections import Counter
from decimal import Decimal
from typing import NamedTuple, TypeVar

from model.core.mentions.scores import TOUCHDOWN
from model.core.tables import Answer
from pipeline.practice.figures import number_answer, rounded
from pipeline.practice.frames import Drawn, say
from pipeline.practice.play_wordings import FIELD_GOAL, PASS, RUN, TOUCHDOWNS
from pipeline.practice.plays import POINTS, Play, Report

Choice = TypeVar("Choice")


class Topic(NamedTuple):
    """Some plays, and the words for them. Alternatives are split at "|"."""

    kinds: tuple[str, ...]
    player: str  # the field of a `Play` that names who did it
    nouns: str
    verbs: str  # each as "base/past"
    made: str = "scored|there"


_KICKS = "kick/kicked|kick/kicked|make/made|score/scored|have/had|hit/hit"
_THROWS = "touchdown pass|touchdown pass|TD pass|passing touchdown|touchdown"
_CATCHES = "touchdown pass|TD pass|touchdown reception|touchdown catch|receiving touchdown"
_RUNS = "touchdown run|touchdown run|TD run|rushing touchdown|rushing TD"
TOPICS = {  # with their weights
    Topic((FIELD_GOAL,), "by", "field goal", _KICKS, "kicked|made|scored|there"): 4,
    Topic((PASS,), "by", _THROWS, "throw/threw", "thrown|scored|there"): 2,
    Topic((PASS,), "to", _CATCHES, "catch/caught", "thrown|scored|there"): 1.5,
    Topic((RUN,), "by", _RUNS, "have/had|score/scored|make/made"): 2,
    Topic(TOUCHDOWNS, "scorer", "touchdown|touchdown|touchdown|TD", "score/scored"): 4,
}
ANY_SCORE = Topic((FIELD_GOAL, *TOUCHDOWNS), "scorer", "points", "score/scored")
_ORDINALS = "first|first|first|1st second|second|second|2nd third|third|3rd fourth|fourth|4th"
_BY_LENGTH = {"longest": 8, "shortest": 5, "second longest": 1, "second shortest": 0.5}
_BY_ORDER = {"first": 3, "second": 0.7, "last": 2}


class Draft:
    """A topic's plays, which a question narrows down while it fills its slots."""

    def __init__(self, report: Report, rng: random.Random, topic: Topic) -> None:
        self.report, self.rng, self.topic = report, rng, topic
        self.plays = [play for play in report.plays if play.kind in topic.kinds]
        self.found = self.plays  # before a period narrows them
        noun, (verb, past) = self.pick(topic.nouns), self.pick(topic.verbs).split("/")
        nouns = noun + ("es" if noun.endswith(("s", "h")) else "s")
        self.slots = {"noun": noun, "nouns": nouns, "verb": verb, "past": past}
        self.slots |= {"owner": "the", "same_owner": "the"}
        # Without its verb, "touchdown" is more than the passes.
        self.kind_is_clear = noun != "touchdown" or topic.kinds == TOUCHDOWNS

    def pick(self, alternatives: str) -> str:
        return self.rng.choice(alternatives.split("|"))

    def player(self, play: Play) -> str:
        return getattr(play, self.topic.player)

    @property
    def measured(self) -> bool:
        return all(play.yards for play in self.found)

    def narrow_to_team(self) -> bool:
        if known := all(play.team for play in self.plays):
            team = self.rng.choice(self.plays).team
            self.found = self.plays = [play for play in self.plays if play.team == team]
            self.slots["team"] = self.pick(f"the {team[0]}|the {team[0]}|{team[1]}")
        return known

    def narrow_to_period(self, chance: float) -> None:
        unit, last = self.rng.choice((("half", 2), ("quarter", 4)))
        times = [getattr(play.period, unit) for play in self.plays]
        if self.rng.random() < chance and all(times) and times == sorted(times):
            # Mostly a period that has plays, as people ask.
            nth = min(self.rng.choice([*times, *times, *times, self.rng.randint(1, last)]), last)
            self.plays = [p for p, time in zip(self.plays, times, strict=True) if time == nth]
            within, ordinal = self.pick("in|in|in|during"), self.pick(_ORDINALS.split()[nth - 1])
            self.slots["period"] = f"{within} the {ordinal} {unit}"

    def narrow_to_player(self, chance: float) -> bool:
        names = list(map(self.player, self.plays))
        if self.rng.random() >= chance or not all(names):
            return False
        surname = self.rng.choice(names).split()[-1]
        theirs = [name for name in names if name.split()[-1] == surname]
        if len({name for name in theirs if " " in name}) > 1:
            return False
        self.found = self.plays = [play for play in self.plays if self.player(play) in theirs]
        name = self.rng.choice([surname, max(theirs, key=len), max(theirs, key=len)])
        self.slots |= {"player": name, "owner": f"{name}'s", "same_owner": "his"}
        return True

    def ranked(self, rank: str = "") -> Play | None:
        self.slots["rank"] = rank = rank or _weighted(self.rng, _BY_LENGTH | _BY_ORDER)
        plays = self.plays[::-1] if rank == "last" else self.plays
        if rank in _BY_LENGTH:
            plays = sorted(plays, key=lambda play: play.yards, reverse="longest" in rank)
            plays = plays if self.measured else []
        return next(iter(plays[rank.startswith("second") :]), None)

    def as_long_as(self, play: Play) -> list[Play]:
        return [other for other in self.plays if other.yards == play.yards]

    def ask(self, frame: str, answer: str | int | Decimal, **slots: str) -> Drawn:
        sets = {"find": self.found, "filter": self.plays if "period" in self.slots else []}
        return Drawn(
            say(frame, self.rng, **self.slots, **slots),
            Answer(spans=(answer,)) if isinstance(answer, str) else number_answer(Decimal(answer)),
            marks=tuple((module, play.place) for module, plays in sets.items() for play in plays),
        )


def _count(draft: Draft) -> Drawn | None:
    of_player = draft.narrow_to_player(0.5)
    draft.narrow_to_period(0.45)
    plays = draft.plays
    if plays and draft.measured and draft.rng.random() < 0.15:
        bound = max(draft.rng.choice(plays).yards // 5 * 5 + draft.rng.choice((0, 5)), 5)
        longer = draft.rng.random() < 0.6
        plays = [p for p in plays if (p.yards > bound if longer else p.yards < bound)]
        beyond = draft.pick("over|longer than" if longer else "under|shorter than")
        draft.slots["bound"] = f"{beyond} {bound} yards"
    if len(plays) > 9 or not (of_player or draft.kind_is_clear):
        return None
    if of_player:
        return draft.ask("count_for_player", len(plays))
    return draft.ask("count", len(plays), made=draft.pick(draft.topic.made))


def _yards(draft: Draft) -> Drawn | None:
    draft.narrow_to_player(0.35)
    draft.narrow_to_period(0.2)
    play = draft.ranked()
    return draft.ask("yards", play.yards) if play and play.yards and draft.kind_is_clear else None


def _who(draft: Draft) -> Drawn | None:
    draft.narrow_to_period(0.2)
    if not (play := draft.ranked()) or not draft.player(play):
        return None
    tied = draft.slots["rank"] in _BY_LENGTH and len(draft.as_long_as(play)) > 1
    return None if tied else draft.ask("who", draft.player(play))


def _first_points(draft: Draft) -> Drawn | None:
    draft.narrow_to_period(0.4)
    if not (play := draft.ranked(rank := draft.pick("first|first|last"))) or not play.scorer:
        return None
    return draft.ask("first_points", play.scorer, when=draft.pick(f"{rank}|the {rank} points"))


def _who_by_length(draft: Draft) -> Drawn | None:
    draft.found = draft.as_long_as(play := draft.rng.choice(draft.plays))
    if not (draft.player(play) and play.yards) or len(draft.found) > 1:
        return None
    return draft.ask("who_by_length", draft.player(play), yards=str(play.yards))


def _spread(draft: Draft) -> Drawn | None:
    draft.narrow_to_player(0.4)
    spread = max(play.yards for play in draft.plays) - min(play.yards for play in draft.plays)
    return (
        draft.ask("spread", spread) if spread and draft.kind_is_clear and draft.measured else None
    )


def _total(draft: Draft) -> Drawn | None:
    frame = "total_for_player" if draft.narrow_to_player(0.6) else "total"
    draft.narrow_to_period(0.2)
    known = draft.kind_is_clear and draft.measured and 2 <= len(draft.plays) <= 6
    return draft.ask(frame, sum(play.yards for play in draft.plays)) if known else None


def _count_for_team(draft: Draft) -> Drawn | None:
    known = draft.narrow_to_team() and draft.kind_is_clear
    draft.narrow_to_period(0.45)
    return draft.ask("count_for_team", len(draft.plays)) if known else None


def _count_of_length(draft: Draft) -> Drawn | None:
    known = draft.measured and draft.kind_is_clear
    draft.found = draft.as_long_as(play := draft.rng.choice(draft.plays))
    return draft.ask("count_of_length", len(draft.found), yards=str(play.yards)) if known else None


def _who_most(draft: Draft) -> Drawn | None:
    names = list(map(draft.player, draft.plays))
    tally = Counter(name.split()[-1] for name in names if name).most_common(2)
    if not all(names) or len(tally) < 2 or tally[0][1] == tally[1][1]:
        return None
    return draft.ask("who_most", next(name for name in names if name.endswith(tally[0][0])))


def _mean(draft: Draft) -> Drawn | None:
    mean = Decimal(sum(play.yards for play in draft.plays)) / len(draft.plays)
    known = draft.kind_is_clear and draft.measured and 2 <= len(draft.plays) <= 5
    return draft.ask("mean", rounded(mean, 2)) if known else None


def _first_team(draft: Draft) -> Drawn | None:
    draft.narrow_to_period(0.3)
    play = draft.ranked(draft.pick("first|first|last"))
    return draft.ask("first_team", play.team_as_named) if play and play.team else None


def _points(draft: Draft) -> Drawn | None:
    frame = "points_for_team" if draft.rng.random() < 0.5 and draft.narrow_to_team() else "points"
    draft.narrow_to_period(1)
    points = sum(3 if play.kind == FIELD_GOAL else TOUCHDOWN for play in draft.plays)
    known = "period" in draft.slots and POINTS in draft.report.whole
    return draft.ask(frame, points) if known else None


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


def ask_about_plays(report: Report, rng: random.Random, hard: bool) -> Drawn | None:
    """A random question, or None if the draw does not fit this report."""
    form = _weighted(rng, _FORMS | _HARD_FORMS if hard else _FORMS)
    topic = ANY_SCORE if form in (_first_points, _first_team, _points) else _weighted(rng, TOPICS)
    draft = Draft(report, rng, topic)
    whole = report.whole.issuperset(topic.kinds)
    return form(draft) if draft.plays and (whole or form is _who_by_length) else None


def _weighted(rng: random.Random, weights: dict[Choice, float]) -> Choice:
    return rng.choices(list(weights), list(weights.values()))[0]
