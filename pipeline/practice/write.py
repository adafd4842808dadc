"""Drawing each training passage's practice questions."""

import random
from collections.abc import Collection
from functools import partial

from model.core.files import digest
from model.core.tables import PRACTICE_ORIGIN, TRAIN, Answer, Mark, Question
from model.core.text import tidy
from pipeline.pairs.generation.prompts import is_football
from pipeline.practice.football import Members, ask_about_plays
from pipeline.practice.history import ask_about_events, read_events
from pipeline.practice.plays import read_report
from pipeline.programs.context import Rejected
from pipeline.programs.kinds import by_kind

DRAWS_PER_QUESTION = 3


def write_practice(
    passages: dict[str, str],
    questions: list[Question],
    most: int,
    seed: int,
    withheld: Collection[str] = (),
    held_out: bool = False,
    kinds: Collection[str] = (),
) -> tuple[list[Question], list[Mark]]:
    written, marks = [], []
    for passage_id, split in sorted({(q.passage_id, q.split) for q in questions}):
        if split != TRAIN and not held_out:
            continue
        for text, answer, members in _draw(passages[passage_id], most, seed):
            key = f"{PRACTICE_ORIGIN}-{digest([passage_id, text])[:16]}"
            try:
                # The same rules as for real questions, so that the parser learns one language.
                rule, program = by_kind(text)
            except Rejected:
                continue
            if (kinds and rule not in kinds) or (rule in withheld and split == TRAIN):
                continue
            written.append(
                Question(
                    key, passage_id, text, split, PRACTICE_ORIGIN, str(program), rule, answer=answer
                )
            )
            marks += [Mark(key, module, *span) for module in members for span in members[module]]
    return written, marks


def _draw(passage: str, most: int, seed: int) -> list[tuple[str, Answer, Members]]:
    rng = random.Random(f"{seed} {tidy(passage)}")
    if is_football(passage):
        ask = partial(ask_about_plays, read_report(passage), rng)
    else:
        events = read_events(passage)
        ask, most = partial(ask_about_events, events, rng), min(most, len(events))
    drawn = filter(None, (ask() for _ in range(DRAWS_PER_QUESTION * most)))
    return list({asked[0]: asked for asked in drawn}.values())[:most]
