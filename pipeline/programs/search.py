"""Guesses at the programs of training questions that no rule reads.

Nearly any small number can be reached somehow. So a guess must fit the question's wording, and give
its answer from the sentences that it is about. Training chooses among the guesses that are left.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, takewhile

from model.core.language import Node, call
from model.core.tables import DROP_ORIGIN, SEARCHED, TRAIN, Question
from model.core.text import content_stems, tidy, words
from pipeline.lexicon import FUNCTION_WORDS, is_plural
from pipeline.programs.context import Rejected, has
from pipeline.programs.evidence import Evidence
from pipeline.programs.kinds import KINDS, NO_KIND
from pipeline.programs.phrases import LEAST, LESS, MORE, MOST, NOT, PLAY, amount, events, mention

# Not a user's "none", nor any other reason why a question should stay without a program.
_UNREAD = {kind.name for kind in KINDS if not kind.build} | {NO_KIND, "total_of_unnamed_parts"}
_QUANTITY = re.compile(r"\b(?:how (?:many|much)|what(?= percent)) (.+)", re.IGNORECASE)
_AUXILIARY = "did|does|do|was|were|is|are|had|has|have"
_NOUN = rf"(?!(?:{_AUXILIARY}|of|the|all) )(?:two |three )?\w+"
_WH = rf"who|whom|whose|where|when|why|(?:which|what|how)(?: {_NOUN})?"
_OPTIONS = "[,:] .* or .*"
_NAME = re.compile(
    rf"^(?!(?:{_AUXILIARY}) )(?P<before>.*?)\b(?P<wh>{_WH})\b(?P<after>.*?)(?:{_OPTIONS})?$",
    re.IGNORECASE,
)

# What "how many" may open with, apart from things to count.
_PERCENT = r"percent\w*|per cent"
_SCORED = "points?|games|wins|losses"  # read from a score or a record, such as "21-17"
_DURATIONS = {"years?": "time", "months?": "month", "days?": "day"}
_MEASURES = "|".join(
    [_PERCENT, _SCORED, *_DURATIONS, "yards?|dollars?|degrees?|[mb]illions?|centuries|decades"]
)

# What a question plainly asks for.
_COMPARATIVE = rf"(?<!or )(?:{MORE}|{LESS})(?! than (?:\$?\d|one|two|three))"
_DIFFERENCE = (
    rf"{_COMPARATIVE}|by how|by(?=$| (?:at|in|against|after) )|differen(?:ce|tia)\w*|compared?"
    r"|ahead|behind|(?:increas|decreas|reduc|improv|declin|chang)\w*"
)
_REMAINDER = rf"{NOT}|non|other than|besides|un\w+ed|incomplete|miss(?:ed)?|fail\w*|remain\w*|left"
_TOTAL = "total|combined?|in all|together|altogether|both"
# "Before this game" needs its result taken off a record, and a quarter's points need two scores.
_AT_A_TIME = "before|prior|quarters?|half|halftime|drive"
_JOINTS = (r"(?:other )?th[ae]n|compared (?:to|with)|non|besides", _AUXILIARY)


def with_searched_programs(passages: dict[str, str], questions: list[Question]) -> list[Question]:
    return [_searched(question, passages[question.passage_id]) for question in questions]


def _searched(question: Question, passage: str) -> Question:
    unread = question.origin == DROP_ORIGIN and question.reject_reason in _UNREAD
    if not (unread and question.split == TRAIN and question.answer.strings):
        return question
    text = tidy(question.question).rstrip("?. ")
    guess = _quantities if _QUANTITY.search(text) else _names
    guesses: list[str] = []
    with suppress(Rejected):  # "How many were there?" leaves `find` no words
        for program in guess(text, Evidence(text, passage, question.answer)):
            guesses.append(str(program))
    if not guesses:
        return question
    guessed = replace(question, program=guesses[0], guesses=tuple(dict.fromkeys(guesses)))
    return replace(guessed, program_rule=SEARCHED, reject_reason=None)


def _quantities(question: str, evidence: Evidence) -> Iterator[Node]:
    """The likeliest first."""
    [about] = _QUANTITY.findall(question)
    opening = " ".join(about.split()[:2])
    if has(_SCORED, opening) and has(_AT_A_TIME, question):
        return
    if has(_DIFFERENCE, question):
        if not has(PLAY, about):  # whose operands would be totals or counts
            yield from _difference(about, evidence, _JOINTS[:1])
        return
    total, remainder = has(_TOTAL, question), has(_REMAINDER, question)
    if has(_PERCENT, question) and not total:
        yield from evidence.giving(call("num-diff", call("implicit-num"), amount(about)))
    if remainder and not evidence.is_small:
        yield from _difference(about, evidence, _JOINTS)

    may_be_stated = not (total or remainder) and evidence.states()
    scored = has(_SCORED, opening) and evidence.states_in_a_score()
    if may_be_stated and (scored or evidence.is_rare or evidence.states(beside=opening)):
        yield amount(about)
    if evidence.is_small and not has(_MEASURES, opening) and evidence.mentions(_counted(about)):
        yield call("count", events(about, plays=False))
        yield call("count", mention(about))  # a bound may be on a date, or part of a name
        yield from [amount(about)] * may_be_stated

    for unit, name in _DURATIONS.items():
        if has(unit, opening) and not has("from|between|since|after|before", about):
            yield from evidence.giving(call(f"{name}-diff-single", mention(about)))
    unexplained = not (evidence.is_small or evidence.states() or has(_SCORED, opening))
    if (
        (total or unexplained)
        and not has(f"(?<!at )(?:{MOST}|{LEAST})", about)
        and evidence.adds_up()
    ):
        yield call("sum-num", mention(about))


def _counted(about: str) -> str:
    """The noun that "how many" counts: "wheels" in "red wheels has each van"."""
    said = [word.text for word in words(about)]
    phrase = list(takewhile(_is_content, dropwhile(lambda word: not _is_content(word), said)))
    return next(filter(is_plural, phrase), phrase[0] if phrase else "")


def _is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS


def _difference(about: str, evidence: Evidence, joints: tuple[str, ...]) -> Iterator[Node]:
    """Of the two sides of the first of these joints that the question has."""
    for joint in joints:
        sides = re.split(rf"\b(?:{joint})\b-?", about, maxsplit=1, flags=re.IGNORECASE)
        if len(sides) == 2:
            sides = sides[::-1] if has(LESS, sides[0]) else sides
            first, second = (re.sub(rf"^.*?\b{_COMPARATIVE} ", "", side) for side in sides)
            if content_stems(first) != content_stems(second):
                yield from evidence.giving(call("num-diff", amount(first), amount(second)))
            return


def _names(question: str, evidence: Evidence) -> Iterator[Node]:
    if not (match := _NAME.match(question)):
        return
    about = max(match["after"], match["before"], key=lambda side: len(side.split()) > 1)
    if not has("than", about):  # "Which army had more men?" asks for the one with the most
        about = re.sub(
            r"(?<!or )\b(?:(more)|less|fewer)\b", lambda m: "most" if m[1] else "least", about
        )
    things = events(about, plays=False)
    ranked = things.module.startswith("find-")
    if things.module == "find":
        fits = not has(f"{MORE}|{LESS}|{MOST}|{LEAST}|same", question)
    else:  # a rank or a bound compares stated figures, and a report states no tally of plays
        fits = evidence.has_figure() and not has(rf"{PLAY}|points|scor\w+", question)
    if not fits or (ranked and len(evidence.answer.strings) > 1):
        return
    if evidence.answer.value is not None:
        yield from evidence.giving(call("find-num", things))
    else:
        yield from evidence.giving(call("spans", call("project", things, argument=match["wh"])))
