"""Ties from real questions to practice questions, whose sets are known exactly."""

from collections import defaultdict
from functools import cache

from model.core.language import parse
from model.core.tables import Mark, Pair, Question
from pipeline.pairs.checking.meaning import SAME, Comparer
from pipeline.pairs.partners import pairable

SOURCE = "practised"


def practised_pairs(
    passages: dict[str, str], questions: list[Question], practice: list[Question], marks: list[Mark]
) -> list[Pair]:
    """For each `find`, one marked practice `find` that means the same, in other words if any."""
    marked = {mark.question_id for mark in marks if mark.module == "find"}
    offered: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)  # by passage and argument
    for question in practice:
        finds = parse(question.program or "").finds()
        if question.question_id in marked and len(finds) == 1:
            [(at, node)] = finds
            offered[question.passage_id].setdefault(node.argument, (question.question_id, at))
    pairs = []
    for passage_id, asked in pairable(questions).items():
        if passage_id not in offered:
            continue
        verdict, own = cache(Comparer(passages[passage_id]).verdict), offered[passage_id]
        for question in asked:
            for at, node in parse(question.program or "").finds():
                same = [other for other in own if verdict(node.argument, other) == SAME]
                if other := min(same, key=lambda t: t.lower() == node.argument.lower(), default=""):
                    partner_id, theirs = own[other]
                    ids = question.question_id, partner_id
                    pairs.append(Pair(*ids, SOURCE, "match", at, theirs, node.argument, other))
    return pairs
