"""Programs for training questions that no rule reads, found by trying some against the answer.

Nearly any small number can be reached somehow. So a program must give the answer from the sentences
that the question is about, and be of the shape that most often does so for questions in such words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from model.core.language import Node, call
from model.core.mentions import find_numbers
from model.core.pretrained.reader import excerpt
from model.core.tables import DROP_ORIGIN, SEARCHED, TRAIN, Question
from model.core.text import tidy, words
from pipeline.programs.context import Rejected, has
from pipeline.programs.kinds import KINDS, NO_KIND
from pipeline.programs.phrases import mention
from pipeline.programs.support import Support

LARGEST_GUESSED = 9
NEARBY = 400  # characters
# Not a user's "none", nor any other reason why a question should stay without a program.
_UNREAD = {kind.name for kind in KINDS if not kind.build} | {NO_KIND}
_QUANTITY = re.compile(r"\bhow (?:many|much) (.+)", re.IGNORECASE)
_OPENING = re.compile(r"\b(wh(?:ich|at|o|om|ose|ere|en|y)|how)\b(.*)", re.IGNORECASE)
_MEASURES = r"points?|percent\w*|yards?|years?|months?|days?|dollars?|more|fewer|less"


def with_searched_programs(passages: dict[str, str], questions: list[Question]) -> list[Question]:
    tried = {
        q: _try_programs(q, passages[q.passage_id])
        for q in questions
        if q.split == TRAIN and q.origin == DROP_ORIGIN and q.reject_reason in _UNREAD
        if q.answer.strings
    }
    votes: dict[str, Counter[str]] = defaultdict(Counter)  # by word, for shapes
    for question, programs in tried.items():
        # Only the simplest has a vote, since the others reach more numbers by chance.
        simplest = [program.shape for program, holds in programs.items() if holds][:1]
        for word, shape in product(_words(question), simplest):
            votes[word][shape] += 1

    def searched(question: Question) -> Question:
        def usual(program: Node) -> float:
            # Squared, so that one telling word outweighs many common ones.
            heard = (votes[word] for word in _words(question))
            return sum((own[program.shape] / (own.total() + 1)) ** 2 for own in heard)

        programs = tried.get(question)
        if not programs or not programs[best := max(programs, key=usual)]:
            return question
        return replace(question, program=str(best), program_rule=SEARCHED, reject_reason=None)

    return list(map(searched, questions))


def _words(question: Question) -> list[str]:
    return sorted({word.text for word in words(question.question)})


def _try_programs(question: Question, passage: str) -> dict[Node, bool]:
    """Whether each gives the answer, simplest first."""
    text = tidy(question.question).rstrip("?. ")
    holds: dict[Node, bool] = defaultdict(bool)
    try:
        programs = list((_quantities if _QUANTITY.search(text) else _names)(text, passage))
    except Rejected:  # "How many were there?" leaves `find` no words
        return {}
    for program, where in programs:
        value = question.answer.value or 0
        # Any passage gives x - x, and any count; but people seldom count far.
        trivial = {"num-diff": not value, "count": value > LARGEST_GUESSED}.get(program.module)
        holds[program] |= not trivial and Support(where).holds(program, question.answer)
    return holds


def _quantities(question: str, passage: str) -> Iterator[tuple[Node, str]]:
    """Programs, each with the text from which it must give the answer."""
    [about] = _QUANTITY.findall(question)
    things, opening = mention(about), " ".join(about.split()[:2])
    nearby = " ".join(passage[start:end] for start, end in excerpt(question, passage, NEARBY))
    number = call("find-num", things)
    sums = [call(module, number, number) for module in ("num-diff", "num-add")]
    if has("points?", opening) and (scores := _scores(passage)):
        yield from ((program, score) for program in (number, *sums) for score in scores)
        return
    yield number, nearby
    if not has(_MEASURES, opening):
        yield call("count", things), nearby
    if has("years?", opening):
        yield call("time-diff-single", things), nearby
    yield from ((program, nearby) for program in sums)


def _names(question: str, passage: str) -> Iterator[tuple[Node, str]]:
    if match := _OPENING.search(question):
        things = mention(match[2].strip() or question[: match.start()])
        yield call("spans", call("project", things, argument=match[1])), passage


def _scores(passage: str) -> list[str]:
    """Each "21-17"."""
    numbers = find_numbers(passage)
    touching = (
        (a, b) for a, b in pairwise(numbers) if re.fullmatch(r"[^\w\s]", passage[a.end : b.start])
    )
    return [passage[a.start : b.end] for a, b in touching]
