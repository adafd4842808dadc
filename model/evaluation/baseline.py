"""The score to beat: guessing from a question's family, without reading the passage."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from model.core.input.drop import GIVEN
from model.core.language import parse
from model.core.tables import Question

_NO_FAMILY = ""


def family(question: Question) -> str:
    """The rule that gave its program. QDMR and given programs are grouped by their shape."""
    if not question.program:
        return _NO_FAMILY
    if question.program_rule in ("qdmr", GIVEN):
        return parse(question.program).shape
    return question.program_rule or _NO_FAMILY


def baseline_answers(
    training: Iterable[Question], questions: Iterable[Question]
) -> dict[str, tuple[str, ...]]:
    """Each family's most frequent training answer; for a comparison, its first option."""
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for question in training:
        if question.golds and not question.repeat_of:
            seen[family(question)][question.golds[0]] += 1
    commonest = {name: answers.most_common(1)[0][0] for name, answers in seen.items()}
    fallback = commonest.get(_NO_FAMILY, ("",))
    return {
        q.question_id: _first_option(q) or commonest.get(family(q), fallback) for q in questions
    }


def _first_option(question: Question) -> tuple[str, ...]:
    if not question.program or "-compare-" not in (program := parse(question.program)).shape:
        return ()
    # A QDMR's step says more than the option ("when did Edward die"), so ask the question first.
    listed = re.search(r"[,:] ([^,:]+?),? or ", question.question)
    if listed and question.program_rule == "qdmr":
        return (listed[1],)
    return (program.finds()[-1][1].argument,)  # comparisons store their options in reverse
