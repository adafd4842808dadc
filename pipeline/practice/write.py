"""Drawing each training passage's practice questions."""

import random
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from model.core.language import Node
from model.core.tables import PRACTICE_ORIGIN, TRAIN, Mark, Question
from model.core.text import tidy
from pipeline.english.reading import by_kind
from pipeline.english.rejected import Rejected
from pipeline.english.table import is_football
from pipeline.practice.documents import practice_id
from pipeline.practice.figures import ask_about_figures, read_figures
from pipeline.practice.football import ask_about_plays
from pipeline.practice.frames import Drawn
from pipeline.practice.history import ask_about_events, read_events
from pipeline.practice.plays import read_report

DRAWS_PER_QUESTION = 3

Row = tuple[Question, list[Mark]]


class Rules(NamedTuple):
    """What follows from `[Programs] rules`."""

    about_prose: Callable[[str, random.Random, int], list[Drawn]]  # a passage, and how many at most
    program: Callable[[str, str, Node | None], tuple[str, Node]]  # of a passage's drawn question


def write_practice(
    passages: dict[str, str],
    questions: list[Question],
    most: int,
    seed: int,
    withheld: Collection[str] = (),
    held_out: bool = False,
    kinds: Collection[str] = (),
    hard: bool = True,
    rules: Rules | None = None,
) -> tuple[list[Question], list[Mark]]:
    written, marks, rules = [], [], rules or Rules(_about_prose, _our_program)
    for passage_id, split in sorted({(q.passage_id, q.split) for q in questions}):
        if split != TRAIN and not held_out:
            continue
        drawn = _draw(passages[passage_id], most, seed, hard, rules)
        read = partial(rules.program, passages[passage_id])
        rows = [
            row
            for row in _questions(passage_id, split, drawn, read)
            if split != TRAIN or row[0].program_rule not in withheld
        ]
        for question, its_marks in _in_equal_numbers(rows, kinds) if kinds else rows:
            written.append(question)
            marks += its_marks
    return written, marks


def _our_program(passage: str, question: str, own: Node | None) -> tuple[str, Node]:
    return ("number", own) if own else by_kind(question, passage)


def _questions(
    passage_id: str, split: str, drawn: list[Drawn], read: Callable[..., tuple[str, Node]]
) -> Iterator[Row]:
    for text, answer, own, marks in drawn:
        key = practice_id([passage_id, text])
        with suppress(Rejected):
            # The same rules as for real questions, so that the parser learns one language.
            rule, program = read(text, own)
            asked = Question(key, passage_id, text, split, PRACTICE_ORIGIN, str(program), rule)
            yield (
                replace(asked, answer=answer),
                [Mark(key, module, *span) for module, span in marks],
            )


def _in_equal_numbers(rows: list[Row], kinds: Collection[str]) -> Iterator[Row]:
    """As many of each kind as the rarest has, of those that the passage has at all."""
    of_each = ([row for row in rows if row[0].program_rule == kind] for kind in sorted(kinds))
    return chain.from_iterable(zip(*filter(None, of_each), strict=False))


def _draw(passage: str, most: int, seed: int, hard: bool, rules: Rules) -> list[Drawn]:
    rng = random.Random(f"{seed} {tidy(passage)}")
    if is_football(passage):
        return _distinct(partial(ask_about_plays, read_report(passage, hard), rng, hard), most)
    return rules.about_prose(passage, rng, most)


def _about_prose(passage: str, rng: random.Random, most: int) -> list[Drawn]:
    events = read_events(passage)
    drawn = _distinct(partial(ask_about_events, events, rng), min(most, len(events)))
    drawn += ask_about_figures(read_figures(passage), rng, most - len(drawn))
    return rng.sample(drawn, len(drawn))  # an epoch takes neighbours


def _distinct(ask: Callable[[], Drawn | None], most: int) -> list[Drawn]:
    drawn = filter(None, (ask() for _ in range(DRAWS_PER_QUESTION * most)))
    return list({one.question: one for one in drawn}.values())[:most]
