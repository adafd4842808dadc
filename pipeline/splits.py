"""Cutting a validation split out of the training passages."""

from dataclasses import replace

from model.core.files import digest
from model.core.tables import TRAIN, VALIDATION, Question
from model.core.text import tidy


def split_by_passage(
    passages: dict[str, str], questions: list[Question], fraction: float, seed: int
) -> list[Question]:
    """Passages are ranked by a hash of their text, so neither ids nor file order matter."""
    training = {question.passage_id for question in questions if question.split == TRAIN}
    keys = {passage_id: digest([seed, tidy(passages[passage_id])]) for passage_id in training}
    ranked = sorted(set(keys.values()))
    wanted = max(round(fraction * len(ranked)), 1) if fraction else 0
    held_out = set(ranked[: min(wanted, len(ranked) - 1)])
    return [
        replace(question, split=VALIDATION)
        if keys.get(question.passage_id) in held_out
        else question
        for question in questions
    ]
