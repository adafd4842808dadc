"""Guesses at the programs of training questions that no rule reads.

Nearly any small number can be reached somehow. So a guess must fit the question's wording, and give
its answer from the sentences that it is about. Training chooses among the guesses that are left.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, takewhile

from model.core.language import Node, call
from model.core.tables import DROP_ORIGIN, SEARCHED, TRAIN, Question
from model.core.text import content_stems, tidy, words
from pipeline.english.lexicon import FUNCTION_WORDS, is_plural
from pipeline.english.operands import amount, mention, things
from pipeline.english.reading import NO_KIND
from pipeline.english.rejected import Rejected
from pipeline.english.table import kinds
from pipeline.english.wording import has, match, search, split
from pipeline.programs.evidence import Evidence

# Not a user's "none", nor any other reason why a question should stay without a program.
_UNREAD = {kind.name for kind in kinds() if not kind.program} | {NO_KIND, "total_of_unnamed_parts"}
_QUANTITY = "{...} {how {many|much}|what >@percent} {about}"
_NAME = """
    {!@auxiliary} {before?}
    {wh: who|whom|whose|where|when|why
    |{which|what|how} {!@auxiliary !of !the !all {two|three|} @word|}}
    {after?} {{,|:} ... or ...|}"""

# What "how many" may open with, apart from things to count.
_SCORED = "~point|games|wins|losses"  # read from a score or a record, such as "21-17"
_DURATIONS = {"~year": "time", "~month": "month", "~day": "day"}
_MEASURES = "|".join(
    [_SCORED, *_DURATIONS, "@percent|~yard|~dollar|~degree|@large_unit|centuries|decades"]
)

# What a question plainly asks for.
_COMPARATIVE = "!<or @comparative !{than @number}"
_DIFFERENCE = f"""
    {_COMPARATIVE}|by {{how|@end|at|in|against|after}}|~difference|differential|compare|compared
    |ahead|behind|~increase|~decrease|~reduce|reduction|~improve|improvement|~decline|~change"""
_REMAINDER = "@not|non|other than|besides|incomplete|miss|missed|~fail|~remain|left"
_TOTAL = "@in_total|combine|in all|both"
# "Before this game" needs its result taken off a record, and a quarter's points need two scores.
_AT_A_TIME = "before|prior|~quarter|half|halftime|drive"
_SHARE = "{@percent} of {whole: @long_phrase} {part: @finite_verb @word ...}"
_JOINTS = ("{other|} {than|then}|compared {to|with}|non {-|}|besides", "@auxiliary")


def with_searched_programs(passages: dict[str, str], questions: list[Question]) -> list[Question]:
    return [_searched(question, passages[question.passage_id]) for question in questions]


def _searched(question: Question, passage: str) -> Question:
    unread = question.origin == DROP_ORIGIN and question.reject_reason in _UNREAD
    if not (unread and question.split == TRAIN and question.answer.strings):
        return question
    text = tidy(question.question).rstrip("?. ")
    evidence, counted = Evidence(text, passage, question.answer), match(_QUANTITY, text)
    guesses: list[str] = []
    with suppress(Rejected):  # "How many were there?" leaves `find` no words
        for program in (
            _quantities(text, counted["about"], evidence) if counted else _names(text, evidence)
        ):
            guesses.append(str(program))
    if not guesses:
        return question
    guessed = replace(question, program=guesses[0], guesses=tuple(dict.fromkeys(guesses)))
    return replace(guessed, program_rule=SEARCHED, reject_reason=None)


def _quantities(question: str, about: str, evidence: Evidence) -> Iterator[Node]:
    """The likeliest first."""
    opening = " ".join(about.split()[:2])
    if has(_SCORED, opening) and has(_AT_A_TIME, question):
        return
    if has(_DIFFERENCE, question):
        if not has("@play", about):  # whose operands would be totals or counts
            yield from _difference(about, evidence, _JOINTS[:1])
        return
    undone = any(word.text[:2] == "un" and word.text[-2:] == "ed" for word in words(question))
    total, remainder = has(_TOTAL, question), undone or has(_REMAINDER, question)
    if has("@percent", question) and not total:
        yield from evidence.giving(call("num-diff", call("implicit-num"), amount(about)))
        if share := match(_SHARE, about):
            part, whole = amount(share["part"]), amount(share["whole"])
            yield from evidence.giving(call("percent-of", part, whole)) * (not evidence.states())
    if remainder and not evidence.is_small:
        yield from _difference(about, evidence, _JOINTS)

    may_be_stated = not (total or remainder) and evidence.states()
    scored = has(_SCORED, opening) and evidence.states_in_a_score()
    if may_be_stated and (scored or evidence.is_rare or evidence.states(beside=opening)):
        yield amount(about)
    if evidence.is_small and not has(_MEASURES, opening) and evidence.mentions(_counted(about)):
        yield call("count", things(about))
        yield call("count", mention(about))  # a bound may be on a date, or part of a name
        yield from [amount(about)] * may_be_stated

    for unit, name in _DURATIONS.items():
        if has(unit, opening) and not has("from|between|since|after|before", about):
            yield from evidence.giving(call(f"{name}-diff-single", mention(about)))
    unexplained = not (evidence.is_small or evidence.states() or has(_SCORED, opening))
    if (total or unexplained) and not has("@superlative", about) and evidence.adds_up():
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
        if found := search(joint, about):
            sides = [found.before, found.after][:: -1 if has("@less", found.before) else 1]
            first, second = (split(f"{_COMPARATIVE} !@end", side)[-1] for side in sides)
            if content_stems(first) != content_stems(second):
                yield from evidence.giving(call("num-diff", amount(first), amount(second)))
            return


def _names(question: str, evidence: Evidence) -> Iterator[Node]:
    if not (slots := match(_NAME, question)):
        return
    about = max(slots["after"], slots["before"], key=lambda side: len(side.split()) > 1)
    if not has("than", about):  # "Which army had more men?" asks for the one with the most
        about = " least ".join(split("!<or {less|fewer}", " most ".join(split("!<or more", about))))
    chosen = things(about)
    ranked = chosen.module.startswith("find-")
    if chosen.module == "find":
        fits = not has("@comparative|@most|@least|same", question)
    else:  # a rank or a bound compares stated figures, and a report states no tally of plays
        fits = evidence.has_figure() and not has("@play|points|~score|~scorer", question)
    if not fits or (ranked and len(evidence.answer.strings) > 1):
        return
    if evidence.answer.value is not None:
        yield from evidence.giving(call("find-num", chosen))
    else:
        yield from evidence.giving(call("spans", call("project", chosen, argument=slots["wh"])))
