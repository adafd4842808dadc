"""Drawing each training passage's practice questions."""

import random
from contextlib import suppress
from functools import partial

from model.core.files import digest
from model.core.tables import PRACTICE_ORIGIN, TRAIN, Question
from model.core.text import tidy
from pipeline.pairs.prompts import is_football
from pipeline.practice.football import ask_about_plays
from pipeline.practice.history import ask_about_events, read_events
from pipeline.practice.plays import read_report
from pipeline.programs.context import Rejected
from pipeline.programs.kinds import by_kind

DRAWS_PER_QUESTION = 3


def practice_questions(
    passages: dict[str, str], questions: list[Question], most: int, seed: int
) -> list[Question]:
    training = sorted({question.passage_id for question in questions if question.split == TRAIN})
    return [row for key in training for row in _for_passage(key, passages[key], most, seed)]


def _for_passage(passage_id: str, passage: str, most: int, seed: int) -> list[Question]:
    rng = random.Random(f"{seed} {tidy(passage)}")
    if is_football(passage):
        ask = partial(ask_about_plays, read_report(passage), rng)
    else:
        events = read_events(passage)
        ask, most = partial(ask_about_events, events, rng), min(most, len(events))
    drawn = dict(filter(None, (ask() for _ in range(DRAWS_PER_QUESTION * most))))
    rows = []
    for text, answer in list(drawn.items())[:most]:
        # The same rules as for real questions, so that the parser learns one language.
        with suppress(Rejected):
            rule, program = by_kind(text)
            rows.append(
                Question(
                    f"{PRACTICE_ORIGIN}-{digest([passage_id, text])[:16]}",
                    passage_id,
                    text,
                    origin=PRACTICE_ORIGIN,
                    program=str(program),
                    program_rule=rule,
                    answer=answer,
                )
            )
    return rows
