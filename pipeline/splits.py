"""Cutting validation and test splits out of the training passages, and withholding answers."""

from collections.abc import Collection
from dataclasses import replace

from model.core.copies import first_copies
from model.core.files import digest
from model.core.tables import TEST, TRAIN, VALIDATION, Answer, Question
from model.core.text import tidy
from pipeline.english.reading import kind_of


def split_by_passage(
    passages: dict[str, str],
    questions: list[Question],
    fraction: float,
    seed: int,
    test_fraction: float = 0.0,
) -> list[Question]:
    """Passages are ranked by a hash of their text, so neither ids nor file order matter."""
    training = {question.passage_id for question in questions if question.split == TRAIN}
    first = first_copies(passages[passage_id] for passage_id in training)
    keys = {passage_id: digest([seed, first[passages[passage_id]]]) for passage_id in training}
    ranked = sorted(set(keys.values()))
    wanted = [
        split
        for split, share in ((VALIDATION, fraction), (TEST, test_fraction))
        for _ in range(max(round(share * len(ranked)), 1) if share else 0)
    ]
    held_out = dict(zip(ranked[:-1], wanted, strict=False))  # one is always left to train on
    return [
        replace(question, split=held_out.get(keys.get(question.passage_id, ""), question.split))
        for question in questions
    ]


def withhold_answers(
    passages: dict[str, str],
    questions: list[Question],
    answered_fraction: float,
    kinds: Collection[str],
    seed: int,
) -> list[Question]:
    """Blank the training answers of these kinds, and all but a fraction of the others.

    A question and its repeats go together, and a smaller fraction keeps a part of a larger one's.
    """
    if answered_fraction == 1 and not kinds:
        return questions
    first = first_copies(passages.values())
    keys = {
        q.question_id: digest([seed, first[passages[q.passage_id]], tidy(q.question).lower()])
        for q in questions
        if q.split == TRAIN and q.golds
        if not (kinds and kind_of(q.question, passages[q.passage_id]) in kinds)
    }
    ranked = sorted(set(keys.values()))
    answered = set(ranked[: round(answered_fraction * len(ranked))])
    return [
        replace(q, answer=Answer(), validated_answers=(), unanswerable=False)
        if q.split == TRAIN and keys.get(q.question_id) not in answered
        else q
        for q in questions
    ]
