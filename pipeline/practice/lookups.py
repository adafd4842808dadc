"""SQuAD's questions as practice in looking things up, in more wordings than DROP has."""

import random
from collections import defaultdict

from model.core.language import Node, call, find
from model.core.mentions import parse_number
from model.core.tables import LOOKUP, PRACTICE_ORIGIN, TRAIN, Answer, Passage, Question
from model.core.text import words
from pipeline.practice.documents import practice_id
from pipeline.sources.squad import SquadQuestion

_ASKING = ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")


def draw_lookups(
    squad: list[SquadQuestion], most: int, per_passage: int, seed: int
) -> tuple[list[Passage], list[Question]]:
    by_text: dict[str, dict[str, str]] = defaultdict(dict)
    for each in squad:
        by_text[each.context][each.question] = each.context[slice(*each.answer)]
    rng, texts, passages, questions = random.Random(seed), list(by_text), [], []
    for at in rng.sample(range(len(texts)), min(most, len(texts)) if per_passage else 0):
        passages.append(Passage(passage_id := practice_id(text := texts[at]), text))
        # The paragraph before is on the same subject, so one of its questions only seems to fit.
        before = by_text[texts[at - 1]].items()
        stray = [row for row in before if row[1].lower() not in text.lower()]
        rows = list((dict(stray[:1]) | by_text[text]).items())
        for asked, answer in rng.sample(rows, min(per_passage, len(rows))):
            key, program = practice_id([passage_id, asked]), str(_program(asked, answer))
            row = key, passage_id, asked, TRAIN, PRACTICE_ORIGIN, program, LOOKUP
            gold = Answer(spans=(answer,) if answer in text else ())
            questions.append(
                Question(*row, answer=gold, by_value=True, unanswerable=not gold.spans)
            )
    return passages, questions


def _program(question: str, answer: str) -> Node:
    """The answer is in the text, whatever the wording suggests."""
    said = [question[word.start : word.end] for word in words(question)]
    asking = next((word for word in said if word.lower() in _ASKING), "")
    about = find(" ".join(word for word in said if word not in (asking, "many")))
    if "how many" in question.lower() and parse_number(answer) is not None:
        return call("find-num", about)
    return call("spans", call("project", about, argument=asking))
